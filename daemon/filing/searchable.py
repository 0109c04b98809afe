"""The searchable PDF: the original's pages and image data as they are, under one layer of text."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pymupdf

from scanward.daemon.filing.image_pages import add_image_page
from scanward.daemon.filing.text_layer import TextLayer, new_object
from scanward.daemon.pages import pdfs, source
from scanward.daemon.records import Document, Original, Page

_PAGES_IN_MEMORY = 10
_REMOVE_ALL_TEXT, _REMOVE_INVISIBLE_TEXT = 0, 2


def write_pdf(target: Path, original: Original, document: Document, pages: Iterable[Page]) -> None:
    kept = (page for page in pages if page.number not in document.omitted_pages)
    (_from_pdf if source.is_pdf(original) else _from_images)(target, original, document, kept)


def _from_pdf(target: Path, original: Original, document: Document, pages: Iterable[Page]) -> None:
    layer, indexes = TextLayer(), []
    with pdfs.open_pdf(original) as pdf:
        for page in pages:
            indexes.append(page.source.index)
            if page.verdict not in (None, "failed"):
                sheet = pdf[page.source.index]
                if any(line.digital for each in page.corrections for line in each.lines.values()):
                    page.lines = [replace(line, digital=False) for line in page.lines]  # the owner overruled its text
                if page.verdict != "digital" or not all(line.digital for line in page.lines):
                    sheet = _without_old_text(sheet, keep_visible=any(line.digital for line in page.lines))
                _add_text(layer, sheet, page)
                pymupdf.TOOLS.store_shrink(100)
        if indexes != list(range(pdf.page_count)):
            pdf.select(indexes)
        _finish(pdf, layer, document)
        pdf.save(target, garbage=1, no_new_id=True, encryption=pymupdf.mupdf.PDF_ENCRYPT_NONE)


def _from_images(target: Path, original: Original, document: Document, pages: Iterable[Page]) -> None:
    layer, pdf = TextLayer(), pymupdf.open()
    for count, page in enumerate(pages, 1):
        if page.verdict == "failed":
            pdf.new_page().insert_text((72, 72), "This page could not be decoded. The original file holds it.")
        else:
            _add_text(layer, add_image_page(pdf, original.path, page.source.index), page)
        if count % _PAGES_IN_MEMORY == 0:
            _save(pdf, target)
            pdf = pymupdf.open(target, filetype="pdf")
    _finish(pdf, layer, document)
    _save(pdf, target)


def _save(pdf: pymupdf.Document, target: Path) -> None:
    with pdf:
        pdf.save(str(target), incremental=bool(pdf.name), no_new_id=True, encryption=pymupdf.mupdf.PDF_ENCRYPT_KEEP)


def _add_text(layer: TextLayer, sheet: pymupdf.Page, page: Page) -> None:
    if page.source.rotation:
        sheet.set_rotation((sheet.rotation + page.source.rotation) % 360)
    layer.add(sheet, [line for line in page.lines if not line.digital])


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
        opening, closing = (new_object(pdf, "<<>>", each) for each in (b"/Span<</ActualText( )>>BDC\n", b"\nEMC\n"))
        streams = " ".join(f"{xref} 0 R" for xref in (opening, *sheet.get_contents(), closing))
        pdf.xref_set_key(sheet.xref, "Contents", f"[{streams}]")
    return sheet


def _finish(pdf: pymupdf.Document, layer: TextLayer, document: Document) -> None:
    layer.finish(pdf)
    total = document.total and " ".join(filter(None, (document.total, document.currency)))
    values = {
        "title": document.title or document.name,
        "author": document.sender,
        "subject": document.summary,
        "keywords": ", ".join(filter(None, (document.kind, document.date, total, *document.labels, *document.tags))),
        "creationDate": document.date and f"D:{document.date.replace('-', '')}",
    }
    pdf.del_xml_metadata()  # viewers would prefer the scanner's old title in it
    pdf.set_metadata({key: value for key, value in values.items() if value} | {"producer": "Scanward"})
