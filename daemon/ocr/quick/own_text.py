"""A PDF's own text: whether it is what the page shows, which way it runs, and what its pictures say besides."""

import math
from collections import Counter

from rapidfuzz import fuzz

from scanward.daemon.basics.text import HAN, has_digit, letters_only
from scanward.daemon.model.geometry import line_size, line_text, narrowed_to
from scanward.daemon.model.page import Evidence, Line
from scanward.daemon.ocr.quick.line_reader import read_lines
from scanward.daemon.ocr.quick.networks import crop
from scanward.daemon.ocr.quick.page_image import PageImage
from scanward.daemon.ocr.quick.scan import corners_in, scan
from scanward.daemon.sources import pdfs

# A PDF's own text is tested on the first words of its longest lines. One that reads this much alike bears it out.
_LINES_TESTED = 3
_WORDS_TESTED = 5
_ALIKE_PERCENT = 50
# Only a reading this sure speaks against the PDF, since a wrong verdict throws exact text away.
_SURE_OF_ANOTHER_TEXT = 0.97
# Less sure text in a PDF's pictures is mostly ornament.
_SURE_IN_ARTWORK = 0.8
# Up to this many words in pictures are a logo, and leave a page digital.
_LOGO_WORDS = 4
# A page is turned if this share of its letters runs one way.
_NEARLY_ALL = 0.75


def is_sound(page: Evidence, image: PageImage, lines: list[Line]) -> bool:
    """Tell whether a PDF's text may be taken. It may not if its longest lines clearly show other words."""
    if not lines or pdfs.is_garbled(lines):
        return False
    contradicted = 0
    longest = sorted(lines, key=lambda line: -len(line_text(line)))[:_LINES_TESTED]
    for line in map(_start_of, longest):
        (seen,) = read_lines([crop(image.raw, corners_in(image.raw, line.quad))])
        shown = letters_only("".join(word.text for word in seen.words))
        if fuzz.ratio(shown, letters_only(line_text(line))) > _ALIKE_PERCENT:
            return True
        length, height = line_size(page, line.quad)
        if seen.confidence > _SURE_OF_ANOTHER_TEXT and seen.length > length / height:
            contradicted += 1
    return contradicted < min(2, len(lines))


def _start_of(line: Line) -> Line:
    return line if len(line.words) <= _WORDS_TESTED else narrowed_to(line, line.words[:_WORDS_TESTED])


def turn_of(page: Evidence) -> int:
    """Find the turn that makes nearly all of a page's own text run from left to right."""
    letters = Counter[int]()
    for line in page.lines:
        text = line_text(line)
        if HAN.search(text):  # Chinese and Japanese may run downwards on an upright page
            continue
        (start_x, start_y), (end_x, end_y) = line.quad[:2]
        slope = math.degrees(math.atan2((end_y - start_y) * page.height, (end_x - start_x) * page.width))
        quarter_turns = round(-slope / 90) % 4
        letters[quarter_turns * 90] += len(text)
    return next((turn for turn, count in letters.items() if count > _NEARLY_ALL * letters.total()), 0)


def without_lines(image: PageImage, lines: list[Line]) -> PageImage:
    """Give a page with its own text painted out."""
    rest = image.raw.copy()
    for line in lines:
        for word in line.words:
            left, top, right, bottom = map(int, image.as_pixels(word.box))
            # A few pixels more take in the blurred rims of the letters.
            rest[top : bottom + 2, max(0, left - 2) : right + 3] = 255
    return PageImage(rest, image.width / image.scale)


def text_in_artwork(bare: PageImage, *, may_be_thorough: bool) -> list[Line]:
    """Read what is left of a page when its own text is painted out."""
    lines = scan(bare, may_turn=False, may_be_thorough=may_be_thorough).lines
    return [line for line in lines if line.confidence > _SURE_IN_ARTWORK and len(line_text(line)) > 1]


def is_at_most_a_logo(lines: list[Line]) -> bool:
    """Tell whether some lines are too few words, with no number among them, to make a page a scan."""
    words = [word.text for line in lines for word in line.words]
    return len(words) <= _LOGO_WORDS and not any(map(has_digit, words))
