"""The codes that may be a document's reference, and the accounts that may be the one to pay into."""

import re
from collections import Counter
from collections.abc import Iterator

from scanward.daemon.basics.iban import compact, ibans_in, is_iban
from scanward.daemon.basics.text import letters_only
from scanward.daemon.fields.amounts import has_amount
from scanward.daemon.fields.candidates import Candidate, heading_over, named, place_of, surroundings_of
from scanward.daemon.fields.concepts import meaning_of_label
from scanward.daemon.fields.date_forms import dates_in
from scanward.daemon.fields.sheet import Sheet, Spot, strongest

_CODE = re.compile(r"(?<![\w/.,-])(?=[\w/.-]{0,40}\d)[A-Za-z\d](?:[\w/.-]{0,40}[A-Za-z\d])?(?![\w]|[.,:]\d| ?%)")
_MORE_GROUPS = re.compile(r"(?: \d{2,6}\b(?![.,/:-]\d)){1,5}")
_GLUED_LABEL = re.compile(r"[^\W\d]+\.")
_YEAR = re.compile(r"20[0-3]\d")
_A_PRICE = re.compile(r"[\d.]+\.\d\d")
_MOST_COUNTED = 4
# What says whose an account is stands within this many lines over it.
_LEADING_LINES = 3
_WHOSE = ("own_account", "payee_account", "debit")
_NOT_CERTAIN = ("condition", "negation", "offer", "request")


def find_references(sheet: Sheet) -> list[Candidate]:
    """Every code with a digit that has a cue before it or over it, and is no date and no price."""
    spots = [spot for spot in _codes(sheet) if spot.before.hits or (spot.above and spot.above.hits) or spot.after.hits]
    repeats = Counter(letters_only(spot.text) for spot in spots)
    labels = Counter(cue for spot in spots for cue in spot.label.cues)
    found = []
    for spot in spots:
        text = spot.text
        form = {
            **meaning_of_label(spot.label.text, "code", "label_means"),
            **meaning_of_label(heading_over(spot).text, "code", "above_means"),
            "characters": len(text),
            "digit_share": sum(map(str.isdigit, text)) / len(text),
            "separators": sum(not char.isalnum() for char in text),
            "spaces": text.count(" "),
            "has_more_groups": bool(_MORE_GROUPS.match(spot.row.text, spot.end)),
            "has_a_year": bool(_YEAR.search(text)),
            "starts_with_a_letter": text[0].isalpha(),
            "repeats": min(repeats[letters_only(text)] - 1, _MOST_COUNTED),
            "beside_an_amount": has_amount(spot.after.text),
        }
        rivals = {cue: min(labels[cue] - (cue in spot.label.cues), _MOST_COUNTED) for cue in ("invoice", "reference")}
        found.append(
            Candidate(text, spot, surroundings_of(spot) | form | named("rival", rivals) | named("own", spot.cues))
        )
    return found


def _codes(sheet: Sheet) -> Iterator[Spot]:
    in_dates = [{at for date in dates_in(row.text) for at in range(*date.match.span())} for row in sheet.rows]
    for spot, match in sheet.find(_CODE):
        if {spot.start, spot.end - 1} <= in_dates[spot.at] or _A_PRICE.fullmatch(match[0]):
            continue
        label = _GLUED_LABEL.match(match[0])
        code = spot.span(spot.start + label.end(), spot.end) if label and spot.hits else spot
        yield code
        if (more := _MORE_GROUPS.match(match.string, match.end())) and more.end() - 1 not in in_dates[spot.at]:
            yield code.span(code.start, more.end())


def account_numbers(sheet: Sheet) -> list[Spot]:
    """All that have an IBAN's shape, whether or not their check digits are right."""
    return [
        Spot(sheet, at, row.words[run[0]].start, row.words[run[-1]].end)
        for at, row in enumerate(sheet.rows)
        for run in ibans_in([each.word.text for each in row.words])
    ]


def find_accounts(sheet: Sheet) -> list[Candidate]:
    """Find the IBANs whose check digits are right, but for one that the paper plainly says is debited."""
    spots = [spot for spot in account_numbers(sheet) if is_iban(spot.text)]
    values = [compact(spot.text) for spot in spots]
    order = {value: at for at, value in enumerate(dict.fromkeys(values))}
    found = []
    for spot, value in zip(spots, values, strict=True):
        lines = [*reversed(spot.piece.upwards(_LEADING_LINES)), spot.before]
        hits = [hit for line in lines for hit in line.hits]
        last = [hit for hit in hits if hit.cue in _WHOSE][-1:]
        # Money sent to the customer's own account leaves the bill unpaid, so this is not left to the weights.
        if last and last[0].cue == "debit" and not any(hit.cue in _NOT_CERTAIN for hit in hits):
            continue
        measurements = {
            **place_of(spot),
            **named("label", spot.label.cues),
            **named("leading", strongest(hits)),
            **named("last", strongest(last)),
            **named("after", spot.after.cues),
            "accounts_before": min(order[value], _MOST_COUNTED),
            "accounts": min(len(order), _MOST_COUNTED),
        }
        found.append(Candidate(value, spot, measurements))
    return found
