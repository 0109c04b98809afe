"""What speaks for and against a name as the sender's or the recipient's."""

import re
from collections import Counter

from scanward.daemon.basics.names import sender_key
from scanward.daemon.basics.text import POSTCODE, has_digit, letters_only
from scanward.daemon.basics.trees import Measurements
from scanward.daemon.fields.candidates import Candidate, known_share, named, place_of, reading_of
from scanward.daemon.fields.concepts import meaning_of, meaning_of_label
from scanward.daemon.fields.countries import countries
from scanward.daemon.fields.kinds import CUES
from scanward.daemon.fields.known_senders import known_senders
from scanward.daemon.fields.meaning import rarity_of
from scanward.daemon.fields.names import PARTS, Name, names_on, sites_in
from scanward.daemon.fields.rows import words_of
from scanward.daemon.fields.sheet import Cues, Sheet, Spot
from scanward.daemon.fields.sorts import likeness_to_names
from scanward.daemon.model.geometry import centre, height_of

_STREET = re.compile(r"^\d+\w?,? \D|\D \d{1,4} ?\w?(?:,|$)")
_LINK = re.compile(r"@|www|\w\.[a-z]{2,3}\b", re.IGNORECASE)
_MARKS = ("from", "closing", "to", "honorific", "customer")
_MOST_ROOM_IN_LINES = 6
_BLOCK_LINES = 4
_MOST_COUNTED = 6
# A shorter name is inside some other by chance.
_SHORTEST_CONTAINED = 4
_SHORTEST_INITIALS = 3


def find_names(sheet: Sheet) -> list[Candidate]:
    """Measure every run of words that could be a firm's or a person's name."""
    names = names_on(sheet)
    among = _NamesInContext(sheet, names)
    likeness = likeness_to_names([name.text for name in names], sheet.language).max(axis=1).tolist()
    found = []
    for name, like_a_heading in zip(names, likeness, strict=True):
        own = _wording(name) | _meaning(name) | {"like_a_heading": like_a_heading}
        own["holds_a_papers_name"] = bool(set(CUES.values()) & name.spot.cues.keys())
        found.append(Candidate(name.text, name.spot, own | _position(name) | _block(name) | among.standing(name)))
    marks = {f"some.{mark}": any(f"marked.{mark}" in each.measurements for each in found) for mark in _MARKS}
    return [each.measured({**marks}) for each in found]


def _meaning(name: Name) -> Measurements:
    spot = name.spot
    above = spot.piece.above
    lead = spot.span(spot.piece.start, spot.start).text.strip() or spot.label.text
    return {
        **meaning_of(name.text, "line", "means"),
        **meaning_of_label(lead, "party", "label_means"),
        **meaning_of(above.text if above else "", "party", "above_means"),
        "rarity": rarity_of(name.text),
        "is_known": sender_key(name.text) in known_senders() or letters_only(name.text) in known_senders(),
        "follows_a_copyright": "©" in spot.before.text,
        "has_a_trademark": spot.after.text.lstrip().startswith(("®", "™")),
    }


def _wording(name: Name) -> Measurements:
    text, spot = name.text, name.spot
    last = name.goes_on or spot
    words, phrase = text.split(), f" {words_of(text)} "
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
        "has_punctuation": bool(PARTS.search(text)),
        "is_a_street": bool(_STREET.search(spot.piece.text)),
        "has_a_postcode": bool(POSTCODE.search(text)),
        "is_a_place": any(phrase in country.phrases["places"] for country in countries().values()),
    }


def _position(name: Name) -> Measurements:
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


def _block(name: Name) -> Measurements:
    """Measure the lines over and under a name."""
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
    """Measure the gap over a piece of text, in lines. An envelope's window lies well under the letterhead."""
    if piece.at == piece.frame.rows.start:
        return -1
    return min((piece.box[1] - piece.sheet.rows[piece.at - 1].box[3]) / piece.frame.line_height, _MOST_ROOM_IN_LINES)


def _marks(name: Spot, above: list[Spot]) -> Cues:
    """What the nearest plain label says of a name, such as "Bill to", "Mrs" or "Kind regards"."""
    title = name.span(name.start, name.start + 1)
    for label in (title, name.label, *above):
        cues = {cue: weight for cue, weight in label.cues.items() if cue in _MARKS}
        if cues and (label is title or known_share(label) == 1):
            return cues | {"party": 1 if {"from", "closing"} & cues.keys() else -1}
    return {}


class _NamesInContext:
    """Compares a name with the rest of the sheet."""

    def __init__(self, sheet: Sheet, names: list[Name]) -> None:
        self._letters = letters_only(sheet.text)
        self._words = Counter(words_of(sheet.text).split())
        self._domains = [letters_only(domain.rpartition(".")[0]) for domain in sites_in(sheet.text)]
        self._pages = [
            letters_only(" ".join(sheet.rows[at].text for at in each.rows)) for each in sheet.frames.values()
        ]
        self._known = Counter(sender_key(name.text) for name in names if name.form == "known")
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

    def standing(self, name: Name) -> Measurements:
        at, key, words = name.spot.at, sender_key(name.text), words_of(name.text).split()
        longest = max(words, key=len, default="")
        initials = "".join(word[0] for word in name.text.split() if word[0].isupper()).lower()
        is_telling = len(key) >= _SHORTEST_CONTAINED
        has_initials_in_a_domain = len(words) >= _SHORTEST_INITIALS and any(initials in each for each in self._domains)
        share_of_pages = -1.0  # for a single page, where it would say nothing
        if len(self._pages) > 1:
            share_of_pages = sum(key in page for page in self._pages) / len(self._pages)
        known_names_within = sum(count for known, count in self._known.items() if known in key)
        return {
            "repeats": min(self._letters.count(key) - 1, _MOST_COUNTED) if is_telling else 0,
            "first_word_repeats": min(self._words[words[0]] - 1, _MOST_COUNTED) if words else 0,
            "rarest_word_repeats": min([_MOST_COUNTED, *(self._words[word] - 1 for word in words)]),
            "is_a_domain": any(
                key in domain or domain in key for domain in self._domains if min(len(key), len(domain)) > 2
            ),
            "word_in_a_domain": len(longest) >= _SHORTEST_CONTAINED and any(longest in each for each in self._domains),
            "initials_in_a_domain": has_initials_in_a_domain,
            "share_of_pages": share_of_pages,
            "holds_a_known_name": min(known_names_within, _MOST_COUNTED),
            "known_names": min(len(self._known), _MOST_COUNTED),
            "domains": min(len(self._domains), 2),
            "is_in_a_firms_name": is_telling and any(key in firm for row, firm in self._firm_keys if row != at),
            "firms_above": sum(row < at for row in self._firm_rows),
            "firms_below": sum(row > at for row in self._firm_rows),
            "rows_to_a_firm": next((min(row - at, 20) for row in self._firm_rows if row > at), -1),
            "names_above": sum(row < at for row in self._plain_rows),
            "larger_names": sum(height > height_of(name.spot.piece.box) for height in self._heights),
            "rows_to_address": -30 if self._first_address is None else max(-20, min(self._first_address - at, 20)),
        }
