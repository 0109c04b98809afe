"""The places of a scan where damage may be. Most are harmless; `damage.py` decides."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from scanward.daemon.basics.trees import Measurements
from scanward.daemon.model.geometry import rounded
from scanward.daemon.model.page import Box, Concern
from scanward.daemon.ocr.quality.measurements import of_a_part, of_the_page
from scanward.daemon.ocr.quality.print import Pixels, Print

# So many suspects of each sort are taken.
_MOST = 3
# Against the paper under the text: a blot, a flap or a note, and glare.
_DARK, _DIM, _BRIGHT = 0.6, 0.94, 1.05
# These only choose the words for a page that is poor as a whole: its lines' pixels, sharpness and contrast.
_FEW_PIXELS, _SOFT, _PALE = 11, 0.5, 0.3
_LEAST_PALE_PRINT = 0.012
_EDGES: dict[Concern, int] = {"cut_left": 0, "cut_top": 1, "cut_right": 2, "cut_bottom": 3}


@dataclass(frozen=True)
class Suspect:
    """What it would be if it were damage. Its box is in shares of the page."""

    concern: Concern
    box: Box
    measurements: Measurements


@dataclass(frozen=True)
class _Part:
    sort: str
    concern: Concern
    left: int
    top: int
    mask: Pixels
    own: Measurements


def suspects_on(page: Print) -> list[Suspect]:
    """The page as a whole, its edges, and its oddest parts."""
    whole = of_the_page(page)
    found = [Suspect(_poorness(whole), (0, 0, 1, 1), whole | {"is.page": True})]
    if not len(page.words):
        return found
    finders = _edges, _patches, _pale_print, _unsure_parts, _bands, _gaps, _slices
    for part in (part for finder in finders for part in finder(page)):
        height, width = part.mask.shape
        box = (
            part.left / page.width,
            part.top / page.height,
            (part.left + width) / page.width,
            (part.top + height) / page.height,
        )
        own = {f"{part.sort}.{name}": value for name, value in part.own.items()}
        measured = whole | of_a_part(page, part.left, part.top, part.mask) | own | {f"is.{part.sort}": True}
        found.append(Suspect(part.concern, rounded(box), measured))
    return found


def _poorness(whole: Measurements) -> Concern:
    if 0 < whole["page.line_pixels"] < _FEW_PIXELS:
        return "too_small"
    if whole["page.sharpness"] < _SOFT:
        return "blurred"
    return "faded" if whole["page.contrast"] < _PALE else "illegible"


def _rectangle(sort: str, concern: Concern, rows: range, columns: range, own: Measurements) -> _Part:
    return _Part(sort, concern, columns.start, rows.start, np.ones((len(rows), len(columns)), np.uint8), own)


def _runs(flags: Pixels) -> list[range]:
    changes = np.flatnonzero(np.diff(flags.astype(np.int8), prepend=0, append=0))
    return [range(start, end) for start, end in changes.reshape(-1, 2).tolist()]


def _strokes(page: Print, column: Pixels) -> int:
    """How many letters a line of pixels runs through. A border is one long run."""
    return sum(len(run) < page.unit for run in _runs(column))


def _edges(page: Print) -> Iterator[_Part]:
    """Where the text ends on each side. Letters that were cut end together, at the image's edge or before it."""
    for concern, turns in _EDGES.items():
        ink: Any = np.rot90(page.ink, turns)
        is_read: Any = np.rot90(page.is_read, turns)
        written = np.flatnonzero((ink & is_read).any(axis=0))
        start, depth = int(written[0]) if len(written) else 0, max(round(page.unit / 2), 1)
        own: Measurements = {
            "margin": start / page.unit,
            "strokes_at_edge": _strokes(page, ink[:, :2].any(axis=1)),
            "read_strokes_at_edge": _strokes(page, (ink & is_read)[:, :2].any(axis=1)),
            "ink_at_edge": float(ink[:, :2].mean()),
            "strokes_at_end": _strokes(page, ink[:, start : start + 2].any(axis=1)),
            "strokes_inside": _strokes(page, ink[:, start + depth : start + depth + 2].any(axis=1)),
            "strokes_outside": _strokes(page, ink[:, max(start - 4, 0) : max(start - 2, 0)].any(axis=1)),
            "lines_at_end": len(_runs(is_read[:, start : start + 2].any(axis=1))),
        }
        size = ink.shape[1]
        near = (
            range(start, min(start + depth, size)) if turns < 2 else range(max(size - start - depth, 0), size - start)
        )
        if turns % 2:
            yield _rectangle("end", concern, near, range(page.width), own)
        else:
            yield _rectangle("side", concern, range(page.height), near, own)


