"""Sound pages to spoil: real ones, and made ones in many fonts."""

from pathlib import Path
from random import Random
from statistics import median

import cv2
import numpy as np
from fonts import at_size, choose_font
from lettering.texts import own_text
from made.examples import made_example
from PIL import Image, ImageDraw

from scanward.daemon.model.geometry import bounds, height_of, line_text
from scanward.daemon.model.page import Original
from scanward.daemon.model.view import PageView
from scanward.daemon.sources import sheets
from spoiling.scan import LETTERS_A_LINE, Scan

# A line's height against its font's size.
_LINE = 1.3
_PIXELS_A_POINT = 2.4
_SHARE_OF_PROSE = 0.25

# A text, its left and top, and the most that it may be wide and high, in points.
Setting = tuple[str, float, float, float, float]


def real_page(file: Path, page: PageView, chance: Random) -> Scan:
    """Load a page that has been read."""
    pixels = np.asarray(sheets.upright(Original(file), page.source).convert("L"))
    boxes = [word.box for line in page.lines for word in line.words]
    letter = median(map(height_of, boxes)) * len(pixels) / LETTERS_A_LINE
    return Scan(pixels.astype(np.float32), np.array(boxes) * (pixels.shape[::-1] * 2), letter, chance)


def made_page(seed: int) -> Scan:
    """Print a made letter, form or receipt, or a page of prose."""
    chance = Random(seed)
    views = made_example(seed).pages
    if chance.random() < _SHARE_OF_PROSE or not views:
        return _printed(_prose(chance), (595, 842), chance)
    view, settings = views[0], []
    for line in view.lines:
        left, top, right, bottom = np.array(bounds(line.quad)) * ((view.width, view.height) * 2)
        settings.append((line_text(line), left, top, right - left, bottom - top))
    return _printed(settings, (view.width, view.height), chance)


def _prose(chance: Random) -> list[Setting]:
    settings, top, usual = [], 50.0, chance.uniform(11, 15)
    while top < 760:
        height, leading = usual * chance.choice([1, 1, 1, 0.65, 0.8, 1.3]), chance.uniform(0.85, 1.3)
        for _ in range(min(chance.randint(1, 8), int((800 - top) / height / leading))):
            settings.append((own_text(chance, chance.choice([40, 80, 90, 95])), 55, top, 490, height))
            top += height * leading
        top += chance.uniform(0.5, 3) * usual
    return settings


def _printed(settings: list[Setting], size: tuple[float, float], chance: Random) -> Scan:
    fonts = [choose_font(chance, "print") for _ in range(3)]
    image = Image.new("L", (round(size[0] * _PIXELS_A_POINT), round(size[1] * _PIXELS_A_POINT)), 255)
    pen, words = ImageDraw.Draw(image), []
    for text, *box in settings:
        left, top, width, height = np.array(box) * _PIXELS_A_POINT
        font = chance.choices(fonts, [8, 2, 1])[0]
        text = "".join(char for char in text if font.can_print(char))
        em = min(height / _LINE, 20 * width / max(at_size(font.path, 20).getlength(text), 1))
        face, level = at_size(font.path, max(round(em), 12)), chance.choices([0, 40, 110, 160], [12, 4, 2, 1])[0]
        for word in text.split():
            pen.text((left, top + 0.95 * face.size), word, level, face, anchor="ls")
            words.append((left, top, left + face.getlength(word), top + _LINE * face.size))
            left += face.getlength(word + " ")
    boxes = np.array([box for box in words if box[2] < image.width])
    pixels = cv2.GaussianBlur(np.asarray(image, np.float32), (0, 0), chance.uniform(0.1, 0.8))
    return Scan(pixels, boxes, float(np.median(boxes[:, 3] - boxes[:, 1])) / LETTERS_A_LINE, chance)
