"""A scan in a terminal: a real image where it can show one, and half blocks elsewhere."""

import io

from PIL import Image as Pillow
from PIL import ImageOps
from textual_image.widget import Image

__all__ = ["Image", "decoded"]


def decoded(jpeg: bytes) -> Pillow.Image:
    """An image with all the contrast that it can have."""
    return ImageOps.autocontrast(Pillow.open(io.BytesIO(jpeg)).convert("L")).convert("RGB")
