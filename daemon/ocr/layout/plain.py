"""The headings and lists of a page that is only running text, which needs no network."""

import re
from itertools import pairwise
from statistics import median

from scanward.daemon.model.geometry import height_of, union, width_of
from scanward.daemon.model.page import Box
from scanward.daemon.ocr.layout.cells import text_rows
from scanward.daemon.ocr.layout.level_page import LevelPage
from scanward.daemon.ocr.layout.network import Region

BULLET = re.compile(r"[•·●▪■◆*–-]|\(?\d{1,2}[.)]")

# A table has at least this many rows of two pieces, or two rows of more.
_ROWS_OF_TWO = 3
# A heading is this much higher or bolder than the usual row, and leaves this share of the widest row free.
_HIGHER, _BOLDER, _SHORTER = 1.3, 1.3, 0.1
# In line heights: the white above a heading, and the most between an item and its next row.
_GAP = 0.45
# Among fewer rows, none is the usual one.
_LEAST_ROWS = 6


def may_have_a_table(page: LevelPage) -> bool:
    """Whether text stands side by side in several rows, or there is a ruled grid."""
    counts = [len(row) for row in text_rows(page, page.lines)]
    is_ruled = len(page.down) > 1 and len(page.across) > 1
    return is_ruled or sum(count > 1 for count in counts) >= _ROWS_OF_TWO or sum(count > 2 for count in counts) > 1


def plain_regions(page: LevelPage) -> list[Region]:
    """In the form that the network gives them."""
    rows = [row for row in text_rows(page, page.lines) if row[0].text.strip()]
    if len(rows) < _LEAST_ROWS:
        return []
    boxes = [union(piece.box for piece in row) for row in rows]
    strokes = list(map(page.stroke_width, boxes))
    usual_stroke, widest = median(strokes), max(map(width_of, boxes))
    gaps = [page.height, *(below[1] - above[3] for above, below in pairwise(boxes))]
    regions: list[Region] = []
    for at, (row, box) in enumerate(zip(rows, boxes, strict=True)):
        is_apart = gaps[at] > _GAP * page.line_height
        stands_out = height_of(box) > _HIGHER * page.line_height or strokes[at] > _BOLDER * usual_stroke
        if BULLET.fullmatch(row[0].text.split()[0]) and not stands_out:
            regions.append(Region("list-item", box))
        elif stands_out and is_apart and len(row) == 1 and width_of(box) < (1 - _SHORTER) * widest:
            regions.append(Region("section-header", box))
        elif regions and not is_apart and _goes_on(regions[-1], boxes[at - 1], box):
            regions[-1] = Region("list-item", union([regions[-1].box, box]))
    return regions


def _goes_on(last: Region, above: Box, box: Box) -> bool:
    return last.kind == "list-item" and last.box[3] == above[3] and box[0] > last.box[0] + height_of(box) / 4
