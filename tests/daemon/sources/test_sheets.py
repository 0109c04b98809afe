"""Whatever scanners and phones produce, and the PDF that is made of it."""

import json
import re
import struct
import subprocess

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from support import installed, paper
from support.home import Home

CLEAN = paper.image(paper.BILL)
TEXT = " ".join(paper.BILL)
CHINESE = ["北方自来水公司的账单", "请在三月十二日之前付款"]


def with_orientation(picture, value):
    exif = Image.Exif()
    exif[274] = value
    return paper.encoded(picture, "JPEG", exif=exif, quality=90)


def changed(content, change, **options):
    pdf = pymupdf.open("pdf", content)
    change(pdf[0])
    return pdf.tobytes(**options)


def as_curves():
    svg = pymupdf.open("pdf", paper.digital(paper.BILL))[0].get_svg_image(text_as_path=True)
    return pymupdf.open("svg", svg.encode()).convert_to_pdf()


def add_form(page):
    widget = pymupdf.Widget()
    widget.field_type, widget.field_name = pymupdf.PDF_WIDGET_TYPE_TEXT, "name"
    widget.field_value, widget.rect = "Quince orchard", pymupdf.Rect(230, 10, 400, 34)
    page.add_widget(widget)


def too_many_pixels():
    content = bytearray(paper.scan([], "JPEG"))
    struct.pack_into(">HH", content, content.index(b"\xff\xc0") + 5, 60000, 60000)
    return bytes(content)


def too_many_pages():
    pdf = pymupdf.open("pdf", paper.digital([]))
    while pdf.page_count <= 5000:
        pdf.insert_pdf(pymupdf.open("pdf", pdf.tobytes()))
    return pdf.tobytes()


def punched():
    sheet = Image.new("L", (1240, 1754), 245)
    for y in (640, 1110):
        ImageDraw.Draw(sheet).ellipse((50, y, 86, y + 36), fill=30)
    return sheet


def locked(password):
    return changed(paper.digital(paper.BILL), id, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw=password)


