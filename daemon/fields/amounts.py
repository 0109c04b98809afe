"""The amounts on a page as they are printed."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from scanward.daemon.basics.trees import Measurements
from scanward.daemon.fields.arithmetic import arithmetic_of
from scanward.daemon.fields.candidates import Candidate, heading_over, named, surroundings_of
from scanward.daemon.fields.concepts import meaning_of_label
from scanward.daemon.fields.currencies import ANY_SIGN, signs_beside
from scanward.daemon.fields.sheet import Cues, Sheet, Spot
from scanward.daemon.model.amount import PRINTED, Amount, cents_of

# A dash between a label and an amount is a minus only if it is not spaced like a dash in a sentence.
_MINUS_BEFORE = re.compile(rf"(?:(?:^|[\t:]|{ANY_SIGN}) ?[-−–] ?|(?<![\w.,-])[-−–])(?:(?:{ANY_SIGN}) ?)?$")
_MINUS_AFTER = re.compile(rf"(?: ?(?:{ANY_SIGN}))?(?: ?[-−–](?= ?(?:$|\t|{ANY_SIGN}))|\s?(?i:cr|credit)\b\.?(?=$|\t))")
_MINUS_REACH = 12
_OF_A_TOTAL = {"total", "payable", "net_pay"}
_MOST_COUNTED = 8


def has_amount(text: str) -> bool:
    """Whether a text holds a number with cents."""
    return any(map(has_cents, PRINTED.finditer(text)))


def has_cents(match: re.Match[str]) -> bool:
    """Whether a match of `PRINTED` has two decimals."""
    return bool(match["cents"] or match["raised"])


def size_of(value: str) -> int:
    """Give an amount in cents, without its sign."""
    return abs(cents_of(value) or 0)


def find_amounts(sheet: Sheet) -> list[Candidate]:
    """Every amount that is not struck out. A number without cents counts only beside a currency or a total's label."""
    found = list(_printed(sheet))
    spots = [spot for spot, _, _ in found]
    cents = [size_of(value) for _, value, _ in found]
    measured = zip(found, _standing(spots, cents), arithmetic_of(sheet, spots, cents), strict=True)
    return [
        Candidate(
            value, spot, surroundings_of(spot) | _neighbours(spot) | _meaning(spot) | form | standing | arithmetic
        )
        for (spot, value, form), standing, arithmetic in measured
    ]


def _printed(sheet: Sheet) -> Iterator[tuple[Spot, str, Measurements]]:
    for spot, match in sheet.find(PRINTED):
        is_announced = bool(signs_beside(spot) or _OF_A_TOTAL & spot.label.cues.keys())
        if not (has_cents(match) or is_announced) or any(each.word.is_struck for each in spot.words):
            continue
        is_spaced = match["group"] == " "
        yield spot, _value(match), _form(match) | {"is_spaced": is_spaced}
        # In "2 145.00" the 2 may be a quantity.
        if is_spaced and (tail := PRINTED.match(match.string, match.end("group"))):
            yield spot.span(*tail.span()), _value(tail), _form(tail) | {"is_tail": True}


def signed_amount(match: re.Match[str]) -> Amount:
    """Give the value of a match of `PRINTED`, with any minus that stands before or after it."""
    text, start = match.string, match.start()
    has_minus_before = _MINUS_BEFORE.search(text, max(start - _MINUS_REACH, 0), start)
    amount = Amount.printed(match)
    return -amount if has_minus_before or _MINUS_AFTER.match(text, match.end()) else amount


def _value(match: re.Match[str]) -> str:
    """A number that is printed without cents is given without them."""
    return str(signed_amount(match).value)


def _form(match: re.Match[str]) -> Measurements:
    value = _value(match)
    return {
        "has_cents": has_cents(match),
        "has_odd_cents": bool(match["tenths"] or match["late"]),
        "is_negative": value.startswith("-"),
        "is_zero": not size_of(value),
        "is_round": size_of(value) % 500 == 0,
        "touches_letters": match.string[match.end() : match.end() + 1].isalpha(),
    }


def _meaning(spot: Spot) -> Measurements:
    before = meaning_of_label(spot.label.text, "amount", "label_means")
    return before | meaning_of_label(heading_over(spot).text, "amount", "above_means")


def _neighbours(spot: Spot) -> Measurements:
    return named("previous", spot.cues_of_row(-1)) | named("next", spot.cues_of_row(1))


def _standing(spots: list[Spot], cents: list[int]) -> Iterator[Measurements]:
    """How each amount stands among the others: by size, by repetition, and among the totals."""
    sizes, repeats, in_row = sorted(set(cents)), Counter(cents), Counter(spot.at for spot in spots)
    totals = [at for at, spot in enumerate(spots) if _OF_A_TOTAL & spot.label.cues.keys()]
    payables = [at for at in totals if "payable" in spots[at].label.cues]
    total_sizes = sorted({cents[at] for at in totals})
    labels: dict[int, Cues] = {}
    for spot, size in zip(spots, cents, strict=True):
        labels.setdefault(size, {}).update(spot.label.cues)
    signs = [signs_beside(spot) for spot in spots]
    sign_counts = Counter(sign for each in signs for sign in each)
    for at, (spot, size) in enumerate(zip(spots, cents, strict=True)):
        counts = {
            "larger": len(sizes) - bisect_right(sizes, size),
            "larger_totals": len(total_sizes) - bisect_right(total_sizes, size),
            "repeats": repeats[size] - 1,
            "amounts_in_row": in_row[spot.at],
            "amounts_before": at,
            "amounts_after": len(spots) - 1 - at,
            "totals_before": bisect_right(totals, at - 1),
            "totals_after": len(totals) - bisect_right(totals, at),
            "payables_before": bisect_right(payables, at - 1),
            "payables_after": len(payables) - bisect_right(payables, at),
        }
        yield {
            **{name: min(count, _MOST_COUNTED) for name, count in counts.items()},
            **named("same", labels[size]),
            "share_of_largest": size / (sizes[-1] or 1),
            "is_first_in_row": at == 0 or spots[at - 1].at != spot.at,
            "is_last_in_row": at + 1 == len(spots) or spots[at + 1].at != spot.at,
            "share_of_signs": max((sign_counts[sign] / sign_counts.total() for sign in signs[at]), default=0),
        }
