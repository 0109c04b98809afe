"""Accepting a document from another program's archive, with what its owner had set there."""

import asyncio
import hashlib
import re
from pathlib import Path, PurePosixPath

from pydantic import BaseModel, ConfigDict

from scanward.daemon.basics.files import sha256_of
from scanward.daemon.basics.text import display_name, one_line, printable
from scanward.daemon.intake.accept import Drop
from scanward.daemon.intake.arrivals import accept_whole
from scanward.daemon.model.changes import CUSTOM, Change
from scanward.daemon.model.document import Document, KeptFile
from scanward.daemon.model.errors import BadFile
from scanward.daemon.service import accounts, details
from scanward.daemon.service.core import Service
from scanward.daemon.service.learning import unique

_MAX_TEXT = 200_000
_MAX_CHARACTERS, _LONGEST_EXTENSION = 255, 8
# By the length of a checksum in hexadecimal.
_HASHES = {32: "md5", 64: "sha256"}
_DETAILS = ("title", "sender", "kind", "date", "labels")


class Note(BaseModel):
    text: str
    author: str | None = None
    created: str | None = None


class About(BaseModel):
    """What another program knew of a document, which it knows by `key`. `checksum` is the file's MD5 or SHA-256.

    `kept` names the files that come after the first, such as earlier versions.
    """

    model_config = ConfigDict(extra="forbid")

    name: str
    key: str
    details: dict[str, str | list[str]]
    custom: dict[str, str] = {}
    notes: list[Note] = []
    owner: str | None = None
    added: str | None = None
    text: str = ""
    checksum: str = ""
    kept: list[str] = []


async def import_files(service: Service, files: list[Path], about: About) -> tuple[str, list[int]]:
    """Returns "imported", "present" or "deleted", and the documents' ids. A second time changes nothing."""
    if not await asyncio.to_thread(_has_checksum, files[0], about.checksum):
        raise BadFile("does not match its checksum in the manifest. Export again.")
    values = {key: details.checked(key, value) for key, value in about.details.items() if key in _DETAILS}
    stored = [await asyncio.to_thread(_path_for, service, *each) for each in zip(files[1:], about.kept, strict=True)]
    drop = Drop(
        _name(about.name),
        is_new=lambda _: False,
        is_backlog=True,
        kept_files=tuple(KeptFile(path, _name(name)) for path, name in zip(stored, about.kept, strict=True)),
        to_store=dict(zip(stored, files[1:], strict=True)),
        user=accounts.holder_for(service, about.owner) if about.owner else None,
        import_key=about.key,
        received=about.added,
    )
    documents = await accept_whole(service, files[0], drop)
    fresh = [each.id for each in documents if not each.arrival.is_imported]
    for id in fresh:
        async with service.editing(id) as document:
            _take_over(service, document, about, values)
    if left_open := [each.id for each in documents if _was_left_open(each)]:
        await details.set_details(service, left_open, {"owner": drop.user})
    return "imported" if fresh else "present" if documents else "deleted", [each.id for each in documents]


def _was_left_open(document: Document) -> bool:
    """Whether release 0.3 gave a private document to the household, and nobody has decided on its owner since."""
    owner = document.owner
    return f"{CUSTOM}Owner in paperless-ngx" in owner.details and "owner" not in owner.details and not owner.deleted


def _name(given: str) -> str:
    return display_name(given)[-_MAX_CHARACTERS:] or "import"


def _path_for(service: Service, file: Path, name: str) -> str:
    kind = re.sub("[^a-z0-9]", "", PurePosixPath(name).suffix.lower())[:_LONGEST_EXTENSION]
    return service.archive.original_name(sha256_of(file), "data" if kind in ("", "json") else kind)


def _has_checksum(path: Path, checksum: str) -> bool:
    if len(checksum) not in _HASHES:
        return True
    with path.open("rb") as file:
        return hashlib.file_digest(file, _HASHES[len(checksum)]).hexdigest() == checksum.lower()


def _take_over(service: Service, document: Document, about: About, given: details.Details) -> None:
    """What the owner has set here already stays."""
    arrival, owner = document.arrival, document.owner
    arrival.is_imported, arrival.import_key, arrival.imported_text = True, about.key, printable(about.text[:_MAX_TEXT])
    custom = {one_line(name): printable(value) for name, value in about.custom.items()}
    notes = "\n".join(printable(note.text) for note in about.notes)
    arrival.imported = ({"Notes": notes} if notes else {}) | custom
    for note in about.notes:
        owner.add_comment(printable(note.text), note.author and one_line(note.author), note.created or arrival.received)
    values: details.Details = given | {CUSTOM + name: value for name, value in custom.items()}
    new = {key: value for key, value in values.items() if key not in owner.details}
    if "labels" in values:
        new["labels"] = unique(owner.labels + values["labels"])
    change = Change("details")
    details.change_details(service.store, document, new, change)
    if new:
        service.remember(document, change)
