"""The files that a PDF carries."""

import re
from pathlib import Path
from typing import NamedTuple

import pymupdf
from pymupdf import mupdf

from scanward.daemon.basics.limits import MAX_BYTES, MAX_MEMBERS
from scanward.daemon.model.errors import PastLimit
from scanward.daemon.model.page import Original
from scanward.daemon.sources import pdfs
from scanward.daemon.sources.decoding import decoding

# What a portfolio's cover says to a viewer that cannot show the rest.
_STAND_IN = re.compile("portfolio|acrobat|adobe", re.IGNORECASE)
_WORDS_OF_A_STAND_IN = 80
_LIST_OF_FILES = "Root/Names/EmbeddedFiles/Names"
# Data about the PDF itself, which programs attach.
_TRIMMINGS = re.compile(r".*\.(?:joboptions|xmp|c2pa)|content credentials", re.IGNORECASE)


class Attached(NamedTuple):
    """The files by the names of their copies. The PDF `is_only_a_cover` if it is a portfolio that says nothing."""

    names: dict[Path, str]
    is_only_a_cover: bool


@decoding()
def copy_attached(original: Original, folder: Path) -> Attached:
    """Write the attachments into a folder. An embedded invoice is the PDF's own data, and is left out."""
    with pdfs.open_pdf(original) as pdf:
        listed = [(at, pdf.embfile_info(at)) for at in range(pdf.embfile_count())]
        on_pages = [
            (page, each.xref, each.file_info)
            for page in pdf
            if page.first_annot
            for each in page.annots(types=[pymupdf.PDF_ANNOT_FILE_ATTACHMENT])
        ]
        sizes = [about["size"] for *_, about in (*listed, *on_pages)]
        if len(sizes) > MAX_MEMBERS or sum(sizes) > MAX_BYTES:
            raise PastLimit(f"carries more than {MAX_MEMBERS} files or {MAX_BYTES // 1024**3} GiB. Save them from it.")
        names: dict[Path, str] = {}

        def keep(name: str, content: bytes) -> None:
            if name.lower() not in pdfs.INVOICE_FILES and not _TRIMMINGS.fullmatch(name):
                (path := folder / str(len(names))).write_bytes(content)
                names[path] = name

        for at, about in listed:
            keep(about["ufilename"] or about["filename"], pdf.embfile_get(at))
        for page, xref, about in on_pages:
            keep(about["filename"], page.load_annot(xref).get_file())
        return Attached(names, bool(names) and _is_only_a_cover(pdf))


def remove_attached(pdf: pymupdf.Document, names: list[str]) -> None:
    """Take out the attachments of these names: from the PDF's list, from PDF/A-3's own list, and from its pages."""
    kind, listed = pdf.xref_get_key(pdf.pdf_catalog(), "AF")
    if kind != "null":
        specs = re.findall(r"(\d+) 0 R", pdf.xref_object(int(listed.split()[0])) if kind == "xref" else listed)
        kept = [each for each in specs if not any(pdf.xref_get_key(int(each), key)[1] in names for key in ("F", "UF"))]
        pdf.xref_set_key(pdf.pdf_catalog(), "AF", f"[{' '.join(f'{each} 0 R' for each in kept)}]")
    for at in reversed(range(pdf.embfile_count())):
        about = pdf.embfile_info(at)
        if (about["ufilename"] or about["filename"]) in names:
            # PyMuPDF's `embfile_del` removes the wrong pair of a name and a file.
            pairs = mupdf.pdf_dict_getp(mupdf.pdf_trailer(mupdf.pdf_specifics(pdf.this)), _LIST_OF_FILES)
            mupdf.pdf_array_delete(pairs, 2 * at + 1)
            mupdf.pdf_array_delete(pairs, 2 * at)
    for page in pdf.pages():
        for each in list(page.annots(types=[pymupdf.PDF_ANNOT_FILE_ATTACHMENT])):
            if each.file_info["filename"] in names:
                page.delete_annot(each)


def _is_only_a_cover(pdf: pymupdf.Document) -> bool:
    text = pdf[0].get_text()
    is_portfolio = pdf.page_count == 1 and pdf.xref_get_key(pdf.pdf_catalog(), "Collection")[0] != "null"
    return is_portfolio and len(text.split()) < _WORDS_OF_A_STAND_IN and bool(_STAND_IN.search(text))
