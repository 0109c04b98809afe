"""A title that says what a paper is."""

import re

from scanward.daemon.basics.text import has_digit, letters_only
from scanward.daemon.fields.candidates import known_share
from scanward.daemon.fields.kinds import is_a_heading
from scanward.daemon.fields.lexicon import languages
from scanward.daemon.fields.sheet import Sheet, Spot
from scanward.daemon.fields.survey import Survey
from scanward.daemon.model.fields import Fields
from scanward.daemon.model.geometry import height_of

_YEAR = re.compile(r"(?:19|20)\d\d(?:/\d\d(?:\d\d)?)?")
_ENDS_A_TITLE = re.compile(r"[#:(]|(?<!\S)\S*\d\S*")
_MAX_CHARACTERS = 80
# A headline is among the first pieces of text, and this much larger than the usual one.
_FIRST_PIECES, _HEADLINE_SIZE, _HEADLINE_WORDS = 12, 1.35, 7
# These come again and again, so that their month tells them apart. So does a bill that says what it is for.
_MONTHLY = ("statement", "payslip")


def title_of(fields: Fields, survey: Survey) -> str | None:
    """The subject line, or the line that names the kind, or a headline that is not the sender, or else the kind."""
    sheet = survey.sheet
    naming = next((each.spot for each in survey.candidates("kind", {}) if each.value == fields.kind), None)
    if naming and (fields.kind == "letter" or not is_a_heading(naming) or {"date", "total"} & naming.cues.keys()):
        naming = None
    name = naming and _without_its_number(naming)
    subject = _subject(sheet)
    title = subject or (name and name.text) or _headline(sheet, fields.sender) or fields.kind or ""
    title = title.strip(" .,:;-*")[:_MAX_CHARACTERS]
    if all(len(word) == 1 for word in title.split()):
        title = title.replace(" ", "")
    if title.isupper() or title.islower():
        title = title.capitalize()
    is_a_regular_bill = fields.kind == "invoice" and name is not None and _says_what_for(name)
    if not subject and (fields.kind in _MONTHLY or is_a_regular_bill) and not has_digit(title):
        return title + _month(fields, sheet)
    return title or None


def _subject(sheet: Sheet) -> str | None:
    for piece in (piece for row in sheet.pieces for piece in row if piece.frame.position == 0):
        label, colon, rest = piece.text.partition(":")
        if colon and "subject" in piece.cues and known_share(piece.span(piece.start, piece.start + len(label))) == 1:
            return rest.strip() or None
    return None


def _without_its_number(line: Spot) -> Spot:
    """A year is a part of the title, as in "Donation receipt for 2025", unless it is the document's number."""
    ends = [hit.start for hit in line.hits if hit.cue == "number" and not line.row.text[hit.start - 1].isalpha()]
    for match in _ENDS_A_TITLE.finditer(line.row.text, line.start, line.end):
        is_a_year = _YEAR.fullmatch(match[0]) and len(line.span(line.start, match.start()).text.split()) > 1
        if not is_a_year:
            ends.append(match.start())
    return line.span(line.start, min((end for end in ends if end > line.start), default=line.end))


def _says_what_for(name: Spot) -> bool:
    others = [hit for hit in name.hits if hit.cue not in ("invoice", "trade")]
    return not others and (known_share(name) < 1 or "trade" in name.cues)


def _headline(sheet: Sheet, sender: str | None) -> str | None:
    def is_a_headline(piece: Spot) -> bool:
        is_large = height_of(piece.box) > _HEADLINE_SIZE * piece.frame.line_height
        is_wordy = len(piece.text.split()) <= _HEADLINE_WORDS and not has_digit(piece.text)
        return is_large and is_wordy and letters_only(piece.text) not in letters_only(sender or "")

    first = [piece for row in sheet.pieces[:_FIRST_PIECES] for piece in row][:_FIRST_PIECES]
    largest = max(filter(is_a_headline, first), key=lambda piece: height_of(piece.box), default=None)
    return largest.text if largest else None


def _month(fields: Fields, sheet: Sheet) -> str:
    if fields.date is None or "date" in fields.to_check:
        return ""
    year, month, _ = fields.date.split("-")
    names = languages()[sheet.language].get("months") or languages()["en"]["months"]
    return f", {names[int(month) - 1]} {year}"
