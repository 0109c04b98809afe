"""Noticing dirt on the scanner's glass, which streaks page after page at the same place."""

from scanward.daemon.model.page import PageKey

_PAGES_REMEMBERED, _MANY_PAGES = 10, 4
# As a share of the page. Sheets are not all fed alike.
_SAME_PLACE = 0.015


class StreakWatch:
    """The streaks on the latest scans. Once the glass is clean, they are soon forgotten."""

    def __init__(self) -> None:
        self._pages: dict[PageKey, list[float]] = {}

    def see(self, page: PageKey, streaks: list[float]) -> None:
        """Take note of a scan's streaks. One that is read again counts once."""
        self._pages = dict([*self._pages.items(), (page, streaks)][-_PAGES_REMEMBERED:])

    @property
    def notes(self) -> list[str]:
        """What to tell the owner, if anything."""
        count = max((self._pages_streaked_at(place) for page in self._pages.values() for place in page), default=0)
        if count < _MANY_PAGES:
            return []
        return [f"{count} of the latest pages have a streak at the same place. Clean the scanner's glass."]

    def _pages_streaked_at(self, place: float) -> int:
        """The back of a sheet, or one that was fed upside down, has it on the other side."""
        places = place, 1 - place
        return sum(any(abs(each - at) < _SAME_PLACE for each in page for at in places) for page in self._pages.values())
