"""A sender's amounts over time, as bars."""

from dataclasses import dataclass
from datetime import date
from itertools import count

from scanward.daemon.export.public_json import Json
from scanward.daemon.model.amount import Amount, cents_of

# In hundredths of the plot's width.
_WIDEST_BAR = 3
_FILLED = 60
_MOST_STEPS = 4


@dataclass(frozen=True)
class Bar:
    """One document's amount. Places and sizes are in hundredths of the plot, from its top left."""

    document: int
    date: str
    total: str
    is_credit: bool
    x: float
    y: float
    height: float


@dataclass(frozen=True)
class Plot:
    """The `scale` has a line's label for each height. A credit's bar hangs down from the line of zero."""

    bars: list[Bar]
    width: float
    scale: dict[float, str]
    currency: str


def plot_of(found: Json) -> Plot | None:
    """Lay out what `questions.amounts` gives. The amounts of a single day make no plot."""
    amounts = found["amounts"]
    days = [date.fromisoformat(each["date"]).toordinal() for each in amounts]
    if len(set(days)) < 2:
        return None
    cents = [cents_of(each["total"]) or 0 for each in amounts]
    lines = _lines_of_scale(min(*cents, 0), max(*cents, 1))
    width = min(_WIDEST_BAR, _FILLED / len(amounts))

    def y_of(value: int) -> float:
        return round(100 * (lines[-1] - value) / (lines[-1] - lines[0]), 2)

    bars = []
    for each, day, value in zip(amounts, days, cents, strict=True):
        x = round((100 - width) * (day - days[0]) / (days[-1] - days[0]), 2)
        top, bottom = y_of(max(value, 0)), y_of(min(value, 0))
        bars.append(Bar(each["document"], each["date"], each["total"], value < 0, x, top, round(bottom - top, 2)))
    scale = {y_of(line): Amount.of_cents(line).decimal.removesuffix(".00") for line in lines}
    return Plot(bars, round(width, 2), scale, found["currency"] or "")


def _lines_of_scale(lowest: int, highest: int) -> range:
    """Choose round amounts, in cents, that take in the lowest and the highest."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if (highest - lowest) / step <= _MOST_STEPS)
    return range(lowest - lowest % step, highest + step, step)
