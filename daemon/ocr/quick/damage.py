"""Damage to the scan itself, which no reading can mend."""

import math

import cv2
import numpy as np

from scanward.daemon.model.geometry import bounds, covered_share, grown, height_of, part_of, width_of
from scanward.daemon.model.page import Box, Concern, Line
from scanward.daemon.ocr.quick import ink
from scanward.daemon.ocr.quick.ink import Pixels
from scanward.daemon.ocr.quick.networks import crop
from scanward.daemon.ocr.quick.page_image import PageImage
from scanward.daemon.ocr.quick.scan import corners_in

# Less than this share of an edge is ink if letters touch it, and more if it is the scanner's black border.
_BORDER_SHARE = 0.3
# One pale band may be a smudge.
_LEAST_FADED_LINES = 2
# A faded stretch follows a line for this many heights. It is this many grey levels deep, with gaps between its words.
_FADED_LENGTH, _FADED_DEPTH, _WORD_GAP_DEPTH = 6, 14, 0.55
# A fold shows the lid as a dark triangle: its least side in points, its most oblong shape, and its share of its box.
_DARK_LID, _LEAST_FOLD, _MOST_OBLONG, _TRIANGLE = 128, 20, 3, (0.35, 0.65)
# A streak differs from the paper beside it by this many grey levels, in every one of this many bands of the page.
_STREAK_LEVELS, _BANDS, _WIDEST_STREAK = 3, 24, 8
# As a share of the page. A line this near its edge is the sheet's own.
_SHEET_EDGE = 0.03
# In degrees, between the slopes of a page's long lines.
_STRONG_CURL = 9
# A slope is told from a line this many heights long, and a curl from more than this many slopes.
_LONG_LINE, _FEW_SLOPES = 8, 8
# Blur is judged on this many lines, and does no harm to one that is read this surely.
_LINES_SAMPLED, _SURE_THOUGH_SOFT = 12, 0.95


def damage_of(image: PageImage, lines: list[Line]) -> tuple[list[Concern], list[float]]:
    """What is wrong with the image of a page that has these lines, and the places of its streaks."""
    read = [line for line in lines if line.words and not line.digital]
    boxes = [image.as_pixels(bounds(line.quad)) for line in read]
    edges = np.array(boxes).T
    words = [image.as_pixels(word.box) for line in read for word in line.words]
    plain = ink.grey(image.pixels)
    columns, rows = _streaks(plain, image.scale), _streaks(plain.T, image.scale)
    found: dict[Concern, bool] = {
        **_cut_edges(image, boxes),
        "faded": sum(_fades_out(image, line, edges) for line in read) >= _LEAST_FADED_LINES,
        "folded": any(covered_share(word, fold) > 0 for fold in _folds(plain, image.scale) for word in words),
        "streak": any(_is_crossed(word, columns, rows) for word in words),
        "blurred": _is_blurred(image, read),
        "curled": _is_curled(image, read),
    }
    places = {round(x / image.width, 2) for x in columns} | {round(y / image.height, 2) for y in rows}
    concerns = [concern for concern, is_there in found.items() if is_there and read]
    return concerns, sorted(place for place in places if _SHEET_EDGE < place < 1 - _SHEET_EDGE)


def _cut_edges(image: PageImage, boxes: list[Box]) -> dict[Concern, bool]:
    """Lines whose ink reaches the image's last pixels."""
    near = 2 * image.scale

    def is_cut(edge: Pixels, spans: list[tuple[float, float]]) -> bool:
        touches = edge.max(axis=1)
        is_reached = any(touches[int(start) : int(end)].any() for start, end in spans)
        return bool(is_reached and touches.mean() < _BORDER_SHARE)

    at_left = [(top, bottom) for left, top, _, bottom in boxes if left < near]
    at_right = [(top, bottom) for _, top, right, bottom in boxes if right > image.width - near]
    at_top = [(left, right) for left, top, right, _ in boxes if top < near]
    at_bottom = [(left, right) for left, _, right, bottom in boxes if bottom > image.height - near]
    return {
        "cut_left": is_cut(image.ink[:, :2], at_left),
        "cut_right": is_cut(image.ink[:, -2:], at_right),
        "cut_top": is_cut(image.ink[:2].T, at_top),
        "cut_bottom": is_cut(image.ink[-2:].T, at_bottom),
    }