def _largest(page: Print, mask: Pixels, weights: Pixels) -> Iterator[tuple[int, int, Pixels]]:
    """The pieces of a mask that weigh most, each with its left and top."""
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    weight = np.bincount(labels.ravel(), weights.ravel(), count)
    large = [label for label in np.argsort(-weight) if label and boxes[label, cv2.CC_STAT_AREA] > page.unit**2 / 2]
    for label in large[:_MOST]:
        left, top, width, height, _ = boxes[label].tolist()
        yield left, top, (labels[top : top + height, left : left + width] == label).astype(np.uint8)


def _patches(page: Print) -> Iterator[_Part]:
    """What is darker or brighter than the paper, nearest to the text first."""
    by_text = cv2.dilate(page.is_read, page.brush(3, 2)) - page.is_read + 0.01
    masks = {"blot": page.brightness < _DARK, "shade": page.brightness < _DIM, "glare": page.brightness > _BRIGHT}
    for sort, mask in masks.items():
        solid = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, page.brush(0.5, 0.5))
        for left, top, piece in _largest(page, solid, by_text):
            height, width = piece.shape
            is_at_a_corner = (left == 0 or left + width == page.width) and (top == 0 or top + height == page.height)
            is_a_band = (height == page.height) != (width == page.width) and min(piece.shape) < 4 * page.unit
            concern: Concern = "glare" if sort == "glare" else "folded" if is_at_a_corner else "covered"
            yield _Part(sort, "streak" if is_a_band else concern, left, top, piece, {})


def _pale_print(page: Print) -> Iterator[_Part]:
    """Darkness that no line accounts for."""
    smooth = cv2.blur(page.stray, page.brush(1.5, 0.4).shape[::-1])
    grain = float(np.median(smooth[::3, ::3]))
    joined = cv2.morphologyEx(
        (smooth > 1.5 * grain + _LEAST_PALE_PRINT).astype(np.uint8), cv2.MORPH_CLOSE, page.brush(1.5, 1)
    )
    for left, top, piece in _largest(page, joined, np.sqrt(smooth.clip(0))):
        peak = np.quantile(smooth[top : top + len(piece), left : left + piece.shape[1]][piece > 0], 0.9)
        yield _Part("stray", "faded" if peak < _PALE / 2 else "illegible", left, top, piece, {"grain": grain})


