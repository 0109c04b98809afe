"""The words for why a page's paper should be kept."""

_PAGES_LISTED = 10
_SENTENCES = {
    "failed": "Could not be decoded: {}.",
    "doubts": "Open doubts: {}.",
    "illegible": "Too poor to read with confidence: {}.",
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
