"""The PDF of a file that has no pages of its own. It is made once and stored, so that its pages never change."""

from contextlib import suppress
from pathlib import Path

import pymupdf

from scanward.daemon.sources.decoding import decoding
from scanward.daemon.sources.pdfs import INVOICE_FILES
from scanward.daemon.sources.structured.formats.office import Office
from scanward.daemon.sources.structured.parts import AttachedPdf, Part, text_of, tidied
from scanward.daemon.sources.structured.printing import libreoffice, matching
from scanward.daemon.sources.structured.printing.plain_setting import printed
from scanward.daemon.sources.structured.readers import OFFICE_KINDS, read

_PLAIN = (
    "Its PDF is a plain setting of its text, tables and pictures, "
    "since LibreOffice is missing, is off, or did not print it as it was saved."
)
_PLAIN_SHEET = "Its PDF is a plain setting of its cells and pictures, without charts."
_PDF_NOT_SHOWN = "A PDF that it carries is damaged or locked, and is only in the original."
# LibreOffice would not finish a longer text in its time.
_MOST_CHARACTERS_FOR_LIBREOFFICE = 1_000_000


@decoding()
def write_rendition(path: Path, target: Path, may_use_libreoffice: bool) -> list[str]:
    """Write a file's PDF, in which each page keeps its structure. Returns what the owner should know of that PDF."""
    kind = path.suffix.removeprefix(".")
    office = read(path, kind)
    parts = tidied(office.parts)
    notes = [office.note] if office.note else []
    pdf = _printed_by_libreoffice(office, parts, kind) if may_use_libreoffice else None
    if pdf is None:
        pdf = printed(parts)
        pdf.subset_fonts()
        if kind in OFFICE_KINDS:
            notes.append(_PLAIN if office.as_seen else _PLAIN_SHEET)
    with pdf:
        for part in parts:
            if isinstance(part, AttachedPdf) and not _appended(pdf, part.content):
                notes.append(_PDF_NOT_SHOWN)
        if kind == "xml":  # so that its fields are taken from the data, as a ZUGFeRD invoice's are
            pdf.embfile_add(INVOICE_FILES[-1], path.read_bytes())
        pdf.save(target, garbage=1, deflate=True, no_new_id=True)
    return notes


def _printed_by_libreoffice(office: Office, parts: list[Part], kind: str) -> pymupdf.Document | None:
    """Give LibreOffice's pages, if they show every word as the file has it."""
    program = libreoffice.program()
    if not (program and office.as_seen) or len(text_of(parts)) > _MOST_CHARACTERS_FOR_LIBREOFFICE:
        return None
    content = libreoffice.converted(program, office.as_seen(), kind)
    if content is None:
        return None
    pdf = pymupdf.open("pdf", content)
    return pdf if matching.attach_structure(pdf, parts) else None


def _appended(pdf: pymupdf.Document, content: bytes) -> bool:
    """Add the pages of another PDF, and nothing else of it. Returns whether it could be opened."""
    with suppress(RuntimeError, ValueError), pymupdf.open("pdf", content) as other:
        if other.page_count and not other.needs_pass:
            pdf.insert_pdf(other)
            return True
    return False
