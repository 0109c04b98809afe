"""The names on a page, any of which may be its sender's or its recipient's."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from scanward.daemon.basics.names import sender_key
from scanward.daemon.basics.text import POSTCODE, has_digit, letters_only
from scanward.daemon.basics.trees import Measurements
from scanward.daemon.fields.amounts import has_amount
from scanward.daemon.fields.candidates import Candidate, known_share, named, place_of, reading_of
from scanward.daemon.fields.countries import countries
from scanward.daemon.fields.lexicon import key_of, languages
from scanward.daemon.fields.rows import words_of
from scanward.daemon.fields.sheet import Cues, Sheet, Spot
from scanward.daemon.fields.source import DOMAIN, domains_in
from scanward.daemon.model.geometry import centre, height_of

_PARTS = re.compile(r" [-–—/] | ?[·•|] ?|, ?| ?[()]|: ?")
_TRIMMED = re.compile(r"[^\W_](?:.*[^\W_])?(?:(?<=\.\w)\.)?")
_NUMBER_FOLLOWS = re.compile(r" #?\d")
_STREET = re.compile(r"^\d+\w?,? \D|\D \d{1,4} ?\w?(?:,|$)")
_LINK = re.compile(r"@|www|\w\.[a-z]{2,3}\b", re.IGNORECASE)
_LEADS_A_NAME = ("thanks", "from", "to", "honorific")
_MARKS = ("from", "closing", "to", "honorific", "customer")
_MAX_WORDS, _MAX_CHARACTERS = 9, 80
_LEAST_LETTERS, _LETTER_SHARE = 2, 0.5
# Past the first page, and beside amounts, only so many rows at a page's head and foot hold plain names.
_EDGE_ROWS = 6
_BLOCK_LINES = 4
_MOST_COUNTED = 6
# A shorter name is inside some other by chance.
_SHORTEST_CONTAINED = 4


class _Name(NamedTuple):
    """`form` says how it was cut from its piece of text. One that runs over two lines `goes_on` in the second."""

    spot: Spot
    form: str
    goes_on: Spot | None = None

    @property
    def text(self) -> str:
        if self.form == "domain":
            return self.spot.text.capitalize()
        text = f"{self.spot.text} {self.goes_on.text}" if self.goes_on else self.spot.text
        return _without_a_misread_form(_unspaced(text))


def find_names(sheet: Sheet) -> list[Candidate]:
    """Every run of words that could be a firm's or a person's name."""
    names = list({(name.spot, name.text): name for name in reversed(list(_names(sheet)))}.values())[::-1]
    among = _Among(sheet, names)
    found = [
        Candidate(name.text, name.spot, _wording(name) | _position(name) | _block(name) | among.standing(name))
        for name in names
    ]
    marks = {f"some.{mark}": any(f"marked.{mark}" in each.measurements for each in found) for mark in _MARKS}
    return [each.measured({**marks}) for each in found]


def _names(sheet: Sheet) -> Iterator[_Name]:
    for pieces in sheet.pieces:
        first = pieces[0]
        is_at_an_edge = min(first.at - first.frame.rows.start, first.frame.rows.stop - 1 - first.at) < _EDGE_ROWS
        is_plain = first.frame.position == 0 and not has_amount(first.row.text)
        if is_at_an_edge or is_plain or "legal_form" in first.cues_of_row(0):
            across = [_Name(first.span(0, len(first.row.text)), "row")] if is_at_an_edge and len(pieces) > 1 else []
            names = [name for piece in pieces for name in _names_in(piece)] + across
            yield from (name for name in names if _is_a_name(name.text))
    for spot, match in sheet.find(DOMAIN):
        for domain in domains_in(match[0]):
            label = max(domain.split(".")[:-1], key=len)
            start = spot.start + match[0].lower().rindex(label)
            yield _Name(spot.span(start, start + len(label)), "domain")


def _names_in(piece: Spot) -> Iterator[_Name]:
    if not (whole := _trimmed(piece, piece.start, piece.end)):
        return
    cuts = [match.span() for match in _PARTS.finditer(piece.row.text, whole.start, whole.end)]
    starts, ends = [whole.start, *(end for _, end in cuts)], [*(start for start, _ in cuts), whole.end]
    if not cuts or ":" not in whole.text:
        yield _Name(whole, "whole")
    for part in filter(None, (_trimmed(piece, *span) for span in zip(starts, ends, strict=True))):
        yield _Name(part, "part")
        lead = next((hit for hit in part.hits[:_BLOCK_LINES] if hit.cue in _LEADS_A_NAME), None)
        if lead and (rest := _trimmed(piece, lead.end, part.end)):
            yield _Name(rest, "led")
        number = _NUMBER_FOLLOWS.search(piece.row.text, part.start, part.end)
        if number and (head := _trimmed(piece, part.start, number.start())):
            yield _Name(head, "before_a_number")
    forms = [hit for hit in whole.hits if hit.cue == "legal_form" and hit.start > whole.start]
    for hit in forms[-_BLOCK_LINES:]:
        start = max(start for start in starts if start < hit.start - len(", ") or start == whole.start)
        if name := _trimmed(piece, start, hit.end + (piece.row.text[hit.end : hit.end + 1] == ".")):
            yield _Name(name, "to_legal_form")
    below = piece.below and _trimmed(piece.below, piece.below.start, piece.below.end)
    if below and not cuts and not has_digit(whole.text + below.text) and ":" not in below.text:
        yield _Name(whole, "two_lines", below)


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


def _wording(name: _Name) -> Measurements:
    text, spot = name.text, name.spot
    last = name.goes_on or spot
    words = text.split()
    return {
        f"form.{name.form}": True,
        **named("own", spot.cues | last.cues),
        **named("first", {hit.cue: hit.weight for hit in spot.hits if hit.start == spot.start}),
        **named("ends", {hit.cue: hit.weight for hit in last.hits if hit.end >= last.end - 1}),
        **reading_of(spot),
        "characters": len(text),
        "words": len(words),
        "digits": sum(map(str.isdigit, text)),
        "capitals": sum(map(str.isupper, text)) / max(sum(map(str.isalpha, text)), 1),
        "capitalised_words": sum(word[0].isupper() for word in words) / len(words),
        "vowels": sum(char in "aeiouy" for char in letters_only(text)) / len(text),
        "is_latin": letters_only(text).isascii(),
        "known_share": known_share(spot),
        "known_share_of_end": known_share(last),
        "has_a_link": bool(_LINK.search(text)),
        "has_punctuation": bool(_PARTS.search(text)),
        "is_a_street": bool(_STREET.search(spot.piece.text)),
        "has_a_postcode": bool(POSTCODE.search(text)),
        "is_a_place": any(f" {words_of(text)} " in country.phrases["places"] for country in countries().values()),
    }


def _position(name: _Name) -> Measurements:
    spot = name.spot
    rest = spot.span(spot.end, spot.piece.end)
    lead = spot.span(spot.piece.start, spot.start)
    return {
        **spot.sheet.shape,
        **place_of(spot),
        **named("label", spot.label.cues),
        **named("rest", rest.cues),
        "slant": min(max(word.slant for word in spot.words), 20),
        "ends_a_sentence": rest.text[:1] in (".", "!", "?") and "legal_form" not in spot.cues,
        "starts_its_piece": not letters_only(lead.text),
        "follows_a_colon": spot.before.text.rstrip().endswith(":"),
        "precedes_a_colon": spot.after.text.lstrip(" .").startswith(":"),
        "digits_after": sum(map(str.isdigit, spot.after.text)),
        "address_follows": bool(POSTCODE.search(rest.text)),
        "size_of_second_line": height_of(name.goes_on.box) / (height_of(spot.box) or 1) if name.goes_on else 0,
    }


def _block(name: _Name) -> Measurements:
    """The lines over and under a name."""
    piece = name.spot.piece
    above, below = piece.upwards(_BLOCK_LINES), (name.goes_on or piece).piece.downwards(_BLOCK_LINES)

    def first(lines: list[Spot], pattern: re.Pattern[str]) -> int:
        return next((at for at, line in enumerate(lines, 1) if pattern.search(line.text)), 0)

    def cues(lines: list[Spot]) -> Cues:
        return {cue: weight for line in lines for cue, weight in line.cues.items()}

    def step(lines: list[Spot]) -> float:
        return abs(centre(lines[0].box)[1] - centre(piece.box)[1]) / piece.frame.line_height if lines else -1

    return {
        **named("marked", _marks(name.spot, above)),
        **named("above", cues(above[:1])),
        **named("higher", cues(above[1:])),
        **named("below", cues(below[:1])),
        **named("lower", cues(below[1:])),
        "room_above": _room_above(piece),
        "lines_above": len(above),
        "lines_below": len(below),
        "step_above": step(above),
        "step_below": step(below),
        "words_above": len(above[0].text.split()) if above else 0,
        "digits_below": sum(map(str.isdigit, below[0].text)) if below else 0,
        "street_above": first(above, _STREET),
        "street_below": first(below, _STREET),
        "postcode_above": first(above, POSTCODE),
        "postcode_below": first(below, POSTCODE),
    }


def _room_above(piece: Spot) -> float:
    """In lines. An envelope's window lies well under the letterhead."""
    if piece.at == piece.frame.rows.start:
        return -1
    return min((piece.box[1] - piece.sheet.rows[piece.at - 1].box[3]) / piece.frame.line_height, _EDGE_ROWS)


