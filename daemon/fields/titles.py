"""A title that says what a paper is: its own heading or subject, or else the name of its sort."""

import datetime

from scanward.daemon.basics.text import has_digit, letters_only
from scanward.daemon.basics.token_table import token_ids, words_in
from scanward.daemon.basics.trees import Measurements
from scanward.daemon.fields.amounts import has_amount
from scanward.daemon.fields.candidates import Candidate, known_share, named, place_of, reading_of
from scanward.daemon.fields.concepts import meaning_of
from scanward.daemon.fields.headings import Heading
from scanward.daemon.fields.kinds import Fit
from scanward.daemon.fields.lexicon import languages
from scanward.daemon.fields.meaning import Vector, rarity_of, vectors_of
from scanward.daemon.fields.sheet import Sheet
from scanward.daemon.fields.sorts import Sort, general_sort, names_as_words, positions_by_kind, sorts
from scanward.daemon.model.fields import Fields
from scanward.daemon.model.geometry import height_of

_LONGEST_INITIALS = 4
_MAX_WORDS = 12
_SORTS_OFFERED = 3
_MOST_COUNTED = 6
_MOST_ROWS = 12
# These come again and again, so that their month or year tells them apart. So does a bill that says what it is for.
_RECURRING = ("statement", "payslip", "tax form", "policy")
# A period of up to so many days is called by a month, and a longer one by its year.
_DAYS_OF_A_MONTH = 45
_DAYS_OF_A_YEAR = 360


def find_titles(sheet: Sheet, fit: Fit, kind: str | None, sender: Candidate | None) -> list[Candidate]:
    """Measure each heading, and the names of the sorts of a `kind` that fit best."""
    positions = positions_by_kind()[kind]
    by_fit = sorted(positions, key=lambda at: -fit.overall[at])
    offered = dict.fromkeys([*by_fit[:_SORTS_OFFERED], *(at for at in positions if sorts()[at].is_general)])
    whole: Measurements = {
        "best_naming": float(fit.named[positions].max()),
        "fits_a_special_sort": not sorts()[by_fit[0]].is_general,
        "has_a_subject": any(each.form == "subject" for each in fit.headings.lines),
        "has_a_greeting": sheet.cue_counts["greeting"] > 0,
    }
    needed = [at for at in offered if not _is_said_better(sorts()[at], fit.headings.lines, sheet.language)]
    names = [Candidate(sorts()[at].name_in(sheet.language), None, _of_a_sort(fit, at, by_fit)) for at in needed]
    headings = _headings(sheet, fit, by_fit, sender)
    if general_sort(kind).is_general and _is_said_better(general_sort(kind), fit.headings.lines, sheet.language):
        headings = [each for each in headings if not each.measurements["is_general"]]
    return [each.measured(whole) for each in [*headings, *names]]


def _is_said_better(sort: Sort, headings: list[Heading], language: str) -> bool:
    """Whether a whole line is a sort's name and a year, or names a special sort where this is the general one."""
    name = " ".join(words_in(sort.name_in(language)))
    for heading in headings:
        if heading.form != "whole" or heading.is_a_label:
            continue
        words = words_in(heading.text)
        others = (sorts()[at] for at in names_as_words(language).get(tuple(words), []))
        if sort.is_general and any(each.kind == sort.kind and not each.is_general for each in others):
            return True
        if " ".join(words).startswith(name) and any(map(_is_a_year, heading.text.split())):
            return True
    return False


def _of_a_sort(fit: Fit, position: int, by_fit: list[int]) -> Measurements:
    others = [at for at in by_fit if at != position]

    def with_lead(name: str, by_sort: Vector) -> Measurements:
        own = float(by_sort[position])
        return {f"sort.{name}": own, f"sort.{name}.lead": own - float(by_sort[others].max(initial=0))}

    return {
        **with_lead("named", fit.named),
        **with_lead("coverage", fit.contents.coverage),
        **with_lead("gist", fit.contents.gist),
        **with_lead("overall", fit.overall),
        "is_a_sort": True,
        "is_general": sorts()[position].is_general,
        "sort.mentions": min(fit.headings.mentions[position], _MOST_COUNTED),
    }


def _headings(sheet: Sheet, fit: Fit, by_fit: list[int], sender: Candidate | None) -> list[Candidate]:
    lines = fit.headings.lines
    gists = vectors_of([each.text for each in lines]) @ fit.contents.meaning
    namings = fit.naming[:, by_fit].max(axis=1)
    heights = sorted({height_of(each.spot.box) for each in lines}, reverse=True)[:_MOST_COUNTED]
    greeting = next((at for at, cues in enumerate(sheet.row_cues) if cues.get("greeting") == 1), None)
    found = []
    for at, heading in enumerate(lines):
        likeness = fit.headings.likeness[at]
        name_of = names_as_words(sheet.language).get(tuple(words_in(heading.text)), [])
        measurements = {
            **_wording(heading),
            **_position(heading),
            **_beside_the_sender(heading, sender),
            "likeness.to_its_kind": float(likeness[by_fit].max()),
            "likeness.to_its_sort": float(likeness[by_fit[0]]),
            "likeness.to_any_sort": float(likeness.max()),
            "likeness.to_the_page": float(gists[at]),
            "naming": float(namings[at]),
            "naming.behind": float(namings.max() - namings[at]),
            "is_a_sorts_name": bool(name_of),
            "is_general": any(sorts()[position].is_general for position in name_of),
            "larger_lines": sum(height > height_of(heading.spot.box) for height in heights),
            "rows_to_greeting": 0 if greeting is None else max(-1, min(greeting - heading.spot.at, _MOST_ROWS)),
        }
        found.append(Candidate(_in_plain_case(heading.text), heading.spot, measurements))
    return found


