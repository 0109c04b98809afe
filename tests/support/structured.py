"""Printing a file that has a structure of its own, and taking its pages as the daemon does."""

import io
from dataclasses import dataclass, replace

import pymupdf

from scanward.daemon.export.tables import tables_of
from scanward.daemon.fields.describe import describe
from scanward.daemon.model.page import Original, Source
from scanward.daemon.ocr.steps import read_page
from scanward.daemon.sources.structured.rendition import write_rendition
from scanward.daemon.text.view import view_of


@dataclass
class Printed:
    pages: list
    pdf_text: str
    notes: list

    @property
    def text(self):
        return "\n".join(page.text for page in self.pages)

    @property
    def plain(self):
        return " ".join(page.plain for page in self.pages)

    @property
    def tables(self):
        return [table.rows for table in tables_of(self.pages)]

    @property
    def fields(self):
        return describe(self.pages, None).fields


def printed(folder, kind, content, with_libreoffice=False):
    file, target = folder / f"file.{kind}", folder / "printed.pdf"
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    notes = write_rendition(file, target, with_libreoffice)
    with pymupdf.open(target) as pdf:
        texts = [page.get_text() for page in pdf]
    pages = []
    for index in range(len(texts)):
        page = read_page(Original(target), Source("", index, has_structure=True), with_layout=True)
        pages.append(view_of(replace(page, number=index + 1)))
    return Printed(pages, " ".join(" ".join(texts).split()), notes)


def saved(document):
    """The bytes of a document of python-docx, python-pptx or openpyxl."""
    document.save(output := io.BytesIO())
    return output.getvalue()
