"""What is measured of a whole scan, and of a part of it."""

import cv2
import numpy as np

from scanward.daemon.basics.trees import Measurements
from scanward.daemon.ocr.quality.print import Pixels, Print

_UNSURE_WORD = 0.85
# In line heights: how far around a part its surroundings reach.
_AROUND = 0.8
# In line heights: a lower mark is no letter.
_CRUMB = 0.3
_CONTRAST_OF_PALE_PRINT = 0.05


def of_the_page(page: Print) -> Measurements:
    """How large, sharp and dark the print is, and how well it was read."""
    lengths = page.lines[:, 2] - page.lines[:, 0]
    dark = page.darkness > page.contrast / 2
    return {
        "page.line_pixels": min(page.line_pixels, 30),
        "page.lines": min(int(np.count_nonzero(page.lines[:, 4])), 15),
        "page.contrast": page.contrast,
        "page.sharpness": _sharpness(page, dark),
        "page.unread": float(lengths[page.lines[:, 4] == 0].sum() / max(lengths.sum(), 1)),
        "page.stray": float(page.stray[dark].sum() * page.contrast / max(page.darkness[dark].sum(), 1)),
        "page.haze": float(np.quantile(page.haze[::3, ::3], 0.97)),
        "page.hazy_share": float((page.haze[::3, ::3] > _CONTRAST_OF_PALE_PRINT).mean()),
        "page.haze_to_contrast": float(np.quantile(page.haze[::3, ::3], 0.99)) / page.contrast,
        "page.dark_share": float(dark.mean()),
        "page.crumb_share": _marks(page, "", page.ink & page.is_read)[".crumb_share"],
        "page.ink": float(page.ink[page.is_read > 0].mean()) if page.is_read.any() else 0,
        **_confidences("page", page.words),
    }


def of_a_part(page: Print, left: int, top: int, mask: Pixels) -> Measurements:
    """A `mask` that is placed at some pixel: its shape, what lies in it, and the print that it borders on."""
    margin = round(_AROUND * page.unit)
    window = (
        slice(max(top - margin, 0), top + len(mask) + margin),
        slice(max(left - margin, 0), left + mask.shape[1] + margin),
    )
    inside = np.zeros_like(page.grey[window])
    row, column = top - window[0].start, left - window[1].start
    inside[row : row + len(mask), column : column + mask.shape[1]] = mask
    around = cv2.dilate(inside, page.brush(2 * _AROUND, 2 * _AROUND)) > inside
    rim = cv2.dilate(inside, np.ones((5, 5), np.uint8)) > inside
    measured = _shape(page, left, top, mask) | _words_at(page, window, inside) | _trails_into(page, window)
    for name, part in (("inside", inside > 0), ("around", around), ("rim", rim)):
        measured |= {f"{name}.{key}": value for key, value in _tones(page, window, part).items()}
    abutting = (page.ink[window] & page.is_read[window] & rim).astype(np.uint8)
    measured["abutting_letters"] = cv2.connectedComponents(abutting)[0] - 1
    measured["abutting_marks"] = cv2.connectedComponents(page.ink[window] * rim.astype(np.uint8))[0] - 1
    for name, part in (("inside", inside > 0), ("around", around)):
        measured |= _marks(page, name, page.ink[window] & part)
    usual = float(1 - page.words[:, 4].mean())
    for name in ("within", "beside"):
        measured[f"{name}.more_unsure"] = measured.get(f"{name}.mean_unsure", usual) - usual
    return measured


def _trails_into(page: Print, window: tuple[slice, slice]) -> Measurements:
    (x, y, darkness), (rows, columns) = page.trails.T, window
    within = darkness[(columns.start <= x) & (x < columns.stop) & (rows.start <= y) & (y < rows.stop)].clip(0)
    return {"abutting_trails": float(within.sum()), "abutting_trail": float(within.max(initial=0))}


def _marks(page: Print, name: str, ink: Pixels) -> Measurements:
    """Letters that are broken up leave crumbs, and overprinted ones run together."""
    heights = cv2.connectedComponentsWithStats(ink.astype(np.uint8))[2][1:, cv2.CC_STAT_HEIGHT] / page.unit
    crumbs, letters = int((heights < _CRUMB).sum()), int(((heights >= _CRUMB) & (heights < 1)).sum())
    return {
        f"{name}.crumbs": crumbs,
        f"{name}.letters": letters,
        f"{name}.crumb_share": crumbs / (crumbs + letters + 1),
        f"{name}.tallest_mark": float(heights.max(initial=0)),
    }


