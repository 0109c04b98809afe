"""A document's copy in `copy_to`. One that somebody has changed is theirs, and is left alone."""

from pathlib import Path

from scanward.daemon.basics.files import sha256_of
from scanward.daemon.db.deliveries import Copy


def is_there(folder: Path, copy: Copy) -> bool:
    """Tell whether a copy is as it was written."""
    return (folder / copy.name).is_file() and sha256_of(folder / copy.name) == copy.sha256


def remove(folder: Path, copy: Copy | None) -> None:
    """Delete a copy, if it is there."""
    if copy and is_there(folder, copy):
        (folder / copy.name).unlink()
