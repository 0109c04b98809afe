"""The day of a document of paperless-ngx 2, which kept a time in UTC and showed it in a zone that its export omits."""

import datetime
from collections import Counter
from collections.abc import Iterable
from typing import Any

_HOUR = datetime.timedelta(hours=1)
_DAY = datetime.timedelta(days=1)
_QUARTER_OF_AN_HOUR = datetime.timedelta(minutes=15)
# Of two zones whose midnights fall together, such as +13 and -11, the one in this range is taken.
_FURTHEST_EAST = datetime.timedelta(hours=13)


class Zone:
    """A date that was found in a document's text was kept as midnight, so the commonest such time tells the zone."""

    def __init__(self, times: Iterable[Any]) -> None:
        offsets: Counter[datetime.timedelta] = Counter()
        for moment in filter(None, map(_moment_of, times)):
            offset = _offset_if_midnight(moment)
            if offset is not None:
                offsets[offset] += 1
        self._offset = max(offsets, key=offsets.__getitem__, default=None)

    def day_of(self, created: Any) -> str | None:
        """Give the day that paperless-ngx showed. With no midnight to go by, this machine's zone counts."""
        moment = _moment_of(created)
        if moment is None:
            return None
        try:
            return self._as_shown(moment).date().isoformat()
        except (OverflowError, ValueError):
            return None

    def _as_shown(self, moment: datetime.datetime) -> datetime.datetime:
        if moment.tzinfo is None:
            return moment
        if self._offset is None:
            return moment.astimezone()
        own = _offset_if_midnight(moment)
        # Summer time moves midnight by an hour.
        is_midnight = own is not None and abs(own - self._offset) <= _HOUR
        return moment.astimezone(datetime.timezone(own if own is not None and is_midnight else self._offset))


def _moment_of(given: Any) -> datetime.datetime | None:
    try:
        return datetime.datetime.fromisoformat(given)
    except (TypeError, ValueError):
        return None


def _offset_if_midnight(moment: datetime.datetime) -> datetime.timedelta | None:
    """Give the offset from UTC of the zone in which a moment is midnight, if a zone can have that."""
    written_offset = moment.utcoffset()
    since_midnight = moment - moment.replace(hour=0, minute=0, second=0, microsecond=0)
    if written_offset is None or since_midnight % _QUARTER_OF_AN_HOUR:
        return None
    offset = (written_offset - since_midnight) % _DAY
    return offset if offset <= _FURTHEST_EAST else offset - _DAY
