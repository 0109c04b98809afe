"""Accepting a document from another program's archive, with what its owner had set there."""

import asyncio
import hashlib
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from scanward.daemon.basics.text import display_name, one_line, printable
from scanward.daemon.intake.accept import Drop
from scanward.daemon.intake.mail import accept_whole
from scanward.daemon.model.document import Change, Document
from scanward.daemon.model.errors import BadFile
from scanward.daemon.service import details
from scanward.daemon.service.core import Service
from scanward.daemon.service.learning import unique

_MAX_TEXT = 200_000
_MAX_NAME_CHARACTERS = 255
# By the length of a checksum in hexadecimal.
_HASHES = {32: "md5", 64: "sha256"}
_DETAILS = ("title", "sender", "kind", "date", "labels")


class About(BaseModel):
    """`imported` is whatever has no field here. `checksum` is the file's MD5 or SHA-256."""

    model_config = ConfigDict(extra="forbid")

    name: str
    details: dict[str, str | list[str]]
    imported: dict[str, str]
    text: str
    checksum: str


async def import_file(service: Service, scratch: Path, about: About) -> tuple[str, list[int]]:
    """Returns "imported", "present" or "deleted", and the documents' ids. A second time changes nothing."""
    values = {key: details.checked(key, value) for key, value in about.details.items() if key in _DETAILS}
    is_intact = await asyncio.to_thread(_has_checksum, scratch, about.checksum)
    if not is_intact:
        raise BadFile("does not match its checksum in the manifest. Export again.")
    name = display_name(about.name)[:_MAX_NAME_CHARACTERS] or "import"
    drop = Drop(name, is_new=lambda _: False, is_backlog=True)
    documents = await accept_whole(service, scratch, drop)
    fresh = [each.id for each in documents if not each.arrival.is_imported]
    for id in fresh:
        async with service.editing(id) as document:
            _take_over(service, document, about, values)
    if not documents:
        return "deleted", []
    outcome = "imported" if fresh else "present"
    return outcome, [each.id for each in documents]


def _has_checksum(path: Path, checksum: str) -> bool:
    if len(checksum) not in _HASHES:
        return True
    with path.open("rb") as file:
        return hashlib.file_digest(file, _HASHES[len(checksum)]).hexdigest() == checksum.lower()


def _take_over(service: Service, document: Document, about: About, values: details.Details) -> None:
    """What the owner has set here already stays."""
    arrival = document.arrival
    arrival.is_imported = True
    arrival.imported = {one_line(name): printable(value) for name, value in about.imported.items()}
    arrival.imported_text = "" if document.status.state == "done" else printable(about.text[:_MAX_TEXT])
    new = {key: value for key, value in values.items() if key not in document.owner.details}
    if "labels" in values:
        new["labels"] = unique(document.owner.labels + values["labels"])
    change = Change("details")
    details.change_details(service.store, document, new, change)
    if new:
        service.remember(document, change)
