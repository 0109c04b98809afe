"""The page's pixels as the judge of a model's answer."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from scanward.daemon.pages import source
from scanward.daemon.pages.ink import Pixels
from scanward.daemon.reading import ctc
from scanward.daemon.reading.formats import Format
from scanward.daemon.reading.recognizer import Frames, crop, recognise
from scanward.daemon.reading.scan import corners_in, prepare
from scanward.daemon.reading.verdict import assess
from scanward.daemon.records import Line, Original, Outcome, Page, Quad, Reading, Source, Step


class PixelJudge:
    def __init__(self, original: Original, origin: Source) -> None:
        self._page = original, origin.index, origin.rotation

    def can_judge(self, text: str) -> bool:
        return ctc.can_judge(text)

    def scorer(self, line: Line) -> Callable[[str], float]:
        return partial(ctc.log_likelihood, _frames(*self._page, line.quad))


def assess_by_pixels(
    original: Original, page: Page, step: Step, answer: str, finish: str, kind: Format
) -> tuple[Outcome, str | None, Reading]:
    return assess(page, step, answer, finish, kind, PixelJudge(original, page.source))


@lru_cache(maxsize=1)
def _pixels(original: Original, index: int, rotation: int) -> Pixels:
    return prepare(np.asarray(source.turn(source.load(original, index).image, rotation)))[0]


@lru_cache(maxsize=128)
def _frames(original: Original, index: int, rotation: int, quad: Quad) -> Frames:
    """Kept for a while, since a retry differs in much the same lines."""
    pixels = _pixels(original, index, rotation)
    return recognise(crop(pixels, corners_in(pixels, quad)))
