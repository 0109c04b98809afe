"""Which parts of a mail are documents: a picture that is no logo, and a text that is a bill of its own."""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from scanward.daemon.fields.amounts import has_cents
from scanward.daemon.fields.lexicon import cues_in, languages_of
from scanward.daemon.intake.contents import Member
from scanward.daemon.model.amount import PRINTED, Amount
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.file_kinds import PRINTED as PRINTED_KINDS
from scanward.daemon.model.page import Original
from scanward.daemon.sources import images
from scanward.daemon.sources.decoding import decoding
from scanward.daemon.sources.structured import readers
from scanward.daemon.sources.structured.parts import text_of

# An image of this many pixels is a page. One that the mail's own text shows must be as large as a photo.
_PAGE_PIXELS = 120_000
_PAGE_PIXELS_IN_THE_TEXT = 1_000_000
_PAGE_SIDE = 200
# A smaller image is a page too if it has so many lines of writing, and more than one of them has a number.
_LEAST_LINES = 5
_LEAST_SIDE_OF_WRITING = 150
_PIXELS_LOOKED_AT = 1_000_000
_OF_A_TOTAL = {"total", "payable"}
_OF_A_PAYMENT = {"settled"}
_LINES_OF_A_TOTAL = 3


def is_an_ornament(file: Path, *, is_in_the_text: bool) -> bool:
    """Tell whether a file is an image that is no page, such as a logo."""
    with suppress(BadFile), decoding(), images.open_image(file) as image:
        least = _PAGE_PIXELS_IN_THE_TEXT if is_in_the_text else _PAGE_PIXELS
        if image.width * image.height >= least and min(image.size) >= _PAGE_SIDE:
            return False
        return min(image.size) < _LEAST_SIDE_OF_WRITING or not _has_writing(file)
    return False


def _has_writing(file: Path) -> bool:
    from scanward.daemon.ocr.steps import text_in_picture  # the readers take long to load, and few mails need them

    lines = text_in_picture(Original(file), _PIXELS_LOOKED_AT)
    return len(lines) >= _LEAST_LINES and sum(any(map(str.isdigit, line)) for line in lines) > 1


def is_a_bill_of_its_own(text: str, attached: Sequence[Member]) -> bool:
    """Tell whether a mail's text has a total that no attached bill has, as when only the terms are attached.

    Of a scan that is not known until it has been read, so a scan is taken to be the bill.
    """
    totals = _totals_in(text, _OF_A_TOTAL | _OF_A_PAYMENT)
    if not totals:
        return False
    for member in attached:
        own = _own_text_of(member)
        is_a_bill = _totals_in(own, _OF_A_TOTAL) or totals & _totals_in(own, _OF_A_PAYMENT)
        if not own.strip() or (is_a_bill and totals & _amounts_in(own)):
            return False
    return True


def _totals_in(text: str, cues: set[str]) -> set[int]:
    """Give the amounts that stand in a line with one of some kinds of label, or else just below it."""
    lines = [line for line in text.split("\n") if line.strip()]
    language = next(iter(languages_of(lines)), "en")
    totals = set()
    for at, line in enumerate(lines):
        if cues & {hit.cue for hit in cues_in(line, language)}:
            totals |= next(filter(None, map(_amounts_in, lines[at : at + _LINES_OF_A_TOTAL])), set())
    return totals


def _amounts_in(text: str) -> set[int]:
    """Give the numbers that have cents or a currency's sign."""
    amounts = set()
    for match in PRINTED.finditer(text):
        around = text[max(match.start() - 2, 0) : match.end() + 2]
        if has_cents(match) or any(unicodedata.category(sign) == "Sc" for sign in around):
            amounts.add(Amount.printed(match).cents)
    return amounts


def _own_text_of(member: Member) -> str:
    """Give the text that a file holds as text. A scan, and a file that cannot be opened, have none."""
    from scanward.daemon.sources import pdfs  # PyMuPDF is slow to load, and few mails need it

    with suppress(BadFile), decoding():
        if member.kind in PRINTED_KINDS:
            return text_of(readers.read(member.file, member.kind).parts)
        if member.kind == "pdf":
            with pdfs.open_pdf(Original(member.file)) as pdf:
                return "".join(page.get_text() for page in pdf)
    return ""
