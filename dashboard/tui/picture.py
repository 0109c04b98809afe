"""A scan in a terminal: a real image where it can show one, and half blocks elsewhere."""

import io
import logging
import os
import termios

from PIL import Image, ImageOps

# Importing it asks the terminal what it can show, which must happen before the app starts.
# If the terminal does not answer, it makes do with a guess, and would log a traceback.
logging.getLogger("textual_image").setLevel(logging.ERROR)
if os.isatty(_OUTPUT := 1) and not all(termios.tcgetwinsize(_OUTPUT)):  # it divides by this
    termios.tcsetwinsize(_OUTPUT, (24, 80))

from textual_image import widget  # noqa: E402

Picture = widget.Image


def decoded(jpeg: bytes) -> Image.Image:
    """An image with all the contrast that it can have."""
    return ImageOps.autocontrast(Image.open(io.BytesIO(jpeg)).convert("L")).convert("RGB")
