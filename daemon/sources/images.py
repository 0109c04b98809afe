"""Image files, decoded so that each looks like a clean scan."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Literal

import numpy as np
import pillow_heif
from PIL import ExifTags, Image

from scanward.daemon.basics.limits import MAX_PAGES, MAX_PIXELS
from scanward.daemon.model.errors import BadFile

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # `frame` refuses large pages itself, in words the owner can act on

Origin = Literal["camera", "scanner"] | None

_FORMATS = ["JPEG", "PNG", "TIFF", "AVIF", "HEIF", "WEBP", "GIF", "BMP"]
# Sizes in points. A resolution that gives a page outside them, or such pixels, is not believed.
_A4_WIDTH = 595.0
_NARROWEST_PAGE, _WIDEST_PAGE = 36, 2400
_SMALLEST_PDF_SIDE, _LARGEST_PDF_SIDE = 3, 14400
_LEAST_DPI, _MOST_OBLONG_PIXEL = 100, 5
_SQUARE_ENOUGH = 0.01
# Shrinking by less than this costs more time than it saves.
_NOT_WORTH_SHRINKING = 1.4
# A TIFF's tag, and its value on a preview.
_NEW_SUBFILE_TYPE, _REDUCED_IMAGE = 254, 1
# The EXIF orientations that swap width and height.
_SIDEWAYS = (5, 6, 7, 8)
_EXIF_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    """An image file, not yet decoded."""
    with path.open("rb") as file:
        image = identified(file)
        # Pillow decodes the first frame just to find its EXIF data, or the next frame. A TIFF has each by itself.
        if image.format != "TIFF":
            _require_within_limit(image)
        yield image


def identified(file: IO[bytes]) -> Image.Image:
    """Open an image of one of the kinds that Scanward reads, without decoding it."""
    try:
        return Image.open(file, formats=_FORMATS)
    except (OSError, SyntaxError, ValueError) as error:
        raise BadFile("not a readable image. Scan or export it again.") from error


def page_frames(image: Image.Image) -> list[int]:
    """The frames that are pages, which previews are not. Counting stops just past the limit."""
    if image.format in ("JPEG", "MPO"):
        return [0]
    frames: list[int] = []
    for position in range(2 * MAX_PAGES + 2):
        try:
            image.seek(position)
        except EOFError:
            break
        except (OSError, SyntaxError, ValueError, TypeError):
            return [*frames, position]  # counted, so that it is reported as a failed page
        is_a_preview = image.format == "TIFF" and image.getexif().get(_NEW_SUBFILE_TYPE, 0) == _REDUCED_IMAGE
        if not is_a_preview:
            frames.append(position)
    return frames or [0]


def frame(image: Image.Image, position: int) -> Image.Image:
    """One frame of a file, unless it is too large."""
    image.seek(position)
    _require_within_limit(image)
    return image


def _require_within_limit(image: Image.Image) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise BadFile(
            f"the page has {image.width * image.height // 10**6} megapixels and the limit is "
            f"{MAX_PIXELS // 10**6}. Scan it at a lower resolution."
        )


def orientation(image: Image.Image) -> int:
    """The EXIF orientation still to be applied. Pillow's TIFF reader applies its own."""
    value = 1 if image.format == "TIFF" else image.getexif().get(ExifTags.Base.Orientation)
    return int(value) if value in _EXIF_TURNS else 1


def origin_of(image: Image.Image) -> Origin:
    """A camera records its exposure and a scanner its resolution. Messengers strip both."""
    if ExifTags.Base.ExposureTime in image.getexif().get_ifd(ExifTags.IFD.Exif):
        return "camera"
    has_resolution = max(image.info.get("dpi", (0, 0))) >= _LEAST_DPI
    return "scanner" if has_resolution or image.mode == "1" or image.format == "TIFF" else None


def size_in_points(image: Image.Image) -> tuple[float, float]:
    """The page's size as displayed. A resolution that is missing or absurd gives way to A4's width."""
    across, down = (float(value) for value in image.info.get("dpi", (0, 0)))
    if not (across > 0 and down > 0 and 1 / _MOST_OBLONG_PIXEL < across / down < _MOST_OBLONG_PIXEL):
        across = down = 1
    if image.format == "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS:
        across, down = down, across
    width, height = 72 * image.width / across, 72 * image.height / down
    if max(across, down) < _LEAST_DPI or not _NARROWEST_PAGE <= min(width, height) <= _WIDEST_PAGE:
        scale = _A4_WIDTH / min(width, height)
        width, height = width * scale, height * scale
    scale = min(1, _LARGEST_PDF_SIDE / max(width, height))
    width, height = max(width * scale, _SMALLEST_PDF_SIDE), max(height * scale, _SMALLEST_PDF_SIDE)
    return (height, width) if orientation(image) in _SIDEWAYS else (width, height)


def flatten(image: Image.Image) -> Image.Image:
    """Bilevel, grey or RGB, on white."""
    if image.mode.startswith(("I", "F")):
        values = np.asarray(image, dtype=np.float32)
        peak = float(values.max())
        full = next((top for top in (1, 255, 4095, 65535) if peak <= top), peak)
        return Image.fromarray((values.clip(0) * (255 / full)).astype(np.uint8))
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
    return image if image.mode in ("1", "L", "RGB") else image.convert("RGB")


def oriented(image: Image.Image) -> Image.Image:
    """A flattened copy with its EXIF orientation applied."""
    turn = _EXIF_TURNS.get(orientation(image))
    flat = flatten(image)
    return flat.copy() if turn is None else flat.transpose(turn)


def render(image: Image.Image, pixels: int, *, is_grey: bool = False) -> Image.Image:
    """As displayed, with square pixels, and no larger than `pixels`."""
    width, height = size_in_points(image)
    turned = orientation(image) in _SIDEWAYS
    stored = image.size[::-1] if turned else image.size
    scale = min(max(stored[0] / width, stored[1] / height), math.sqrt(pixels / (width * height)))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    image.draft("L" if is_grey else None, size[::-1] if turned else size)
    page = oriented(image)
    if is_grey or page.mode == "1":
        page = page.convert("L")
    has_square_pixels = abs(page.width / page.height * height / width - 1) < _SQUARE_ENOUGH
    if has_square_pixels and page.width * page.height < _NOT_WORTH_SHRINKING * pixels:
        return page
    return page.resize(size, Image.Resampling.BILINEAR, reducing_gap=2)
