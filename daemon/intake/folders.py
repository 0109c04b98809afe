"""What lies in an inbox, and whether its file system reports changes."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import psutil

from scanward.daemon.basics.files import Identity, identity_of

# A file is renamed to this before it is removed. One left by a crash is taken up like any other.
LEAVING_PREFIX = ".scanward-leaving-"

_LITTER = re.compile(
    r"\..*|@.*|#(?:recycle|snapshot)|\$recycle\.bin|lost\+found|system volume information|__macosx|network trash folder"
    r"|temporary items|thumbs\.db|ehthumbs\.db|desktop\.ini|icon\r|~syncthing~.*|~\$.*|.*~"
    r"|.*\.(?:tmp|temp|part|partial|filepart|crdownload|download|!sync|lock)",
    re.IGNORECASE | re.DOTALL,
)
_SILENT = re.compile(
    r"nfs\d?|cifs|smb\w*|9p|afs|ceph|glusterfs|lustre|davfs|virtiofs|vboxsf|drvfs|autofs|fuse(?:\..*)?"
)


@dataclass
class Listing:
    """What a walk found: files, folders that could not be listed, and folders that are Scanward's own."""

    files: dict[Path, os.stat_result] = field(default_factory=dict)
    unreadable: dict[Path, str] = field(default_factory=dict)
    own: set[Path] = field(default_factory=set)


def is_litter(name: str) -> bool:
    """Whether a name is one that scanners, shares and sync programs keep for themselves."""
    return bool(_LITTER.fullmatch(name)) and not name.startswith(LEAVING_PREFIX)


def walk(root: Path, own_folders: Callable[[], set[Identity]]) -> Listing:
    """Everything but folders and litter. Links are listed, never followed. Scanward's own folders are left."""
    listing, pending = Listing(), [root]
    own = cache(own_folders)  # an empty inbox must not wake the archive's disk
    while pending:
        folder = pending.pop()
        try:
            with os.scandir(folder) as found:
                entries = [entry for entry in found if not is_litter(entry.name)]
        except FileNotFoundError:
            continue
        except OSError as error:
            listing.unreadable[folder] = str(error.strerror)
            continue
        if entries and identity_of(folder) in own():
            listing.own.add(folder)
            continue
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                pending.append(Path(entry))
            elif stat := lstat(Path(entry)):
                listing.files[Path(entry)] = stat
    return listing


def lstat(path: Path) -> os.stat_result | None:
    """None if the path cannot be reached."""
    try:
        return path.lstat()
    except OSError:
        return None


def lstats(paths: list[Path]) -> list[os.stat_result | None]:
    """`lstat` for many paths in one trip to a thread."""
    return [lstat(path) for path in paths]


def mounts_of(root: Path) -> dict[str, str]:
    """The mount that holds `root` and those inside it, each with its file system."""
    real = Path(os.path.realpath(root))
    mounts = {each.mountpoint: each.fstype for each in psutil.disk_partitions(all=True)}
    holder = max((point for point in mounts if real.is_relative_to(point)), key=len, default="/")
    return {point: kind for point, kind in mounts.items() if point == holder or Path(point).is_relative_to(real)}


def needs_polling(mounts: dict[str, str]) -> bool:
    """On these, a write from another machine raises no event."""
    return any(map(_SILENT.fullmatch, mounts.values()))
