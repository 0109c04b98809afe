"""Choosing the reader for a file. Each is loaded only for its own kind, since their libraries take long to load."""

import re
from pathlib import Path

from scanward.daemon.sources.charsets import text_in
from scanward.daemon.sources.decoding import parsing
from scanward.daemon.sources.structured.formats.office import Office, require_within_limit
from scanward.daemon.sources.structured.parts import Part

OFFICE_KINDS = ("docx", "xlsx", "pptx", "odt", "ods", "odp", "rtf")
_CHARSET_OF_A_PAGE = re.compile(rb"<meta[^>]{1,100}charset=[\"']?((?:iso|windows)[\w-]+)", re.IGNORECASE)


@parsing()
def read(path: Path, kind: str) -> Office:
    """Read a file of any kind that has a structure of its own."""
    return _office(path, kind) if kind in OFFICE_KINDS else Office(_parts(path, kind))


def _office(path: Path, kind: str) -> Office:
    if kind == "rtf":
        from scanward.daemon.sources.structured.formats.rich_text import read_rich_text

        return read_rich_text(path)
    require_within_limit(path)
    if kind == "docx":
        from scanward.daemon.sources.structured.formats.word.reading import read_word

        return read_word(path)
    if kind == "xlsx":
        from scanward.daemon.sources.structured.formats.excel import read_excel

        return read_excel(path)
    if kind == "pptx":
        from scanward.daemon.sources.structured.formats.slides import read_slides

        return read_slides(path)
    from scanward.daemon.sources.structured.formats.open_document.reading import read_open_document

    return read_open_document(path, is_a_spreadsheet=kind == "ods")


def _parts(path: Path, kind: str) -> list[Part]:
    from scanward.daemon.sources import mail
    from scanward.daemon.sources.structured.formats import forwarding, html, invoices, messages, plain_text

    match kind:
        case "eml" | "msg":
            return forwarding.with_forwarders_aside(messages.parts_of_message(mail.parse(path)))
        case "xml":
            return invoices.parts_of_invoice(path.read_bytes())
        case "html":
            content = path.read_bytes()
            named = _CHARSET_OF_A_PAGE.search(content)
            return html.parts_of_html(text_in(content, named[1].decode() if named else None))
        case "csv":
            return plain_text.parts_of_csv(text_in(path.read_bytes()))
    return plain_text.parts_of_text(text_in(path.read_bytes()))
