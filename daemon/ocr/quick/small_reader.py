"""The small network that has the first look at every line. `training/letters.py` makes it."""

import math
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from scanward.daemon.ocr.pixels import scaled
from scanward.daemon.ocr.quick.frames import Frames
from scanward.daemon.ocr.quick.ink import Pixels
from scanward.daemon.ocr.sessions import session_of

WEIGHTS = Path(__file__).with_name("letters.onnx")
# What it gives for a character that it does not know, and for a word in another script, by hand or upside down.
NOT_MINE = "\ufffd"
# In pixels.
LINE_HEIGHT = 32
FRAME_WIDTH = 4
GAP = 12
_LONGEST_LINE = 4000
# A longer strip would not stay in the processor's cache.
_STRIP_WIDTH = 2000
# Lines are widened by this. Doubled narrow letters need a frame between them, or one is lost without a trace.
_STRETCH = 1.2
# In grey levels. The noise of an empty line is not stretched until it looks like print.
_LEAST_SPREAD = 6.0


def frames_of(lines: list[Pixels]) -> list[Frames]:
    """Read some grey lines of any size."""
    frames: list[Frames] = []
    strip: list[Pixels] = []
    for at, line in enumerate(lines, 1):
        width = round(_STRETCH * LINE_HEIGHT * line.shape[1] / line.shape[0])
        strip.append(scaled(line, min(max(width, FRAME_WIDTH), _LONGEST_LINE), LINE_HEIGHT))
        if at == len(lines) or sum(each.shape[1] for each in strip) > _STRIP_WIDTH:
            frames += _read_together(strip)
            strip = []
    return frames


def _read_together(lines: list[Pixels]) -> list[Frames]:
    strip, places = side_by_side(lines)
    scores = session_of(WEIGHTS).run(None, {"x": strip[None, None]})[0]
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    probabilities = odds / odds.sum(axis=1, keepdims=True)
    frames = []
    for line, own in zip(lines, places, strict=True):
        share = FRAME_WIDTH / line.shape[1]
        # In the strip, a line begins one frame after the first of its own.
        frames.append(Frames.of(probabilities[own.start : own.stop], _alphabet(), share, start=-share))
    return frames


@cache
def _alphabet() -> list[str]:
    return ["", *session_of(WEIGHTS).get_modelmeta().custom_metadata_map["alphabet"]]


def side_by_side(lines: list[Pixels]) -> tuple[Pixels, list[range]]:
    """Lay grey lines of the network's height in one strip. Give the strip, and each line's frames in it."""
    frames, start = [], 0
    for line in lines:
        count = math.ceil((line.shape[1] + GAP) / FRAME_WIDTH)
        frames.append(range(start, start + count))
        start += count
    strip = np.zeros((LINE_HEIGHT, start * FRAME_WIDTH), np.float32)
    for line, own in zip(lines, frames, strict=True):
        mean, spread = cv2.meanStdDev(line)
        left = own.start * FRAME_WIDTH + FRAME_WIDTH
        strip[:, left : left + line.shape[1]] = (line - mean.item()) / max(spread.item(), _LEAST_SPREAD)
    return strip, frames
