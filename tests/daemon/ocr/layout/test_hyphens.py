"""Hyphens at the ends of lines."""

import pytest
from support import paper
from support.records import page_with

from scanward.daemon.ocr.layout.hyphens import join_hyphenated
from scanward.daemon.text.view import view_of


@pytest.mark.parametrize(
    ("first", "second", "text"),
    [
        ("a well-", "known fact", "a well-known fact"),
        ("the treat-", "ment ends", "the treatment ends"),
        ("a long-", "term plan", "a long-term plan"),
        ("with-", "out it", "without it"),
        ("die Versiche-", "rung zahlt", "die Versicherung zahlt"),
        ("die Kfz-", "Steuer", "die Kfz-Steuer"),
        ("der Ein-", "und Ausgang", "der Ein- und Ausgang"),
        ("c'est peut-", "être vrai", "c'est peut-être vrai"),
        ("from 1990-", "1995", "from 1990- 1995"),
    ],
)
def test_a_hyphen_stays_only_where_it_belongs_to_the_word(first, second, text):
    page = page_with(first, second)
    page.reading.blocks = join_hyphenated(page.reading.blocks, page.lines)
    assert view_of(page).plain == text


def test_a_hyphenated_word_is_found_whole_and_in_its_parts(home):
    home.start().add(
        "a.png", paper.scan(["The spring is a rather well-", "known source and its treat-", "ment is free."])
    )
    for query in ("well-known", "treatment", '"treat ment"'):
        assert home.search(query) == [(1, 1)]
