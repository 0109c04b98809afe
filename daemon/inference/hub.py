"""Weights on the Hugging Face hub."""

import re
from pathlib import Path

from huggingface_hub import HfApi, constants, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.hf_api import RepoFile
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from scanward.daemon.inference.download import download, why_unreachable
from scanward.daemon.inference.remote import RemoteFile
from scanward.daemon.model.errors import Unavailable

_WITHOUT_QUANTIZATION = re.compile(r"(?!.*\b(?:i?q\d\w*)\b).*", re.IGNORECASE)


def _failed(repo: str, error: Exception) -> Unavailable:
    if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
        return Unavailable(
            f"the hub refused {repo} ({error.response.status_code}). If the model is gated, set HF_TOKEN; "
            "or download its files yourself and set `weights` and `projector`."
        )
    if isinstance(error, OSError) and error.strerror:
        return Unavailable(f"the download of {repo} failed: {error.strerror}.")
    return Unavailable(
        f"the download of {repo} failed, since {why_unreachable(constants.ENDPOINT, error)}. "
        "Check this machine's network and `HTTPS_PROXY`, and try again. "
        "Without a network, copy the model's files here and set `weights` and `projector`."
    )


def files_for(repo: str, quantization: str, with_projector: bool) -> list[RemoteFile]:
    """The weights, then the projector."""
    try:
        entries = [entry for entry in HfApi().list_repo_tree(repo, recursive=True) if isinstance(entry, RepoFile)]
    except Exception as error:
        raise _failed(repo, error) from error
    found = [
        RemoteFile(each.path, each.size, each.lfs.sha256 if each.lfs else None, hf_hub_url(repo, each.path))
        for each in entries
        if each.path.endswith(".gguf")
    ]
    weights = [file for file in found if "mmproj" not in file.name.lower()]
    chosen = [_choose(repo, weights, [quantization])]
    if with_projector:
        projectors = [file for file in found if file not in weights]
        chosen.append(_choose(repo, projectors, [quantization, "F16", "F32", "Q8_0"]))
    return chosen


def _choose(repo: str, files: list[RemoteFile], quantizations: list[str]) -> RemoteFile:
    for wanted in quantizations:
        for spelling in (wanted, "BF16") if wanted.upper() == "F16" else (wanted,):
            pattern = re.compile(rf"(?<![a-z0-9]){re.escape(spelling)}(?![a-z0-9_])", re.IGNORECASE)
            if matching := [file for file in files if pattern.search(file.name)]:
                return max(matching, key=lambda file: file.size)
    if len(files) == 1 and _WITHOUT_QUANTIZATION.fullmatch(files[0].name):
        return files[0]
    names = ", ".join(file.name for file in files) or "none"
    raise Unavailable(f"{repo} has no {quantizations[0]} file. Set `quantization` to one that it has: {names}")


def download_weights(repo: str, file: RemoteFile, target: Path) -> None:
    """Fetch one of a model's files."""
    try:
        download(file, target, build_hf_headers())
    except Unavailable:
        raise
    except Exception as error:
        raise _failed(repo, error) from error
