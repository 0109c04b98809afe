"""A photo as the flat, evenly lit sheet that its `Flattening` describes."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scanward.daemon.model.page import Flattening

# The light is estimated on an image this wide. What is darker than its surroundings over this many pixels is shade.
_LIGHT_WIDTH, _LEAST_SHADE = 400, 33
# A dark picture must stay dark, so nothing is brightened by more than this against the lit paper.
_MOST_GAIN = 4
_LIT_PERCENTILE, _WHITE = 90, 250
# A sheet may be drawn this much finer than the photo shows it on average, for the sake of its nearer part.
_OVERSAMPLING = 1.15
_SAMPLE_STEP = 16


def flattened(photo: Image.Image, flattening: Flattening, pixels: int) -> Image.Image:
    """The sheet, in no more than `pixels`."""
    mesh = np.array(flattening.mesh, np.float32) * np.array(photo.size, np.float32)
    across, down = extent_of(mesh)
    area = min(pixels, across * down * _OVERSAMPLING**2)
    aspect = flattening.width / flattening.height
    size = max(round(math.sqrt(area * aspect)), 2), max(round(math.sqrt(area / aspect)), 2)
    return Image.fromarray(evenly_lit(resampled(np.asarray(photo), mesh, size)))


def extent_of(mesh: NDArray[np.float32]) -> tuple[float, float]:
    """The mean length of a mesh's rows and of its columns."""
    across, down = (np.linalg.norm(np.diff(mesh, axis=axis), axis=2).sum(axis=axis).mean() for axis in (1, 0))
    return float(across), float(down)


def resampled(pixels: NDArray[np.uint8], mesh: NDArray[np.float32], size: tuple[int, int]) -> NDArray[np.uint8]:
    """The part of an image that a mesh of its pixels covers, drawn as a rectangle."""
    rows, columns = mesh.shape[:2]
    # OpenCV interpolates a mesh in coarse steps, which would show as jagged letters.
    places = _weights(size[1], rows) @ (_weights(size[0], columns) @ mesh).reshape(rows, -1)
    places = places.reshape(size[1], size[0], 2) - np.float32(0.5)
    paper = cv2.mean(pixels[::_SAMPLE_STEP, ::_SAMPLE_STEP])
    return np.asarray(cv2.remap(pixels, places, None, cv2.INTER_CUBIC, borderValue=paper), np.uint8)


def _weights(pixels: int, points: int) -> NDArray[np.float32]:
    """For each pixel, the share of each of some evenly spaced points."""
    places = (np.arange(pixels) + 0.5) / pixels * (points - 1)
    return np.asarray(np.maximum(1 - abs(places[:, None] - np.arange(points)), 0), np.float32)


def evenly_lit(sheet: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A sheet without its shadows."""
    height, width = sheet.shape[:2]
    size = _LIGHT_WIDTH, max(round(_LIGHT_WIDTH * height / width), 1)
    small = cv2.resize(sheet, size, interpolation=cv2.INTER_AREA)
    brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_LEAST_SHADE, _LEAST_SHADE))
    light = cv2.GaussianBlur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, brush), (0, 0), 1)
    darkest = np.percentile(light, _LIT_PERCENTILE, axis=(0, 1)) / _MOST_GAIN + 1
    light = cv2.resize(np.maximum(light, darkest).astype(np.uint8), (width, height))
    return np.asarray(cv2.divide(sheet, light, scale=_WHITE), np.uint8)
