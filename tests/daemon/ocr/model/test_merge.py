"""The checks and the merge, against real pixels."""

import random
from copy import deepcopy
from dataclasses import replace
from functools import cache

import pytest
from PIL import Image
from support import paper
from support.markdown import plain_text

from scanward.daemon.model.page import Attempt, Original, Source
from scanward.daemon.ocr.model import checks
from scanward.daemon.ocr.model.judge import assess_by_pixels
from scanward.daemon.ocr.model.ladder import Ladder, next_step
from scanward.daemon.ocr.model.trials import Step, Trial
from scanward.daemon.ocr.model.verdict import conclude
from scanward.daemon.ocr.steps import read_page
from scanward.daemon.text.view import view_of

BILL = "\n\n".join(paper.BILL)
LEFT = [
    "The river rose during the night and",
    "covered the lower field with silt that",
    "nobody had expected to see there",
]
RIGHT = [
    "Farmers moved their sheep uphill to",
    "the old quarry where the ground stays",
    "dry in even the wettest of winters",
]
ROWS = [("Item", "Count", "Price"), ("Apples", "12", "4.80"), ("Pears", "7", "3.15"), ("Plums", "30", "9.60")]
PAGES = {
    "bill": paper.image(paper.BILL),
    "prose": paper.image(paper.LETTER + paper.BILL, size=(420, 240)),
    "pounds": paper.image(["Amount paid £12.00 by card"]),
    "smudged": paper.smudged_bill(),
    "blotted": Image.blend(
        paper.image(paper.LETTER), paper.image([line.replace("surveyor", "surveyer") for line in paper.LETTER]), 0.41
    ),
    "columns": paper.image(
        [(x, 30 + 17 * row, line) for x, lines in ((20, LEFT), (280, RIGHT)) for row, line in enumerate(lines)],
        size=(540, 100),
    ),
    "table": paper.image(
        [(24 + 130 * x, 32 + 24 * y, cell) for y, row in enumerate(ROWS) for x, cell in enumerate(row)]
    ),
    "receipt": paper.image(
        [(x, 24 + 18 * y, text) for y in range(60) for x, text in ((14, "Green tea"), (170, "2.50"))],
        size=(220, 1130),
        dpi=110,
    ),
    "russian": paper.image([paper.BILL[0], "Щедрый жюри объявил итоги", paper.BILL[4]], font="cyrillic"),
}


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("merge")

    @cache
    def read(name):
        (folder / name).write_bytes(paper.encoded(PAGES[name]))
        return Original(folder / name), read_page(Original(folder / name), Source("", 0))

    return read


def concluded(page, trials):
    reading, reason = conclude(page, trials)
    return view_of(replace(page, reading=reading, reason=reason))


@pytest.fixture
def merged(scanned):
    def merge(name, answer, finish="stop"):
        original, page = scanned(name)
        step = Step(list(range(len(page.evidence.lines))), 0.2, 1)
        outcome, detail, reading = assess_by_pixels(original, page, step, answer, finish, "markdown")
        return outcome, concluded(page, [Trial(step, Attempt("model", 0.2, outcome, 0, detail), reading)])

    return merge


@pytest.mark.parametrize(
    ("counts", "still_disputed"),
    [(("12", "7", "30"), []), (("72", "7", "12"), ["12"]), (("72", "7", "12."), ["12"])],
)
def test_the_same_number_from_another_cell_of_the_answer_does_not_end_a_dispute(scanned, counts, still_disputed):
    original, page = scanned("table")
    page = deepcopy(page)
    line = next(line for line in page.evidence.lines if line.words[0].text == "12")
    line.words[0] = replace(line.words[0], doubt="disputed", other="72")
    rows = [ROWS[0], *((item, count, price) for (item, _, price), count in zip(ROWS[1:], counts, strict=True))]
    step = Step(list(range(len(page.evidence.lines))), 0.2, 1)
    answer = "\n\n".join(map(" ".join, rows))
    outcome, _, reading = assess_by_pixels(original, page, step, answer, "stop", "markdown")
    view = concluded(page, [Trial(step, Attempt("model", 0.2, outcome, 0), reading)])
    assert [doubt.text.rstrip(".") for doubt in view.disputes] == still_disputed


