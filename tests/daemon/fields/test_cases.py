"""Kinds of paper on which the obvious value is the wrong one."""

import datetime
import random

import pytest
from support.reading import columns

from scanward.daemon.fields.amounts import find_amounts
from scanward.daemon.fields.date_forms import dates_in
from scanward.daemon.fields.describe import describe
from scanward.daemon.fields.household import Household
from scanward.daemon.fields.lexicon import cues_in
from scanward.daemon.fields.ranker import shipped
from scanward.daemon.fields.sheet import Sheet

SHOP = ["Pennyroyal Stores", "4 Quay Road", "Tarnwick TW4 2QD", "09/10/2025 14:02", "Tea|3.20", "Soap|5.15"]
FIRM = ["Ashby Roofing Ltd", "2 Kiln Lane, Leeds LS1 4AB", ""]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([*SHOP, "Total|8.35", "Total paid cash|20.00", "Change|11.65"], {"total": "8.35", "currency": "GBP"}),
        ([*SHOP, "Total|8.35", "Card|8.35", "Total saved this year|61.20"], {"total": "8.35"}),
        ([*SHOP, "Total (2 items)|8.35"], {"total": "8.35", "sender": "Pennyroyal Stores"}),
        ([*SHOP, "Total|8.35", "Suggested tip", "20% 1.67|Total 10.02"], {"total": "8.35"}),
        ([*SHOP, "Gum|0.48", "Total|8.83", "Rounding|0.02", "To pay|8.85", "Cash|10.00"], {"total": "8.85"}),
        ([*SHOP, "Total|8.35", "Return by 8 November 2025"], {"date": "2025-10-09"}),
        (
            ["Rossi Deli", "12 Elm Street", "Albany, NY 12210", "09/10/2025 14:02", "Total|8.35"],
            {"date": "2025-09-10", "currency": "USD"},
        ),
        (
            ["Kedai Aman Sdn Bhd", "7 Jalan Besar", "09/10/2025 14:02", "Total|8.35"],
            {"date": "2025-10-09", "currency": "MYR"},
        ),
        ([*FIRM, "Insurance policy", "Total amount insured|£90,000.00", "Total premium|£212.40"], {"total": "212.40"}),
        (
            [*FIRM, "Payslip", "|This month|Year to date", "Gross pay|2,000.00|8,000.00", "Net pay|1,610.00|6,440.00"],
            {"total": "1610.00"},
        ),
        (
            [*FIRM, "Invoice 31", "Total|£50.00", "Total in EUR, for information|EUR 58.10"],
            {"total": "50.00", "currency": "GBP"},
        ),
        (
            [*FIRM, "Invoice 31", "Date: 2 March 2026", "Total|£50.00", "Payable within 30 days."],
            {"due_date": "2026-04-01"},
        ),
        ([*FIRM, "Invoice", "Customer number: 88123", "Invoice number: 40417", "Total|£50.00"], {"reference": "40417"}),
        ([*FIRM, "2 March 2026", "Dear Ms Orr,", "Please quote this number when you write to us."], {"kind": "letter"}),
        ([*FIRM, "Donation receipt for 2025", "Total|£50.00"], {"title": "Donation receipt for 2025"}),
        ([*FIRM, "Water bill", "Date: 2 March 2026", "Total|£50.00"], {"title": "Water bill, March 2026"}),
        ([*FIRM, "I N V O I C E", "T O T A L|£50.00"], {"kind": "invoice", "total": "50.00"}),
        (
            [
                *FIRM,
                "9 May 2026",
                "Reminder",
                "Invoice date: 2 March 2026",
                "Invoice total|£50.00",
                "Late fee|£5.00",
                "Now to pay|£55.00",
            ],
            {"kind": "reminder", "date": "2026-05-09", "total": "55.00"},
        ),
        (
            [
                "Hotel Seeblick",
                "",
                "",
                "",
                "Orr Consulting Ltd",
                "2 Kiln Lane",
                "Leeds LS1 4AB",
                "",
                "Invoice 31",
                "Arrival: 1 March 2026",
                "Departure: 4 March 2026",
                "Date: 4 March 2026",
                "Total|EUR 300.00",
            ],
            {"sender": "Hotel Seeblick", "date": "2026-03-04"},
        ),
    ],
)
def test_the_right_value_is_taken(tmp_path, lines, expected):
    fields = describe([columns(tmp_path, lines)], None).fields
    assert {key: getattr(fields, key) for key in expected} == expected


def test_a_field_is_sure_or_is_to_be_checked(tmp_path):
    fields = describe([columns(tmp_path, [*FIRM, "Invoice 31", "About 12.00", "About 21.00"])], None).fields
    assert {"date", "total"} <= set(fields.to_check)
    for key in ("sender", "kind", "reference", "total", "currency"):
        assert (key in fields.confidence) == (getattr(fields, key) is not None)
        assert key in fields.to_check or fields.confidence.get(key, 1) >= shipped().sure


def test_both_readings_of_a_date_that_nothing_settles_are_offered(tmp_path):
    fields = describe([columns(tmp_path, ["Date 03/09/2026"])], None).fields
    assert (fields.date, {each.value for each in fields.alternatives["date"]}) == (None, {"2026-03-09", "2026-09-03"})


@pytest.mark.parametrize(
    ("line", "name"),
    [("Mr Ivo Maddingley", "Ivo Maddingley"), ("MADDINGLEY, Hester", "Hester Maddingley"), ("Ann Orr", None)],
)
def test_the_addressee_is_one_of_the_owners_names(tmp_path, line, name):
    household = Household(names=["Hester Maddingley", "Ivo Maddingley"])
    assert describe([columns(tmp_path, [*FIRM, line])], None, household=household).fields.addressee == name


@pytest.mark.parametrize("text", ["Rechnungsnummer", "RECHNUNGS-NR.", "Rechnung Nurnmer Nummer", "R E C H N U N G Nr"])
def test_a_label_is_known_however_it_is_spelt(text):
    assert {"invoice", "number"} <= {hit.cue for hit in cues_in(text, "de")}


def test_any_day_is_found_in_any_usual_form():
    chance = random.Random(1)
    forms = ["%d.%m.%Y", "%d/%m/%y", "%m/%d/%Y", "%Y-%m-%d", "%d %B %Y", "%b %d, %Y", "%d-%b-%y", "%b%d'%y"]
    for _ in range(500):
        day = datetime.date(2001, 1, 1) + datetime.timedelta(days=chance.randrange(9000))
        text = (
            chance.choice(["", "Date: ", "No 12 "])
            + day.strftime(chance.choice(forms))
            + chance.choice(["", ".", " 14:02", ":"])
        )
        assert any(day.isoformat() in each.days.values() for each in dates_in(text)), text


def test_any_amount_is_found_in_any_usual_form(tmp_path):
    chance = random.Random(1)
    amounts = [f"{int(10 ** chance.uniform(0, 9)) / 100:.2f}" for _ in range(40)]
    marks = [str.maketrans(",.", each) for each in (",.", ".,", " ,", "'.")]
    lines = [
        f"Item|{chance.choice(['', '$', 'EUR '])}{f'{float(each):,.2f}'.translate(chance.choice(marks))}"
        for each in amounts
    ]
    assert set(amounts) <= {each.value for each in find_amounts(Sheet([columns(tmp_path, lines)]))}
