"""The archive is the owner's too: a file is replaced or deleted only if its hash is one that Scanward wrote."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from pydantic_core import from_json

from scanward.daemon.archive.folder import Archive
from scanward.daemon.archive.names import UNREAD
from scanward.daemon.basics.files import identity_of, put_in_place, sha256_of
from scanward.daemon.model.document import Document

# A document's files by kind. The JSON comes last: it is the commit point.
KINDS = ("pdf", "md", "json")
COPY_MARK = "your copy"

_State = tuple[int, int, int] | None


class FilesChanged(Exception):
    """Someone wrote to a document's files while new ones were being made."""


@dataclass
class Inventory:
    """What lies under a document's names. `states` tell whether that has changed since."""

    ours: list[str] = field(default_factory=list)
    owners: list[str] = field(default_factory=list)
    states: dict[str, _State] = field(default_factory=dict)


def names_of(stem: str) -> list[str]:
    """The names of a document's three files."""
    return [f"{stem}.{kind}" for kind in KINDS]


def is_occupied(archive: Archive, stem: str) -> bool:
    return any(os.path.lexists(archive.path(name)) for name in names_of(stem))


def has_its_json(archive: Archive, document: Document) -> bool:
    """Tell whether the JSON file at a document's place has that document's id."""
    try:
        return bool(from_json(archive.path(document.files.json).read_bytes())["id"] == document.id)
    except (OSError, ValueError, KeyError, TypeError):
        return False


def inventory(archive: Archive, stems: Iterable[str], written: Collection[str]) -> Inventory:
    """Sort the files under some stems by who wrote them. Two names for one file, as in letter case, count once."""
    found, seen = Inventory(), set()
    for name in (name for stem in stems for name in names_of(stem)):
        path = archive.path(name)
        found.states[name] = _state(path)
        if found.states[name] is None or (identity_of(path), name.casefold()) in seen:
            continue
        seen.add((identity_of(path), name.casefold()))
        is_ours = path.is_file() and not path.is_symlink() and sha256_of(path) in written
        (found.ours if is_ours else found.owners).append(name)
    return found


def name_for_copy(archive: Archive, name: str, stem: str, taken: Collection[str] = ()) -> str:
    """A free name beside `stem` for a file that the owner changed."""
    suffix = Path(name).suffix
    options = (f"{stem} ({COPY_MARK}{f' {number}' if number > 1 else ''}){suffix}" for number in count(1))
    return next(each for each in options if each not in taken and not os.path.lexists(archive.path(each)))


def set_aside(archive: Archive, found: Inventory, name: str, new_name: str) -> None:
    """Move a file of the owner's out of the way."""
    put_in_place(archive.path(name), archive.path(new_name))
    for other, state in list(found.states.items()):
        if state and other.casefold() == name.casefold():
            found.states[other] = _state(archive.path(other))


def replace_files(archive: Archive, found: Inventory, new: dict[str, Path]) -> None:
    """Put new files at their names, and remove the earlier ones that are Scanward's."""
    if any(_state(archive.path(name)) != state for name, state in found.states.items()):
        raise FilesChanged
    for name, scratch in new.items():
        put_in_place(scratch, archive.path(name))
    # Where letter case does not count, an old name may now lead to a new file, whose state differs.
    old = [name for name in found.ours if name not in new and _state(archive.path(name)) == found.states[name]]
    remove_files(archive, old)


def remove_files(archive: Archive, names: list[str]) -> None:
    """Delete files, the JSON first, and the folders that this empties."""
    for name in reversed(names):
        archive.path(name).unlink(missing_ok=True)
    for name in names:
        with suppress(OSError):
            for folder in Path(name).parents[:-1]:
                if folder != Path(UNREAD):  # intake may be writing there
                    (archive.root / folder).rmdir()


def _state(path: Path) -> _State:
    try:
        found = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns
