"""A PowerPoint file's slides, in the order in which they are shown."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pptx.package import Package
from pptx.shapes.group import GroupShape

from scanward.daemon.sources.structured.formats.office import Office
from scanward.daemon.sources.structured.parts import Cell, PageBreak, Paragraph, Part, Picture, Row, Table, struck

_TITLE_SIZE = 18
_UNITS_A_POINT = 12_700


def read_slides(path: Path) -> Office:
    """Read a .pptx, without its hidden slides, what lies beside a slide, and the speaker's notes."""
    parts: list[Part] = []
    # `pptx.Presentation` refuses a slide show and a template, which differ only in their label.
    package: Any = Package.open(str(path))
    show = package.main_document_part.presentation
    for slide in show.slides:
        for run in slide.element.xpath(".//a:r[a:rPr/@strike != 'noStrike']/a:t"):
            run.text = struck(run.text or "")
        if slide.element.get("show") not in ("0", "false"):
            shapes = [shape for shape in slide.shapes if not _lies_beside_the_slide(shape, show)]
            parts += [PageBreak(), *_parts_of(shapes, slide.shapes.title)]
    return Office(parts, path.read_bytes)


def _lies_beside_the_slide(shape: Any, show: Any) -> bool:
    """Tell whether no part of a shape is on the slide. One that is turned, or states no place, is taken to be on it."""
    measures = (shape.left, shape.top, shape.width, shape.height, show.slide_width, show.slide_height)
    if None in measures or shape.rotation:
        return False
    is_before = shape.left + shape.width < 0 or shape.top + shape.height < 0
    is_beyond = shape.left > show.slide_width or shape.top > show.slide_height
    return bool(is_before or is_beyond)


def _parts_of(shapes: Iterable[Any], title: Any) -> list[Part]:
    """Give some shapes from the top down."""
    parts: list[Part] = []
    for shape in sorted(shapes, key=lambda shape: (shape != title, shape.top or 0, shape.left or 0)):
        if shape.element.xpath("*/p:cNvPr[@hidden='1' or @hidden='true']"):
            continue
        if isinstance(shape, GroupShape):
            parts += _parts_of(shape.shapes, title)
        elif shape == title:
            parts.append(Paragraph(shape.text_frame.text, "heading", 1, _TITLE_SIZE))
        elif shape.has_text_frame:
            parts.append(Paragraph(shape.text_frame.text))
        elif getattr(shape, "has_table", False):
            parts.append(Table([_row(row) for row in shape.table.rows]))
        else:
            with suppress(AttributeError, ValueError):  # it is no picture, or a link to one
                parts.append(Picture(shape.image.blob, (shape.width or 0) / _UNITS_A_POINT))
    return parts


def _row(row: Any) -> Row:
    shown = [(column, cell) for column, cell in enumerate(row.cells) if not cell.is_spanned]
    return {column: Cell(cell.text, cell.span_width, cell.span_height) for column, cell in shown}
