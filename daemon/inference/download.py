"""Fetching one large file. A download that is cut off resumes where it stopped."""

import fcntl
import os
from pathlib import Path
from urllib.parse import urlsplit

from huggingface_hub.file_download import http_get
from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

from scanward.daemon.basics.files import put_in_place, sha256_of
from scanward.daemon.inference.remote import RemoteFile, partial_of
from scanward.daemon.model.errors import Unavailable


def download(file: RemoteFile, target: Path, headers: dict[str, str]) -> None:
    """Fetch a file, and give it its name once its size and hash are right."""
    disable_progress_bars()
    partial = partial_of(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    with partial.open("ab") as output:
        fcntl.flock(output, fcntl.LOCK_EX)  # `models pull` and the daemon may both be at it
        if target.exists():
            partial.unlink(missing_ok=True)
            return
        have = output.seek(0, os.SEEK_END)
        if have < file.size:
            http_get(file.url, output, resume_size=have, headers=headers, expected_size=file.size)
        output.flush()
        if output.tell() != file.size or file.sha256 not in (None, sha256_of(partial)):
            partial.unlink()
            raise Unavailable(f"the download of {file.name} was corrupt and starts again.")
        put_in_place(partial, target)


def why_unreachable(url: str, error: Exception) -> str:
    """Say in a clause why a request failed."""
    host = urlsplit(url).netloc.rpartition("@")[2]
    if status := getattr(getattr(error, "response", None), "status_code", None):
        return f"{host} answered with the status {status}"
    return f"{host} could not be reached ({str(error).strip() or 'no answer'})"
