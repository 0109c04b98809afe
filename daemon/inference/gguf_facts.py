"""What a model's GGUF metadata says about its memory."""

from pathlib import Path
from typing import Any

from gguf import GGUFReader

from scanward.daemon.config.profiles import Profile
from scanward.daemon.inference.memory import Facts

_CACHE_BYTES_A_VALUE = 2


def facts_of(paths: list[Path], profile: Profile) -> Facts:
    """Every layer is counted as full attention, which is an upper bound for sliding-window and linear layers."""
    size = sum(path.stat().st_size for path in paths)
    try:
        fields = GGUFReader(paths[0]).fields
        architecture = fields["general.architecture"].contents()

        def value(key: str, default: Any = None) -> Any:
            name = f"{architecture}.{key}"
            return fields[name].contents() if name in fields or default is None else default

        layers, heads = value("block_count"), value("attention.head_count")
        kv_heads = value("attention.head_count_kv", heads)
        width = value("embedding_length") // (max(heads) if isinstance(heads, list) else heads)
        lengths = value("attention.key_length", width) + value("attention.value_length", width)
        all_heads = sum(kv_heads) if isinstance(kv_heads, list) else kv_heads * layers
        return Facts(size, all_heads * lengths * _CACHE_BYTES_A_VALUE, value("context_length"))
    except (ValueError, KeyError, IndexError):
        # The server may know a format that this library does not, and is the one to say if the file is bad.
        return Facts.assumed(size, profile)
