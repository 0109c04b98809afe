"""Every model's output format becomes the same blocks."""

import json
import random

import pytest
from support.markdown import plain_text

from scanward.daemon.basics.markup import escape
from scanward.daemon.basics.text import printable
from scanward.daemon.ocr.model import formats
from scanward.daemon.ocr.model.formats.blocks import AnswerBlock

BLOCKS = [
    AnswerBlock("heading", [["Water bill"]], 1),
    AnswerBlock("paragraph", [["Pay soon."]]),
    AnswerBlock("table", [["Item", "Price"], ["Water", "4.80"]]),
    AnswerBlock("formula", [["a^2+b^2"]]),
]
HTML = "<table><tr><th>Item</th><th>Price</th></tr><tr><td>Water</td><td>4.80</td></tr></table>"
OTSL = "<ched>Item<ched>Price<nl><fcel>Water<fcel>4.80<nl>"
MARKDOWN = "# Water bill\n\nPay soon.\n\n{}\n\n$$a^2+b^2$$"
PIPES = MARKDOWN.format("| Item | Price |\n|---|---|\n| Water | 4.80 |")
BOX = "<loc_1><loc_2><loc_30><loc_40>"
LAYOUT = {"Title": "Water bill", "Text": "Pay soon.", "Table": HTML, "Formula": "$$a^2+b^2$$"}
ANSWERS = [
    ("markdown", PIPES),
    ("markdown", MARKDOWN.format(HTML)),
    ("markdown", MARKDOWN.format(OTSL)),
    ("markdown", f"```markdown\n{PIPES}\n```"),
    ("markdown", f"<think>Hmm.</think>\n{PIPES}<|im_end|>"),
    (
        "doctags",
        f"<doctag><title>{BOX}Water bill</title>\n<text>{BOX}Pay soon.</text><picture>{BOX}<logo></picture>"
        f"<otsl>{BOX}{OTSL}</otsl><formula>{BOX}a^2+b^2</formula></doctag><|end_of_text|>",
    ),
    (
        "grounding",
        "\n".join(
            f"<|ref|>text<|/ref|><|det|>[[1, 2, 30, 40]]<|/det|>\n{part}"
            for part in MARKDOWN.format(HTML).split("\n\n")
        ),
    ),
    (
        "layout-json",
        json.dumps([{"bbox": [1, 2, 3, 4], "category": kind, "text": text} for kind, text in LAYOUT.items()]),
    ),
]


@pytest.mark.parametrize(("kind", "answer"), ANSWERS)
def test_the_same_page_in_every_format(kind, answer):
    assert formats.parse(answer, kind) == BLOCKS


@pytest.mark.parametrize(("kind", "answer"), ANSWERS)
def test_an_answer_cut_off_anywhere_gives_the_start_of_its_text(kind, answer):
    def letters(blocks):
        return "".join(filter(str.isalnum, formats.plain(blocks)))

    for size in range(len(answer)):
        assert letters(BLOCKS).startswith(letters(formats.parse(answer[:size], kind))), answer[:size]


@pytest.mark.parametrize("kind", ["markdown", "plain", "doctags", "grounding", "layout-json"])
def test_any_jumble_parses_into_printable_rectangles(kind):
    chance = random.Random(kind)
    source = "".join(answer for _, answer in ANSWERS) + '\x1b\ud800<![<td colspan="9999999" rowspan=x>\\u001b'
    blocks = []
    for _ in range(400):
        starts = [chance.randrange(len(source)) for _ in range(chance.randrange(12))]
        blocks += formats.parse("".join(source[at : at + chance.randrange(60)] for at in starts), kind)
    assert blocks
    for block in blocks:
        assert len({len(row) for row in block.rows}) == 1
        assert all(cell == printable(cell) for row in block.rows for cell in row)


def test_merged_cells_keep_the_columns_in_line():
    html = '<table><tr><td rowspan="2">A</td><td colspan="2">B</td></tr><tr><td>C</td><td>D</td></tr></table>'
    assert formats.parse(html, "markdown")[0].rows == [["A", "B", ""], ["", "C", "D"]]


def test_a_pages_words_stay_text_in_markdown():
    chance = random.Random(1)
    for _ in range(2000):
        word = "a" + "".join(chance.choices([*"\\`*_[]()<>!&;#|~b1", "amp", "http:"], k=8))
        assert plain_text(escape(word)) == word


def test_a_number_in_a_doctags_formula_is_written_whole():
    answer = f"<formula>{BOX}1 5 0 . \\ s = 1 2 . 5 t ^ {{ 2 }}</formula>"
    assert formats.parse(answer, "doctags") == [AnswerBlock("formula", [["150. \\ s = 12.5 t ^ { 2 }"]])]


@pytest.mark.parametrize("text", ["[1] See the notes", "{draft} Dear Sir"])
def test_plain_text_that_begins_with_a_bracket_is_no_json(text):
    assert formats.plain(formats.parse(text, "layout-json")) == text


@pytest.mark.parametrize("kind", ["markdown", "plain"])
@pytest.mark.parametrize("text", ["- 12.50", "+ 3.00", "Price: $$ Open daily", "$$ or $$ a head", "Dear <name>, hello"])
def test_printed_signs_are_no_markup(kind, text):
    assert formats.parse(text, kind) == [AnswerBlock("paragraph", [[text]])]


@pytest.mark.parametrize("kind", ["markdown", "plain"])
def test_a_row_of_dashes_makes_no_heading(kind):
    assert {block.kind for block in formats.parse("Total\n-----\n4.80", kind)} == {"paragraph"}


def test_plain_text_keeps_all_that_markdown_would_eat():
    assert formats.plain(formats.parse("# 4 *A* 2*3*4 <b> &amp;", "plain")) == "# 4 *A* 2*3*4 <b> &amp;"


def test_angle_brackets_in_a_cell_are_text():
    assert formats.parse("<table><tr><td><b>To</b> <name></td></tr></table>", "plain")[0].rows == [["To <name>"]]


@pytest.mark.parametrize("kind", ["markdown", "plain"])
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"VAT $19\%$ due", "VAT 19% due"),
        (r"$61 \mathrm{~m}^{3}$", "61 m³"),
        (r"at \(20^{\circ} \mathrm{C}\)", "at 20°C"),
        (r"$\$12.50$ each", "$12.50 each"),
        (r"$3 \times 4{,}50$", "3 × 4,50"),
        (r"$$12.5\%$$", "12.5%"),
        (r"<table><tr><td>$7\%$</td></tr></table>", "7%"),
        (r"so $a^2+b^2$", "so $a^2+b^2$"),
    ],
)
def test_a_quantity_in_latex_is_text(kind, written, meant):
    assert formats.plain(formats.parse(written, kind)) == meant
