"""Finding the sheet in a photo, and the mesh that spans its four edges."""

from itertools import combinations

import cv2
import numpy as np
from numpy.polynomial import Polynomial

from scanward.daemon.ocr.quick.ink import Pixels

# The sheet is looked for in an image with this long a side. Its outermost pixels are taken to be the table.
_SURVEY_SIDE, _FRAME = 360, 2
_ROUNDS = 3
# A sheet covers this share of the photo at least, and this share of it lies within its four corners.
_LEAST_SHARE, _LEAST_FIT = 0.15, 0.88
# This share of each edge must part colours that are this many levels apart, or else be where the photo ends.
_LEAST_CLEAR, _EDGE_CONTRAST, _MOST_AT_FRAME = 0.6, 14, 0.35
# Every four of this many points are tried as the corners.
_HARDLY_AT_FRAME = 0.1
_MOST_CORNERS = 14
# An edge is a polynomial of this degree, from which its points stray by no more than this share of the sheet.
_EDGE_DEGREE, _MOST_STRAY = 5, 0.008
_OUTWARDS = (-1, 1, 1, -1)
_UNIT_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)


def sheet_mesh(photo: Pixels, lines: list[Pixels], grid: Pixels) -> Pixels | None:
    """Where each point of `grid`, given as shares of the sheet, lies in the photo. None if there is no clear sheet."""
    scale = _SURVEY_SIDE / max(photo.shape[:2])
    small = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    small = small if small.ndim == 3 else cv2.cvtColor(small, cv2.COLOR_GRAY2RGB)
    text = np.concatenate(lines) * scale
    outline = _outline(small, text)
    corners = _corners(outline)
    area = cv2.contourArea(outline)
    if corners is None or area < _LEAST_SHARE * small.shape[0] * small.shape[1]:
        return None
    fit = cv2.contourArea(corners) / area
    if not _LEAST_FIT < fit < 1 / _LEAST_FIT:
        return None
    edges = _edges(small, outline, corners)
    if edges is None:
        return None
    x, y = grid[..., 0], grid[..., 1]
    top, right, bottom, left = edges
    bent = np.stack([x + (1 - x) * left(y) + x * right(y), y + (1 - y) * top(x) + y * bottom(x)], axis=-1)
    to_photo = cv2.getPerspectiveTransform(_UNIT_SQUARE, corners)
    mesh: Pixels = (cv2.perspectiveTransform(bent, to_photo) + 0.5) / scale
    return mesh


def _outline(small: Pixels, text: Pixels) -> Pixels:
    """All between the lines is paper, whatever light it lies in. GrabCut finds how far such paper goes on."""
    mask = np.full(small.shape[:2], cv2.GC_PR_FGD, np.uint8)
    cv2.fillConvexPoly(mask, cv2.convexHull(text.astype(np.int32)), cv2.GC_FGD)
    mask[:_FRAME] = mask[-_FRAME:] = mask[:, :_FRAME] = mask[:, -_FRAME:] = cv2.GC_BGD
    cv2.setRNGSeed(0)
    cv2.grabCut(small, mask, (0, 0, 1, 1), np.zeros((1, 65)), np.zeros((1, 65)), _ROUNDS, cv2.GC_INIT_WITH_MASK)
    paper = cv2.morphologyEx(mask & 1, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    outlines = cv2.findContours(paper, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    return max(outlines, key=cv2.contourArea, default=np.zeros((1, 1, 2)))[:, 0].astype(np.float32)


def _corners(outline: Pixels) -> Pixels | None:
    """The four points that enclose the most, clockwise from the top left."""
    hull, tolerance = cv2.convexHull(outline)[:, 0], 1.0
    points = cv2.approxPolyDP(hull, tolerance, True)[:, 0]
    while len(points) > _MOST_CORNERS:
        tolerance *= 1.5
        points = cv2.approxPolyDP(hull, tolerance, True)[:, 0]
    best = max((np.array(four) for four in combinations(points, 4)), key=cv2.contourArea, default=None)
    if best is None:
        return None
    turns = [np.roll(best, -start, axis=0) for start in range(4)]
    return max(turns, key=lambda turn: _unit(turn[1] - turn[0] + turn[2] - turn[3])[0])


def _unit(vector: Pixels) -> Pixels:
    unit: Pixels = vector / np.linalg.norm(vector)
    return unit


def _edges(small: Pixels, outline: Pixels, corners: Pixels) -> list[Polynomial] | None:
    """How far the top, right, bottom and left edges bend away from the lines between the corners."""
    flat = cv2.perspectiveTransform(outline[None], cv2.getPerspectiveTransform(corners, _UNIT_SQUARE))[0]
    away = np.stack([flat[:, 1], flat[:, 0] - 1, flat[:, 1] - 1, flat[:, 0]])
    sides = [abs(away).argmin(axis=0) == side for side in range(4)]
    is_at_frame = _at_frame(small, outline)
    is_clear = is_at_frame | (_contrast_at(small, outline) > _EDGE_CONTRAST)
    if any(side.sum() <= _EDGE_DEGREE or is_clear[side].mean() < _LEAST_CLEAR for side in sides):
        return None
    if is_at_frame.mean() > _MOST_AT_FRAME:
        return None
    edges = []
    for index, side in enumerate(sides):
        is_in_view = is_at_frame[side].mean() < _HARDLY_AT_FRAME
        edges.append(_edge(flat[side, index % 2], away[index, side], _OUTWARDS[index], is_in_view))
    return edges


def _edge(along: Pixels, bend: Pixels, outwards: int, is_in_view: bool) -> Polynomial:
    """An edge that leaves the photo, or is ragged as where the sheet casts a shadow, is straight and lies outside."""
    edge = Polynomial.fit([0, 1, *along], [0, 0, *bend], _EDGE_DEGREE)
    is_ragged = np.percentile(abs(edge(along) - bend), 95) > _MOST_STRAY
    return Polynomial([outwards * max(outwards * bend)]) if is_ragged or not is_in_view else edge


def _at_frame(small: Pixels, outline: Pixels) -> Pixels:
    margins = np.minimum(outline, np.array(small.shape[1::-1]) - 1 - outline)
    return np.asarray(margins.min(axis=1) <= _FRAME)


def _contrast_at(small: Pixels, outline: Pixels) -> Pixels:
    change = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)).max(axis=2)
    x, y = outline.astype(int).T
    return np.asarray(change[y, x])
