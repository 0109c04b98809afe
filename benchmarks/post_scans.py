"""Scans at 300 dpi of digital post, whose own text is then the truth."""

import json
from pathlib import Path
from random import Random

import pymupdf
from PIL import Image, ImageFilter

_DPI = 300
_LEAST_WORDS = 30
# In degrees.
_MOST_SKEW = 0.8


def scans_of(post: Path, target: Path) -> list[Path]:
    """Scan the first page of each digital PDF in a folder to LANGUAGE/NAME.pdf, with NAME.truth.txt beside it."""
    scans = []
    for path in sorted(post.glob("*.pdf")):
        labels, page = json.loads(path.with_suffix(".fields.json").read_bytes()), pymupdf.open(path)[0]
        if labels["scan"] or len(page.get_text().split()) < _LEAST_WORDS:
            continue
        drawn = page.get_pixmap(dpi=_DPI, colorspace="gray")
        image = Image.frombytes("L", (drawn.width, drawn.height), drawn.samples)
        skew = Random(path.name).uniform(-_MOST_SKEW, _MOST_SKEW)
        image = image.rotate(skew, Image.Resampling.BICUBIC, fillcolor=255).filter(ImageFilter.GaussianBlur(0.6))
        scan = target / labels["language"] / path.name
        scan.parent.mkdir(parents=True, exist_ok=True)
        image.save(scan, resolution=_DPI, quality=75)
        scan.with_suffix(".truth.txt").write_text(page.get_text(), encoding="utf-8")
        scans.append(scan)
    return scans