def _unsure_parts(page: Print) -> Iterator[_Part]:
    """Where the reader was least sure, and where ink is thickest, as under a stamp."""
    down, across = page.brush(6, 2.5).shape
    for sort, values, most in (("unsure", page.unsureness, _MOST), ("thick", page.ink.astype(np.float32), 1)):
        amounts = cv2.blur(values, (across, down), borderType=cv2.BORDER_CONSTANT)
        for _ in range(most):
            _, peak, _, (x, y) = cv2.minMaxLoc(amounts)
            if peak > _LEAST_PALE_PRINT:
                rows, columns = _around(y, down // 2, page.height), _around(x, across // 2, page.width)
                yield _rectangle(sort, "illegible", rows, columns, {})
                amounts[max(y - down, 0) : y + down, max(x - across, 0) : x + across] = 0


def _slices(page: Print) -> Iterator[_Part]:
    """Rows without ink at which letters of less than their height end, as a white band across a line leaves them."""
    _, _, boxes, _ = cv2.connectedComponentsWithStats(page.ink)
    _, tops, widths, heights, _ = boxes[1:].T
    is_mark = (widths > page.unit / 6) & (widths < 2 * page.unit) & (heights < page.unit)
    usual = np.quantile(heights[is_mark], 0.7) if is_mark.any() else page.unit
    is_stub = is_mark & (heights < 0.6 * usual) & (heights > 1)
    for is_under, ends in enumerate((tops, tops + heights)):
        counts = np.convolve(np.bincount(ends[is_stub], minlength=page.height + 1), np.ones(2), "same")
        row = min(int(counts.argmax()), page.height - 1)
        at_row = is_stub & (abs(ends - row) <= 1)
        if at_row.any():
            own: Measurements = {
                "stubs": int(at_row.sum()),
                "stub_share": float(at_row.sum() / (is_mark & (abs(ends - row) <= page.unit / 2)).sum()),
                "stub_height": float(heights[at_row].mean() / usual),
                "stub_variety": float(widths[at_row].std() / page.unit + heights[at_row].std() / usual),
                "is_under": is_under,
            }
            yield _rectangle("slice", "streak", _around(row, round(page.unit / 3), page.height), range(page.width), own)


def _around(middle: int, reach: int, size: int) -> range:
    return range(max(middle - reach, 0), min(middle + reach + 1, size))


def _bands(page: Print) -> Iterator[_Part]:
    """The column and the row that differ most from those beside them, from edge to edge."""
    for is_across, grey in enumerate((page.grey, page.grey.T)):
        levels = np.quantile(grey[::3], (0.25, 0.75), axis=0).astype(np.uint8)
        beside = (
            cv2.medianBlur(levels[:1], round(6 * page.unit) | 1)[0],
            cv2.medianBlur(levels[1:], round(6 * page.unit) | 1)[0],
        )
        odd = np.maximum(levels[0].astype(int) - beside[1], beside[0].astype(int) - levels[1])
        for run in sorted(_runs(odd > max(odd.max() / 2, 1)), key=len, reverse=True)[:2]:
            own: Measurements = {"band_depth": float(odd[run.start : run.stop].mean()), "is_across": is_across}
            spans = (run, range(page.width)) if is_across else (range(page.height), run)
            yield _rectangle("band", "streak", *spans, own)


def _gaps(page: Print) -> Iterator[_Part]:
    """Columns without ink that letters run into from both sides, as a white streak leaves."""
    ink = page.ink & cv2.dilate(page.is_read, page.brush(1, 0))
    inked = ink.sum(axis=0)
    gaps = []
    for run in _runs(inked <= 0.08 * cv2.blur(inked[None].astype(np.float32), (round(5 * page.unit), 1))[0]):
        if run.start >= 3 and run.stop <= page.width - 3 and page.unit / 6 <= len(run) <= 3 * page.unit:
            before, after = ink[:, run.start - 2 : run.start].any(axis=1), ink[:, run.stop : run.stop + 2].any(axis=1)
            strokes = sorted(_strokes(page, each) for each in (before, after))
            own: Measurements = {
                "fewer_strokes": strokes[0],
                "more_strokes": strokes[1],
                "level_strokes": _strokes(page, before & after),
            }
            own["steep_walls"] = min(inked[run.start - 2], inked[run.stop + 1]) / max(
                inked[max(run.start - round(page.unit), 0) : run.stop + round(page.unit)].max(), 1
            )
            own["lines_across"] = len(_runs(page.is_read[:, run.start : run.stop].min(axis=1)))
            gaps.append(_rectangle("gap", "streak", range(page.height), run, own))
    yield from sorted(gaps, key=lambda gap: -gap.own["fewer_strokes"] * len(gap.mask[0]) ** 0.5)[:_MOST]
