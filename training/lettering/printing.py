"""Made lines: a text is printed, put among other print, and scanned."""

from random import Random

import cv2
import numpy as np
from fonts import Font, at_size, choose_font
from PIL import Image, ImageDraw

from lettering.texts import NOT_MINE, foreign_text, own_text, spelled
from scanward.daemon.ocr.quick.ink import Pixels
from scanward.daemon.ocr.quick.small_reader import LINE_HEIGHT

# In pixels: the font's size, the height of the strip that it is drawn on, the baseline and the left margin.
_EM = 36
_STRIP = 76
_BASELINE = 48
_MARGIN = 28
_FOREIGN = 0.045
_HANDWRITTEN = 0.015
_TURNED = 0.012
# With fewer letters, a line may read as well upside down.
_LETTERS_TO_TELL_A_TURN = 8

Piece = tuple[Pixels, str]


def made_piece(chance: Random) -> Piece:
    """Make a grey line of the reader's height, and its text."""
    font, text, is_mine = _choose_text(chance)
    ink = _drawn(text, font, chance)
    ink = _among_other_print(_as_a_printer_does(ink, chance), chance)
    line = scanned(255 - _as_found(ink, chance), chance)
    if sum(map(str.islower, text)) >= _LETTERS_TO_TELL_A_TURN and chance.random() < 2 * _TURNED:
        line, is_mine = cv2.flip(line, chance.choice([-1, -1, 1])), False
    return line, spelled(text) if is_mine else " ".join(NOT_MINE for _ in text.split())


def _choose_text(chance: Random) -> tuple[Font, str, bool]:
    """Choose a font and a text that it can print, and say whether the reader should read it."""
    draw = chance.random()
    group = "other_scripts" if draw < _FOREIGN else "handwriting" if draw < _FOREIGN + _HANDWRITTEN else "print"
    while True:
        length = chance.choice([1, 4, 10, 16, 22, 28])
        text = foreign_text(chance) if group == "other_scripts" else own_text(chance, length)
        for _ in range(6):
            font = choose_font(chance, group)
            if text and font.can_print(text):
                return font, text, group == "print"


def _drawn(text: str, font: Font, chance: Random) -> Pixels:
    """Draw a text in white on black, with wider gaps or letters now and then."""
    face = at_size(font.path, _EM)
    tracking = chance.uniform(-0.03, 0.14) * _EM if text.isascii() and chance.random() < 0.08 else 0
    if tracking:
        parts, gap = list(text), tracking
    elif chance.random() < 0.3:
        parts, gap = text.split(), max(face.getlength(" "), _EM / 4) * chance.choice([0.85, 1.3, 2, 3])
    else:
        parts, gap = [text], 0
    image = Image.new("L", (2 * _MARGIN + 2 * _EM * len(text), _STRIP))
    pen, x = ImageDraw.Draw(image), float(_MARGIN)
    for part in parts:
        pen.text((x, _BASELINE), part, 255, face, anchor="ls")
        x += face.getlength(part) + gap
    return np.asarray(image)[:, : round(x - gap) + _MARGIN]


