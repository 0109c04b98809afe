"""The owner's edits, laid over one reading and then over another."""

import random
from dataclasses import replace

import pytest
from support.markdown import plain_text
from support.records import page_with

from scanward.daemon.export.records import page_record, parse_page
from scanward.daemon.model.geometry import corners
from scanward.daemon.model.moving import turn_page
from scanward.daemon.model.page import Block, Line, Run
from scanward.daemon.text.edits import confirmation, retyping, settlement
from scanward.daemon.text.view import draft_of, view_of

LINES = ["Dear Ms Holt", "the meter shows 4471 units", "and the meter was new in May", "Total 184.62"]
PIECES = ["fig", "12.50", "账单", "a\\*b", "**bold**", "\n\n", "\n\n# ", "\n- ", " | ", "\n", "the", "  ", "|---|"]


def type_into(page, text):
    page.edits.append(retyping(draft_of(page), text, len(page.edits)))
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
        assert parse_page(page_record(page)) == page
    assert [view_of(replace(page, edits=page.edits[:count])).text for count in range(5)] == texts[:-1]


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


def page_with_doubts_of_every_kind():
    page = page_with(*LINES, "Item 4.80", "x=1|2 y", "treat-", "ment 12 €")
    lines, doubt = page.evidence.lines, {"doubt": "unverified"}
    changes = {(0, 1): doubt, (0, 2): doubt, (3, 1): {"doubt": "disputed", "other": "134.62"}, (4, 1): doubt}
    changes |= {(5, 0): doubt | {"is_math": True}, (7, 1): doubt, (7, 2): {"is_glued": True, "doubt": "disputed"}}
    for (line, at), change in changes.items():
        lines[line].words[at] = replace(lines[line].words[at], **change)
    lines += [Line(corners((0.1, top, 0.5, top + 0.02)), [], is_unread=True) for top in (0.8, 0.9)]
    page.reading.blocks = [
        Block("heading", [[[Run(0, 0, 3)]]], 1),
        Block("paragraph", [[[Run(1, 0, 5), Run(2, 0, 7, "row"), Run(3, 0, 2, "row")]]]),
        Block("table", [[[Run(4, 0, 1)], [Run(4, 1, 2), Run(8, 0, 0)]]]),
        Block("formula", [[[Run(5, 0, 2)]]]),
        Block("item", [[[Run(6, 0, 1), Run(7, 0, 3, "word")]]]),
    ]
    return page


@pytest.mark.parametrize("seed", range(100))
def test_settling_ends_one_doubt_and_typing_elsewhere_ends_none(seed):
    chance, page = random.Random(seed), page_with_doubts_of_every_kind()
    assert draft_of(page).doubts
    while doubts := list((draft := draft_of(page)).doubts):
        doubt = chance.choice(doubts)
        text = chance.choice([doubt.text, "", "fig", "two words"])
        page.edits.append(settlement(draft, doubt, text, len(page.edits)))
        after = draft_of(page)
        assert [each.box for each in after.doubts] == [each.box for each in doubts if each != doubt]
        written = draft.text[doubt.start : doubt.end] if text == doubt.text else text
        assert "".join(after.text.split()) == "".join(
            (draft.text[: doubt.start] + written + draft.text[doubt.end :]).split()
        )
        typed = after.text.replace("meter", f"meter {chance.choice(PIECES)} ", 1)
        assert draft_of(type_into(page, typed)).text == typed
        assert len(draft_of(page).doubts) == len(after.doubts)


@pytest.mark.parametrize("seed", range(100))
def test_any_edit_of_a_page_with_markup_gives_what_was_typed_and_approving_changes_no_text(seed):
    chance, page = random.Random(seed), page_with_doubts_of_every_kind()
    for _ in range(4):
        typed = scrambled(view_of(page).text, chance, PIECES)
        assert view_of(type_into(page, typed)).text == typed
    page.edits.append(confirmation(draft_of(page), list(draft_of(page).doubts), len(page.edits)))
    assert (view_of(page).text, view_of(page).doubts) == (typed, [])


def test_an_edit_is_as_large_as_its_change_however_many_came_before():
    page, sizes = page_with(*LINES * 20), []
    for count in range(100):
        type_into(page, f"w{count:03}" + view_of(page).text[4:])
        sizes.append(len(page_record(page)))
    assert sizes[-1] - sizes[-2] < 400
