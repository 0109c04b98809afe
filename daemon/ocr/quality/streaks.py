"""Where lines run across a scan from edge to edge. The same place on several scans is dirt on the scanner's glass."""

import numpy as np

from scanward.daemon.ocr.pixels import Pixels

# A streak differs from the paper beside it by this many grey levels, in every one of this many bands of the page.
_STREAK_LEVELS, _BANDS, _WIDEST_STREAK = 3, 24, 8
# As a share of the page. A line this near its edge is the sheet's own.
_SHEET_EDGE = 0.03
_POINTS_A_LINE = 14
# In line heights: about the width of a letter's stroke, and a half.
_WIDE_IN_LINES = 0.1


def streaks_on(grey: Pixels, scale: float) -> list[float]:
    """As shares of the side that each crosses. `scale` is the image's pixels a point."""
    places = {round(at / each.shape[1], 2) for each in (grey, grey.T) for at in _streaks(each, scale)}
    return sorted(place for place in places if _SHEET_EDGE < place < 1 - _SHEET_EDGE)


def wide_streaks(grey: Pixels, line_pixels: float) -> list[range]:
    """Find the columns of each streak down a page that is wide enough to take a letter's stroke."""
    columns = np.array(_streaks(grey, line_pixels / _POINTS_A_LINE), int)
    runs = np.split(columns, np.flatnonzero(np.diff(columns) > 1) + 1)
    return [range(run[0], run[-1] + 1) for run in runs if len(run) >= max(_WIDE_IN_LINES * line_pixels, 2)]


def _streaks(plain: Pixels, scale: float) -> list[int]:
    """Columns that are lighter or darker than their neighbours from edge to edge, as no printed rule is."""
    if len(plain) < 2 * _BANDS:
        return []
    bands = np.array([np.median(band[::3], axis=0) for band in np.array_split(plain, _BANDS)], np.uint8)
    reach = max(round(_WIDEST_STREAK * scale), 1)
    padded = np.pad(bands.astype(np.int16), ((0, 0), (reach, reach)), mode="edge")
    before, after = padded[:, : -2 * reach], padded[:, 2 * reach :]
    is_lighter = bands >= np.maximum(before, after) + _STREAK_LEVELS
    is_darker = bands <= np.minimum(before, after) - _STREAK_LEVELS
    is_streak = (is_lighter.sum(axis=0) >= _BANDS - 1) | is_darker.all(axis=0)
    return [int(column) for column in np.flatnonzero(is_streak)]