LIKE_CLEAN = {
    **{f"{kind}.dat": paper.encoded(CLEAN, kind) for kind in ("JPEG", "TIFF", "HEIF", "AVIF", "WEBP", "GIF", "BMP")},
    "exif-6.jpg": with_orientation(CLEAN.rotate(90, expand=True), 6),
    "exif-2.jpg": with_orientation(ImageOps.mirror(CLEAN), 2),
    "exif-0.jpg": with_orientation(CLEAN, 0),
    "alpha.png": paper.encoded(Image.merge("LA", (Image.new("L", CLEAN.size), ImageOps.invert(CLEAN)))),
    "16-bit.png": paper.encoded(Image.fromarray(np.asarray(CLEAN).astype(np.uint16) * 200 + 9000)),
    "cmyk.jpg": paper.encoded(CLEAN.convert("CMYK"), "JPEG"),
    "no-dpi.tif": paper.encoded(CLEAN, "TIFF", dpi=(1, 1)),
    "fax.tif": paper.encoded(paper.image(paper.BILL, 300).resize((1750, 333)), "TIFF", dpi=(300, 150)),
    "bilevel.tif": paper.encoded(paper.image(paper.BILL, 300).convert("1", dither=0), "TIFF", dpi=(300, 300)),
    **{f"turned-{degrees}.png": paper.encoded(CLEAN.rotate(degrees, expand=True)) for degrees in (90, 180, 270)},
    "skewed.png": paper.encoded(CLEAN.rotate(4, Image.Resampling.BICUBIC, expand=True, fillcolor=255)),
    "pencil.png": paper.encoded(CLEAN.point(lambda value: 205 + value * 40 // 255)),
    "turned.pdf": paper.stack(CLEAN.rotate(90, expand=True)),
    "rotate-key.pdf": changed(paper.stack(CLEAN.rotate(90, expand=True)), lambda page: page.set_rotation(90)),
    "poor-layer.pdf": changed(paper.stack(CLEAN), lambda page: page.insert_text((24, 32), "N o r t", render_mode=3)),
    "junk-first.pdf": b"junk\r\n" + paper.stack(CLEAN),
    "curves.pdf": as_curves(),
    "digital.pdf": paper.digital(paper.BILL),
    "known-password.pdf": locked("sesame"),
}
OTHERS = {
    "mixed.pdf": changed(
        paper.digital(paper.LETTER, size=(420, 320)),
        lambda page: page.insert_image((0, 160, 420, 320), stream=paper.scan(paper.BILL)),
    ),
    "form.pdf": changed(paper.digital(paper.BILL), add_form),
    "chinese.png": paper.scan(CHINESE, font="china-s"),
    "broken-page.tif": paper.with_a_broken_second_page(),
    "show-through.png": paper.encoded(
        ImageOps.mirror(CLEAN).filter(ImageFilter.GaussianBlur(1.2)).point(lambda value: 205 + value * 40 // 255)
    ),
    "punched.png": paper.encoded(punched()),
    "locked.pdf": locked("other"),
    "hollow.pdf": b"%PDF-1.4\n%%EOF\n",
    "pixels.jpg": too_many_pixels(),
    "notes.bin": b"Just some words",
    "empty.png": b"",
}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    """Reads everything in one run, so that each bad file has good ones after it."""
    home = Home(tmp_path_factory.mktemp("pages")).configure(pdf={"passwords": ["sesame"]})
    documents = home.read(OTHERS | {"pages.pdf": too_many_pages()} | LIKE_CLEAN, "--out", "out", status=1)
    for document in documents.values():
        assert json.loads((home.root / "out" / document["files"]["json"]).read_text()) == document
    return {name: each | {"pdf": home.root / "out" / str(each["files"]["pdf"])} for name, each in documents.items()}


def words(document):
    return " ".join(" ".join(page["text"] for page in document["pages"]).split())


def ink_box(page):
    pixmap = page.get_pixmap(colorspace="gray", dpi=144)
    picture = ImageOps.autocontrast(Image.frombytes("L", (pixmap.width, pixmap.height), pixmap.samples))
    return picture.point(lambda value: 255 * (value < 128))


@pytest.mark.parametrize("name", LIKE_CLEAN)
def test_it_reads_as_a_clean_scan_does_and_the_pdf_holds_the_text_once(result, name):
    assert words(result[name]) == TEXT
    with pymupdf.open(result[name]["pdf"]) as pdf:
        pdf.authenticate("sesame")
        assert " ".join(pdf[0].get_text().split()) == TEXT
        assert pdf[0].rect.width > 2 * pdf[0].rect.height


@pytest.mark.parametrize("name", [name for name in LIKE_CLEAN if name != "skewed.png"])
def test_a_hit_lies_on_its_word_in_mupdf_and_poppler(result, name):
    expected = pymupdf.open("pdf", paper.digital(paper.BILL))[0].search_for("4471093825")[0] / 420
    with pymupdf.open(result[name]["pdf"]) as pdf:
        pdf.authenticate("sesame")
        page = pdf[0]
        scale = page.rect.width
        in_mupdf = page.search_for("4471093825")[0] * page.rotation_matrix
        assert ink_box(page).crop(tuple(in_mupdf * 2)).getbbox()
    command = [installed.program("pdftotext"), "-upw", "sesame", "-bbox", result[name]["pdf"], "-"]
    boxes = subprocess.check_output(command, text=True)
    line = next(line for line in boxes.splitlines() if ">4471093825<" in line)
    for found in (in_mupdf, pymupdf.Rect(*map(float, re.findall(r'"([\d.]+)"', line)))):
        assert tuple(found / scale) == pytest.approx(tuple(expected), abs=0.015)


def test_chinese_is_found_on_its_characters(result):
    expected = pymupdf.open("pdf", paper.digital(CHINESE, font="china-s"))[0].search_for("账单")[0]
    with pymupdf.open(result["chinese.png"]["pdf"]) as pdf:
        assert tuple(pdf[0].search_for("账单")[0]) == pytest.approx(tuple(expected), abs=5)
    text = subprocess.check_output([installed.program("pdftotext"), result["chinese.png"]["pdf"], "-"], text=True)
    assert text.split() == CHINESE


def test_image_data_is_untouched_and_the_layer_is_small(result):
    assert LIKE_CLEAN["exif-6.jpg"] in result["exif-6.jpg"]["pdf"].read_bytes()
    with pymupdf.open("pdf", LIKE_CLEAN["turned.pdf"]) as pdf:
        data = pdf.xref_stream_raw(pdf[0].get_images()[0][0])
    assert data in result["turned.pdf"]["pdf"].read_bytes()
    assert result["turned.pdf"]["pdf"].stat().st_size < len(LIKE_CLEAN["turned.pdf"]) + 15_000


def test_each_page_is_read_as_it_needs(result):
    verdicts = {name: [page["verdict"] for page in document["pages"]] for name, document in result.items()}
    assert verdicts["digital.pdf"] == verdicts["form.pdf"] == ["digital"]
    assert verdicts["poor-layer.pdf"] == verdicts["curves.pdf"] == verdicts["mixed.pdf"] == ["quick"]
    assert verdicts["show-through.png"] == verdicts["punched.png"] == ["blank"]
    assert words(result["mixed.pdf"]) == " ".join(paper.LETTER + paper.BILL)
    assert "Quince orchard" in words(result["form.pdf"])


def test_one_bad_page_does_not_fail_its_document(result):
    document = result["broken-page.tif"]
    assert document["state"] == "done"
    assert [page["verdict"] for page in document["pages"]] == ["quick", "failed", "quick"]
    assert document["shred_blockers"] == ["Could not be decoded: page 2."]
    assert pymupdf.open(document["pdf"]).page_count == 3


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("locked.pdf", "needs a password"),
        ("hollow.pdf", "not a readable PDF"),
        ("pixels.jpg", "megapixels"),
        ("pages.pdf", "limit of 5000"),
        ("notes.bin", "not a supported kind"),
        ("empty.png", "is empty"),
    ],
)
def test_a_bad_file_fails_with_its_reason(result, name, reason):
    assert result[name]["state"] == "failed"
    assert reason in result[name]["error"]


def test_read_writes_over_nothing_but_its_own_earlier_result(home):
    content = paper.digital(paper.BILL)
    (home.root / "bill (2).md").write_text("Mine")
    for _ in range(2):
        assert home.read({"bill.pdf": content}, "--out", ".")["bill.pdf"]["files"]["pdf"] == "bill (3).pdf"
    assert (home.root / "bill.pdf").read_bytes() == content
    assert not home.archive.exists()
    assert not home.state.exists()
