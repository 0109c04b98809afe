"""The searchable PDF: the originals' pages and image data as they are, under one layer of text."""

from collections.abc import Iterable
from contextlib import ExitStack
from functools import cache
from itertools import islice
from pathlib import Path

import pymupdf

from scanward.daemon.export import archival
from scanward.daemon.export.image_pages import add_flattened_page, add_image_page, replace_with_its_picture
from scanward.daemon.export.metadata import set_metadata
from scanward.daemon.export.protection import protect, protection_of
from scanward.daemon.export.text_layer import TextLayer, new_object
from scanward.daemon.model.document import Document
from scanward.daemon.model.page import Line, Original
from scanward.daemon.model.view import PageView
from scanward.daemon.sources import pdfs, sheets
from scanward.daemon.sources.attached import remove_attached
from scanward.daemon.sources.decoding import decoding
from scanward.daemon.sources.structured import page_structure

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
    """Write a document's pages, and nothing of any other. An encrypted original gives an encrypted PDF.

    If the document is the whole of one PDF, its forms and outline stay, and attachments that are no documents.
    """
    omitted = set(document.status.omitted_pages)
    kept = (page for page in pages if page.number not in omitted)
    layer = TextLayer() if with_text else None
    first = next(iter(originals.values()))
    if len(originals) == 1 and _is_whole_pdf(first, document) and not is_archival:
        _from_one_pdf(target, first, document, kept, layer)
        return
    _assembled(target, originals, document, kept, layer, is_archival)
    if protection := protection_of(originals.values()):
        protect(target, protection)


def _is_whole_pdf(original: Original, document: Document) -> bool:
    return sheets.is_pdf(original) and sheets.survey(original)[0] == document.progress.page_count


@decoding()
def can_be_archival(originals: dict[str, Original], pages: Iterable[PageView]) -> bool:
    """Whether every page is an image, or a plain scan in a PDF. The standard forbids encryption."""
    if protection_of(originals.values()):
        return False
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
                _remove_concealed_text(pdf, page)
                _finish_pdf_page(pdf[page.source.index], page, layer)
        _arrange(pdf, indexes)
        _finish(pdf, layer, document)
        pdf.save(target, garbage=1, no_new_id=True, encryption=pymupdf.mupdf.PDF_ENCRYPT_KEEP)


def _arrange(pdf: pymupdf.Document, indexes: list[int]) -> None:
    """Keep these pages, in this order. PyMuPDF's `select` would also drop the metadata and the attachments."""
    order = list(range(pdf.page_count))
    for place, index in enumerate(indexes):
        if order[place] != index:
            found = order.index(index, place)
            pdf.move_page(found, place)
            order.insert(place, order.pop(found))
    if len(indexes) < len(order):
        pdf.delete_pages(len(indexes), len(order) - 1)


def _assembled(
    target: Path,
    originals: dict[str, Original],
    document: Document,
    pages: Iterable[PageView],
    layer: TextLayer | None,
    is_archival: bool,
) -> None:
    target.unlink(missing_ok=True)
    remaining = iter(pages)
    pdf = pymupdf.open()
    while batch := list(islice(remaining, _PAGES_IN_MEMORY)):
        if pdf.page_count:
            _save(pdf, target)
            pdf = pymupdf.open(target, filetype="pdf")
        with ExitStack() as stack:
            sources = _open_for_copying(batch, originals, stack)
            for page in batch:
                sha256 = page.source.sha256
                _add_page(pdf, page, originals[sha256], sources.get(sha256), layer, is_archival)
    _finish(pdf, layer, document)
    if is_archival:
        archival.declare(pdf, document)
    _save(pdf, target)


def _open_for_copying(
    pages: list[PageView], originals: dict[str, Original], stack: ExitStack
) -> dict[str, pymupdf.Document]:
    """The PDFs among the pages' originals, changed so that a copy of one of these pages takes no other along."""
    sources: dict[str, pymupdf.Document] = {}
    for page in pages:
        sha256 = page.source.sha256
        if page.error or not sheets.is_pdf(originals[sha256]):
            continue
        if sha256 not in sources:
            sources[sha256] = stack.enter_context(pdfs.open_pdf(originals[sha256]))
        if sources[sha256].is_form_pdf:
            sources[sha256].bake(annots=False)  # a form's fields refer to each other across its pages
        sources[sha256][page.source.index].clean_contents()  # pages may share one list of images and fonts
        _remove_concealed_text(sources[sha256], page)
    return sources


def _remove_concealed_text(pdf: pymupdf.Document, page: PageView) -> None:
    """Turn a page that has text under a box, or white on white, into a picture, so that no reader can get that out.

    Taking out those characters alone would also take any that are written over them.
    """
    if page.concealed_text:
        replace_with_its_picture(pdf[page.source.index])


def _add_page(
    pdf: pymupdf.Document,
    page: PageView,
    original: Original,
    source: pymupdf.Document | None,
    layer: TextLayer | None,
    is_archival: bool,
) -> None:
    index = page.source.index
    if page.error:
        sheet = pdf.new_page()
        sheet.insert_text((72, 72), _UNDECODABLE)
        _add_text(sheet, page.lines, layer)
    elif source:
        pdf.insert_pdf(source, from_page=index, to_page=index, widgets=False, final=False)
        _finish_pdf_page(pdf[-1], page, layer)
    elif page.source.flattening:
        _add_text(_turned(add_flattened_page(pdf, original, page.source), page), page.lines, layer)
    else:
        _add_text(_turned(add_image_page(pdf, original.path, index, is_archival), page), page.lines, layer)


def _save(pdf: pymupdf.Document, target: Path) -> None:
    with pdf:
        pdf.save(str(target), incremental=bool(pdf.name), no_new_id=True, encryption=pymupdf.mupdf.PDF_ENCRYPT_KEEP)


def _finish_pdf_page(sheet: pymupdf.Page, page: PageView, layer: TextLayer | None) -> None:
    """The page's own text stays the PDF's, unless it is unsound, or some of it is concealed or overruled."""
    page_structure.detach(sheet)
    own = [] if page.overrules_own_text or page.concealed_text else [line for line in page.lines if line.digital]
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
    if (contents.lines or contents.has_concealed_text) and not keep_visible:
        # Wrong text that is visible cannot be removed, so extractors are told that it says nothing.
        sheet.wrap_contents()
        opening = new_object(pdf, "<<>>", b"/Span<</ActualText( )>>BDC\n")
        closing = new_object(pdf, "<<>>", b"\nEMC\n")
        streams = " ".join(f"{xref} 0 R" for xref in (opening, *sheet.get_contents(), closing))
        pdf.xref_set_key(sheet.xref, "Contents", f"[{streams}]")
    return sheet


def _finish(pdf: pymupdf.Document, layer: TextLayer | None, document: Document) -> None:
    if document.arrival.taken_out:  # they may since have been purged, or become one user's
        remove_attached(pdf, document.arrival.taken_out)
    if layer:
        layer.finish(pdf)
    set_metadata(pdf, document)
