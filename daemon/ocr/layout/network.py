"""PyMuPDF's layout network. It takes a PDF page, so it is given one made of our image and our words."""

import io
import os
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import pymupdf
from PIL import Image

from scanward.daemon.model.geometry import height_of, width_of
from scanward.daemon.model.page import Box
from scanward.daemon.ocr.layout.level_page import LevelPage
from scanward.daemon.sources.typeface import width_in_type

# Type is this share of its line's height, and stands this far above the line's bottom.
_TYPE_SIZE, _BASELINE = 0.8, 0.24
# A few lines are not worth loading the network, and its time and memory grow with the square of their number.
_LEAST_LINES, _MAX_LINES = 6, 2500
_QUALITY = 95


@dataclass(frozen=True)
class Region:
    """A part of the level page under the network's name for it. A table has the lines between its rows."""

    kind: str
    box: Box
    row_lines: list[float] = field(default_factory=list)


@cache
def _analyzer() -> Any:
    """PyMuPDF documents no way to run its network on words from outside. This is the one call that depends on that."""
    # Its networks would each take a thread for every core, and the other cores have workers of their own.
    os.environ.update(ORT_INTRA_OP_NUM_THREADS="1", ORT_INTER_OP_NUM_THREADS="1")
    import pymupdf.layout  # this loads the networks

    return pymupdf._get_layout


def regions_of(page: LevelPage) -> list[Region]:
    """What the network makes of a page."""
    if not _LEAST_LINES <= len(page.lines) <= _MAX_LINES:
        return []
    with pymupdf.open() as pdf:
        groups = _analyzer()(_as_pdf_page(pdf, page), return_raw=True, do_sort=False)
    regions = []
    for group in groups:
        left, top, right, bottom = map(float, group["group_bbox"][:4])
        grid = group.get("table_grid")
        rows = [top + float(y) for y in grid.h_lines] if grid else []
        regions.append(Region(group["class_name"], (left, top, right, bottom), rows))
    return regions


def _as_pdf_page(pdf: pymupdf.Document, page: LevelPage) -> pymupdf.Page:
    sheet = pdf.new_page(width=page.width, height=page.height)
    # The network's reader takes a JPEG as it is, and would compress any other image twice.
    jpeg = io.BytesIO()
    Image.fromarray(page.image).save(jpeg, "JPEG", quality=_QUALITY)
    sheet.insert_image(sheet.rect, stream=jpeg.getvalue(), keep_proportion=False)
    sheet.insert_font("helv")
    operators = ["BT 3 Tr"]
    for line in page.lines:
        for text, box in zip(line.texts, line.boxes, strict=False):
            plain = "".join(char if " " < char <= "~" else "x" for char in text)
            size = _TYPE_SIZE * height_of(box)
            stretch = 100 * width_of(box) / max(size * width_in_type(plain), 1)
            baseline = page.height - box[3] + _BASELINE * height_of(box)
            operators.append(f"/helv {size:.1f} Tf {stretch:.0f} Tz 1 0 0 1 {box[0]:.1f} {baseline:.1f} Tm")
            operators.append(f"<{plain.encode().hex()}> Tj")
    contents = sheet.get_contents()[0]
    pdf.update_stream(contents, pdf.xref_stream(contents) + "\n".join(["", *operators, "ET"]).encode())
    return sheet