@pytest.mark.parametrize("confidence", [0.3, 0.99])
@pytest.mark.parametrize(("doubt", "other"), [("disputed", "72"), ("unverified", "")])
def test_a_number_that_the_model_leaves_out_stays_with_its_doubt(scanned, doubt, other, confidence):
    original, page = scanned("table")
    page = deepcopy(page)
    line = next(line for line in page.evidence.lines if line.words[0].text == "12")
    line.words[0] = replace(line.words[0], doubt=doubt, other=other, confidence=confidence)
    step = Step(list(range(len(page.evidence.lines))), 0.2, 1)
    answer = "\n\n".join(map(" ".join, ROWS)).replace(" 12 ", " ")
    outcome, _, reading = assess_by_pixels(original, page, step, answer, "stop", "markdown")
    view = concluded(page, [Trial(step, Attempt("model", 0.2, outcome, 0), reading)])
    assert (outcome, [each.text for each in view.doubts]) == ("accepted", ["12"])


def test_the_quick_reading_follows_columns_and_keeps_a_price_with_its_item(scanned):
    assert view_of(scanned("columns")[1]).text == f"{' '.join(LEFT)}\n\n{' '.join(RIGHT)}"
    assert [line.strip() for line in view_of(scanned("receipt")[1]).text.splitlines()] == ["Green tea 2.50"] * 60


@pytest.mark.parametrize(
    ("answer", "finish", "expected"),
    [
        (BILL, "stop", "accepted"),
        (BILL[:50], "length", "cut_off"),
        ("  ", "stop", "empty"),
        ("I'm sorry, but I can't help with documents that hold personal data.", "stop", "refusal"),
        ("The image shows a bill from a utility.", "stop", "refusal"),
        (BILL + "\n\nIt was the best of times and the worst of times.", "stop", "invented"),
        (paper.BILL[0], "stop", "skipped"),
        (BILL + "\nWater bill" * 60, "stop", "loop"),
    ],
)
def test_each_fault_is_named_and_the_text_stays_what_the_page_says(merged, answer, finish, expected):
    outcome, page = merged("bill", answer, finish)
    assert outcome == expected
    assert plain_text(page.text) == " ".join(paper.BILL)
    assert page.verdict == ("checked" if expected == "accepted" else "quick")


def test_rows_that_truly_repeat_and_dot_leaders_are_no_loop(scanned, merged):
    assert merged("receipt", "Green tea 2.50\n" * 60)[0] == "accepted"
    assert merged("receipt", f"Green tea {'.' * 40} 2.50\n" * 60)[0] != "loop"
    page = scanned("receipt")[1]
    assert checks.is_looping(
        "Green tea 2.50\n" * 150, checks.Expected.of(page.evidence, range(len(page.evidence.lines)))
    )


def test_the_model_gives_structure_and_a_dropped_line_is_restored_in_place(merged):
    page = merged("bill", "# Water bill\n\n" + "\n".join(f"- {line}" for line in paper.BILL[2:]))[1]
    assert page.text == "Northfield Water Ltd\n\n# Water bill\n\n" + "\n".join(f"- {line}" for line in paper.BILL[2:])


def test_a_table_keeps_its_cells_and_regains_a_dropped_row(merged):
    html = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in ROWS if row[0] != "Pears")
    lines = merged("table", f"<table>{html}</table>")[1].text.splitlines()
    assert lines[:1] + lines[2:] == [f"| {' | '.join(row)} |" for row in ROWS]


def test_a_close_call_on_a_number_is_a_dispute_with_a_box(scanned, merged):
    seen = view_of(scanned("smudged")[1]).text.split()[-1]
    other = {"184.62": "134.62", "134.62": "184.62"}[seen]
    page = merged("smudged", BILL.replace("184.62", other))[1]
    (dispute,) = page.disputes
    assert (page.verdict, {dispute.text, dispute.other}) == ("disputed", {"184.62", "134.62"})
    assert page.text[dispute.start : dispute.end] == dispute.text
    assert dispute.box == pytest.approx((0.31, 0.73, 0.41, 0.82), abs=0.03)


