"""Deciding whether an image is a photo of a sheet, and how to flatten it. When unsure, it is left as it is."""

import math

import cv2
import numpy as np

from scanward.daemon.model.page import Flattening
from scanward.daemon.ocr.quick import ink
from scanward.daemon.ocr.quick.ink import Pixels
from scanward.daemon.ocr.quick.line_finder import text_map
from scanward.daemon.ocr.quick.networks import extent
from scanward.daemon.ocr.quick.photos.curl import sag_of
from scanward.daemon.ocr.quick.photos.outline import sheet_mesh
from scanward.daemon.sources.flattened import extent_of, resampled

_MESH_POINTS = 15
_GRID = np.stack(np.meshgrid(*[np.linspace(0, 1, _MESH_POINTS, dtype=np.float32)] * 2), axis=-1)
_A4_WIDTH = 595.0
_SURVEY_PIXELS = 1_200_000
# Fewer lines do not show where the sheet is.
# No camera makes an image that is smaller in pixels, or more oblong, than this.
_LEAST_SIDE, _MOST_OBLONG = 300, 5
# A sheet needs this many lines. Where none is seen, it takes more to tell a page from a picture with a sign in it.
_LEAST_LINES, _LINES_OF_A_PAGE = 3, 8
# The detector's likelihood, and the pixels that a word covers in its map.
_SURELY_TEXT, _LEAST_WORD = 0.5, 30
# In a scan, all but this percentage of the paper is lit to within this share of its brightest part.
_UNLIT_PERCENT, _EVEN_LIGHT = 10, 0.85
# A scanner shows a sheet as a rectangle. A camera makes opposite edges differ by more than this share.
_KEYSTONE = 0.03
# As shares of the height: lines that bend less than this are straight, and a sag of more is a mistake.
_LEAST_CURL, _MOST_SAG = 0.006, 0.15
# In degrees. A photo that is tilted less than this is not turned.
_LEAST_TILT = 3
# In heights. A shorter line does not show which way the text runs.
_LONG_LINE = 3


def flattening_of(photo: Pixels, *, is_from_a_camera: bool) -> Flattening | None:
    """How to flatten an image. Unless its file names a camera, the image itself must show that it is no scan."""
    short, long = sorted(photo.shape[:2])
    if short < _LEAST_SIDE or long > _MOST_OBLONG * short:
        return None
    scale = min(math.sqrt(_SURVEY_PIXELS / (photo.shape[0] * photo.shape[1])), 1)
    small = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    if not is_from_a_camera and _is_evenly_lit(small):
        return None
    lines = _outlines_of_lines(small)
    if len(lines) < _LEAST_LINES:
        return None
    sheet = sheet_mesh(small, lines, _GRID)
    if sheet is not None and not _holds(sheet, lines):
        sheet = None
    if sheet is None and len(lines) < _LINES_OF_A_PAGE:
        return None
    angle = _angle_of(lines)
    mesh = _whole(small, angle) if sheet is None else sheet
    straight = _straightened(small, mesh, angle)
    is_a_photo = is_from_a_camera or straight is not None or (sheet is not None and _is_keystoned(sheet))
    if not is_a_photo:
        return None
    if straight is not None:
        mesh = straight
    across, down = extent_of(mesh)
    points = _A4_WIDTH / min(across, down)
    shares = (mesh / small.shape[1::-1]).astype(float).round(4).tolist()
    rows = tuple(tuple((x, y) for x, y in row) for row in shares)
    return Flattening(round(across * points, 2), round(down * points, 2), rows)


def _is_evenly_lit(small: Pixels) -> bool:
    paper = cv2.dilate(ink.grey(small)[::4, ::4], np.ones((15, 15), np.uint8))
    return bool(np.percentile(paper, _UNLIT_PERCENT) > _EVEN_LIGHT * paper.max())


