"""The searchable PDF: the originals' pages and image data as they are, under one layer of text."""

from collections.abc import Iterable
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pymupdf

from scanward.daemon.export import archival
from scanward.daemon.export.image_pages import add_flattened_page, add_image_page
from scanward.daemon.export.text_layer import TextLayer, new_object
from scanward.daemon.records.document import Document
from scanward.daemon.records.page import Line, Original
from scanward.daemon.records.view import PageView
from scanward.daemon.sources import pdfs, sheets
from scanward.daemon.sources.decoding import decoding

_PAGES_IN_MEMORY = 10
_REMOVE_ALL_TEXT, _REMOVE_INVISIBLE_TEXT = 0, 2
_UNDECODABLE = "This page could not be decoded. The original file holds it."


@decoding()
def write_pdf(
    target: Path,
    originals: dict[str, Original],
    document: Document,
    pages: Iterable[PageView],
    with_text: bool,
    is_archival: bool = False,
) -> None:
    """Write a document's pages. If they are all of one PDF, its links, forms and outline stay."""
    omitted = set(document.standing.omitted_pages)
    kept = (page for page in pages if page.number not in omitted)
    layer = TextLayer() if with_text else None
    first = originals[document.arrival.sha256]
    if len(originals) == 1 and sheets.is_pdf(first) and not is_archival:
        _from_one_pdf(target, first, document, kept, layer)
    else:
        _assembled(target, originals, document, kept, layer, is_archival)


@decoding()
def can_be_archival(originals: dict[str, Original], pages: Iterable[PageView]) -> bool:
    """Whether every page is an image, or a plain scan in a PDF."""
    with ExitStack() as stack:
        opened = cache(lambda sha256: stack.enter_context(pdfs.open_pdf(originals[sha256])))
        for page in pages:
            if page.error:
                return False
            if not sheets.is_pdf(originals[page.source.sha256]):
                continue
            sheet = opened(page.source.sha256)[page.source.index]
            if not archival.can_conform(sheet, has_own_text=any(line.digital for line in page.lines)):
                return False
    return True


def _from_one_pdf(
    target: Path, original: Original, document: Document, pages: Iterable[PageView], layer: TextLayer | None
) -> None:
    indexes = []
    with pdfs.open_pdf(original) as pdf:
        for page in pages:
            indexes.append(page.source.index)
            if not page.error:
                _finish_pdf_page(pdf[page.source.index], page, layer)
        if indexes != list(range(pdf.page_count)):
            pdf.select(indexes)
        _finish(pdf, layer, document)
        pdf.save(target, garbage=1, no_new_id=True, encryption=pymupdf.mupdf.PDF_ENCRYPT_NONE)


def _assembled(
    target: Path,
    originals: dict[str, Original],
    document: Document,
    pages: Iterable[PageView],
    layer: TextLayer | None,
    is_archival: bool,
) -> None:
    target.unlink(missing_ok=True)
    pdf = pymupdf.open()
    with ExitStack() as stack:
        sources: dict[str, pymupdf.Document] = {}
        for count, page in enumerate(pages, 1):
            sha256, index = page.source.sha256, page.source.index
            if page.error:
                sheet = pdf.new_page()
                sheet.insert_text((72, 72), _UNDECODABLE)
                _add_text(sheet, page.lines, layer)
            elif sheets.is_pdf(originals[sha256]):
                if sha256 not in sources:
                    sources[sha256] = stack.enter_context(pdfs.open_pdf(originals[sha256]))
                pdf.insert_pdf(sources[sha256], from_page=index, to_page=index, final=False)
                _finish_pdf_page(pdf[-1], page, layer)
            elif page.source.flattening:
                sheet = add_flattened_page(pdf, originals[sha256], page.source)
                _add_text(_turned(sheet, page), page.lines, layer)
            else:
                sheet = add_image_page(pdf, originals[sha256].path, index, is_archival)
                _add_text(_turned(sheet, page), page.lines, layer)
            if count % _PAGES_IN_MEMORY == 0:
                _save(pdf, target)
                stack.close()
                pdf, sources = pymupdf.open(target, filetype="pdf"), {}
    _finish(pdf, layer, document)
    if is_archival:
        archival.declare(pdf, document)
    _save(pdf, target)


