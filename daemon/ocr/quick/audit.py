"""All that is done to a scan's lines after they are first read."""

from scanward.daemon.model.page import Evidence, Line
from scanward.daemon.ocr.quality.streaks import streaks_on
from scanward.daemon.ocr.quick.amount_marks import with_amount_marks, with_rare_signs
from scanward.daemon.ocr.quick.missed_letters import doubt_missed_letters
from scanward.daemon.ocr.quick.numbers import look_at_numbers
from scanward.daemon.ocr.quick.other_readers import with_tesseract, with_text_layer
from scanward.daemon.ocr.quick.page_image import PageImage
from scanward.daemon.ocr.quick.proofs import settle_numbers
from scanward.daemon.ocr.quick.unread_ink import account_for_ink

# This many words with letters in doubt point to another script.
_ANOTHER_SCRIPT = 4


def audit(image: PageImage, page: Evidence, text_layer: list[Line], languages: tuple[str, ...]) -> None:
    """Give a page the lines that were missed, its figures, and its doubts."""
    account = account_for_ink(image, page.lines)
    lines = with_text_layer(image, account.lines, text_layer) if text_layer else account.lines
    if languages:
        lines = with_tesseract(image, lines, languages)
    lines = with_rare_signs(image, doubt_missed_letters(image, lines))
    if sum(word.doubt is not None for line in lines for word in line.words) >= _ANOTHER_SCRIPT:
        page.concerns.append("other_letters")
    lines = settle_numbers(*look_at_numbers(image, lines))
    page.lines = with_amount_marks(image, lines)
    page.figures = account.figures
    page.streaks = streaks_on(image.pixels, image.scale)
