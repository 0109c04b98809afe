"""The private records of documents and pages, as the database holds them and the archive's JSON files carry them."""

from collections.abc import Iterable, Iterator

from pydantic_core import to_json

from scanward.daemon.basics.stored import Stored
from scanward.daemon.export.public_json import Json, document_data, page_data, whole_json
from scanward.daemon.model.document import FORMAT, Document
from scanward.daemon.model.page import Page
from scanward.daemon.text.view import view_of
from scanward.migrations import documents as older_documents
from scanward.migrations import pages as older_pages

_DOCUMENT = Stored(Document)
_PAGE = Stored(Page)
_RECORD = "record"


def document_record(document: Document) -> str:
    """All that is known of a document, without its pages."""
    return _DOCUMENT.to_json(document)


def parse_document(record: str) -> Document:
    """The inverse of `document_record`."""
    return _DOCUMENT.from_json(record)


def page_record(page: Page) -> str:
    """A page's three layers."""
    return _PAGE.to_json(page)


def parse_page(record: str) -> Page:
    """The inverse of `page_record`."""
    return _PAGE.from_json(record)


def archive_json(document: Document, pages: Iterable[Page], set_aside: Iterable[Page]) -> Iterator[str]:
    """A document's file in the archive: the public JSON, in which the document and each page have their record."""
    data = document_data(document) | {"format": FORMAT, _RECORD: _DOCUMENT.to_data(document)}
    return whole_json(data, map(_with_record, pages), map(_with_record, set_aside))


def pageless_json(document: Document) -> str:
    """Give a document's record alone, for a change that leaves its pages as the archive has them."""
    data = {"format": FORMAT, "sha256": document.arrival.sha256, _RECORD: _DOCUMENT.to_data(document)}
    return to_json(data).decode()


def _with_record(page: Page) -> Json:
    """The lines are most of a page, so one of the evidence is null where the public one is the same."""
    view, record = view_of(page), _PAGE.to_data(page)
    for index, line in enumerate(page.evidence.lines):
        if line == view.lines[index]:
            record["evidence"]["lines"][index] = None
    return page_data(view) | {_RECORD: record}


def is_too_new(data: Json) -> bool:
    """Whether this is a document's file that a later release wrote."""
    return "sha256" in data and isinstance(data.get("format"), int) and data["format"] > FORMAT


def document_in(data: Json) -> Document:
    """The document in one of the archive's JSON files, whichever release wrote it."""
    if _RECORD in data:
        return _DOCUMENT.from_data(data[_RECORD])
    return _DOCUMENT.from_data(older_documents.document_record(data, [page["source"] for page in data["pages"]]))


def pages_in(data: Json, key: str) -> list[Page]:
    """The `pages` or the `set_aside` of such a file."""
    if _RECORD in data:
        records = list(map(_record_in, data[key]))
    else:
        records = [older_pages.page_record(page, data["files"]["original"]) for page in data.get(key, [])]
    return list(map(_PAGE.from_data, records))


def _record_in(page: Json) -> Json:
    record: Json = page[_RECORD]
    lines = record.get("evidence", {}).get("lines", [])
    lines[:] = [line or page["lines"][index] for index, line in enumerate(lines)]
    return record
