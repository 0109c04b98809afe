"""Pages whose words are easily put in the wrong order."""

import pymupdf
import pytest
from support import paper
from support.reading import view

ITEMS = [("Item", "Count", "Price", "Amount"), ("Apron", "9", "1.95", "17.55"), ("Egg cosy", "4", "0.85", "3.40")]
ITEMS += [("Lamp", "3", "6.95", "20.85"), ("Cake stand", "8", "12.75", "102.00")]


def table(slip=0):
    """Its last two columns stand `slip` points too high."""
    cells = [(40 + 120 * at, 100 + 20 * row, cell) for row, cells in enumerate(ITEMS) for at, cell in enumerate(cells)]
    return paper.digital([(x, y - slip * (x > 200), cell) for x, y, cell in cells], size=(595, 842))


def rows_of(page):
    return [tuple(row) for block in page.blocks if block.kind == "table" for row in block.rows]


@pytest.mark.parametrize(
    "right", [["Ivo Pell", "2 Kiln Lane", "Leeds LS1 4AB"], ["Date: 2 May 2026", "Number: 48261", "Due: 9 May 2026"]]
)
def test_an_address_and_the_block_beside_it_are_read_one_after_the_other(tmp_path, right):
    left = ["Ann Orr", "8 Mill Road", "Tarnwick TW4 2QD"]
    cells = [(x, 60 + 16 * row, text) for x, lines in ((40, left), (260, right)) for row, text in enumerate(lines)]
    assert view(tmp_path, paper.digital(cells)).plain == " ".join(left + right)


def test_rows_of_labels_and_values_stay_rows(tmp_path):
    rows = ["Invoice date: 21 December 2026", "Invoice number: 2291", "Due date: 8 January 2027"]
    assert view(tmp_path, paper.digital(rows)).text == "  \n".join(rows)


def test_a_digital_page_with_its_text_sideways_is_turned(tmp_path):
    with pymupdf.open() as pdf, pymupdf.open("pdf", table()) as upright:
        page = pdf.new_page(width=842, height=595)
        page.show_pdf_page(page.rect, upright, rotate=90)
        seen = view(tmp_path, pdf.tobytes())
    assert (seen.source.rotation, rows_of(seen)) == (90, ITEMS)


def test_a_spaced_heading_is_one_word_and_initials_are_not(tmp_path):
    assert (
        view(tmp_path, paper.digital(["T O T A L   P R I C E", "J R R Tolkien"])).plain == "TOTAL PRICE J R R Tolkien"
    )


def test_a_watermark_stays_out_of_a_table(tmp_path):
    with pymupdf.open("pdf", table()) as pdf:
        start = pymupdf.Point(150, 220)
        pdf[0].insert_text(start, "COPY", fontsize=70, color=(0.9, 0.9, 0.9), morph=(start, pymupdf.Matrix(30)))
        seen = view(tmp_path, pdf.tobytes())
    assert (rows_of(seen), "COPY" in seen.plain) == (ITEMS, True)


def test_columns_that_slipped_a_row_are_set_right_by_their_arithmetic(tmp_path):
    assert rows_of(view(tmp_path, table(slip=19)))[-4:] == ITEMS[1:]


def test_a_bug_in_the_layout_leaves_the_plain_text(tmp_path, monkeypatch):
    monkeypatch.setattr("scanward.daemon.ocr.steps.lay_out", lambda *_: [][0])
    assert (
        view(tmp_path, paper.digital(["Only this test", "reads this page"])).plain == "Only this test reads this page"
    )
