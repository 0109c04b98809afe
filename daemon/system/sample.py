"""The page that `doctor` reads."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from scanward.daemon.system.checkup import SAMPLE_LINES

_DPI = 200
# In pixels.
_A4 = 1654, 2339
_LEFT_MARGIN, _TOP_MARGIN = 170, 200
_FONT_SIZE, _LINE_SPACING = 36, 96


def write_sample(path: Path) -> None:
    """Draw the page as a PNG."""
    page = Image.new("L", _A4, "white")
    font = ImageFont.load_default(_FONT_SIZE)
    for row, line in enumerate(SAMPLE_LINES):
        ImageDraw.Draw(page).text((_LEFT_MARGIN, _TOP_MARGIN + _LINE_SPACING * row), line, fill="black", font=font)
    page.save(path, dpi=(_DPI, _DPI))
