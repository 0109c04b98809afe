"""Writing the PDFs that a search finds, with their index, to a folder or a zip."""

import asyncio
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from scanward.daemon.model.errors import ScanwardError, UsageError
from scanward.dashboard.client import Client


async def export(client: Client, out: Path, **parameters: Any) -> int:
    """Returns the number of documents. Nothing is overwritten."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UsageError(f"{out} exists already. Name a new zip, or a new or empty folder.")
    count = len((await client.get("documents/ids", **parameters))["ids"])
    if not count:
        raise UsageError("no document matches, so nothing was written.")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out.parent, prefix=".scanward-") as folder:
            packed = Path(folder, "documents.zip")
            with packed.open("wb") as file:
                await client.download("documents.zip", file, **parameters)
            await asyncio.to_thread(_put_in_place, packed, out)
    except OSError as error:
        raise ScanwardError(f"cannot write {out}: {error.strerror}.") from error
    return count


def _put_in_place(packed: Path, out: Path) -> None:
    if out.suffix.lower() == ".zip":
        packed.rename(out)
    else:
        with zipfile.ZipFile(packed) as archive:
            archive.extractall(out)