def _marks(name: Spot, above: list[Spot]) -> Cues:
    """What the nearest plain label says of a name, such as "Bill to", "Mrs" or "Kind regards"."""
    title = name.span(name.start, name.start + 1)
    for label in (title, name.label, *above):
        cues = {cue: weight for cue, weight in label.cues.items() if cue in _MARKS}
        if cues and (label is title or known_share(label) == 1):
            return cues | {"party": 1 if {"from", "closing"} & cues.keys() else -1}
    return {}


class _Among:
    """Compares a name with the rest of the sheet."""

    def __init__(self, sheet: Sheet, names: list[_Name]) -> None:
        self._letters = letters_only(sheet.text)
        self._words = Counter(words_of(sheet.text).split())
        self._domains = [letters_only(domain.rpartition(".")[0]) for domain in domains_in(sheet.text)]
        self._firms = [name for name in names if "legal_form" in name.spot.cues and name.form != "two_lines"]
        self._firm_rows = sorted({name.spot.at for name in self._firms})[:_MOST_COUNTED]
        self._firm_keys = [(name.spot.at, sender_key(name.text)) for name in self._firms[: _MOST_COUNTED * 4]]
        plain = [name.spot for name in names if known_share(name.spot) < 1 and not has_digit(name.spot.piece.text)]
        self._plain_rows = sorted({spot.at for spot in plain})[:_MOST_COUNTED]
        self._heights = sorted({height_of(spot.piece.box) for spot in plain}, reverse=True)[:_MOST_COUNTED]
        addresses = (
            at for at, row in enumerate(sheet.rows) if "street" in sheet.row_cues[at] or POSTCODE.search(row.text)
        )
        self._first_address = next(addresses, None)

    def standing(self, name: _Name) -> Measurements:
        at, key, words = name.spot.at, sender_key(name.text), words_of(name.text).split()
        longest = max(words, key=len, default="")
        is_telling = len(key) >= _SHORTEST_CONTAINED
        return {
            "repeats": min(self._letters.count(key) - 1, _MOST_COUNTED) if is_telling else 0,
            "first_word_repeats": min(self._words[words[0]] - 1, _MOST_COUNTED) if words else 0,
            "rarest_word_repeats": min([_MOST_COUNTED, *(self._words[word] - 1 for word in words)]),
            "is_a_domain": any(
                key in domain or domain in key for domain in self._domains if min(len(key), len(domain)) > 2
            ),
            "word_in_a_domain": len(longest) >= _SHORTEST_CONTAINED and any(longest in each for each in self._domains),
            "domains": min(len(self._domains), 2),
            "is_in_a_firms_name": is_telling and any(key in firm for row, firm in self._firm_keys if row != at),
            "firms_above": sum(row < at for row in self._firm_rows),
            "firms_below": sum(row > at for row in self._firm_rows),
            "rows_to_a_firm": next((min(row - at, 20) for row in self._firm_rows if row > at), -1),
            "names_above": sum(row < at for row in self._plain_rows),
            "larger_names": sum(height > height_of(name.spot.piece.box) for height in self._heights),
            "rows_to_address": -30 if self._first_address is None else max(-20, min(self._first_address - at, 20)),
        }
