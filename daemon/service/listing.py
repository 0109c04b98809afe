"""What a list or a search is asked for. What is not understood is refused, so that no answer is a wider one."""

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import get_args

from scanward.daemon.basics.text import one_line
from scanward.daemon.config.loading import suggestion
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.db import filters
from scanward.daemon.db.filters import FILTERS, ORDERS, Filter
from scanward.daemon.fields.typed import start_in_utc, typed_period
from scanward.daemon.model.document import Paper, State
from scanward.daemon.model.errors import BadValue, UsageError
from scanward.daemon.model.page import Verdict

# Names with their values, as a query string has them. A name may be repeated.
Parameters = Iterable[tuple[str, str]]

MAX_LIMIT = 1000
FLAGS = filters.FLAGS
STATES, VERDICTS, SORTS = get_args(State), get_args(Verdict), tuple(ORDERS)
PARAMETERS = (*FILTERS, *FLAGS, "trash", "q", "sort", "limit", "offset")
PAPERS = get_args(Paper)
_CHOICES = {"paper": PAPERS, "state": STATES, "verdict": VERDICTS, "sort": SORTS}
_FLAGS = {"1": True, "true": True, "0": False, "false": False}
# In digits. A longer number may not fit SQLite's integers.
_LONGEST_NUMBER = 18
_MAX_PARAMETERS = 100


@dataclass(frozen=True)
class Listing:
    """Which documents are wanted, in what order, and which stretch of them."""

    words: str
    filter: Filter
    sort: str | None
    limit: int | None
    offset: int

    @classmethod
    def parse(cls, parameters: Parameters, order: DateOrder | None = None) -> "Listing":
        """A parameter with an empty value is one that a form left blank."""
        given = [(name, one_line(value)) for name, value in parameters]
        require_known([name for name, _ in given], PARAMETERS)
        given = [(name, _checked(name, value, order)) for name, value in given if value]
        conditions = tuple((name, value) for name, value in given if name in FILTERS)
        limit = single(given, "limit")
        return cls(
            words=" ".join(value for name, value in given if name == "q"),
            filter=Filter(conditions, tuple(name for name in FLAGS if flag(given, name)), trash=flag(given, "trash")),
            sort=single(given, "sort"),
            limit=None if limit is None else min(number(given, "limit"), MAX_LIMIT),
            offset=number(given, "offset"),
        )


def require_known(names: Collection[str], known: Collection[str]) -> None:
    """Refuse a parameter that means nothing here."""
    if len(names) > _MAX_PARAMETERS:
        raise UsageError(f"a request may have {_MAX_PARAMETERS} parameters at most.")
    for name in names:
        if name not in known:
            advice = suggestion(name, known) if known else "This takes none."
            raise UsageError(f"there is no parameter `{one_line(name)}`. {advice}")


def single(parameters: Parameters, name: str) -> str | None:
    """The value of a parameter that can have only one."""
    values = {value for key, value in parameters if key == name and value}
    if len(values) > 1:
        raise UsageError(f"`{name}` can have only one value.")
    return next(iter(values), None)


def number(parameters: Parameters, name: str, default: int = 0) -> int:
    """A parameter as a whole number."""
    value = single(parameters, name) or str(default)
    if not (value.isascii() and value.isdigit() and len(value) <= _LONGEST_NUMBER):
        raise UsageError(f"`{name}` should be a whole number.")
    return int(value)


def flag(parameters: Parameters, name: str) -> bool:
    """A parameter as yes or no."""
    value = (single(parameters, name) or "0").lower()
    if value not in _FLAGS:
        raise UsageError(f"`{name}` should be 1 or 0.")
    return _FLAGS[value]


def _checked(name: str, value: str, order: DateOrder | None) -> str:
    if name in _CHOICES and value not in _CHOICES[name]:
        raise UsageError(f"`{name}` should be one of: {', '.join(_CHOICES[name])}.")
    if name == "ids":
        return _ids(value)
    if name in ("since", "until"):
        return _day(name, value, order)
    return start_in_utc(_day(name, value, order)) if name == "arrived" else value


def _ids(given: str) -> str:
    """Turn "3,7-9" into a JSON list of ranges."""
    if not re.fullmatch(r"[0-9]{1,18}(-[0-9]{1,18})?(,[0-9]{1,18}(-[0-9]{1,18})?)*", given):
        raise UsageError("`ids` should be ids or ranges of them with commas between, as in 3,7-9.")
    ranges = [part.split("-") for part in given.split(",")]
    return json.dumps([[int(ends[0]), int(ends[-1])] for ends in ranges])


def _day(name: str, given: str, order: DateOrder | None) -> str:
    try:
        return typed_period(given, order)
    except UsageError as error:
        raise BadValue(name, str(error)) from None
