"""The words for why a page's paper should be kept."""

_PAGES_LISTED = 10
_SENTENCES = {
    "failed": "Could not be decoded: {}.",
    "doubts": "Open doubts: {}.",
    "illegible": "Too poor to read with confidence: {}.",
    "no_text": "There is ink but no text on {}. Look at it, and approve it if it says nothing.",
    "other_letters": "Some letters on {} could not be read. If they are of another script, install Tesseract with "
    "that language, name it in `languages` under [ocr], and reread.",
    "cut_left": "Text runs off the left edge of {}; scan it again.",
    "cut_right": "Text runs off the right edge of {}; scan it again.",
    "cut_top": "Text runs off the top of {}; scan it again.",
    "cut_bottom": "Text runs off the bottom of {}; scan it again.",
    "faded": "Part of the print is faded on {}; scan it again, darker.",
    "folded": "A folded corner covers text on {}; unfold it and scan it again.",
    "streak": "A streak runs through the print on {}; clean the scanner's glass and scan it again.",
    "blurred": "The image of {} is blurred; take it again.",
    "curled": "The sheet is strongly curled on {}; flatten it and take it again.",
}


def page_blockers(numbers_with: dict[str, list[int]]) -> list[str]:
    """A sentence for each concern, given the numbers of the pages that have it."""
    return [
        sentence.format(_listed(sorted(numbers_with[concern])))
        for concern, sentence in _SENTENCES.items()
        if concern in numbers_with
    ]


def _listed(numbers: list[int]) -> str:
    if len(numbers) == 1:
        return f"page {numbers[0]}"
    shown = ", ".join(map(str, numbers[:_PAGES_LISTED]))
    more = len(numbers) - _PAGES_LISTED
    return f"pages {shown} and {more} more" if more > 0 else f"pages {shown}"
