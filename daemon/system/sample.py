"""The page that `doctor` reads."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from scanward.daemon.system.checkup import SAMPLE_LINES


def write_sample(path: Path) -> None:
    """Draw the page as a PNG."""
    page = Image.new("L", (1654, 2339), "white")
    font = ImageFont.load_default(36)
    for row, line in enumerate(SAMPLE_LINES):
        ImageDraw.Draw(page).text((170, 200 + 96 * row), line, fill="black", font=font)
    page.save(path, dpi=(200, 200))
