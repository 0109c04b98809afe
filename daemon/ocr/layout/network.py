"""PyMuPDF's layout network. It takes a PDF page, so it is given one made of our image and our words."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pymupdf

from scanward.daemon.model.geometry import height_of, width_of
from scanward.daemon.model.page import Box
from scanward.daemon.ocr.layout.level_page import LevelPage
from scanward.daemon.ocr.pixels import scaled
from scanward.daemon.sources.typeface import width_in_type

# A quicker copy of the part that looks at the image. `training/layout_features.py` makes it.
IMAGE_FEATURES = Path(__file__).with_name("image_features.onnx")
# Type is this share of its line's height, and stands this far above the line's bottom.
_TYPE_SIZE = 0.8
_BASELINE = 0.24
# A few lines are not worth loading the network, and its time and memory grow with the square of their number.
_LEAST_LINES = 6
_MAX_LINES = 2500


@dataclass(frozen=True)
class Region:
    """A part of the level page under the network's name for it."""

    kind: str
    box: Box


@cache
def _network() -> Any:
    """Load the network. PyMuPDF documents no way to run it on words from outside, so only this depends on its parts."""
    # Its networks would each take a thread for every core, and the other cores have workers of their own.
    os.environ.update(ORT_INTRA_OP_NUM_THREADS="1", ORT_INTER_OP_NUM_THREADS="1")
    # The import would load a second copy, unless it finds that one is in use.
    pymupdf._get_layout = list
    from pymupdf.layout.onnx.BoxRFDGNN import BoxRFDGNN

    pymupdf._get_layout = None
    network = BoxRFDGNN(imf_model_path=str(IMAGE_FEATURES), table_grid_model_ver="V1")
    # `grid.py` finds a table's rows as well as this part does.
    network.table_grid_extractor = None
    return network


def regions_of(page: LevelPage) -> list[Region]:
    """What the network makes of a page."""
    if not _LEAST_LINES <= len(page.lines) <= _MAX_LINES:
        return []
    with pymupdf.open() as pdf:
        groups = _network().predict(_as_pdf_page(pdf, page), return_raw=True, do_sort=False)
    regions = []
    for group in groups:
        left, top, right, bottom = map(float, group["group_bbox"][:4])
        regions.append(Region(group["class_name"], (left, top, right, bottom)))
    return regions


def _as_pdf_page(pdf: pymupdf.Document, page: LevelPage) -> pymupdf.Page:
    sheet = pdf.new_page(width=page.width, height=page.height)
    # The network draws the page at one pixel a point, so a finer image would only take longer.
    width, height = max(round(page.width), 1), max(round(page.height), 1)
    image = pymupdf.Pixmap(pymupdf.csGRAY, width, height, scaled(page.image, width, height).tobytes(), False)
    sheet.insert_image(sheet.rect, pixmap=image, keep_proportion=False)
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
