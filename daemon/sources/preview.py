"""Page images for people to look at."""

import io

from scanward.daemon.model.page import Box, Original, Source
from scanward.daemon.sources.sheets import upright

_QUALITY = 80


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
