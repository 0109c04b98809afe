"""Knowing what a paper is: its kind, its title, its sender and its period."""

import json

import pytest
from support import post
from support.records import page_with

from scanward.daemon.basics import token_table
from scanward.daemon.fields.claims import claims_in
from scanward.daemon.fields.describe import describe
from scanward.daemon.fields.household import Household
from scanward.daemon.fields.lexicon import languages
from scanward.daemon.fields.meaning import vector_of
from scanward.daemon.fields.page_numbers import missing_pages
from scanward.daemon.fields.sorts import positions_by_kind, sorts
from scanward.daemon.fields.splits import heads_of
from scanward.daemon.model.fields import KINDS
from scanward.daemon.service.stacks import beginnings
from scanward.daemon.text.view import view_of


def pages_of(*pages):
    views = [view_of(page_with(*lines)) for lines in pages]
    for number, view in enumerate(views, 1):
        view.number = number
    return views


def fields_of(lines):
    return describe(pages_of(lines), None).fields.overruled({})


def test_every_sort_has_a_kind_that_exists_and_a_name_in_each_language_that_fields_know():
    known = {language for language, cues in languages().items() if "payslip" in cues}
    assert len(sorts()) >= 200
    assert set(positions_by_kind()) == {*KINDS, None}
    for sort in sorts():
        assert set(sort.names) == known
        assert all(name.strip() for names in sort.names.values() for name in names)


def test_the_table_is_small_and_knows_translations():
    assert token_table.ROWS.stat().st_size + token_table.SPLITTER.stat().st_size < 15e6
    likeness = {word: vector_of("electricity") @ vector_of(word) for word in ("Strom", "électricité", "Zahnarzt")}
    assert min(likeness["Strom"], likeness["électricité"]) > 2 * likeness["Zahnarzt"]


def test_a_query_has_the_meaning_that_the_same_words_have_on_a_page():
    text = "Discharge summary für Müller"
    assert token_table.meaning_of_query(text) == token_table.packed(vector_of(text).tolist())
    assert token_table.meaning_of_query("12 34 東京") == b""


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            post.DISCHARGE,
            {"kind": "medical", "title": "Discharge summary", "sender": "Riverside General Hospital", "total": None},
        ),
        (post.DISCHARGE, {"date": "2026-03-09"}),
        (post.STATEMENT, {"kind": "statement", "date": "2026-02-28", "total": None, "due_date": None}),
        (post.STATEMENT, {"period_start": "2026-02-01", "period_end": "2026-02-28", "sender": "Harbourside Bank"}),
        (post.PAYSLIP, {"kind": "payslip", "total": "2210.40", "title": "Earnings Statement, March 2026"}),
        (post.TAX_FORM, {"kind": "tax form", "total": None, "date": None, "period_end": "2025-12-31"}),
        (post.TAX_FORM, {"sender": "Lintel Works Inc"}),
        (
            post.policy("May 1, 2026", "May 1, 2027"),
            {"kind": "policy", "total": "812.00", "sender": "Thornbury Mutual", "period_end": "2027-05-01"},
        ),
        (post.LETTER, {"kind": "letter", "title": "Repairs to the stairwell", "total": None}),
        (["Remember to water the tomatoes."], {"kind": None, "title": None}),
    ],
)
def test_a_households_post_is_named(lines, expected):
    found = fields_of(lines)
    assert {key: getattr(found, key) for key in expected} == expected


def test_a_bill_without_a_heading_is_called_by_its_sort_in_its_own_language():
    lines = ["Eastgate Power plc", "Bill date 12 March 2026", "Electricity supply", "Meter reading 48211"]
    lines += ["Usage 310 kWh on the standard tariff", "Delivery charges £12.00", "Amount due £92.40"]
    assert fields_of(lines).title == "Electricity bill, March 2026"


def test_a_title_has_a_confidence_and_a_place():
    found = fields_of(post.DISCHARGE)
    assert 0 < found.confidence["title"] < 1
    assert found.evidence["title"].text == "DISCHARGE SUMMARY"


def test_what_nothing_depends_on_is_not_asked():
    found = fields_of([*post.DISCHARGE, "Ward 12 bed 4471", "Account 55120 or 55121"])
    assert not {"reference", "total", "currency", "due_date", "iban"} & set(found.to_check)
    assert "date" not in fields_of(post.TAX_FORM).to_check


def with_model(lines, **answer):
    pages = pages_of(lines)
    claims = claims_in(json.dumps(answer), pages, describe(pages, None).fields)
    return describe(pages, None, claims).fields


NOTE = ["as agreed with the allotment society we may use the big shed until the spring.", "keys are with the warden."]


def test_a_model_may_point_at_a_sender_and_a_title_and_choose_the_kind_and_the_owner_is_still_asked():
    found = with_model(NOTE, sender="Allotment Society", title="The big shed", kind="letter")
    assert (found.sender, found.title, found.kind) == ("allotment society", "the big shed", "letter")
    assert {"sender", "title", "kind"} <= set(found.to_check)
    assert found.evidence["sender"].text == "allotment society"


def test_a_model_cannot_point_at_words_that_are_not_there():
    assert with_model(NOTE, sender="Garden Society", title="Shed agreement", kind="shed") == fields_of(NOTE)


def test_a_model_that_contradicts_what_is_sure_is_not_heard_on_the_rest():
    lines = [*post.DISCHARGE[:1], *post.DISCHARGE[2:]]
    assert "sender" not in fields_of(lines).to_check
    assert with_model(lines, sender="Hester Maddingley", title="Patient name").title == fields_of(lines).title


@pytest.mark.parametrize(
    ("pages", "missing"),
    [
        ([["Statement"], ["Page 2 of 4"], ["Page 3 of 4"]], 4),
        ([["Page 2 of 3"], ["Page 3 of 3"]], 1),
        ([["Page 1 of 4"], ["Terms"], ["Page 4 of 4"]], 3),
        ([["Statement"], ["Page 2 of 2"]], None),
    ],
)
def test_a_page_without_a_number_is_the_one_that_its_place_makes_it(pages, missing):
    warning = missing_pages(pages_of(*pages), 0)
    assert warning is None if missing is None else f"page {missing} is missing" in warning


def test_a_long_subject_ends_where_a_phrase_does_and_initials_stay():
    subject = "Re: Your claim for the water damage at your home on the third of March last year"
    assert (
        fields_of([*post.LETTER[:3], subject, *post.LETTER[4:]]).title == "Your claim for the water damage at your home"
    )
    assert fields_of([*post.LETTER[:3], "RE: YOUR CODE FROM HMRC", *post.LETTER[4:]]).title == "Your code from HMRC"


def test_a_model_makes_no_title_of_a_label():
    assert with_model(post.bill(1), title="Total amount due").title == "Invoice"


def test_a_bill_that_mentions_the_firm_of_the_page_before_is_asked_about():
    other = post.bill(2, "63.10", sender="Quayside Glass Ltd", iban=post.POWER, more=["Work at Northfield Water Ltd"])
    assert beginnings(heads_of(pages_of(post.bill(1), other), None, Household())) == ([], [2])
