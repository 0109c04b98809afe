"""PP-OCRv6, which teaches the small networks and reads what they cannot; and cutting a line out of its page."""

import math
from dataclasses import replace
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from scanward.daemon.ocr.pixels import scaled
from scanward.daemon.ocr.quick.frames import Frames
from scanward.daemon.ocr.quick.ink import Pixels
from scanward.daemon.ocr.sessions import accelerators, session_of

# An 8-bit recogniser without Chinese and Japanese. `training/first_look.py` makes it.
FIRST_LOOK = Path(__file__).with_name("first_look.onnx")
# In pixels. The recogniser is faster on lower lines, but then drops letters from clean print.
LINE_HEIGHT = 48
_FRAME_WIDTH = 8
FRAMES_A_HEIGHT = LINE_HEIGHT / _FRAME_WIDTH
_MAX_LINE_WIDTH = 4800
# The 8-bit recogniser hands a line on if any frame is this likely to show a character that it lacks.
ANOTHER_SCRIPT = 0.2


@cache
def path_of(name: str) -> Path:
    """Give the file of PP-OCRv6's network "det" or "rec"."""
    return Path(str(distribution("rapidocr").locate_file(f"rapidocr/models/PP-OCRv6_{name}_small.onnx")))


def _session(name: str) -> onnxruntime.InferenceSession:
    return session_of(FIRST_LOOK if name == "first look" else path_of(name), may_accelerate=True)


@cache
def alphabet() -> list[str]:
    """The recogniser's characters by class."""
    return ["", *_session("rec").get_modelmeta().custom_metadata_map["character"].splitlines(), " "]


@cache
def _rough_alphabet() -> list[str]:
    return ["", *_session("first look").get_modelmeta().custom_metadata_map["alphabet"]]


def run(name: str, pixels: Pixels) -> Pixels:
    """Run "det", "rec" or "first look" on an image."""
    planes = np.stack([pixels] * 3) if pixels.ndim == 2 else pixels.transpose(2, 0, 1)[::-1]
    result: Pixels = _session(name).run(None, {"x": planes[None].astype(np.float32) / 127.5 - 1})[0]
    return result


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
    resized = scaled(line, width, LINE_HEIGHT)
    padding = -width % _FRAME_WIDTH + 2 * _FRAME_WIDTH
    padded = cv2.copyMakeBorder(resized, 0, 0, 0, padding, cv2.BORDER_CONSTANT, value=(127, 127, 127))
    if is_rough and not accelerators():
        rough = run("first look", padded)[0]
        if rough[:, -1].max() < ANOTHER_SCRIPT:
            return Frames.of(rough[:, :-1], _rough_alphabet(), _FRAME_WIDTH / width)
    return replace(Frames.of(run("rec", padded)[0], alphabet(), _FRAME_WIDTH / width), is_precise=True)
