"""The fonts that made pages and lines are printed in. `fonts.toml` names them, and their Debian packages."""

import subprocess
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

from PIL import ImageFont

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
# In fontconfig's units. Hairlines and outlines are left out.
_LIGHTEST_WEIGHT = 50
_REGULAR_WEIGHT = 80


@dataclass(frozen=True)
class Font:
    """A font's file, the characters in it, and how often it is chosen within its family."""

    path: str
    characters: frozenset[int]
    share: float

    def can_print(self, text: str) -> bool:
        return all(ord(char) in self.characters for char in text)


def choose_font(chance: Random, group: str) -> Font:
    """Choose a font from a table of `fonts.toml`."""
    families = _LISTS[group]
    fonts = _fonts_of(chance.choices(list(families), list(families.values()))[0])
    return chance.choices(fonts, [font.share for font in fonts])[0]


@cache
def at_size(path: str, pixels: int) -> ImageFont.FreeTypeFont:
    """Load a font at a size."""
    return ImageFont.truetype(path, pixels)


@cache
def _fonts_of(family: str) -> list[Font]:
    columns = "%{file}\t%{weight}\t%{slant}\t%{charset}\n"
    pattern = family.replace("-", "\\-") + ":variable=false:index=0"
    listed = subprocess.run(["fc-list", "-f", columns, pattern], capture_output=True, text=True, check=True).stdout
    fonts = []
    for row in sorted(listed.splitlines()):
        path, weight, slant, charset = row.split("\t")
        if path.endswith((".ttf", ".otf", ".ttc")) and float(weight) >= _LIGHTEST_WEIGHT:
            share = 3 if float(weight) == _REGULAR_WEIGHT else 1
            fonts.append(Font(path, _characters_in(charset), share if slant == "0" else share / 6))
    if not fonts:
        raise SystemExit(f"The font {family} is missing. Install: {' '.join(_LISTS['packages'])}")
    return fonts


def _characters_in(charset: str) -> frozenset[int]:
    characters: set[int] = set()
    for span in charset.split():
        ends = [int(end, 16) for end in span.split("-")]
        characters.update(range(ends[0], ends[-1] + 1))
    return frozenset(characters)
