"""Images of a page or of a part of it."""

import io
from pathlib import Path

from scanward.daemon.model.page import Box, Original, Source
from scanward.daemon.sources.sheets import turn, unturned, upright

_QUALITY, _QUALITY_FOR_KEEPING = 80, 92
_PIXELS_FOR_CUTTING = 40_000_000
_POINTS_AN_INCH = 72


def preview(original: Original, source: Source, pixels: int, box: Box | None) -> bytes:
    """A JPEG of a page, or of a box on it."""
    image = upright(original, source, pixels)
    if box:
        left, top, right, bottom = box
        left, right = left * image.width, right * image.width
        top, bottom = top * image.height, bottom * image.height
        image = image.crop((left, top, max(right, left + 1), max(bottom, top + 1)))
    output = io.BytesIO()
    image.save(output, "JPEG", quality=_QUALITY)
    return output.getvalue()


def cut_out(original: Original, source: Source, box: Box, target: Path) -> None:
    """Write a part of a scan as a scan of its own, as fine as the whole."""
    sheet = unturned(original, source, _PIXELS_FOR_CUTTING)
    image, dpi = turn(sheet.image, source.rotation), _POINTS_AN_INCH * sheet.image.width / sheet.width
    left, top, right, bottom = box
    part = image.crop((left * image.width, top * image.height, right * image.width, bottom * image.height))
    part.save(target, "JPEG", quality=_QUALITY_FOR_KEEPING, dpi=(dpi, dpi))
