"""Worn and ruined copies of sound scans, and of made pages."""

import io
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random
from statistics import median

import cv2
import numpy as np
import pymupdf
from made.examples import made_example
from PIL import Image

from scanward.daemon.model.geometry import bounds, height_of, line_text
from scanward.daemon.model.page import Box, Concern, Line, Original, Page
from scanward.daemon.sources import sheets
from scanward.daemon.sources.flattened import evenly_lit
from spoiling.ruin import RUINS
from spoiling.scan import Pixels, Scan
from spoiling.wear import WEAR, back_of, coarse, pale, soft

_RUINED = 0.6
# A letter's height against its line's.
_LETTER = 0.55
# In squares of a letter's height: with less of the words gone, a copy is not clearly ruined.
_LEAST_LOSS = 3
# Reading takes time by the line, so a copy keeps a stretch of about so many.
_LINES_KEPT = 28
# From these seeds up, a copy keeps only a few lines, as a letter's last page has, or is lit as a flattened photo is.
SPARSE, EVENLY_LIT = 100_000, 200_000
_LOSE_DETAIL = (coarse, pale, soft)


@dataclass(frozen=True)
class Copy:
    """A file, the `concern` that it should raise and the `place` of that. `source` is who sent its original."""

    file: str
    source: str
    concern: Concern | None
    place: Box | None


def copy_of(seed: int, folder: Path, original: tuple[str, Path, Page] | None) -> Copy:
    """A spoilt copy of a sender's scan, or of a made page. It is made only once. Seeds below 0 give its blank back."""
    note = folder / f"{seed}.json"
    if not note.exists():
        chance = Random(seed)
        pixels, lines = _upright(*original[1:]) if original else _printed(seed, chance)
        if SPARSE <= seed < EVENLY_LIT:
            pixels, lines = _few_lines(pixels, lines, chance)
        scan, concern, place = _spoilt(
            pixels, lines, chance, is_a_back=seed < 0, share_ruined=_RUINED if seed < SPARSE else _RUINED / 3
        )
        if seed >= EVENLY_LIT:
            scan.pixels = _as_a_flat_photo(scan.pixels, chance)
        file = folder / f"{seed}.jpg"
        resolution = {"dpi": (round(scan.letter * chance.uniform(9, 13)),) * 2} if chance.random() < 0.6 else {}
        Image.fromarray(np.clip(scan.pixels, 0, 255).astype(np.uint8)).save(
            file, quality=chance.choice([45, 70, 80, 92]), **resolution
        )
        note.write_text(json.dumps(asdict(Copy(file.name, original[0] if original else str(seed), concern, place))))
    return Copy(**json.loads(note.read_bytes()))


def _upright(file: Path, page: Page) -> tuple[Pixels, list[Line]]:
    return np.asarray(sheets.upright(Original(file), page.source).convert("L")), page.evidence.lines


def _printed(seed: int, chance: Random) -> tuple[Pixels, list[Line]]:
    view = made_example(seed).pages[0] if made_example(seed).pages else made_example(seed + 1).pages[0]
    font = pymupdf.Font(chance.choice(["helv", "tiro", "cour", "hebo"]))
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=view.width, height=view.height)
        writer = pymupdf.TextWriter(page.rect)
        for line in view.lines:
            left, top, right, bottom = np.array(bounds(line.quad)) * (view.width, view.height, view.width, view.height)
            size = min((right - left) / (font.text_length(line_text(line), 1) or 1), bottom - top)
            writer.append((left, bottom - (bottom - top) / 4), line_text(line), font, size)
        writer.write_text(page)
        return np.asarray(Image.open(io.BytesIO(page.get_pixmap(dpi=220, colorspace="gray").tobytes()))), view.lines


def _few_lines(pixels: Pixels, lines: list[Line], chance: Random) -> tuple[Pixels, list[Line]]:
    written = [line for line in lines if len(line_text(line)) > 3]
    first = chance.randrange(len(written))
    kept, is_kept = written[first : first + chance.choice([1, 1, 2, 2, 3, 5])], np.zeros(pixels.shape, np.uint8)
    for line in kept:
        cv2.fillConvexPoly(is_kept, (np.array(line.quad) * pixels.shape[::-1]).astype(np.int32), 1)
    return np.where(is_kept, pixels, np.median(pixels)).astype(np.uint8), kept