def _as_a_printer_does(ink: Pixels, chance: Random) -> Pixels:
    """Thicken or thin the strokes, or build them from a till's coarse dots."""
    size, draw = ink.shape[::-1], chance.random()
    if draw < 0.07:
        scale = chance.uniform(0.4, 0.65)
        coarse = cv2.resize(ink, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        ink = cv2.resize(
            cv2.inRange(coarse, min(90, int(coarse.max()) // 2), 255), size, interpolation=cv2.INTER_NEAREST
        )
    elif draw < 0.2:
        ink = cv2.convertScaleAbs(cv2.GaussianBlur(ink, (0, 0), 0.9), alpha=chance.uniform(1.2, 2.2))
    if chance.random() < 0.15:
        grain = _noise(chance).uniform(chance.uniform(0.05, 0.6), 1.4, (_STRIP // 3, size[0] // 3))
        ink = (ink * cv2.resize(grain.astype(np.float32), size).clip(0, 1)).astype(np.uint8)
    if chance.random() < 0.05:  # a dead dot of a till's printer
        ink = ink.copy()
        ink[:, chance.sample(range(size[0]), size[0] // 40)] = 0
    return ink


def _among_other_print(ink: Pixels, chance: Random) -> Pixels:
    """Add the edges of the lines above and below, and a form's rules."""
    page, width = ink.copy(), ink.shape[1]
    for side in (-1, 1):
        if chance.random() < 0.4:
            move = np.float32(
                [[1, 0, chance.uniform(-width / 2, width / 2)], [0, 1, side * _EM * chance.uniform(1, 1.3)]]
            )
            page = cv2.max(page, cv2.warpAffine(ink, move, ink.shape[::-1]))
    for row, share in ((_BASELINE + chance.randint(3, 14), 0.1), (_BASELINE - chance.randint(31, 38), 0.05)):
        if chance.random() < share:
            cv2.line(page, (0, row), (width, row), chance.randint(120, 255), chance.choice([1, 1, 2]))
    for column in (_MARGIN - chance.randint(5, 16), width - _MARGIN + chance.randint(5, 16)):
        if chance.random() < 0.04:
            cv2.line(page, (column, 0), (column, _STRIP), 255, chance.choice([1, 2]))
    return page


def _as_found(ink: Pixels, chance: Random) -> Pixels:
    """Cut a line out as loosely, and as little level, as a finder of lines does."""
    top = _BASELINE - _EM * chance.triangular(0.7, 1.25, 0.88)
    bottom = _BASELINE + _EM * chance.triangular(0.06, 0.6, 0.26)
    left = _MARGIN - _EM * chance.triangular(-0.02, 0.6, 0.15)
    right = ink.shape[1] - _MARGIN + _EM * chance.triangular(-0.02, 0.6, 0.15)
    slope = chance.gauss(0, 2.2) / max(right - left, 4 * _EM)
    shear = chance.gauss(0, 0.08) if chance.random() < 0.15 else 0
    move = np.float32([[1, shear, -left - shear * _STRIP / 2], [slope, 1, -top - slope * (left + right) / 2]])
    return cv2.warpAffine(ink, move, (max(round(right - left), 8), round(bottom - top)))


def scanned(line: Pixels, chance: Random) -> Pixels:
    """Pass a clean grey line through a scanner or a camera, and bring it to the reader's height."""
    height = min(chance.choice([chance.randint(12, 22), chance.randint(20, 36), 48, 48]), len(line))
    small = _at_height(line, height, 1).astype(np.float32)
    if chance.random() < 0.6:
        small = cv2.GaussianBlur(small, (0, 0), chance.uniform(0.2, 0.3 + height / 42))
    if height > 22 and chance.random() < 0.25:
        darkest = small.min()
        small += _noise(chance).standard_normal(small.shape, np.float32) * chance.uniform(0, 25)
        small = (small > darkest + (255 - darkest) * chance.uniform(0.4, 0.72)) * np.float32(255)
    else:
        paper, dark = chance.choice([255, chance.uniform(130, 255)]), chance.choice([0, chance.uniform(0, 0.7)])
        small = paper * (dark + (1 - dark) * small / 255)
        if chance.random() < 0.2:
            small *= np.linspace(chance.uniform(0.7, 1), chance.uniform(0.7, 1), small.shape[1], dtype=np.float32)
        grain = chance.choice([0, 0, 0.015, 0.05]) * paper * (1 - dark)
        small += _noise(chance).standard_normal(small.shape, np.float32) * grain
    grey = small.clip(0, 255).astype(np.uint8)
    if chance.random() < 0.4:
        packed = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, chance.randint(35, 90)])[1]
        grey = cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE)
    return stretched(255 - grey if chance.random() < 0.05 else grey, chance)


def stretched(line: Pixels, chance: Random) -> Pixels:
    """Bring a line to the reader's height, a little wider or narrower than it is."""
    return _at_height(line, LINE_HEIGHT, chance.triangular(0.72, 1.25, 0.95))


def _at_height(line: Pixels, height: int, stretch: float) -> Pixels:
    width = max(round(line.shape[1] * stretch * height / len(line)), 4)
    return cv2.resize(line, (width, height), interpolation=cv2.INTER_AREA if height < len(line) else cv2.INTER_LINEAR)


def _noise(chance: Random) -> np.random.Generator:
    return np.random.default_rng(chance.getrandbits(32))
