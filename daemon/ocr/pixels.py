"""Images as arrays."""

from typing import Any

import cv2
from numpy.typing import NDArray

Pixels = NDArray[Any]


def scaled(image: Pixels, width: int, height: int) -> Pixels:
    """Bring an image to a size. Halving it first is as good as averaging over areas, and much faster."""
    while image.shape[0] >= 2 * height and image.shape[1] >= 2 * width:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    return cv2.resize(image, (width, height))
