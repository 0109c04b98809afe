"""The owner's edits, laid over one reading and then over another."""

import json
import random
from dataclasses import replace

import pytest
from support.records import page_with

from scanward.daemon.basics.markup import plain_text
from scanward.daemon.derive.changes import changes_between
from scanward.daemon.derive.view import draft_of, view_of
from scanward.daemon.export.json_format import page_json, parse_page
from scanward.daemon.records.geometry import turn_page
from scanward.daemon.records.page import Edit

LINES = ["Dear Ms Holt", "the meter shows 4471 units", "and the meter was new in May", "Total 184.62"]
PIECES = ["fig", "12.50", "账单", "a\\*b", "**bold**", "\n\n", "\n\n# ", "\n- ", " | ", "\n", "the", "  ", "|---|"]


def type_into(page, text):
    draft = draft_of(page)
    page.edits.append(Edit("text", "", draft.fingerprint, changes_between(draft, text, page.source.rotation)))
    return page


def retyped(page, old, new):
    return type_into(page, view_of(page).text.replace(old, new))


def reread_as(page, *texts):
    return view_of(replace(page_with(*texts), edits=page.edits))


def words_on(view):
    return [word.text for line in view.lines for word in line.words]


def scrambled(text, chance, pieces):
    words = text.split(" ")
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(words) + 1)
        words[at : at + chance.randrange(3)] = chance.choices(pieces, k=chance.randrange(4))
    return " ".join(words).strip()


@pytest.mark.parametrize("seed", range(100))
def test_any_edit_gives_exactly_what_was_typed_and_can_be_undone(seed):
    chance, page = random.Random(seed), page_with(*LINES)
    texts = [view_of(page).text]
    for _ in range(5):
        turn_page(page, chance.choice([0, 0, 90, 180]))
        texts.append(scrambled(texts[-1], chance, PIECES))
        view = view_of(type_into(page, texts[-1]))
        assert view.text == texts[-1]
        assert parse_page(json.loads(page_json(page, view)), "") == page
    assert [correction.text for correction in view.corrections] == texts[:-1]


@pytest.mark.parametrize("seed", range(100))
def test_any_edit_of_words_reaches_the_lines_and_survives_a_reading_that_differs_elsewhere(seed):
    chance, page = random.Random(seed), page_with(*LINES, "Page 1")
    for _ in range(4):
        body = view_of(page).text.removesuffix("  \nPage 1")
        type_into(page, scrambled(body, chance, ["fig", "12.50", "the"]) + "  \nPage 1")
    view = view_of(page)
    assert sorted(words_on(view)) == sorted(view.plain.split())
    again = reread_as(page, *LINES, "Page 7")
    assert (again.plain, again.doubts) == (view.plain[:-1] + "7", [])


def test_a_change_follows_its_place_and_not_its_word():
    page = retyped(page_with(*LINES), "meter was", "boiler was")
    again = reread_as(page, LINES[0], LINES[1], "and the motor was new in May", LINES[3])
    assert "the meter shows 4471 units and the boiler was" in again.plain


def test_a_change_that_finds_no_place_stays_in_the_text_as_a_doubt():
    view = reread_as(retyped(page_with(*LINES), "184.62", "134.62"), *LINES[:-1])
    (doubt,) = view.unverified
    assert view.text[doubt.start : doubt.end] == doubt.text == "134.62"
    assert "134.62" in words_on(view)


def test_a_word_that_the_owner_added_is_not_doubled_when_a_reading_finds_it():
    page = retyped(page_with(*LINES), "Holt", "Holt junior")
    assert reread_as(page, "Dear Ms Holt junior", *LINES[1:]).plain.count("junior") == 1


def test_a_change_within_a_word_that_a_reading_ran_together_keeps_the_rest():
    page = retyped(page_with(*LINES), "4471", "4477")
    assert "shows4477units" in reread_as(page, LINES[0], "the meter  shows4471units ", *LINES[2:]).plain


def test_editing_one_word_of_an_unverified_span_leaves_the_others_in_doubt():
    page = page_with(*LINES)
    words = page.evidence.lines[0].words
    words[:] = [replace(word, doubt="unverified") for word in words]
    assert [doubt.text for doubt in view_of(retyped(page, "Ms", "Mr")).unverified] == ["Dear", "Holt"]


def test_a_table_that_the_owner_types_is_a_table():
    view = view_of(retyped(page_with(*LINES), " Total 184.62", "\n\n| Total | 184.62 |\n| --- | --- |\n| Paid | 0 |"))
    assert view.blocks[-1].rows == [["Total", "184.62"], ["Paid", "0"]]
    assert view.plain == plain_text(view.text)
