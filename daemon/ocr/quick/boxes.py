"""The boxes of lines, from the detector's map of their middles. rapidocr's own code for this takes a second to load."""

import math

import cv2
import numpy as np

from scanward.daemon.ocr.quick.ink import Pixels

# A place is text above the first likelihood, and a box is kept if its mean is above the second.
_IS_TEXT, _IS_A_LINE = 0.3, 0.5
_MAX_BOXES = 3000
# In pixels of the map.
_THINNEST = 3
# In its own heights. The axis of a shorter line says little.
_LONG_LINE = 6
# The detector marks a line shrunk. It grows by this times its area over its outline.
_GROWTH = 1.6


def boxes_in(likelihoods: Pixels, width: int, height: int) -> list[Pixels]:
    """The corners of each line on an image of this size, clockwise from the top left."""
    marked = cv2.dilate((likelihoods > _IS_TEXT).astype(np.uint8), np.ones((2, 2), np.uint8))
    scale = np.array([width, height]) / likelihoods.shape[::-1]
    boxes = []
    for outline in cv2.findContours(marked, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0][:_MAX_BOXES]:
        middle, (one, other), angle = rectangle = _rectangle_around(outline)
        if min(one, other) >= _THINNEST and _mean_within(likelihoods, cv2.boxPoints(rectangle)) >= _IS_A_LINE:
            growth = _GROWTH * one * other / (one + other)
            corners = cv2.boxPoints((middle, (one + growth, other + growth), angle)) * scale
            boxes.append(_clockwise(corners.round().clip(0, (width - 1, height - 1)).astype(np.float32)))
    return [box for box in boxes if min(np.linalg.norm(box[[1, 3]] - box[0], axis=1)) > _THINNEST]


def _rectangle_around(outline: Pixels) -> cv2.typing.RotatedRect:
    """Lay a rectangle along a line's own axis. The smallest one would be level for a line that slants only a little."""
    smallest, moments = cv2.minAreaRect(outline), cv2.moments(outline)
    if max(smallest[1]) < _LONG_LINE * min(smallest[1]) or not moments["m00"]:
        return smallest
    angle = math.atan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2
    axes = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    along_axes = outline[:, 0] @ axes.T
    first, last = along_axes.min(axis=0), along_axes.max(axis=0)
    return tuple(((first + last) / 2 @ axes).tolist()), tuple((last - first).tolist()), math.degrees(angle)


def _mean_within(values: Pixels, corners: Pixels) -> float:
    left, top = np.maximum(corners.min(axis=0), 0).astype(int)
    right, bottom = np.ceil(corners.max(axis=0)).astype(int)
    window = values[top : bottom + 1, left : right + 1]
    mask = cv2.fillConvexPoly(np.zeros(window.shape, np.uint8), (corners - (left, top)).astype(np.int32), 1)
    return float(cv2.mean(window, mask)[0])


def _clockwise(corners: Pixels) -> Pixels:
    left, right = (sorted(pair, key=lambda point: point[1]) for pair in np.split(corners[corners[:, 0].argsort()], 2))
    return np.array([left[0], right[0], right[1], left[1]])
