"""Documents and pages to JSON and back. The archive, the API and the database hold the same."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_json

from scanward.daemon.export import format_1
from scanward.daemon.records.document import FORMAT, Document
from scanward.daemon.records.page import Page
from scanward.daemon.records.view import PageView

Json = dict[str, Any]

_DOCUMENT = TypeAdapter(Document)
_PAGE = TypeAdapter(Page)
_VIEW = TypeAdapter(PageView)
_GROUPS = [field.name for field in fields(Document) if field.name != "id"]


def document_data(document: Document) -> Json:
    """A document without its pages. Its groups of fields stand side by side."""
    grouped = _DOCUMENT.dump_python(document, mode="json")
    data: Json = {"format": document.filed.format, "id": document.id}
    for group in _GROUPS:
        data |= grouped[group]
    return data | {
        "warnings": document.warnings + document.filed.notes + document.fields.disagreements,
        "version": document.version,
        "name_is_final": document.filed.naming != "follows_fields",
        "keep_whole": document.progress.stack == "joined",
    }


def parse_document(data: Json) -> Document:
    """The inverse of `document_data`, for any format so far."""
    if "opening" not in data:
        data = format_1.upgraded_document(data)
    document = _DOCUMENT.validate_python({"id": data["id"]} | dict.fromkeys(_GROUPS, data))
    of_filing = [document.filed.pdf_problem, *document.filed.notes, *document.fields.cautions]
    of_filing += document.fields.disagreements
    document.arrival.warnings = [each for each in document.arrival.warnings if each not in of_filing]
    return document


def is_too_new(data: Json) -> bool:
    """Whether this is a document that a later release wrote."""
    return "sha256" in data and isinstance(data.get("format"), int) and data["format"] > FORMAT


def page_json(page: Page, view: PageView) -> str:
    """A page's derived fields, and its `layers`. There, a line of the evidence that equals the derived one is null."""
    layers = _PAGE.dump_python(page, mode="json", exclude_defaults=True, exclude={"number", "source"})
    for index, line in enumerate(page.evidence.lines):
        if line == view.lines[index]:
            layers["evidence"]["lines"][index] = None
    return f'{_VIEW.dump_json(view).decode()[:-1]},"layers":{to_json(layers).decode()}}}'


def parse_page(data: Json, original: str) -> Page:
    """The inverse of `page_json`. A page of format 1 is of its document's `original`."""
    if "layers" not in data:
        return format_1.upgraded_page(data, original)
    layers = data["layers"] | {"number": data["number"], "source": data["source"]}
    evidence = layers.get("evidence", {})
    lines = [line or data["lines"][index] for index, line in enumerate(evidence.get("lines", []))]
    return _PAGE.validate_python(layers | {"evidence": evidence | {"lines": lines}})


def is_of_format_1(record: str) -> bool:
    """Whether a page's JSON lacks its layers."""
    return ',"layers":{' not in record


def parse_view(record: str) -> PageView:
    """The derived fields in what `page_json` wrote."""
    return _VIEW.validate_json(record)


def document_json(document: Document, pages: Iterable[str], set_aside: Iterable[str]) -> Iterator[str]:
    """The whole document on one line, in pieces. The pages are JSON already."""
    yield to_json(document_data(document)).decode()[:-1]
    for key, records in (("pages", pages), ("set_aside", set_aside)):
        yield f',"{key}":['
        for at, record in enumerate(records):
            yield "," + record if at else record
        yield "]"
    yield "}\n"