def _outlines_of_lines(small: Pixels) -> list[Pixels]:
    """Unlike the detector's boxes, these follow a line that is bent."""
    likelihoods = text_map(small)
    outlines = cv2.findContours((likelihoods > _SURELY_TEXT).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    scale = np.array(small.shape[1::-1], np.float32) / np.array(likelihoods.shape[::-1], np.float32)
    return [each[:, 0].astype(np.float32) * scale for each in outlines[0] if cv2.contourArea(each) > _LEAST_WORD]


def _holds(mesh: Pixels, lines: list[Pixels]) -> bool:
    """Whether all lines lie on the mesh."""
    border = np.concatenate([mesh[0], mesh[:, -1], mesh[-1, ::-1], mesh[::-1, 0]]).astype(np.float32)
    return all(cv2.pointPolygonTest(border, point, False) >= 0 for line in lines for point in line.tolist())


def _is_keystoned(mesh: Pixels) -> bool:
    top, bottom = (math.dist(row[0], row[-1]) for row in (mesh[0], mesh[-1]))
    left, right = (math.dist(mesh[0, column], mesh[-1, column]) for column in (0, -1))
    return max(abs(top / bottom - 1), abs(left / right - 1)) > _KEYSTONE


def _angle_of(lines: list[Pixels]) -> float:
    """In radians, from the image's own across to the way that most text runs."""
    pull = 0j
    for line in (cv2.boxPoints(cv2.minAreaRect(outline)) for outline in lines):
        length, height = extent(line)
        along = complex(*(line[1] - line[0] if length > height else line[3] - line[0]))
        if max(length, height) > _LONG_LINE * min(length, height):
            pull += along**2 / abs(along)  # squaring doubles the angle, so that opposite directions add up
    return math.atan2(pull.imag, pull.real) / 2


def _whole(small: Pixels, angle: float) -> Pixels:
    """A mesh over all of a photo, turned so that its text is level or plumb."""
    tilt = (angle + math.pi / 4) % (math.pi / 2) - math.pi / 4
    tilt = tilt if abs(math.degrees(tilt)) > _LEAST_TILT else 0
    turn = np.array([[math.cos(tilt), math.sin(tilt)], [-math.sin(tilt), math.cos(tilt)]])
    size = np.array(small.shape[1::-1])
    return np.asarray(((_GRID - 0.5) * (abs(turn) @ size)) @ turn + size / 2, np.float32)


def _straightened(small: Pixels, mesh: Pixels, angle: float) -> Pixels | None:
    """The mesh, bent to follow the lines of text. None if they are straight, or there are too few."""
    across = (mesh[:, -1] - mesh[:, 0]).mean(axis=0)
    is_sideways = abs(math.cos(math.atan2(across[1], across[0]) - angle)) < math.cos(math.pi / 4)
    mesh = np.ascontiguousarray(np.rot90(mesh) if is_sideways else mesh, np.float32)
    width, height = extent_of(mesh)
    scale = math.sqrt(_SURVEY_PIXELS / (width * height))
    sag = sag_of(resampled(small, mesh, (round(width * scale), round(height * scale))), _GRID)
    if sag is None or abs(sag).max() > _MOST_SAG or _bend_of(sag) < _LEAST_CURL:
        return None
    # The first and last rows may move outwards only, so that no ink is lost.
    above, below = max(sag[0].max(), 0), max(-sag[-1].min(), 0)
    levels = np.linspace(-above, 1 + below, _MESH_POINTS)
    plain = _GRID[:, 0, 1]
    columns = [
        _along(mesh[:, column], levels + np.interp(levels, plain, sag[:, column])) for column in range(_MESH_POINTS)
    ]
    bent = np.stack(columns, axis=1).astype(np.float32)
    return np.rot90(bent, -1) if is_sideways else bent


def _bend_of(sag: Pixels) -> float:
    """What is left of a sag once the slope that all lines share is taken out."""
    level = sag - sag.mean(axis=1, keepdims=True)
    across = _GRID[0, :, 0] - 0.5
    return float(abs(level - across * (level @ across).mean() / (across @ across)).max())


def _along(column: Pixels, shares: Pixels) -> Pixels:
    """Points on a column of the mesh, which goes straight on beyond its ends."""
    places = shares * (len(column) - 1)
    before = places.astype(int).clip(0, len(column) - 2)
    return np.asarray(column[before] + (places - before)[:, None] * (column[before + 1] - column[before]))
