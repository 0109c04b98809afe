"""An image as a PDF page. JPEG data goes in untouched; other formats are encoded once, from the original."""

import io
import math
import zlib
from pathlib import Path

import pymupdf
from PIL import Image, TiffImagePlugin

from scanward.daemon.export.text_layer import new_object
from scanward.daemon.model.page import Original, Source
from scanward.daemon.sources import images
from scanward.daemon.sources.sheets import Sheet, frames_of, unturned

_QUALITY = 80
_LARGEST_JPEG_SIDE = 65500
# Sizes against the JPEG's: of the original, and of the lossless copy.
_WORTH_TRYING_EXACT, _WORTH_KEEPING_EXACT = 1.5, 1.2
_FEW_COLOURS = 16
_POINTS_AN_INCH = 72
_PICTURE_DPI = 300
_MOST_PICTURE_PIXELS = 10_000_000
_COLOURS = {"1": "DeviceGray", "L": "DeviceGray", "RGB": "DeviceRGB", "CMYK": "DeviceCMYK"}
# For each EXIF orientation, the matrix that lays the stored image upright on the unit square.
_PLACEMENTS = {
    1: "1 0 0 1 0 0",
    2: "-1 0 0 1 1 0",
    3: "-1 0 0 -1 1 1",
    4: "1 0 0 -1 0 1",
    5: "0 -1 -1 0 1 1",
    6: "0 -1 1 0 0 1",
    7: "0 1 1 0 0 0",
    8: "0 1 -1 0 1 0",
}


def add_image_page(pdf: pymupdf.Document, path: Path, index: int, is_archival: bool = False) -> pymupdf.Page:
    """Append one page of an image file. PDF/A with an sRGB profile allows no CMYK."""
    with images.open_image(path) as file:
        image = images.frame(file, frames_of(path)[index])
        width, height = images.size_in_points(image)
        if image.format in ("JPEG", "MPO") and not (is_archival and image.mode == "CMYK"):
            placement, data = _PLACEMENTS[images.orientation(image)], path.read_bytes()
            is_inverted = image.mode == "CMYK" and "adobe" in image.info
            keys = {"Filter": "/DCTDecode"} | ({"Decode": "[1 0 1 0 1 0 1 0]"} if is_inverted else {})
        else:
            placement, image = _PLACEMENTS[1], images.oriented(image)
            data, keys = _encoded(image, path.stat().st_size // len(frames_of(path)))
        return _page_of(pdf, Sheet(image, width, height), data, keys, placement)


def add_flattened_page(pdf: pymupdf.Document, original: Original, source: Source) -> pymupdf.Page:
    """Append a photo as the flat sheet that was read."""
    sheet, output = unturned(original, source), io.BytesIO()
    sheet.image.save(output, "JPEG", quality=_QUALITY)
    return _page_of(pdf, sheet, output.getvalue(), {"Filter": "/DCTDecode"}, _PLACEMENTS[1])


def replace_with_its_picture(page: pymupdf.Page) -> None:
    """Let a PDF's page hold only a picture of what it shows. Its links stay, and other marks become a part of it."""
    pdf, rotation = page.parent, page.rotation
    page.set_rotation(0)
    scale = min(_PICTURE_DPI / _POINTS_AN_INCH, math.sqrt(_MOST_PICTURE_PIXELS / abs(page.rect)))
    picture = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale)).pil_image()
    place = page.rect * ~page.transformation_matrix
    page.set_rotation(rotation)
    links = [f"{xref} 0 R" for xref, kind, _ in page.annot_xrefs() if kind == pymupdf.PDF_ANNOT_LINK]
    pdf.xref_set_key(page.xref, "Annots", f"[{' '.join(links)}]")
    data, keys = _encoded(picture, stored_bytes=0)
    placement = f"{place.width:.3f} 0 0 {place.height:.3f} {place.x0:.3f} {place.y0:.3f} cm"
    _show_only(page, _image_object(pdf, picture, data, keys), placement)


def _page_of(pdf: pymupdf.Document, sheet: Sheet, data: bytes, keys: dict[str, str], placement: str) -> pymupdf.Page:
    image = _image_object(pdf, sheet.image, data, keys)
    page = pdf.new_page(width=sheet.width, height=sheet.height)
    _show_only(page, image, f"{sheet.width:.3f} 0 0 {sheet.height:.3f} 0 0 cm {placement} cm")
    return page


def _image_object(pdf: pymupdf.Document, image: Image.Image, data: bytes, keys: dict[str, str]) -> int:
    """Store an encoded image in a PDF, and give its object's number."""
    header = f"/Width {image.width}/Height {image.height}/ColorSpace/{_COLOURS[image.mode]}"
    bits = 1 if image.mode == "1" else 8
    xref = new_object(pdf, f"<</Type/XObject/Subtype/Image{header}/BitsPerComponent {bits}>>", data, compress=False)
    for key, value in keys.items():
        pdf.xref_set_key(xref, key, value)
    return xref


def _show_only(page: pymupdf.Page, image: int, placement: str) -> None:
    """Make a stored image all that a page draws."""
    pdf = page.parent
    content = new_object(pdf, "<<>>", f"q {placement} /Scan Do Q".encode())
    pdf.xref_set_key(page.xref, "Resources", f"<</XObject<</Scan {image} 0 R>>>>")
    pdf.xref_set_key(page.xref, "Contents", f"{content} 0 R")


def _encoded(image: Image.Image, stored_bytes: int) -> tuple[bytes, dict[str, str]]:
    output = io.BytesIO()
    image.info.clear()
    if image.mode == "1":
        image.save(output, "TIFF", compression="group4", strip_size=2**31 - 1)
        tags = TiffImagePlugin.TiffImageFile(io.BytesIO(output.getvalue())).tag_v2
        start, size = tags[TiffImagePlugin.STRIPOFFSETS][0], tags[TiffImagePlugin.STRIPBYTECOUNTS][0]
        parameters = f"<</K -1/BlackIs1 true/Columns {image.width}/Rows {image.height}>>"
        return output.getvalue()[start : start + size], {"Filter": "/CCITTFaxDecode", "DecodeParms": parameters}
    if max(image.size) < _LARGEST_JPEG_SIDE:
        image.save(output, "JPEG", quality=_QUALITY)
    lossy = output.getvalue()
    # Screenshots and renderings are smaller without loss, and the original's size gives that away.
    if not lossy or stored_bytes < _WORTH_TRYING_EXACT * len(lossy) or image.getcolors(_FEW_COLOURS):
        exact = zlib.compress(image.tobytes(), 4)
        if not lossy or len(exact) < _WORTH_KEEPING_EXACT * len(lossy):
            return exact, {"Filter": "/FlateDecode"}
    return lossy, {"Filter": "/DCTDecode"}
