"""Straightening a sheet by its lines of text, which were level when they were printed."""

from itertools import pairwise

import cv2
import numpy as np

from scanward.daemon.ocr.quick.ink import Pixels
from scanward.daemon.ocr.quick.line_finder import text_map

_IS_TEXT = 0.3
# A line tells of the curl if it is this many times as long as it is thick. It is followed in steps of this many.
_LEAST_LENGTH, _STEP = 6, 2
# A thicker stretch is two lines that touch.
_MOST_THICKNESS = 1.6
_LEAST_STEPS = 20
# How much a smooth sheet, and one that moves little, count against level lines.
_SMOOTHNESS, _STILLNESS = 0.15, 0.01
# A step that is off by more than this share of its length counts for less in the next round.
_USUAL_ERROR, _ROUNDS = 0.03, 3


def sag_of(sheet: Pixels, grid: Pixels) -> Pixels | None:
    """How far down each point of `grid` has moved from where level lines would have it, as a share of the height."""
    steps = _steps_along_lines(text_map(sheet) > _IS_TEXT)
    if len(steps) < _LEAST_STEPS:
        return None
    shape = grid.shape[0], grid.shape[1]
    starts, ends = steps[:, 0], steps[:, 1]
    slopes, drops = _shares(ends, shape) - _shares(starts, shape), ends[:, 1] - starts[:, 1]
    weights, penalties = np.ones(len(steps)), _penalties(shape)
    for _ in range(_ROUNDS):
        weighted = slopes.T * weights
        sag = np.linalg.solve(weighted @ slopes + penalties, weighted @ drops)
        errors = abs(slopes @ sag - drops) / (ends[:, 0] - starts[:, 0])
        weights = 1 / (1 + (errors / _USUAL_ERROR) ** 2)
    # That is the sag at each place of the sheet as it lies. What is wanted is where each level place has gone.
    moved = grid.reshape(-1, 2).copy()
    for _ in range(_ROUNDS):
        moved[:, 1] = grid[..., 1].ravel() + _shares(moved, shape) @ sag
    return np.asarray(moved[:, 1].reshape(shape) - grid[..., 1])


def _steps_along_lines(text: Pixels) -> Pixels:
    """Pairs of neighbouring points on the middle of a line, as shares of the sheet."""
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(text.astype(np.uint8), connectivity=4)
    steps = []
    for label, (left, top, width, height, _) in enumerate(boxes.tolist()[1:], 1):
        line = labels[top : top + height, left : left + width] == label
        thickness = line.sum(axis=0)
        usual = max(int(np.median(thickness)), 1)
        if width < _LEAST_LENGTH * usual:
            continue
        middles = (line * np.arange(height)[:, None]).sum(axis=0) / thickness
        points = []
        for start in range(usual // 2, width - usual // 2 - _STEP * usual + 1, _STEP * usual):
            stretch = slice(start, start + _STEP * usual)
            if thickness[stretch].max() <= _MOST_THICKNESS * usual:
                points.append((left + start + _STEP * usual / 2, top + middles[stretch].mean()))
        steps += list(pairwise(points))
    return np.asarray(np.array(steps).reshape(-1, 2, 2) / text.shape[::-1])


def _shares(points: Pixels, shape: tuple[int, int]) -> Pixels:
    """For each point, the share that each node of the grid has in it."""
    down, across = (
        np.maximum(1 - abs(points[:, axis, None].clip(0, 1) * (count - 1) - np.arange(count)), 0)
        for axis, count in ((1, shape[0]), (0, shape[1]))
    )
    return np.asarray((down[:, :, None] * across[:, None, :]).reshape(len(points), -1))


def _penalties(shape: tuple[int, int]) -> Pixels:
    nodes = np.eye(shape[0] * shape[1]).reshape(*shape, -1)
    bends = [np.diff(nodes, 2, axis=0), np.diff(nodes, 2, axis=1) / 2, 2 * np.diff(np.diff(nodes, axis=0), axis=1)]
    rows = np.concatenate([bend.reshape(-1, nodes.shape[2]) for bend in bends])
    return np.asarray(_SMOOTHNESS**2 * rows.T @ rows + _STILLNESS**2 * np.eye(nodes.shape[2]))
