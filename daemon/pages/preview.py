"""Page images for people to look at."""

import io

from scanward.daemon.pages.source import upright
from scanward.daemon.records import Box, Original, Source


def preview(original: Original, source: Source, pixels: int, box: Box | None) -> bytes:
    image = upright(original, source, pixels)
    if box:
        left, top, right, bottom = (edge * side for edge, side in zip(box, image.size * 2, strict=True))
        image = image.crop((left, top, max(right, left + 1), max(bottom, top + 1)))
    output = io.BytesIO()
    image.save(output, "JPEG", quality=80)
    return output.getvalue()
