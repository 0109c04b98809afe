"""A page in the parts that a model for regions is shown: each table, each formula, and the text between them."""

from dataclasses import dataclass

from scanward.daemon.config.profiles import RegionKind
from scanward.daemon.model.geometry import bounds, centre
from scanward.daemon.model.page import Box, Page

# Text blocks are joined up to this many lines, so that a page costs few requests.
_MAX_JOINED_LINES = 40
_KINDS: dict[str, RegionKind] = {"table": "table", "formula": "formula"}


@dataclass
class Region:
    """Some lines of a page, by their indexes."""

    kind: RegionKind
    lines: list[int]


def regions_of(page: Page) -> list[Region]:
    """In reading order. Every line is in one of them."""
    regions: list[Region] = []
    seen: set[int] = set()
    for block in page.reading.blocks:
        lines = sorted({run.line for cell in block.cells for run in cell} - seen)
        seen.update(lines)
        region = Region(_KINDS.get(block.kind, "text"), lines)
        if lines and regions and _goes_on(page, regions[-1], region):
            regions[-1].lines += lines
        elif lines:
            regions.append(region)
    rest = [index for index in range(len(page.evidence.lines)) if index not in seen]
    return [*regions, Region("text", rest)] if rest else regions


def _goes_on(page: Page, above: Region, below: Region) -> bool:
    """Text that starts again higher up is another column."""
    is_text = above.kind == below.kind == "text"
    is_below = centre(_box(page, below.lines[:1]))[1] > _box(page, above.lines[-1:])[1]
    return is_text and is_below and len(above.lines) + len(below.lines) <= _MAX_JOINED_LINES


def _box(page: Page, lines: list[int]) -> Box:
    return bounds(corner for index in lines for corner in page.evidence.lines[index].quad)