def _save(pdf: pymupdf.Document, target: Path) -> None:
    with pdf:
        pdf.save(str(target), incremental=bool(pdf.name), no_new_id=True, encryption=pymupdf.mupdf.PDF_ENCRYPT_KEEP)


def _finish_pdf_page(sheet: pymupdf.Page, page: PageView, layer: TextLayer | None) -> None:
    """The page's own text stays the PDF's, unless it is unsound or the owner has overruled some of it."""
    is_overruled = any(line.digital for each in page.corrections for line in each.lines.values())
    own = [] if is_overruled else [line for line in page.lines if line.digital]
    if layer and page.verdict and (not own or len(own) < len(page.lines)):
        sheet = _without_old_text(sheet, keep_visible=bool(own))
    _add_text(_turned(sheet, page), [line for line in page.lines if not (own and line.digital)], layer)
    pymupdf.TOOLS.store_shrink(100)


def _turned(sheet: pymupdf.Page, page: PageView) -> pymupdf.Page:
    if page.source.rotation:
        sheet.set_rotation((sheet.rotation + page.source.rotation) % 360)
    return sheet


def _add_text(sheet: pymupdf.Page, lines: list[Line], layer: TextLayer | None) -> None:
    if layer:
        layer.add(sheet, lines)


def _without_old_text(sheet: pymupdf.Page, *, keep_visible: bool) -> pymupdf.Page:
    pdf, contents = sheet.parent, pdfs.contents(sheet)
    if contents.has_hidden_text:
        options = pymupdf.mupdf.PdfRedactOptions()
        options.black_boxes = options.image_method = options.line_art = 0
        options.text = _REMOVE_INVISIBLE_TEXT if contents.lines else _REMOVE_ALL_TEXT
        kept = pdf.xref_get_key(sheet.xref, "Annots")[1]
        pdf.xref_set_key(sheet.xref, "Annots", "[]")  # redaction would take the links with it
        sheet = pdf.reload_page(sheet)
        sheet.add_redact_annot(sheet.rect * sheet.derotation_matrix, fill=())
        pymupdf.mupdf.pdf_redact_page(
            pymupdf.mupdf.pdf_specifics(pdf.this), pymupdf.mupdf.pdf_page_from_fz_page(sheet.this), options
        )
        pdf.xref_set_key(sheet.xref, "Annots", kept)
        for xref in sheet.get_contents():
            pdf.update_stream(xref, pdf.xref_stream(xref))
    if contents.lines and not keep_visible:
        # Wrong text that is visible cannot be removed, so extractors are told that it says nothing.
        sheet.wrap_contents()
        opening = new_object(pdf, "<<>>", b"/Span<</ActualText( )>>BDC\n")
        closing = new_object(pdf, "<<>>", b"\nEMC\n")
        streams = " ".join(f"{xref} 0 R" for xref in (opening, *sheet.get_contents(), closing))
        pdf.xref_set_key(sheet.xref, "Contents", f"[{streams}]")
    return sheet


def _finish(pdf: pymupdf.Document, layer: TextLayer | None, document: Document) -> None:
    if layer:
        layer.finish(pdf)
    fields = document.fields
    total = fields.total and " ".join(filter(None, (fields.total, fields.currency)))
    values = {
        "title": fields.title or document.name,
        "author": fields.sender,
        "subject": fields.summary,
        "keywords": ", ".join(filter(None, (fields.kind, fields.date, total, *document.owner.labels, *fields.tags))),
        "creationDate": fields.date and f"D:{fields.date.replace('-', '')}",
    }
    pdf.del_xml_metadata()  # viewers would prefer the scanner's old title in it
    pdf.set_metadata({key: value for key, value in values.items() if value} | {"producer": "Scanward"})
