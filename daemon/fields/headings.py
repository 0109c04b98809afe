"""The lines of a first page that may say what the paper is, and their likeness to the names of the sorts."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from scanward.daemon.basics.text import has_digit
from scanward.daemon.basics.token_table import words_in
from scanward.daemon.fields.amounts import has_amount
from scanward.daemon.fields.candidates import known_share, place_of
from scanward.daemon.fields.page_numbers import PAGE_WORD
from scanward.daemon.fields.sheet import Sheet, Spot
from scanward.daemon.fields.sorts import likeness_to_names, names_as_words
from scanward.daemon.model.geometry import height_of

_YEAR = re.compile(r"(?:19|20)\d\d(?:/\d\d(?:\d\d)?)?")
_ENDS_A_HEADING = re.compile(rf"[#(]|{PAGE_WORD} \d|(?<!\S)\S*\d\S*", re.IGNORECASE)
_BETWEEN_PARTS = re.compile(r" [-–—|·•] |: ")
_TRIMMED = re.compile(r"[^\W_](?:.*[^\W_])?")
# Beside one of these, a paper's name is a part of a label, as in "Invoice date".
_OF_A_LABEL = {"date", "total", "number", "amount", "to", "payable", "period"}
# Further down, only a line in larger type may be a heading.
_FIRST_ROWS = 36
_LARGE_TYPE_IN_LINE_HEIGHTS = 1.2
_MOST_HEADINGS = 160
_MAX_WORDS = 10
_MAX_SUBJECT_WORDS = 12
_MAX_CHARACTERS = 80
_LEAST_LETTERS = 3
# A line of so many words that goes on in lower case is prose.
_WORDS_OF_PROSE = 7
# The lines of one heading differ in height by less than this factor.
_SAME_SIZE = 1.45
# A longer name of a sort is not looked for in a text.
_MAX_WORDS_OF_A_NAME = 4
# A heading may start with a number such as "P60", but with no longer code.
_LONGEST_FORM_NUMBER = 6


@dataclass(frozen=True)
class Heading:
    """`form` says how it was cut from the page. One that runs over two lines `goes_on` in the second."""

    spot: Spot
    form: str
    goes_on: Spot | None = None

    @cached_property
    def text(self) -> str:
        """Its words as they are printed, but with spaced-out letters closed up."""
        words = self.spot.text.split() + (self.goes_on.text.split() if self.goes_on else [])
        is_spaced_out = all(len(word) == 1 for word in words)
        return ("" if is_spaced_out else " ").join(words)

    @cached_property
    def is_a_label(self) -> bool:
        """Whether it only names a value, as "Invoice date" does."""
        last = self.goes_on or self.spot
        return bool(_OF_A_LABEL & (self.spot.cues | last.cues).keys()) or last.after.text.lstrip().startswith(":")

    @cached_property
    def prominence(self) -> float:
        """Between 0 and 1. It is high for large type near the top, and low for a label or a line of a table."""
        place = place_of(self.spot)
        prominence = 0.55 + 0.3 * min(place["size"] - 1, 1) + 0.15 * (1 - 2 * place["down"])
        if self.is_a_label:
            prominence *= 0.6
        if has_amount(self.spot.row.text):
            prominence *= 0.5
        return prominence


class Headings:
    """`likeness` has a row for each of the `lines`, and a column for each sort."""

    def __init__(self, sheet: Sheet, first_page_text: str) -> None:
        found = {(each.spot, each.text): each for each in _headings_on_first_page(sheet) if _is_whole(each)}
        by_prominence = sorted(found.values(), key=lambda each: -each.prominence)
        self.lines = by_prominence[:_MOST_HEADINGS]
        self.likeness = likeness_to_names([each.text for each in self.lines], sheet.language)
        self.mentions = _mentions(first_page_text, sheet.language)


def _headings_on_first_page(sheet: Sheet) -> Iterator[Heading]:
    first = next(iter(sheet.frames.values()))
    for at in first.rows:
        for piece in sheet.pieces[at]:
            if _may_hold_one(piece):
                yield from _headings_in(piece)


def _may_hold_one(piece: Spot) -> bool:
    is_large = height_of(piece.box) > _LARGE_TYPE_IN_LINE_HEIGHTS * piece.frame.line_height
    return piece.at < _FIRST_ROWS or is_large or "subject" in piece.cues


def _headings_in(piece: Spot) -> Iterator[Heading]:
    if subject := _subject_in(piece):
        yield Heading(subject, "subject")
        return
    cuts = [match.span() for match in _BETWEEN_PARTS.finditer(piece.row.text, piece.start, piece.end)]
    if cuts:
        starts = [piece.start, *(end for _, end in cuts)]
        ends = [*(start for start, _ in cuts), piece.end]
        for start, end in zip(starts, ends, strict=True):
            if part := _without_its_number(piece.span(start, end)):
                yield Heading(part, "first_part" if start == piece.start else "later_part")
    if not (whole := _without_its_number(piece)):
        return
    yield Heading(whole, "whole")
    if has_digit(piece.text) or cuts:
        return
    below = piece.below and _without_its_number(piece.below)
    if below and _are_of_one_size(whole, below) and not Heading(below, "whole").is_a_label:
        yield Heading(whole, "two_lines", below)
    pieces = piece.sheet.pieces[piece.at]
    if len(pieces) == 2 and piece == pieces[0] and (beside := _without_its_number(pieces[1])):
        yield Heading(whole, "two_pieces", beside)


def _subject_in(piece: Spot) -> Spot | None:
    """Find what follows "Subject:" or "Re:", in the same piece or in the next."""
    label, colon, rest = piece.text.partition(":")
    lead = piece.span(piece.start, piece.start + len(label))
    if not (colon and "subject" in lead.cues and known_share(lead) == 1):
        return None
    end = piece.end if rest.strip() else len(piece.row.text)
    subject = _trimmed(piece.span(piece.start + len(label), end))
    return subject and _first_phrases(subject)


def _first_phrases(subject: Spot) -> Spot | None:
    """Shorten a long subject where a phrase ends, which is before a small word such as "for"."""
    if len(subject.text.split()) <= _MAX_SUBJECT_WORDS and len(subject.text) <= _MAX_CHARACTERS:
        return subject
    small = [hit for hit in subject.hits if hit.cue == "common"]
    ends = {hit.end for hit in small}
    for hit in reversed(small):
        start = subject.span(subject.start, hit.start - 1)
        if len(start.text.split()) <= _MAX_WORDS and len(start.text) <= _MAX_CHARACTERS and start.end not in ends:
            return _trimmed(start)
    return None


def _without_its_number(line: Spot) -> Spot | None:
    """Cut a line before its first number. A year stays, as in "Donation receipt for 2025", and so does "Form W-2"."""
    ends = [hit.start for hit in line.hits if hit.cue == "number" and not line.row.text[hit.start - 1].isalpha()]
    for match in _ENDS_A_HEADING.finditer(line.row.text, line.start, line.end):
        before = line.span(line.start, match.start()).text.casefold().split()
        is_a_year = _YEAR.fullmatch(match[0]) and len(before) > 1
        if not before and len(match[0]) > _LONGEST_FORM_NUMBER:
            return None
        if not is_a_year and before != ["form"]:
            ends.append(match.start())
    return _trimmed(line.span(line.start, min((end for end in ends if end > line.start), default=line.end)))


def _trimmed(spot: Spot) -> Spot | None:
    match = _TRIMMED.search(spot.row.text, spot.start, spot.end)
    return spot.span(*match.span()) if match else None


def _are_of_one_size(one: Spot, other: Spot) -> bool:
    small, large = sorted((height_of(one.box), height_of(other.box)))
    return large < _SAME_SIZE * small


def _is_whole(heading: Heading) -> bool:
    """Whether it is short, is made of words, and is no scrap of a sentence."""
    text, last = heading.text, heading.goes_on or heading.spot
    words = text.split()
    if sum(map(str.isalpha, text)) < max(_LEAST_LETTERS, len(text) / 2):
        return False
    if heading.form == "subject":
        return True
    if len(words) > _MAX_WORDS or len(text) > _MAX_CHARACTERS or text[0].isdigit():
        return False
    starts_in_a_sentence = text[0].islower() and len(heading.spot.piece.text.split()) > 2
    ends_in_a_small_word = any(hit.cue == "common" and hit.weight == 1 and hit.end == last.end for hit in last.hits)
    return not (starts_in_a_sentence or (ends_in_a_small_word and last.end == last.piece.end) or _is_prose(last.piece))


def _is_prose(piece: Spot) -> bool:
    if len(piece.text.split()) < _WORDS_OF_PROSE:
        return piece.text.endswith(",")
    return piece.text.endswith((".", ",")) or bool(piece.below and piece.below.text[:1].islower())


def _mentions(text: str, language: str) -> Counter[int]:
    """Count how often a text has a name of each sort, word for word. A sort is given by its position."""
    words = words_in(text)
    sorts_by_name = names_as_words(language)
    mentions: Counter[int] = Counter()
    for length in range(1, _MAX_WORDS_OF_A_NAME + 1):
        for at in range(len(words) - length + 1):
            for position in sorts_by_name.get(tuple(words[at : at + length]), ()):
                mentions[position] += 1
    return mentions
