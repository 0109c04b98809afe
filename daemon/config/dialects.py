"""How each inference server is started and spoken to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

NO_SERVER = "none"
DEFAULT = "llama.cpp"


@dataclass(frozen=True)
class Dialect:
    """`fields` maps what Scanward would ask for to this server's name for it; the rest is not sent.

    In `launch`, {model}, {port}, {context} (of one slot), {total_context} and {slots} are filled in.
    """

    fields: Mapping[str, str] = field(default_factory=dict)
    always: Mapping[str, Any] = field(default_factory=dict)
    no_thinking: Mapping[str, Any] = field(default_factory=dict)
    program: str | None = None
    launch: tuple[str, ...] = ()
    projector_flag: str | None = None
    special_tokens_flag: str | None = None
    source: Literal["gguf", "safetensors", "ninfer", "ollama"] | None = None
    key_variable: str | None = None
    own_variables: tuple[str, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    health: str | None = "/health"
    reports_slots: bool = False
    device_flag: str | None = None
    gpu_flags: tuple[str, ...] = ()
    cpu_flags: tuple[str, ...] = ()
    # These are added one by one while it crashes on loading.
    safer_flags: tuple[tuple[str, ...], ...] = ()
    default_url: str | None = None
    lists_cache: bool = False
    remote_code_flag: str | None = None
    verbose_flags: tuple[str, ...] = ()
    # Where a running server says how many tokens a request may take, and how many to assume until it does.
    context_route: str = "/v1/models"
    default_context: int | None = None
    how_to_enlarge: str = "Start it with a larger context."


def _same(*names: str) -> dict[str, str]:
    return {name: name for name in ("temperature", "top_p", "seed", "max_tokens", *names)}


_TEMPLATE_SWITCH = {"chat_template_kwargs": {"enable_thinking": False}}
_LLAMA_FIELDS = _same("top_k", "min_p", "presence_penalty", "response_format") | {
    "repetition_penalty": "repeat_penalty"
}
_PYTHON_FIELDS = _same(
    "top_k", "min_p", "presence_penalty", "response_format", "repetition_penalty", "skip_special_tokens"
)
_LOOPBACK = ("--host", "127.0.0.1", "--port", "{port}")

DIALECTS = {
    "llama.cpp": Dialect(
        fields=_LLAMA_FIELDS,
        always={"return_progress": True, "cache_prompt": True},
        no_thinking=_TEMPLATE_SWITCH,
        program="llama-server",
        launch=(
            "-m",
            "{model}",
            *_LOOPBACK,
            "-c",
            "{total_context}",
            "-np",
            "{slots}",
            "--cache-ram",
            "0",
            "--no-webui",
        ),
        projector_flag="--mmproj",
        special_tokens_flag="--special",
        source="gguf",
        key_variable="LLAMA_API_KEY",
        own_variables=("LLAMA_ARG_",),
        # Otherwise each of its HTTP threads keeps the memory of the last image it decoded, and it outgrows the plan.
        environment={"MALLOC_ARENA_MAX": "1"},
        reports_slots=True,
        device_flag="--list-devices",
        # The number of layers is left to llama.cpp, which then fits them to the card.
        gpu_flags=("--device", "{device}"),
        cpu_flags=("--device", "none", "--no-mmproj-offload"),
        safer_flags=(("--no-repack",), ("--flash-attn", "off")),
        verbose_flags=("-lv", "4"),
        context_route="/props",
    ),
    "vllm": Dialect(
        fields=_PYTHON_FIELDS,
        no_thinking=_TEMPLATE_SWITCH,
        program="vllm",
        launch=("serve", "{model}", *_LOOPBACK, "--max-model-len", "{context}", "--max-num-seqs", "{slots}"),
        source="safetensors",
        key_variable="VLLM_API_KEY",
        remote_code_flag="--trust-remote-code",
    ),
    "sglang": Dialect(
        fields=_PYTHON_FIELDS,
        no_thinking=_TEMPLATE_SWITCH,
        program="sglang",
        launch=("serve", "--model-path", "{model}", *_LOOPBACK, "--context-length", "{context}"),
        source="safetensors",
        remote_code_flag="--trust-remote-code",
    ),
    "ninfer": Dialect(
        fields=_same("top_k", "min_p", "presence_penalty"),
        # Its presets add a presence penalty, which would alter repeated digits.
        always={"presence_penalty": 0},
        no_thinking=_TEMPLATE_SWITCH,
        program="ninfer-serve",
        launch=(
            *("{model}", *_LOOPBACK, "--model-id", "ocr", "--vision", "--no-thinking"),
            *("--max-context", "{context}", "--kv-capacity", "{total_context}", "--max-concurrency", "{slots}"),
            *("--no-prefix-reuse", "--media-cache-mib", "0"),
        ),
        source="ninfer",
    ),
    "transformers": Dialect(
        fields=_same(),
        program="transformers",
        launch=("serve", "{model}", *_LOOPBACK),
        source="safetensors",
        lists_cache=True,
        remote_code_flag="--trust-remote-code",
    ),
    "docker-model-runner": Dialect(
        fields=_LLAMA_FIELDS,
        no_thinking=_TEMPLATE_SWITCH,
        health=None,
        default_url="http://127.0.0.1:12434/engines/v1",
        default_context=4096,
    ),
    "ollama": Dialect(
        fields=_same("presence_penalty", "response_format"),
        no_thinking={"reasoning_effort": "none"},
        source="ollama",
        health=None,
        default_url="http://127.0.0.1:11434/v1",
        context_route="/api/ps",
        default_context=4096,
        how_to_enlarge="Start Ollama with OLLAMA_CONTEXT_LENGTH=16384.",
    ),
    "openai": Dialect(fields=_same("presence_penalty", "response_format"), health=None),
}