def _fades_out(image: PageImage, line: Line, others: Pixels) -> bool:
    """Whether a line goes on, at either end, as a pale band with gaps where its words part."""
    box = image.as_pixels(bounds(line.quad))
    reach = _FADED_LENGTH * height_of(box) / width_of(box)
    for stretch in ((1.0, 1 + reach), (-reach, 0.0)):
        quad = part_of(line.quad, *stretch)
        beyond = image.as_pixels(bounds(quad))
        inner = grown(beyond, -height_of(box) / 2, -height_of(box) / 3)
        if beyond[0] < 0 or beyond[2] > image.width or _meets_any(inner, others):
            continue
        band = crop(image.darkness, corners_in(image.darkness, quad)).astype(np.float32)
        third = max(len(band) // 3, 1)
        middle = band[third:-third].mean(axis=0) if len(band) > 2 * third else band.mean(axis=0)
        if middle.max() <= _FADED_DEPTH:
            continue
        pale, usual, deep = np.percentile(middle, (4, 50, 90))
        is_a_band = min(band[0].mean(), band[-1].mean()) < _WORD_GAP_DEPTH * usual
        is_ink = crop(image.ink, corners_in(image.ink, quad)).any(axis=0).mean() > _BORDER_SHARE
        if usual > _FADED_DEPTH and pale < _WORD_GAP_DEPTH * deep and is_a_band and not is_ink:
            return True
    return False


def _meets_any(box: Box, others: Pixels) -> bool:
    lefts, tops, rights, bottoms = others
    return bool(((lefts < box[2]) & (rights > box[0]) & (tops < box[3]) & (bottoms > box[1])).any())


def _folds(plain: Pixels, scale: float) -> list[Box]:
    """What folded corners hide: the box of the dark triangle, and a little more in case the fold is not square."""
    height, width = plain.shape
    corner = round(_LEAST_FOLD * scale)
    ends = slice(None, corner), slice(-corner, None)
    if all(plain[rows, columns].min() >= _DARK_LID for rows in ends for columns in ends):
        return []
    brush = ink.brush(3, 3, scale)
    dark = cv2.morphologyEx((plain < _DARK_LID).astype(np.uint8), cv2.MORPH_OPEN, brush)
    folds = []
    for left, top, across, down, area in ink.marks_in(dark):
        is_at_a_corner = (left == 0 or left + across == width) and (top == 0 or top + down == height)
        short, long = sorted((across, down))
        is_a_fold = _LEAST_FOLD * scale < short and long < min(_MOST_OBLONG * short, min(width, height) / 2)
        if is_at_a_corner and is_a_fold and _TRIANGLE[0] < area / (across * down) < _TRIANGLE[1]:
            folds.append(grown((left, top, left + across, top + down), short / 5, short / 5))
    return folds


def _is_crossed(word: Box, columns: list[int], rows: list[int]) -> bool:
    left, top, right, bottom = word
    return any(left <= x <= right for x in columns) or any(top <= y <= bottom for y in rows)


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


def _is_blurred(image: PageImage, lines: list[Line]) -> bool:
    sample = lines[:: len(lines) // _LINES_SAMPLED + 1]
    soft = [line for line in sample if not ink.is_sharp(crop(image.pixels, corners_in(image.pixels, line.quad)))]
    return sum(line.confidence < _SURE_THOUGH_SOFT for line in soft) > len(sample) / 3


def _is_curled(image: PageImage, lines: list[Line]) -> bool:
    slopes = []
    for top_left, top_right, _, bottom_left in (corners_in(image.pixels, line.quad) for line in lines):
        across, down = top_right - top_left
        if across > _LONG_LINE * math.dist(top_left, bottom_left):
            slopes.append(math.degrees(math.atan2(down, across)))
    return len(slopes) > _FEW_SLOPES and bool(np.ptp(np.percentile(slopes, (10, 90))) > _STRONG_CURL)