def _as_a_flat_photo(pixels: Pixels, chance: Random) -> Pixels:
    noise = np.random.default_rng(chance.randrange(2**32))
    light = cv2.resize(noise.uniform(0.45, 0.9, (4, 3)), pixels.shape[::-1], interpolation=cv2.INTER_CUBIC)
    photo = cv2.GaussianBlur(pixels * light, (0, 0), chance.uniform(0.4, 1)) + noise.normal(
        0, chance.uniform(1, 4), pixels.shape
    )
    return evenly_lit(photo.clip(0, 255).astype(np.uint8))


def _spoilt(
    pixels: Pixels, lines: list[Line], chance: Random, *, is_a_back: bool, share_ruined: float
) -> tuple[Scan, Concern | None, Box | None]:
    if is_a_back:
        return back_of(_worn(pixels, lines, chance, 0)), None, None
    is_to_be_ruined = chance.random() < share_ruined
    ruin = chance.choices(list(RUINS), list(RUINS.values()))[0]
    for _ in range(10 * is_to_be_ruined):
        scan = _worn(pixels, lines, chance, chance.choice([0, 0, 1, 1, 2]))
        try:
            concern, mask = ruin(scan)
        except cv2.error:  # nothing is left of it
            continue
        if min(scan.size) >= 8 and mask is None:
            return scan, concern, None
        if mask is not None and scan.lost_under(mask) >= _LEAST_LOSS:
            left, top, width, height = cv2.boundingRect(mask)
            across, down = scan.size
            return scan, concern, (left / across, top / down, (left + width) / across, (top + height) / down)
    return _worn(pixels, lines, chance, chance.choice([1, 1, 2, 2, 3])), None, None


def _worn(pixels: Pixels, lines: list[Line], chance: Random, marks: int) -> Scan:
    size = np.array(pixels.shape[::-1] * 2)
    words = np.array([word.box for line in lines for word in line.words]) * size
    letter = _LETTER * median(height_of(word.box) for line in lines for word in line.words) * pixels.shape[0]
    scan = Scan(pixels.astype(np.float32), words, letter, chance)
    _shorten(scan, len(lines))
    scan.resize(min(chance.uniform(14, 32) / letter, 1))
    chosen = list(dict.fromkeys(chance.sample(WEAR, marks)))
    # Two of these together may make print illegible.
    for mark in [each for each in chosen if each not in _LOSE_DETAIL] + [
        each for each in chosen if each in _LOSE_DETAIL
    ][:1]:
        mark(scan)
    return scan


def _shorten(scan: Scan, lines: int) -> None:
    """Cut between lines, where there is no ink."""
    inked = (scan.pixels < 0.6 * scan.paper).sum(axis=1)
    gaps = np.flatnonzero(inked <= np.quantile(inked, 0.05) + 1).tolist()
    gaps = [
        row
        for row in gaps
        if not ((scan.words[:, 1] + scan.letter / 3 < row) & (scan.words[:, 3] - scan.letter / 3 > row)).any()
    ]
    if lines <= _LINES_KEPT or not gaps or scan.chance.random() < 0.2:
        return
    middles = np.sort(scan.words[:, 1])
    count = len(middles) * _LINES_KEPT // lines
    first = scan.chance.choice([0, scan.chance.randrange(len(middles) - count), len(middles) - count - 1])
    top = max((row for row in gaps if row < middles[first]), default=0)
    bottom = min((row for row in gaps if row > middles[first + count] + scan.letter), default=scan.size[1])
    paper = scan.paper
    scan.words = scan.words[(scan.words[:, 3] > top + scan.letter) & (scan.words[:, 1] < bottom - scan.letter)]
    scan.crop(0, top, scan.size[0], bottom)
    scan.pad(0, scan.letters(1, 6), 0, scan.letters(1, 6), paper)
