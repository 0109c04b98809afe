"""Whole scans to set the thresholds on: copies of sound pages that are worn, or have lost print."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image

from spoiling import ruin
from spoiling.left_out import LEFT_OUT
from spoiling.scan import Scan
from spoiling.wear import MARKS, OF_THE_SHEET, back_of, wear

Spoiler = Callable[[Scan], ruin.Ruin]

# The kinds of damage in each group of copies. A small loss is of a few words, on a page that is otherwise clean.
GROUPS: dict[str, list[Spoiler]] = {
    "small losses": [ruin.washed_out, ruin.blotted, ruin.worn_through, ruin.worn_through, ruin.wetted, ruin.broken_up],
    "plain damage": [ruin.cut, ruin.out_of_focus, ruin.shaken, ruin.too_small, ruin.streak, ruin.glare, ruin.folded],
    "damage left out of training": list(LEFT_OUT),
    "worn copies": [],
    "blank backs": [],
}
# In squares of a letter's height, of which one letter has about two thirds.
_LEAST_LOSS = 4
_TRIES = 20


def write_copy(page: Scan, group: str, number: int, folder: Path, name: str) -> Path | None:
    """Write a copy of a page for one of `GROUPS`, as KIND-NAME.jpg. None if that damage finds no words on it."""
    spoilers, chance = GROUPS[group], Random(f"{group} {name} {number}")
    spoiler = spoilers[number % len(spoilers)] if spoilers else None
    file = folder / f"{spoiler.__name__ if spoiler else group.replace(' ', '_')}-{number}-{name}.jpg"
    if file.exists():
        return file
    sheet = replace(page, chance=chance)
    sheet.resize(min(chance.uniform(16, 26) / page.letter, 1))
    for _ in range(_TRIES):
        scan = replace(sheet, pixels=sheet.pixels.copy())
        if _spoil(scan, group, spoiler):
            dpi = round(scan.letter * chance.uniform(9, 12))
            image = Image.fromarray(np.clip(scan.pixels, 0, 255).astype(np.uint8))
            image.save(file, quality=chance.choice([60, 80, 92]), dpi=(dpi, dpi))
            return file
    return None


def _spoil(scan: Scan, group: str, spoiler: Spoiler | None) -> bool:
    if spoiler:
        return scan.lost_under(spoiler(scan)[1]) >= _LEAST_LOSS
    if group == "blank backs":
        back_of(scan)
    else:
        wear(scan, OF_THE_SHEET, scan.chance.randint(0, 1))
        wear(scan, MARKS, scan.chance.randint(1, 2))
    return True
