"""The names on a page, any of which may be its sender's or its recipient's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from scanward.daemon.basics.text import has_digit, letters_only
from scanward.daemon.basics.token_table import words_in
from scanward.daemon.fields.amounts import has_amount
from scanward.daemon.fields.known_senders import mentions_of_known_senders
from scanward.daemon.fields.lexicon import key_of, languages
from scanward.daemon.fields.sheet import Sheet, Spot
from scanward.daemon.fields.sorts import names_as_words
from scanward.daemon.fields.source import DOMAIN, domains_in

PARTS = re.compile(r" [-–—/] | ?[·•|] ?|, ?| ?[()]|: ?")
_TRIMMED = re.compile(r"[^\W_](?:.*[^\W_])?(?:(?<=\.\w)\.)?")
_NUMBER_FOLLOWS = re.compile(r" #?\d")
_BARE_DOMAIN = re.compile(
    r"(?<![\w@./-])(?!www)[a-z][a-z\d-]{2,40}\.(?:com|org|net|gov|co\.uk|de|fr|nl)\b", re.IGNORECASE
)
# A run may start at a label's colon. Otherwise it would start at the name's second word, and that tail has no label.
_CAPITALISED_RUN = re.compile(r"(?<=[a-zà-ÿ©,:\d] )[A-ZÀ-Þ][\w'’-]{2,30}(?: (?:& |of )?[A-ZÀ-Þ][\w'’-]{1,30}){0,5}")
_LEADS_A_NAME = ("thanks", "from", "to", "honorific")
_MAX_WORDS = 9
_MAX_CHARACTERS = 80
_LEAST_LETTERS = 2
_LETTER_SHARE = 0.5
# Past the first page, and beside amounts, only so many rows at a page's head and foot hold plain names.
_EDGE_ROWS = 6
_BLOCK_LINES = 4
_HEAD_ROWS = 16
_MOST_IN_TEXT = 30
# A shorter name is inside some other by chance.
_SHORTEST_CONTAINED = 4


@dataclass(frozen=True)
class Name:
    """`form` says how it was cut from its piece of text. One that runs over two lines `goes_on` in the second."""

    spot: Spot
    form: str
    goes_on: Spot | None = None
    # How a known sender writes itself.
    spelling: str | None = None

    @cached_property
    def text(self) -> str:
        """The name as it is filed."""
        if self.spelling:
            return self.spelling
        if self.form == "domain":
            return self.spot.text.capitalize()
        text = f"{self.spot.text} {self.goes_on.text}" if self.goes_on else self.spot.text
        return _without_a_misread_form(_unspaced(text))


def names_on(sheet: Sheet) -> list[Name]:
    """List every run of words that could be a firm's or a person's name. Each is listed once for each of its places."""
    names: dict[tuple[Spot, str], Name] = {}
    known = [Name(spot, "known", spelling=spelling) for spot, spelling in mentions_of_known_senders(sheet)]
    for name in [*known[:_MOST_IN_TEXT], *_names_as_lines(sheet), *_names_in_sentences(sheet), *_domain_names(sheet)]:
        names.setdefault((name.spot, letters_only(name.text)), name)
    return [name for name in names.values() if not _is_a_heading(name)]


def _is_a_heading(name: Name) -> bool:
    """Whether it is word for word the name of a sort of paper, or runs on from one."""
    texts = [name.text, name.spot.piece.text] if name.form in ("two_lines", "row") else [name.text]
    return any(tuple(words_in(text)) in names_as_words(name.spot.sheet.language) for text in texts)


def sites_in(text: str) -> list[str]:
    """List the web and mail domains of a text, also those without a "www"."""
    return domains_in(_BARE_DOMAIN.sub(r"www.\g<0>", text))


def _names_as_lines(sheet: Sheet) -> Iterator[Name]:
    for pieces in sheet.pieces:
        first = pieces[0]
        is_at_an_edge = min(first.at - first.frame.rows.start, first.frame.rows.stop - 1 - first.at) < _EDGE_ROWS
        has_a_legal_form = "legal_form" in first.cues_of_row(0)
        # On a form, a name may share its row with the amounts of other boxes.
        plain = [piece for piece in pieces if first.frame.position == 0 and not has_amount(piece.text)]
        if has_amount(first.row.text):
            plain = [piece for piece in plain if piece.at < _HEAD_ROWS]
        across = [Name(first.span(0, len(first.row.text)), "row")] if is_at_an_edge and len(pieces) > 1 else []
        searched = pieces if is_at_an_edge or has_a_legal_form else plain
        names = [name for piece in searched for name in _names_in(piece)] + across
        yield from (name for name in names if _is_a_name(name.text))


def _names_in_sentences(sheet: Sheet) -> Iterator[Name]:
    """Find capitalised words within a line of the first page that end in a legal form, or that the text repeats."""
    letters = letters_only(sheet.text)
    runs = (
        spot for spot, _ in sheet.find(_CAPITALISED_RUN) if spot.frame.position == 0 and spot.start > spot.piece.start
    )
    telling = (
        spot
        for spot in runs
        if {"legal_form", "trade"} & spot.cues.keys() or (not spot.hits and letters.count(letters_only(spot.text)) > 1)
    )
    return (Name(spot, "in_a_sentence") for spot in islice(telling, _MOST_IN_TEXT))


def _domain_names(sheet: Sheet) -> Iterator[Name]:
    for spot, match in [*sheet.find(DOMAIN), *sheet.find(_BARE_DOMAIN)]:
        for domain in sites_in(match[0]):
            label = max(domain.split(".")[:-1], key=len)
            start = spot.start + match[0].lower().rindex(label)
            yield Name(spot.span(start, start + len(label)), "domain")


def _names_in(piece: Spot) -> Iterator[Name]:
    if not (whole := _trimmed(piece, piece.start, piece.end)):
        return
    cuts = [match.span() for match in PARTS.finditer(piece.row.text, whole.start, whole.end)]
    starts, ends = [whole.start, *(end for _, end in cuts)], [*(start for start, _ in cuts), whole.end]
    if not cuts or ":" not in whole.text:
        yield Name(whole, "whole")
    for part in filter(None, (_trimmed(piece, *span) for span in zip(starts, ends, strict=True))):
        yield Name(part, "part")
        lead = next((hit for hit in part.hits[:_BLOCK_LINES] if hit.cue in _LEADS_A_NAME), None)
        if lead and (rest := _trimmed(piece, lead.end, part.end)):
            yield Name(rest, "led")
        number = _NUMBER_FOLLOWS.search(piece.row.text, part.start, part.end)
        if number and (head := _trimmed(piece, part.start, number.start())):
            yield Name(head, "before_a_number")
    forms = [hit for hit in whole.hits if hit.cue == "legal_form" and hit.start > whole.start]
    for hit in forms[-_BLOCK_LINES:]:
        start = max(start for start in starts if start < hit.start - len(", ") or start == whole.start)
        if name := _trimmed(piece, start, hit.end + (piece.row.text[hit.end : hit.end + 1] == ".")):
            yield Name(name, "to_legal_form")
    below = piece.below and _trimmed(piece.below, piece.below.start, piece.below.end)
    if below and not cuts and not has_digit(whole.text + below.text) and ":" not in below.text:
        yield Name(whole, "two_lines", below)


def _trimmed(spot: Spot, start: int, end: int) -> Spot | None:
    """A span without the punctuation at its ends. A bracket that it opened, and an abbreviation's stop, stay."""
    text = spot.row.text
    if not (match := _TRIMMED.search(text, start, end)):
        return None
    closes = match[0].count("(") > match[0].count(")") and text[match.end() : match.end() + 1] == ")"
    return spot.span(match.start(), match.end() + closes)


def _unspaced(text: str) -> str:
    """As "T O T A L" is one word."""
    letters = text.split()
    return "".join(letters) if len(letters) > _SHORTEST_CONTAINED and all(len(each) == 1 for each in letters) else text


def _without_a_misread_form(text: str) -> str:
    """A name is whole without its legal form, so one that is a slip away from a known one is left off."""
    words = text.split()
    for count in (2, 1):
        ending = key_of("".join(words[-count:]))
        near = process.extractOne(ending, _legal_forms(), scorer=Levenshtein.distance, score_cutoff=1)
        if near and len(words) > count and len(ending) >= _SHORTEST_CONTAINED:
            return text if near[0] == ending else " ".join(words[:-count])
    return text


@cache
def _legal_forms() -> list[str]:
    """The long ones, since a slip turns a short one into a word."""
    return [key for key in map(key_of, languages()["any"]["legal_form"]) if len(key) > _SHORTEST_CONTAINED + 1]


def _is_a_name(text: str) -> bool:
    is_wordy = sum(map(str.isalpha, text)) >= max(_LEAST_LETTERS, _LETTER_SHARE * len(text))
    return is_wordy and len(text) <= _MAX_CHARACTERS and len(text.split()) <= _MAX_WORDS