def test_a_script_that_the_quick_reader_lacks_is_kept_only_where_there_is_ink(merged):
    russian = "Щедрый жюри объявил итоги"
    page = merged("russian", f"{paper.BILL[0]}\n\n{russian}\n\n{paper.BILL[4]}")[1]
    assert page.verdict == "unverified"
    assert russian in page.text
    assert " ".join(doubt.text for doubt in page.unverified) == russian
    assert "жюри" not in merged("bill", f"{BILL}\n\n{russian}")[1].text


def test_an_answer_that_loops_is_not_believed_where_the_pixels_cannot_check_it(merged):
    start = f"{paper.BILL[0]}\n\nЩедрый жюри объявил итоги\n\n"
    outcome, page = merged("russian", start + "and so on " * 80, "loop")
    assert outcome == "loop"
    assert "жюри" not in page.text


def test_the_model_mends_a_word_that_the_quick_reader_got_wrong(scanned, merged):
    assert "surveyor" not in view_of(scanned("blotted")[1]).text
    page = merged("blotted", " ".join(paper.LETTER))[1]
    assert (page.text.split(), page.verdict) == (" ".join(paper.LETTER).split(), "checked")
    assert "surveyor" in [word.text for line in page.lines for word in line.words]


def test_a_page_is_checked_only_if_the_model_read_every_line(scanned, merged):
    outcome, page = merged("prose", " ".join(paper.LETTER + paper.BILL[:-1]))
    assert (outcome, page.verdict, page.reason) == ("accepted", "quick", "partly_checked")
    assert "184.62" in page.text


def test_a_long_receipt_is_cut_up_from_the_start(scanned):
    page = scanned("receipt")[1]
    step = next_step(page, [], Ladder(0.2))
    assert step.view == "region"
    assert len(step.lines) < len(page.evidence.lines)


def spoiled(words, chance):
    words, at = list(words), chance.randrange(len(words) - 1)
    numbers = [index for index, word in enumerate(words) if word[-1].isdigit()]
    number = chance.choice(numbers)
    word, place = words[number], chance.randrange(len(words[number]))
    match chance.randrange(7):
        case 0:
            words[number] = word[:place] + chance.choice("0123456789") + word[place + 1 :]
        case 1:
            words[number] = word[:place] + chance.choice("0123456789.") + word[place:]
        case 2:
            words[number] = word[:place] + word[place + 1 :]
        case 3:
            words[at : at + 2] = words[at + 1], words[at]
        case 4:
            words.insert(
                at, chance.choice(["not", "plus a fee of 99.00 for each month", "$x^2 + y_1$", "请付款", "да"])
            )
        case 5:
            del words[at : at + chance.randrange(1, 6)]
        case 6:
            words[at] = chance.choice(["<script>alert(1)</script>", "![x](http://example.invalid/x)", "\x1b[2J"])
    return words


@pytest.mark.parametrize("seed", range(60))
def test_no_planted_error_reaches_a_clean_page(merged, seed):
    truth, chance = " ".join(paper.LETTER + paper.BILL).split(), random.Random(seed)
    answer = " ".join(spoiled(spoiled(truth, chance), chance))
    page = merged("prose", answer)[1]
    assert plain_text(page.text).split() == truth, answer
    assert [word.text for line in page.lines for word in line.words] == truth


@pytest.mark.parametrize("seed", range(20))
def test_the_ladder_ends_within_eight_requests_and_repeats_none(scanned, seed):
    (original, page), chance, trials = scanned("prose"), random.Random(seed), []
    answers = [(BILL, "loop"), (BILL, "length"), ("", "stop"), ("one two three four five six", "stop"), (BILL, "stop")]
    while step := next_step(page, trials, Ladder(0.2, warmer=(0.5, 0.8), strips=4)):
        outcome, _, reading = assess_by_pixels(original, page, step, *chance.choice(answers), "markdown")
        trials.append(Trial(step, Attempt("model", step.temperature, outcome, 0), reading))
        assert len(trials) <= 8
    assert len({(tuple(each.step.lines), each.step.temperature) for each in trials}) == len(trials)
    assert sorted(plain_text(concluded(page, trials).text).split()) == sorted(view_of(page).text.split())


@pytest.mark.parametrize("sign", ["€", "$", ""])
def test_another_currency_sign_never_passes_unmarked(merged, sign):
    assert "£12.00" in merged("pounds", f"Amount paid {sign}12.00 by card")[1].text
