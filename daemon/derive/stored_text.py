"""Tying Markdown that was stored without blocks, as in format 1, to the words on its page."""

from rapidfuzz.distance import Levenshtein

from scanward.daemon.basics.markup import plain_word
from scanward.daemon.derive.draft import Draft, Placed, word_spans
from scanward.daemon.records.page import Doubt, Line


def draft_of_markdown(markdown: str, doubts: list[Doubt], lines: list[Line]) -> Draft:
    """A draft of stored Markdown. A word that no line holds, such as a formula's, stays without a place."""
    spans = word_spans(markdown)
    words = [(index, word) for index, line in enumerate(lines) for word in line.words]
    matches = _matches([plain_word(markdown[start:end]) for start, end in spans], [word.text for _, word in words])
    placed = []
    for at, (start, end) in enumerate(spans):
        for position in matches.get(at, []):
            line, word = words[position]
            is_first_half = position != matches[at][-1]
            stop = min(start + len(word.text) - 1, end) if is_first_half else end
            placed.append(Placed(start, stop, word, line))
            start = stop
    return Draft(markdown, placed, sorted(doubts, key=lambda doubt: doubt.start), list(lines))


def _matches(written: list[str], on_page: list[str]) -> dict[int, list[int]]:
    """For each written word, the words of the page that it stands for: two, if it is hyphenated there."""
    matches: dict[int, list[int]] = {}
    for block in Levenshtein.opcodes(written, on_page).as_matching_blocks():
        matches |= {block.a + offset: [block.b + offset] for offset in range(block.size)}
    free = set(range(len(on_page))) - {found[0] for found in matches.values()}
    spellings: dict[str, list[list[int]]] = {}
    for at in sorted(free):
        spellings.setdefault(on_page[at], []).append([at])
        if at + 1 in free:
            for joined in {on_page[at] + on_page[at + 1], on_page[at][:-1] + on_page[at + 1]}:
                spellings.setdefault(joined, []).append([at, at + 1])
    for index, word in enumerate(written):
        options = spellings.get(word, [])
        while index not in matches and options:
            option = options.pop(0)
            if free.issuperset(option):
                matches[index] = option
                free -= set(option)
    return matches
