"""A scan in a terminal: a real image where it can show one, and half blocks elsewhere."""

import io

from PIL import Image, ImageOps
from textual_image import widget

# Importing it asks the terminal what it can show, which must happen before the app starts.
Picture = widget.Image


def decoded(jpeg: bytes) -> Image.Image:
    """An image with all the contrast that it can have."""
    return ImageOps.autocontrast(Image.open(io.BytesIO(jpeg)).convert("L")).convert("RGB")
