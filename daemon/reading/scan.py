"""Finding and reading the lines of a page image, and which way up it is."""

from dataclasses import dataclass

import numpy as np

from scanward.daemon.geometry import box_along
from scanward.daemon.pages import ink
from scanward.daemon.pages.ink import Pixels
from scanward.daemon.reading.ctc import Decoded, decode
from scanward.daemon.reading.glance import Glance
from scanward.daemon.reading.recognizer import crop, detect, extent, recognise
from scanward.daemon.records import Line, Quad, Word

_SURE_LINE = 0.95
_LEGIBLE = 0.6
_SAMPLE_LINES = 6


@dataclass(frozen=True)
class Scan:
    lines: list[Line]
    rotation: int
    has_ink: bool


def prepare(pixels: Pixels) -> tuple[Pixels, float]:
    """The pixels that the networks see, and the contrast of the page's ink."""
    contrast = ink.peak_contrast(pixels)
    return ink.strengthen(pixels, contrast) if 0 < contrast < 0.2 else pixels, contrast


def corners_in(pixels: Pixels, quad: Quad) -> Pixels:
    return np.array(quad, dtype=np.float32) * np.array(pixels.shape[1::-1], dtype=np.float32)


def scan(raw: Pixels, *, may_turn: bool) -> Scan:
    pixels, contrast = prepare(raw)
    if contrast == 0:
        return Scan([], 0, has_ink=False)
    found = detect(pixels)
    rotation = _rotation(pixels, found) if may_turn else 0
    if rotation:
        raw, pixels = (np.ascontiguousarray(np.rot90(each, -rotation // 90)) for each in (raw, pixels))
        found = detect(pixels)
    lines = []
    glance = Glance()
    for box in found:
        corners, decoded = _read(pixels, box, glance)
        if not _shows_through(crop(raw, corners), crop(pixels, corners), decoded):
            lines.append(as_line(pixels, corners, decoded))
    return Scan(lines, rotation if lines else 0, has_ink=bool(lines) or contrast >= ink.FAINT)


def as_line(pixels: Pixels, corners: Pixels, decoded: Decoded) -> Line:
    height, width = pixels.shape[:2]
    a, b, c, d = ((round(float(x) / width, 4), round(float(y) / height, 4)) for x, y in corners)
    words = [
        Word(word.text, box_along((a, b, c, d), word.first, word.last), round(word.confidence, 2))
        for word in decoded.words
    ]
    return Line((a, b, c, d), words if decoded.confidence >= _LEGIBLE else [], round(decoded.confidence, 2))


def _is_tall(corners: Pixels) -> bool:
    length, height = extent(corners)
    return height > 1.5 * length


def _read(pixels: Pixels, box: Pixels, glance: Glance) -> tuple[Pixels, Decoded]:
    """A tall box may be a lone letter, or a line that runs down or up."""
    best = None
    for turn in (0, 1, 3) if _is_tall(box) else (0,):
        corners = np.roll(box, -turn, axis=0)
        decoded = glance(crop(pixels, corners))
        if best is None or _evidence(decoded) > _evidence(best[1]) + 0.5:
            best = corners, decoded
    assert best is not None
    return best


def _evidence(decoded: Decoded) -> float:
    return decoded.length * max(0.0, 2 * decoded.confidence - 1) ** 2


def _rotation(pixels: Pixels, found: list[Pixels]) -> int:
    """The clockwise turn under which the longest lines read best."""
    tall = [box for box in found if _is_tall(box)]
    wide = [box for box in found if extent(box)[0] > 1.5 * extent(box)[1]]
    sideways = sum(extent(box)[1] for box in tall) > sum(extent(box)[0] for box in wide)
    sample = sorted(tall if sideways else wide, key=lambda box: -max(extent(box)))[:_SAMPLE_LINES]
    turns = (90, 270) if sideways else (0, 180)
    evidence = dict.fromkeys(turns, 0.0)
    for box in sample:
        for turn in turns:
            line = crop(pixels, np.roll(box, turn // 90, axis=0))
            evidence[turn] += _evidence(decode(recognise(line[:, : 10 * line.shape[0]], 0.8, is_rough=True)))
        if max(evidence.values()) > 20 + 1.5 * min(evidence.values()):
            break
    best = max(turns, key=evidence.__getitem__)
    return best if evidence[best] > 2 + 1.25 * evidence.get(0, 0) else 0


def _shows_through(raw: Pixels, line: Pixels, decoded: Decoded) -> bool:
    """Print from the back of the sheet is faint and reads better in a mirror, or is too blurred to read."""
    if (decoded.confidence >= _SURE_LINE and decoded.length > 3) or ink.line_contrast(raw) >= ink.FAINT:
        return False
    mirrored = max(_evidence(decode(recognise(np.flip(line, axis).copy()))) for axis in (0, 1))
    if mirrored > 1 + 1.15 * _evidence(decoded):
        return True
    return decoded.confidence < 0.8 and not ink.is_sharp(raw)
