"""The two networks of the quick reader: one finds lines, the other gives character probabilities along a line."""

import math
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from scanward.daemon.ocr.quick.boxes import boxes_in
from scanward.daemon.ocr.quick.ink import Pixels

cv2.setNumThreads(1)

# An 8-bit recogniser without Chinese and Japanese. `training/first_look.py` makes it.
FIRST_LOOK = Path(__file__).with_name("first_look.onnx")
# In pixels. The recogniser is faster on lower lines, but then drops letters from clean print.
LINE_HEIGHT = 48
_FRAME_WIDTH = 8
_MAX_LINE_WIDTH = 4800
_DETECTION_PIXELS = 1_200_000
_MAX_DETECTION_PIXELS = 5_000_000
_LEAST_DETECTION_SIDE, _MOST_ENLARGEMENT = 640, 1.5
# The first look hands a line on if any frame is this likely to show a character that it lacks.
ANOTHER_SCRIPT = 0.2
_ACCELERATORS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "ROCMExecutionProvider")
# A character that is nowhere on a line as probable as this is dropped from its frames.
_LEAST_KEPT = 1e-6


@dataclass(frozen=True)
class Frames:
    """Probabilities along a line: a row a frame, a column for each of `classes`. Class 0 is the CTC blank."""

    probabilities: Pixels
    classes: Pixels
    share_of_line: float


def path_of(name: str) -> str:
    """The file of PP-OCRv6's network "det" or "rec"."""
    return str(distribution("rapidocr").locate_file(f"rapidocr/models/PP-OCRv6_{name}_small.onnx"))


@cache
def _session(name: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # One single-threaded process a core is faster than one process on all cores.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False
    path = FIRST_LOOK if name == "first look" else path_of(name)
    return onnxruntime.InferenceSession(path, options, providers=[*_accelerators(), "CPUExecutionProvider"])


@cache
def _accelerators() -> list[str]:
    return [name for name in onnxruntime.get_available_providers() if name in _ACCELERATORS]


@cache
def alphabet() -> list[str]:
    """The recogniser's characters by class."""
    return ["", *_session("rec").get_modelmeta().custom_metadata_map["character"].splitlines(), " "]


@cache
def class_of() -> dict[str, int]:
    """The inverse of `alphabet`."""
    return {char: index for index, char in enumerate(alphabet())}


@cache
def _classes_of_the_first_look() -> Pixels:
    return np.array(_session("first look").get_modelmeta().custom_metadata_map["classes"].split(), int)


def _run(name: str, pixels: Pixels) -> Pixels:
    planes = np.stack([pixels] * 3) if pixels.ndim == 2 else pixels.transpose(2, 0, 1)[::-1]
    result: Pixels = _session(name).run(None, {"x": planes[None].astype(np.float32) / 127.5 - 1})[0]
    return result


def _resize(pixels: Pixels, width: int, height: int) -> Pixels:
    while pixels.shape[0] >= 2 * height and pixels.shape[1] >= 2 * width:
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2))
    return cv2.resize(pixels, (width, height))


def text_map(pixels: Pixels) -> Pixels:
    """How likely each place is to lie on the middle of a line, at the detector's own size."""
    height, width = pixels.shape[:2]
    scale = max(math.sqrt(_DETECTION_PIXELS / (width * height)), _LEAST_DETECTION_SIDE / min(width, height))
    scale = min(scale, _MOST_ENLARGEMENT, math.sqrt(_MAX_DETECTION_PIXELS / (width * height)))
    size = (max(32, round(side * scale / 32) * 32) for side in (width, height))
    likelihoods: Pixels = _run("det", _resize(pixels, *size))[0, 0]
    return likelihoods


def detect(pixels: Pixels) -> list[Pixels]:
    """The corners of each line, in pixels, clockwise from the top left."""
    return boxes_in(text_map(pixels), pixels.shape[1], pixels.shape[0])


def extent(corners: Pixels) -> tuple[float, float]:
    """The length and height of a line, in pixels."""
    return math.dist(corners[1], corners[0]), math.dist(corners[3], corners[0])


def crop(pixels: Pixels, corners: Pixels) -> Pixels:
    """A line cut out of its page, and levelled."""
    width, height = (max(2, round(side)) for side in extent(corners))
    target = np.array([[0, 0], [width, 0], [width, height], [0, height]], dtype=np.float32)
    matrix = cv2.getPerspectiveTransform(corners.astype(np.float32), target)
    return cv2.warpPerspective(pixels, matrix, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def recognise(line: Pixels, squeeze: float = 1.0, *, is_rough: bool = False) -> Frames:
    """A line's frames. Time goes with width, so a `squeeze` below 1 is faster and less sure, as is a rough look."""
    width = min(max(round(LINE_HEIGHT * squeeze * line.shape[1] / line.shape[0]), 16), _MAX_LINE_WIDTH)
    scaled = _resize(line, width, LINE_HEIGHT)
    padding = -width % _FRAME_WIDTH + 2 * _FRAME_WIDTH
    padded = cv2.copyMakeBorder(scaled, 0, 0, 0, padding, cv2.BORDER_CONSTANT, value=(127, 127, 127))
    if is_rough and not _accelerators():
        rough = _run("first look", padded)[0]
        if rough[:, -1].max() < ANOTHER_SCRIPT:
            frames = _frames(rough[:, :-1], width)
            return replace(frames, classes=_classes_of_the_first_look()[frames.classes])
    return _frames(_run("rec", padded)[0], width)


def _frames(probabilities: Pixels, width: int) -> Frames:
    peaks = probabilities.max(axis=0)
    peaks[0] = 1
    classes = np.flatnonzero(peaks > _LEAST_KEPT)
    return Frames(probabilities[:, classes], classes, _FRAME_WIDTH / width)
