"""The pieces of lines that the first look is fitted on: from real scans, and printed in many languages."""

from random import Random

import cv2
import numpy as np
import pymupdf
from corpus import Example
from faker import Faker

from scanward.daemon.model.page import Original
from scanward.daemon.ocr.quick.ink import Pixels
from scanward.daemon.ocr.quick.networks import LINE_HEIGHT, crop
from scanward.daemon.ocr.quick.scan import corners_in
from scanward.daemon.sources import sheets

_WIDTH = 256
_LOCALES = [
    "en_GB",
    "en_US",
    "de_DE",
    "fr_FR",
    "es_ES",
    "it_IT",
    "nl_NL",
    "pl_PL",
    "cs_CZ",
    "pt_PT",
    "sv_SE",
    "da_DK",
    "fi_FI",
    "tr_TR",
    "el_GR",
]
# These teach it to notice the characters that it lacks.
_OTHER_LOCALES, _OTHER_SHARE = ("zh_CN", "ja_JP"), 0.15
_FONTS = ("helv", "hebo", "heit", "tiro", "tiro", "tibo", "tiit", "cour", "cobo")
_TEXTS = ("address", "company", "sentence", "sentence", "sentence", "name", "phone_number", "email", "date", "iban")


def real_pieces(examples: list[Example], count: int, chance: Random) -> list[Pixels]:
    """So many from each document."""
    pieces = []
    for example in examples:
        page = example.pages[0]
        pixels = np.asarray(sheets.upright(Original(example.file), page.source).convert("RGB"))
        lines = [line for line in page.lines if line.words]
        chosen = chance.sample(lines, min(len(lines), 4 * count))
        crops = [crop(pixels, corners_in(pixels, line.quad)) for line in chosen]
        pieces += [_piece(crops[at::count], chance) for at in range(count) if crops[at::count]]
    return pieces


def made_pieces(count: int, chance: Random) -> list[Pixels]:
    Faker.seed(chance.random())
    fakers = {locale: Faker(locale) for locale in (*_LOCALES, *_OTHER_LOCALES)}
    pieces = []
    for _ in range(count):
        faker = fakers[chance.choice(_OTHER_LOCALES if chance.random() < _OTHER_SHARE else _LOCALES)]
        text = " ".join(" ".join(str(getattr(faker, chance.choice(_TEXTS))()) for _ in range(3)).split())
        pieces.append(_piece([_printed(text[:80], chance)], chance))
    return pieces


def _printed(text: str, chance: Random) -> Pixels:
    font, size = pymupdf.Font(chance.choice(_FONTS)), 10
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=font.text_length(text, size) + 6, height=size * chance.uniform(1.2, 1.6))
        writer = pymupdf.TextWriter(page.rect)
        writer.append((3, page.rect.height / 2 + 0.3 * size), text, font, size)
        writer.write_text(page)
        drawn = page.get_pixmap(dpi=chance.choice([90, 120, 150, 200, 260]), colorspace="gray")
    ink = 1 - np.frombuffer(drawn.samples, np.uint8).reshape(drawn.height, drawn.width) / 255
    ink = cv2.GaussianBlur(ink, (0, 0), chance.uniform(0.1, drawn.height / 35))
    ink = (ink > chance.uniform(0.3, 0.5)) * 1.0 if chance.random() < 0.2 and drawn.height > 25 else ink
    paper, dark = chance.choice([255, chance.uniform(170, 255)]), chance.choice([0, chance.uniform(0, 110)])
    grain = np.random.default_rng(chance.randrange(2**32)).normal(0, chance.choice([0, 3, 8]), ink.shape)
    levels = (paper + (dark - paper) * ink + grain).clip(0, 255).astype(np.uint8)
    return np.dstack([255 - levels if chance.random() < 0.04 else levels] * 3)


def _piece(lines: list[Pixels], chance: Random) -> Pixels:
    """Some lines end to end, squeezed and padded as the first look does it. A few are upside down."""
    squeeze = chance.uniform(0.55, 1)
    widths = [max(round(LINE_HEIGHT * squeeze * line.shape[1] / line.shape[0]), 16) for line in lines]
    row = np.hstack([cv2.resize(line, (width, LINE_HEIGHT)) for line, width in zip(lines, widths, strict=True)])
    start = chance.choice([0, chance.randrange(max(row.shape[1] - _WIDTH, 1))])
    row = row[:, start : start + _WIDTH - chance.choice([0, 16])]
    row = row[::-1, ::-1] if chance.random() < 0.03 else row
    return np.pad(row, ((0, 0), (0, _WIDTH - row.shape[1]), (0, 0)), constant_values=127)
