"""The page's pixels as the judge of a model's answer."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from scanward.daemon.config.profiles import Format
from scanward.daemon.model.page import Line, Original, Outcome, Page, Quad, Source
from scanward.daemon.ocr.model.trials import Step, Supported
from scanward.daemon.ocr.model.verdict import assess
from scanward.daemon.ocr.quick import ctc
from scanward.daemon.ocr.quick.frames import Frames
from scanward.daemon.ocr.quick.ink import Pixels
from scanward.daemon.ocr.quick.networks import crop, recognise
from scanward.daemon.ocr.quick.page_image import PageImage
from scanward.daemon.ocr.quick.scan import corners_in
from scanward.daemon.sources import sheets


class PixelJudge:
    """Scores texts by the recogniser's frames for a line."""

    def __init__(self, original: Original, source: Source) -> None:
        self._page = original, source

    def can_judge(self, text: str) -> bool:
        return ctc.can_judge(text)

    def scorer(self, line: Line) -> Callable[[str], float]:
        return partial(ctc.log_likelihood, _frames(*self._page, line.quad))


def assess_by_pixels(
    original: Original, page: Page, step: Step, answer: str, finish: str, kind: Format
) -> tuple[Outcome, str | None, Supported]:
    """Judge an answer against the page's image."""
    return assess(page.evidence, step, answer, finish, kind, PixelJudge(original, page.source))


@lru_cache(maxsize=1)
def _pixels(original: Original, source: Source) -> Pixels:
    sheet = sheets.unturned(original, source, is_grey=True)
    return PageImage(np.asarray(sheet.image), sheet.width).turned(source.rotation).pixels


@lru_cache(maxsize=128)
def _frames(original: Original, source: Source, quad: Quad) -> Frames:
    """Kept for a while, since a retry differs in much the same lines."""
    pixels = _pixels(original, source)
    return recognise(crop(pixels, corners_in(pixels, quad)))
