import random

import pytest
from support import paper
from support.reading import laid_out, view

ROWS = [
    ("Date", "Paid to", "Amount"),
    ("02 Apr", "Brackenmill Joinery", "2 150.00"),
    ("07 Apr", "Wrenfield Housing", "-875.00"),
    ("13 Apr", "The Corner Grocer", "-58.14"),
]
PROSE = [
    "the garden wall was built of soft red brick",
    "and has leaned a little further every year",
    "since the great frost, so that it now rests",
    "on the pear tree which grows behind it and",
    "which has never borne so much good fruit",
]


def tables_in(page):
    return [[tuple(row) for row in block.rows] for block in page.blocks if block.kind == "table"]


@pytest.mark.parametrize("is_ruled", [True, False])
@pytest.mark.parametrize("is_scan", [True, False])
def test_a_table_keeps_its_rows_and_columns(tmp_path, is_ruled, is_scan):
    pdf = paper.table(ROWS, is_ruled=is_ruled, above=["Your statement for April is below."])
    page = view(tmp_path, paper.scanned(pdf, degrees=1.5) if is_scan else pdf)
    assert tables_in(page) == [ROWS]
    assert page.blocks[0].text == "Your statement for April is below."


def test_a_heading_over_two_columns_spans_them(tmp_path):
    rows = [
        ("Meter", "Units used in the quarter"),
        ("number", "Daytime", "Night"),
        *[(f"M{n}", f"{n}40", f"{n}7") for n in (1, 2, 3)],
    ]
    [table] = [block for block in view(tmp_path, paper.table(rows, step=90)).blocks if block.rows]
    assert table.rows[0] == ["Meter number", "Units used in the quarter", ""]
    assert [(span.column, span.rows, span.columns) for span in table.spans] == [(0, 2, 1), (1, 1, 2)]


@pytest.mark.parametrize(
    "columns",
    [
        (PROSE, PROSE[::-1]),
        (
            ["Ms A Reader", "4 Mill Lane", "Aldmere", "AL3 4RT"],
            ["Northfield Water", "PO Box 12", "Northfield", "NF1 2AB"],
        ),
        (paper.LETTER + PROSE, []),
    ],
)
def test_prose_and_addresses_are_no_tables(tmp_path, columns):
    lines = [(20 + 290 * x, 30 + 16 * y, text) for x, column in enumerate(columns) for y, text in enumerate(column)]
    assert tables_in(view(tmp_path, paper.digital(lines, size=(595, 400)))) == []


@pytest.mark.parametrize("seed", range(6))
def test_layout_neither_loses_nor_invents_a_word(tmp_path, seed):
    chance = random.Random(seed)
    places = chance.sample([(20 + 70 * x, 30 + 18 * y) for x in range(7) for y in range(18)], 70)
    cells = [(x, y, chance.choice(["w{}", "{}.50", "a b{}"]).format(at)) for at, (x, y) in enumerate(places)]
    page = laid_out(tmp_path, paper.digital(cells, size=(540, 380)))
    runs = [run for block in page.reading.blocks for cell in block.cells for run in cell]
    pointed = [word.text for run in runs for word in page.lines[run.line].words[run.start : run.end]]
    assert sorted(pointed) == sorted(word for _, _, text in cells for word in text.split())


def test_dates_head_columns_whole_and_a_currency_sign_stays_with_its_amount(tmp_path):
    rows = [
        ("", "Jan 26, 2025", "Jan 28, 2024"),
        ("Rent", "$ 178", "$ 141"),
        ("Heating", "3,423", "2,532"),
        ("Total", "3,601", "2,673"),
    ]
    assert tables_in(view(tmp_path, paper.table(rows, is_ruled=True))) == [rows]
