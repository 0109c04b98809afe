"""Which amounts on a page add up to which."""

import re
from collections.abc import Iterator
from itertools import accumulate

from scanward.daemon.basics.trees import Measurements
from scanward.daemon.fields.candidates import named
from scanward.daemon.fields.sheet import Sheet, Spot

# Amounts that belong in one sum are no further apart than this, and a list of items is no longer than that.
_NEAR, _LONGEST_LIST = 8, 40
# In cents: cash is rounded by less.
_ROUNDING = 50
_RATE = re.compile(r"(?<![\d.,])(\d\d?(?:[.,]\d{1,3})?) ?%")
_MOST_RATES = 6


def arithmetic_of(sheet: Sheet, spots: list[Spot], cents: list[int]) -> list[Measurements]:
    """For each amount, the sums that its value has a part in, with the labels of the other parts."""
    by_size: dict[int, Measurements] = {size: {} for size in cents}
    own: list[Measurements] = [{} for _ in cents]
    for first, second, whole in _sums(cents):
        for part, other in ((first, second), (second, first)):
            own[whole] |= named("sum_of", spots[part].label.cues)
            own[part] |= named("plus", spots[other].label.cues) | named("makes", spots[whole].label.cues)
            by_size[cents[part]]["is_part"] = True
            if "change" in spots[other].label.cues:
                by_size[cents[part]]["leaves_the_change"] = True
        by_size[cents[whole]]["is_sum"] = True
        own[whole]["sums_those_above"] = own[whole].get("sums_those_above") or whole > second
    for size in _sums_of_lists(spots, cents):
        by_size[size]["sums_a_list"] = True
    for rate in list(dict.fromkeys(_RATE.findall(sheet.text)))[:_MOST_RATES]:
        share = float(rate.replace(",", ".")) / 100
        for size, measurements in by_size.items():
            if share and _is_printed(size * share / (1 + share), by_size):
                measurements["includes_a_tax"] = True
            if share and _is_printed(size * share, by_size):
                measurements["bears_a_tax"] = True
    return [by_size[size] | own[at] | _rounding(cents, at) for at, size in enumerate(cents)]


def _sums(cents: list[int]) -> Iterator[tuple[int, int, int]]:
    """The places of two amounts and of their sum."""
    for first, one in enumerate(cents):
        around = {cents[at]: at for at in reversed(range(max(first - _NEAR, 0), min(first + _NEAR + 1, len(cents))))}
        later = {cents[at]: at for at in reversed(range(first, min(first + _NEAR + 1, len(cents))))}
        for second in range(first + 1, min(first + _NEAR, len(cents))):
            whole = later.get(one + cents[second], around.get(one + cents[second]))
            if one and cents[second] and whole is not None:
                yield first, second, whole


def _sums_of_lists(spots: list[Spot], cents: list[int]) -> Iterator[int]:
    """The amounts that end a row and equal the sum of several such amounts just above."""
    column = list({spot.at: size for spot, size in zip(spots, cents, strict=True)}.values())
    for at, size in enumerate(column):
        running = list(accumulate(reversed(column[max(at - _LONGEST_LIST, 0) : at])))
        if size and size in running[1:]:
            yield size


def _is_printed(size: float, sizes: dict[int, Measurements]) -> bool:
    return size > 1 and (int(size) in sizes or int(size) + 1 in sizes)


def _rounding(cents: list[int], at: int) -> Measurements:
    def rounds(exact: int, plain: int) -> bool:
        step = 5 if abs(exact - plain) < 5 else 100
        return 0 < abs(exact - plain) <= _ROUNDING < exact and plain % step == 0

    return {
        "rounds_an_earlier": any(rounds(each, cents[at]) for each in cents[max(at - _NEAR, 0) : at]),
        "is_rounded_later": any(rounds(cents[at], each) for each in cents[at + 1 : at + 1 + _NEAR]),
    }