def _wording(heading: Heading) -> Measurements:
    text, spot = heading.text, heading.spot
    last = heading.goes_on or spot
    return {
        f"form.{heading.form}": True,
        **named("own", spot.cues | last.cues),
        **meaning_of(text, "line", "means"),
        **meaning_of(last.text, "line", "end_means"),
        **reading_of(spot),
        "words": len(text.split()),
        "capitals": sum(map(str.isupper, text)) / len(text),
        "has_a_digit": has_digit(text),
        "has_a_colon": ":" in text,
        "rarity": rarity_of(text),
        "known_share": known_share(spot),
        "is_a_label": heading.is_a_label,
    }


def _position(heading: Heading) -> Measurements:
    spot = heading.spot
    last = heading.goes_on or spot
    above, below = spot.piece.above, last.piece.below
    return {
        **place_of(spot),
        "prominence": heading.prominence,
        "size_of_end": height_of(last.box) / spot.frame.line_height,
        "beside_an_amount": has_amount(spot.row.text),
        "digits_after": sum(map(str.isdigit, last.after.text)),
        "ends_a_sentence": last.after.text[:1] in (".", "!", "?"),
        "words_above": len(above.text.split()) if above else -1,
        "words_below": len(below.text.split()) if below else -1,
        "digits_below": sum(map(str.isdigit, below.text)) if below else -1,
    }


def _beside_the_sender(heading: Heading, sender: Candidate | None) -> Measurements:
    if sender is None:
        return {}
    own, theirs = letters_only(heading.text), letters_only(sender.value)
    return {"is_in_the_sender": own in theirs, "holds_the_sender": theirs in own}


def _in_plain_case(text: str) -> str:
    """Where all of a text's letters are of one case, make only the first a capital. Codes and initials stay."""
    if not (text.isupper() or text.islower()):
        return text
    words = [word if has_digit(word) or _may_be_initials(word) else word.lower() for word in text.split()]
    return " ".join([words[0][0].upper() + words[0][1:], *words[1:]])


def _may_be_initials(word: str) -> bool:
    """Whether a short word is so rare that the table has it only in pieces, as "HMRC" is."""
    return len(word) <= _LONGEST_INITIALS and any(len(token_ids(each)) > 1 for each in words_in(word))


def with_its_period(title: Candidate, fields: Fields, language: str) -> str:
    """Give the title of a paper that comes again and again its month or its year."""
    is_a_regular_bill = fields.kind == "invoice" and _says_what_for(title)
    is_recurring = fields.kind in _RECURRING or is_a_regular_bill
    if not is_recurring or title.measurements.get("form.subject") or any(map(_is_a_year, title.value.split())):
        return title.value
    period = _name_of_period(fields, language)
    if period is None or len(f"{title.value} {period}".split()) > _MAX_WORDS:
        return title.value
    return f"{title.value}, {period}"


def _says_what_for(title: Candidate) -> bool:
    """Whether a bill's title says what it is for, as "Electricity bill" does and "Invoice" does not."""
    if title.spot is None:
        return not title.measurements["is_general"]
    others = [hit for hit in title.spot.hits if hit.cue not in ("invoice", "trade", "statement")]
    return not others and (known_share(title.spot) < 1 or "trade" in title.spot.cues)


def _is_a_year(word: str) -> bool:
    return len(word) >= len("2026") and word[:4].isdigit() and word.startswith(("19", "20"))


def _name_of_period(fields: Fields, language: str) -> str | None:
    """Name the time that a paper covers, or else the month of its date. Only what is sure counts."""
    months = languages()[language].get("months") or languages()["en"]["months"]
    if fields.period_start and fields.period_end:
        start, end = map(datetime.date.fromisoformat, (fields.period_start, fields.period_end))
        if (end - start).days <= _DAYS_OF_A_MONTH:
            middle = start + (end - start) / 2
            return f"{months[middle.month - 1]} {middle.year}"
        if (end - start).days >= _DAYS_OF_A_YEAR or fields.kind == "policy":
            return str(start.year) if start.year == end.year else f"{start.year}-{end.year}"
    date = fields.sure("date")
    if date is None or fields.kind in ("tax form", "policy"):
        return None
    day = datetime.date.fromisoformat(date)
    return f"{months[day.month - 1]} {day.year}"