def _shape(page: Print, left: int, top: int, mask: Pixels) -> Measurements:
    height, width = mask.shape
    is_at_side, is_at_end = left == 0 or left + width == page.width, top == 0 or top + height == page.height
    beside = page.words[(page.words[:, 1] < top + height) & (page.words[:, 3] > top)]
    in_column = page.words[(page.words[:, 0] < left + width) & (page.words[:, 2] > left)]
    return {
        "area": float(mask.sum() / page.unit**2),
        "width": width / page.unit,
        "height": height / page.unit,
        "fill": float(mask.mean()),
        "share_across": width / page.width,
        "share_down": height / page.height,
        "edges": is_at_side + is_at_end,
        "words_level": len(beside),
        "words_on_both_sides": int(
            min((beside[:, 2] < left + page.unit).sum(), (beside[:, 0] > left + width - page.unit).sum())
        ),
        "words_in_column": len(in_column),
        "words_over_and_under": int(min((in_column[:, 1] < top).sum(), (in_column[:, 3] > top + height).sum())),
    }


def _tones(page: Print, window: tuple[slice, slice], part: Pixels) -> Measurements:
    if not part.any():
        return {}
    darkness, stray, area = page.darkness[window][part], page.stray[window][part], page.unit**2
    peak, haze = float(np.quantile(darkness, 0.97)), page.haze[window][part]
    return {
        "brightness": float(page.brightness[window][part].mean()),
        "unevenness": float(page.brightness[window][part].std()),
        "peak": peak / page.contrast,
        "sharpness": float(np.quantile(page.steepness[window][part], 0.97)) / max(peak, 0.01),
        "ink": float(page.ink[window][part].mean()),
        "read": float(page.is_read[window][part].mean()),
        "read_area": float(page.is_read[window][part].sum() / area),
        "haze": float(haze.mean()) / page.contrast,
        "unread_haze": float((haze * (1 - page.is_read[window][part])).sum() / area) / page.contrast,
        "haze_to_peak": float(np.quantile(haze, 0.97)) / max(peak, 0.01),
        "stray": float(stray.mean()),
        "stray_area": float(stray.sum() / area),
        "pale": float(((stray > _CONTRAST_OF_PALE_PRINT) & (page.ink[window][part] == 0)).mean()),
        "unsure": float(page.unsureness[window][part].mean()),
        "unsure_area": float(page.unsureness[window][part].sum() / area),
    }


def _words_at(page: Print, window: tuple[slice, slice], inside: Pixels) -> Measurements:
    sums = cv2.integral(inside)
    origin, size = np.array([window[1].start, window[0].start] * 2), np.array(inside.shape[::-1] * 2)

    def covered(boxes: Pixels) -> Pixels:
        left, top, right, bottom = np.clip(boxes - origin, 0, size).astype(int).T
        area = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        return np.asarray(area / np.maximum((boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1]), 1))

    reach = np.array([-1, 0, 1, 0]) * page.unit * _AROUND
    is_within, is_beside = covered(page.words[:, :4]) > 0.6, covered(page.words[:, :4] + reach) > 0
    lines_within, lines_beside = covered(page.lines[:, :4]) > 0.6, covered(page.lines[:, :4] + reach) > 0
    near = page.lines[lines_beside]
    return {
        **_confidences("within", page.words[is_within]),
        **_confidences("beside", page.words[is_beside & ~is_within]),
        "lines_beside": int((lines_beside & ~lines_within).sum()),
        "unread_lines": int((near[:, 4] == 0).sum()),
        "lowest_line": float((near[:, 3] - near[:, 1]).min(initial=2 * page.unit) / page.unit),
    }


def _confidences(name: str, words: Pixels) -> Measurements:
    if not len(words):
        return {}
    unsure = 1 - words[:, 4]
    return {
        f"{name}.words": min(len(words), 20),
        f"{name}.mean_unsure": float(unsure.mean()),
        f"{name}.most_unsure": float(unsure.max()),
        f"{name}.unsure_words": min(int((words[:, 4] < _UNSURE_WORD).sum()), 20),
        f"{name}.unsure_share": float((words[:, 4] < _UNSURE_WORD).mean()),
    }


def _sharpness(page: Print, dark: Pixels) -> float:
    return float(np.quantile(page.steepness[dark], 0.9)) / page.contrast if dark.any() else 0.0
