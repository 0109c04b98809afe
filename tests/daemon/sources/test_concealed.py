"""Only what can be seen is a digital page's text."""

import subprocess

import numpy as np
import pymupdf
import pytest
from PIL import Image
from support import installed, paper
from support.reading import view

WHITE, BLACK = (1, 1, 1), (0, 0, 0)
AMOUNT = pymupdf.Rect(198, 66, 270, 85)


def bill():
    sheet = pymupdf.open().new_page(width=420, height=200)
    for point, text in (((24, 40), "Marlow Heating"), ((24, 80), "Total"), ((200, 80), "184.00")):
        sheet.insert_text(point, text, fontsize=13)
    return sheet


def box(sheet, colour=WHITE, place=AMOUNT, **options):
    sheet.draw_rect(place, color=None, fill=colour, **options)


def write(sheet, text, colour=BLACK, point=(200, 80), size=13, **options):
    sheet.insert_text(point, text, fontsize=size, color=colour, **options)


def picture(sheet):
    shades = Image.linear_gradient("L").point(lambda shade: 200 + shade // 5)
    sheet.insert_image(AMOUNT, stream=paper.encoded(shades), keep_proportion=False)


def black_annotation(sheet):
    annotation = sheet.add_rect_annot(AMOUNT)
    annotation.set_colors(stroke=BLACK, fill=BLACK)
    annotation.update()


CASES = {
    "white box": ([box], "Total"),
    "black bar": ([lambda sheet: box(sheet, BLACK)], "Total"),
    "picture": ([picture], "Total"),
    "annotation": ([black_annotation], "Total"),
    "written over": ([box, lambda sheet: write(sheet, "137.50")], "Total 137.50"),
    "written over, shifted": ([box, lambda sheet: write(sheet, "7.5", point=(204, 81))], "Total 7.5"),
    "labelled bar": ([lambda sheet: box(sheet, BLACK), lambda sheet: write(sheet, "Private", WHITE)], "Total Private"),
    "half a word": ([lambda sheet: box(sheet, BLACK, (198, 66, 214.4, 85))], "Total 4.00"),
    "white on white": ([lambda sheet: write(sheet, "Due 999.00", WHITE, (24, 120))], "Total 184.00"),
    "white over black": ([lambda sheet: write(sheet, "999.00", WHITE, (24, 87))], "Total 184.00"),
    "a speck": ([lambda sheet: write(sheet, "Due 999.00", point=(24, 120), size=0.5)], "Total 184.00"),
    "highlighted": ([lambda sheet: box(sheet, (1, 1, 0), fill_opacity=0.4)], "Total 184.00"),
    "marked": ([lambda sheet: sheet.add_highlight_annot(AMOUNT)], "Total 184.00"),
    "on a shaded cell": ([lambda sheet: box(sheet, (0.8, 0.8, 0.8), overlay=False)], "Total 184.00"),
    "white on a bar": (
        [
            lambda sheet: box(sheet, BLACK, (20, 109, 200, 122)),
            lambda sheet: write(sheet, "Pay, now.", WHITE, (24, 120)),
        ],
        "Total 184.00 Pay, now.",
    ),
}


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("name", CASES)
def test_the_text_is_what_can_be_seen(tmp_path, name, rotation):
    steps, expected = CASES[name]
    sheet = bill()
    for step in steps:
        step(sheet)
    sheet.set_rotation(rotation)
    page = view(tmp_path, sheet.parent.tobytes())
    assert sorted(page.plain.split()) == sorted(f"Marlow Heating {expected}".split())
    assert page.verdict == "digital"


def test_a_covered_amount_reaches_no_field_no_search_and_no_text_of_the_pdf(shared_daemon):
    sheet = bill()
    box(sheet)
    write(sheet, "137.50")
    document = shared_daemon.add("corrected.pdf", sheet.parent.tobytes())
    assert (document["total"], shared_daemon.search("184.00")) == ("137.50", [])
    pdf = shared_daemon.archive / document["files"]["pdf"]
    extracted = subprocess.check_output([installed.program("pdftotext"), pdf, "-"], text=True)
    assert extracted.split() == ["Marlow", "Heating", "Total", "137.50"]


def pixels_of(sheet):
    return np.frombuffer(sheet.get_pixmap(dpi=50, colorspace="gray").samples, np.uint8).astype(int)


@pytest.mark.parametrize("name", ["black bar", "annotation", "written over", "white over black"])
@pytest.mark.parametrize("is_merged", [False, True])
def test_the_filed_pdf_looks_the_same_and_holds_no_concealed_text(shared_daemon, name, is_merged):
    sheet = bill()
    write(sheet, f"Dear {name} {is_merged}", point=(24, 160))
    for step in CASES[name][0]:
        step(sheet)
    sheet.insert_link({"kind": pymupdf.LINK_URI, "from": pymupdf.Rect(24, 28, 120, 44), "uri": "https://a.example"})
    sheet.set_cropbox(pymupdf.Rect(10, 5, 400, 190))
    sheet.set_rotation(90)
    document = shared_daemon.add("bill.pdf", sheet.parent.tobytes())
    if is_merged:
        other = shared_daemon.add("letter.pdf", paper.letter(name))
        shared_daemon.post("documents/merge", ids=[document["id"], other["id"]])
        document = shared_daemon.finished(document["id"])

    with pymupdf.open(shared_daemon.archive / document["files"]["pdf"]) as pdf:
        secret = b"999.00" if name == "white over black" else b"184.00"
        streams = [pdf.xref_stream(xref) for xref in range(1, pdf.xref_length()) if pdf.xref_is_stream(xref)]
        assert any(secret.hex().encode() in sheet.parent.xref_stream(xref) for xref in sheet.get_contents())
        assert not any(secret.hex().encode() in stream or b"(" + secret in stream for stream in streams)
        assert "Marlow Heating" in pdf[0].get_text()
        assert (list(pdf[0].annots()), len(pdf[0].get_links())) == ([], 1)
        pdf[0].set_rotation(90)
        assert np.abs(pixels_of(pdf[0]) - pixels_of(sheet)).mean() < 2
