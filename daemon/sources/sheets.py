"""A stored file's pages, whatever its format."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from PIL import ExifTags, Image

from scanward.daemon.basics.limits import MAX_PAGES, READING_PIXELS
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.page import Original, Source
from scanward.daemon.sources import images, pdfs
from scanward.daemon.sources.decoding import decoding
from scanward.daemon.sources.structured.page_structure import PageStructure, structure_of

# A sheet fills only part of its photo.
_PHOTO_PIXELS_A_PIXEL = 2


@dataclass(frozen=True)
class Sheet:
    """A page as its file displays it. The size is in points."""

    image: Image.Image
    width: float
    height: float


def is_pdf(original: Original) -> bool:
    """Tell whether a file is opened as a PDF, as an e-mail of an earlier release is too."""
    return original.path.suffix in (".pdf", *pdfs.MAIL_SUFFIXES)


@lru_cache(maxsize=4)
def frames_of(path: Path) -> list[int]:
    """The frames of an image file that are pages."""
    with images.open_image(path) as image:
        return images.page_frames(image)


@decoding()
def survey(original: Original) -> tuple[int, list[str]]:
    """The number of pages, and what the owner should know about the file."""
    if is_pdf(original):
        with pdfs.open_pdf(original) as pdf:
            count, warnings = pdf.page_count, pdfs.warnings(pdf)
    else:
        count, warnings = len(frames_of(original.path)), []
    if count > MAX_PAGES:
        raise BadFile(f"has more pages than the limit of {MAX_PAGES}. Split it into smaller files.")
    return count, warnings


@decoding()
def load(original: Original, index: int, pixels: int = READING_PIXELS, *, is_grey: bool = False) -> Sheet:
    """A page as its file displays it, in no more than `pixels`."""
    if is_pdf(original):
        with pdfs.open_pdf(original) as pdf:
            page = pdfs.without_icons(pdf[index])
            return Sheet(pdfs.render(page, pixels, is_grey=is_grey), page.rect.width, page.rect.height)
    with images.open_image(original.path) as file:
        image = images.frame(file, frames_of(original.path)[index])
        width, height = images.size_in_points(image)
        return Sheet(images.render(image, pixels, is_grey=is_grey), width, height)


@decoding()
def contents(original: Original, index: int) -> pdfs.Contents:
    """The text that a page holds itself. An image holds none."""
    if not is_pdf(original):
        return pdfs.Contents([], has_artwork=True, has_hidden_text=False)
    with pdfs.open_pdf(original) as pdf:
        return pdfs.contents(pdfs.without_icons(pdf[index]))


@decoding()
def structure(original: Original, source: Source) -> PageStructure | None:
    """Give what an office file, a mail or the like says of a page of the PDF that was made of it."""
    if not source.has_structure:
        return None
    with pdfs.open_pdf(original) as pdf:
        return structure_of(pdf[source.index])


@decoding()
def attached_invoice(original: Original) -> bytes | None:
    """The XML that an electronic invoice carries."""
    if not is_pdf(original):
        return None
    with pdfs.open_pdf(original) as pdf:
        return pdfs.attached_invoice(pdf)


@decoding()
def origin_of(original: Original) -> images.Origin:
    """What a file says that it was made with."""
    if is_pdf(original):
        return "scanner"
    with images.open_image(original.path) as image:
        return images.origin_of(image)


@decoding()
def taken_at(original: Original) -> str | None:
    """When a photo was taken, in a form that sorts."""
    if is_pdf(original):
        return None
    with images.open_image(original.path) as image:
        exif = image.getexif()
        details = exif.get_ifd(ExifTags.IFD.Exif)
    time = details.get(ExifTags.Base.DateTimeOriginal) or exif.get(ExifTags.Base.DateTime)
    return f"{time}.{details.get(ExifTags.Base.SubsecTimeOriginal, '')}" if time else None


def turn(image: Image.Image, degrees: int) -> Image.Image:
    """An image turned clockwise."""
    return image.rotate(-degrees, expand=True) if degrees else image


def unturned(original: Original, source: Source, pixels: int = READING_PIXELS, *, is_grey: bool = False) -> Sheet:
    """A page before its turn, and flattened if it is a photo that has been."""
    if not source.flattening:
        return load(original, source.index, pixels, is_grey=is_grey)
    from scanward.daemon.sources.flattened import flattened  # OpenCV is large, and only photos need it here

    photo = load(original, source.index, _PHOTO_PIXELS_A_PIXEL * pixels, is_grey=is_grey).image
    return Sheet(flattened(photo, source.flattening, pixels), source.flattening.width, source.flattening.height)


def upright(original: Original, source: Source, pixels: int = READING_PIXELS, *, is_grey: bool = False) -> Image.Image:
    """A page's image as its boxes are laid on it."""
    return turn(unturned(original, source, pixels, is_grey=is_grey).image, source.rotation)


def extends(longer: Original, shorter: Original) -> bool:
    """Whether the shorter file's pages are, pixel for pixel, the first pages of the longer."""

    def fingerprint(original: Original, index: int) -> bytes:
        return hashlib.sha256(load(original, index).image.tobytes()).digest()

    count = survey(shorter)[0]
    return count < survey(longer)[0] and all(fingerprint(longer, at) == fingerprint(shorter, at) for at in range(count))
