"""Pages made for the tests."""

import io

import pillow_heif
import pymupdf
from PIL import Image, ImageDraw

pillow_heif.register_heif_opener()

BILL = [
    "Northfield Water Ltd",
    "Water bill",
    "Invoice date: 12 March 2026",
    "Policy number 4471093825",
    "Total amount due 184.62",
]
LETTER = [
    "Thank you for your letter about the garden wall.",
    "Our surveyor will visit on the first dry morning.",
    "The repair should cost about 350.75 in all.",
]


def digital(*pages, size=(420, 160), font="helv"):
    """A PDF with real text. Each page is a list of lines, or of (x, y, text)."""
    pdf = pymupdf.open()
    for lines in pages:
        page = pdf.new_page(width=size[0], height=size[1])
        if font == "cyrillic":
            page.insert_font(font, fontbuffer=pymupdf.Font("helv").buffer)
        for row, line in enumerate(lines):
            x, y, text = line if isinstance(line, tuple) else (24, 32 + 24 * row, line)
            page.insert_text((x, y), text, fontsize=13, fontname=font)
    return pdf.tobytes(no_new_id=True)


def image(lines, dpi=150, **options):
    return picture_of(digital(lines, **options), dpi)


def encoded(picture, kind="PNG", **options):
    output = io.BytesIO()
    picture.save(output, kind, **{"dpi": (150, 150)} | options)
    return output.getvalue()


def scan(lines, kind="PNG", **options):
    return encoded(image(lines, **options), kind)


def stack(*pictures, kind="PDF"):
    return encoded(pictures[0], kind, save_all=True, append_images=pictures[1:])


def scanned_pdf(*pages):
    return stack(*map(image, pages))


# With this share of a 3 printed over an 8, the quick reader doubts the digit by itself.
CLOSE_CALL = 0.63


def smudged_bill(share_of_three=0.72):
    """A bill whose total could be 184.62 or 134.62."""
    return Image.blend(image(BILL), image([*BILL[:-1], BILL[-1].replace("184", "134")]), share_of_three)


def ink_without_text(left):
    """A scan of which Scanward cannot tell whether it said anything."""
    picture = image([])
    ImageDraw.Draw(picture).regular_polygon((left, 240, 45), 5, fill=30)
    return encoded(picture)


def letter(word):
    return digital([f"A letter about {word}."])


def locked(content, password):
    with pymupdf.open("pdf", content) as pdf:
        return pdf.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw=password, owner_pw=password)


SEPARATOR = ["PATCH T"]


def with_a_broken_second_page():
    clean = image(BILL)
    content = bytearray(encoded(clean, "TIFF", save_all=True, append_images=[clean] * 2, compression="tiff_lzw"))
    tiff = Image.open(io.BytesIO(content))
    tiff.seek(1)
    for start, size in zip(tiff.tag_v2[273], tiff.tag_v2[279], strict=True):
        content[start : start + size] = b"\xff" * size
    return bytes(content)


def table(rows, above=(), is_ruled=False, step=130):
    """A PDF page with some lines of text over a table."""
    top = 40 + 24 * len(above)
    cells = [(30 + step * x, top + 22 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell]
    text = [(30, 26 + 18 * y, line) for y, line in enumerate(above)]
    with pymupdf.open("pdf", digital(text + cells, size=(460, top + 22 * len(rows) + 40))) as pdf:
        for x, y, _ in cells if is_ruled else ():
            pdf[0].draw_rect((x - 5, y - 16, x - 5 + step, y + 6), width=0.7)
        return pdf.tobytes(no_new_id=True)


def joined(*contents):
    """One PDF of several."""
    with pymupdf.open() as pdf:
        for content in contents:
            pdf.insert_pdf(pymupdf.open("pdf", content))
        return pdf.tobytes(no_new_id=True)


def picture_of(content, dpi=150):
    """A PDF's first page as an image."""
    pixmap = pymupdf.open("pdf", content)[0].get_pixmap(dpi=dpi, colorspace="gray")
    return Image.frombytes("L", (pixmap.width, pixmap.height), pixmap.samples)


def scanned(content, degrees=0):
    """A PDF's first page as a PNG, perhaps askew."""
    return encoded(picture_of(content).rotate(degrees, Image.Resampling.BICUBIC, fillcolor=255))
