"""Photos of a page, made by bending, tilting and shading it."""

import cv2
import numpy as np
from PIL import ExifTags, Image
from support import paper

LINES = [f"Line {10 + row} of this letter says that the wall needs {3 * row + 20} bricks." for row in range(14)]
SIZE = (420, 400)


def curled(picture, depth):
    pixels = np.asarray(picture)
    y, x = np.indices(pixels.shape, np.float32)
    sag = depth * np.sin(np.pi * x / x.max()) * (1 - 2 * y / y.max())
    return Image.fromarray(cv2.remap(pixels, x, y + sag, cv2.INTER_CUBIC, borderValue=255))


def photo(picture=None, corners=((260, 90), (1060, 190), (1130, 1090), (90, 980)), table=70, has_exif=True):
    """A sheet on a table, with a shadow over its right half."""
    pixels = np.asarray(picture or paper.image(LINES, size=SIZE)) * 0.85
    height, width = pixels.shape
    onto = cv2.getPerspectiveTransform(
        np.float32([(0, 0), (width, 0), (width, height), (0, height)]), np.float32(corners)
    )
    scene = cv2.warpPerspective(pixels, onto, (1200, 1200), borderValue=table)
    scene *= np.interp(np.arange(1200), (600, 700), (1, 0.55))
    scene += np.random.default_rng(1).normal(0, 2, scene.shape)
    exif = Image.Exif()
    if has_exif:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.ExposureTime] = 0.01
    return paper.encoded(
        Image.fromarray(scene.clip(0, 255).astype(np.uint8)).convert("RGB"), "JPEG", dpi=(72, 72), exif=exif
    )
