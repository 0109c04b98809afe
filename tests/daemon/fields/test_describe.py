"""Titles, dates, totals and file names."""

import json
import random
from dataclasses import replace
from pathlib import PurePosixPath

import pytest
from support import paper
from support.records import new_document, page_of

from scanward.daemon.archive.names import stem_for
from scanward.daemon.config.name_template import DEFAULT_TEMPLATE
from scanward.daemon.fields import prompt
from scanward.daemon.fields.claims import claims_in
from scanward.daemon.fields.describe import describe
from scanward.daemon.model.fields import Fields
from scanward.daemon.model.page import Original
from scanward.daemon.sources import sheets
from scanward.daemon.text.view import view_of


@pytest.fixture
def pages(tmp_path):
    def of(lines):
        (path := tmp_path / "page.pdf").write_bytes(paper.digital(lines, size=(595, 842)))
        return [view_of(page_of(sheets.contents(Original(path), 0).lines))]

    return of


@pytest.mark.parametrize(
    ("lines", "order", "date"),
    [
        (["Due date: 30 April 2026", "Invoice date: 12 March 2026"], None, "2026-03-12"),
        (["Date of birth: 4 May 1970", "Pay by 30 April 2026"], None, None),
        (["Geburtsdatum 04.05.1970", "Berlin, den 3. März 2026"], None, "2026-03-03"),
        (["Paris, le 1er août 2025"], None, "2025-08-01"),
        (["Madrid, 9 de septiembre de 2026"], None, "2026-09-09"),
        (["Datum: 5 mei 2026"], None, "2026-05-05"),
        (["March 12, 2026"], None, "2026-03-12"),
        (["Date 03/09/2026"], "DMY", "2026-09-03"),
        (["Date 03/09/2026"], "MDY", "2026-03-09"),
        (["Date 03/09/2026"], None, None),
        (["Date 23/09/2026"], None, "2026-09-23"),
        (["Date 00/09/2026", "Version 1.2.2026.4"], "DMY", None),
    ],
)
def test_dates(pages, lines, order, date):
    assert describe(pages(lines), order).fields.date == date


@pytest.mark.parametrize(
    ("lines", "total", "currency"),
    [
        (["Subtotal 100.00", "Total VAT 20.00", "Total 120.00", "Cash 150.00"], "120.00", None),
        (["Gesamtbetrag 1.234,56 EUR"], "1234.56", "EUR"),
        (["Total TTC 1 234,50 EUR"], "1234.50", "EUR"),
        (["Amount due by June 5, 2026 $1,050.10"], "1050.10", "USD"),
        (["Call 0800 123.45 for help"], None, None),
    ],
)
def test_totals(pages, lines, total, currency):
    fields = describe(pages(lines), None).fields
    assert (fields.total, fields.currency) == (total, currency)


def describe_by_model(pages, answer):
    return describe(pages, None, claims_in(answer, pages, describe(pages, None).fields)).fields


def test_a_model_chooses_among_what_was_found_and_writes_no_value(pages):
    page = pages(["Northfield Water Ltd", "Water bill", "Either 184.62", "or else 148.62"])
    found = describe(page, None).fields
    assert "total" in found.to_check
    assert {"184.62", "148.62"} <= set(prompt.schema(found)["properties"]["total"]["enum"])
    for total in ("184.62", "148.62"):
        fields = describe_by_model(page, json.dumps({"total": total, "summary": f"Water bill of {total}"}))
        assert (fields.total, fields.evidence["total"].text, fields.summary) == (total, total, f"Water bill of {total}")
        assert "total" in fields.to_check or total == found.total
    claims = {"sender": "Water bill", "date": "2026-03-13", "total": "1e9999999999999999", "summary": "Water took 999"}
    for answer in (json.dumps(claims), "no JSON", '{"total": [1], "tags": 3, "title": {"a"'):
        assert describe_by_model(page, answer) == found


@pytest.mark.parametrize(("title", "taken"), [("Your Water Meter", "your water meter"), ("Water Meter Acme", None)])
def test_a_models_title_is_words_of_the_page(pages, title, taken):
    page = pages(["we took a reading of your water meter today, and all is well with it."])
    assert claims_in(json.dumps({"title": title}), page, Fields()).title == taken


def test_any_text_is_described_without_error_and_from_the_page(pages):
    chance = random.Random(1)
    pieces = ["Total", "Date", "12", "03", "2026", "1.234", "56", "March", "EUR", "$", *" .,/-:  "]
    for _ in range(150):
        lines = ["".join(chance.choices(pieces, k=12)) for _ in range(3)]
        lines.insert(chance.randrange(4), chance.choice(["Invoice date: 12 March 2026", "Amount due 56.12"]))
        fields = describe(pages(lines), "DMY").fields
        assert fields.evidence or fields.to_check
        for evidence in fields.evidence.values():
            assert evidence.text.replace(" ", "") in "".join(lines).replace(" ", "")


def test_any_title_gives_a_name_that_is_safe_on_a_share():
    chance, document = random.Random(1), new_document()
    pieces = [*'/\\:*?"<>|.. \0\n-~{}', "..", "CON", "originals", "账" * 90, "\u202e"]
    for _ in range(1000):
        title, sender = ("".join(chance.choices(pieces, k=chance.randrange(5))) for _ in range(2))
        for template in (DEFAULT_TEMPLATE, "{sender}/{title}"):
            parts = PurePosixPath(stem_for(replace(document, found=Fields(title=title, sender=sender)), template)).parts
            assert parts[:-1] != ("originals",)
            for part in parts:
                assert part == part.strip(" .") != "CON"
                assert 0 < len(part.encode()) < 240
                assert not set(part) & set('/\\:*?"<>|\0\n\u202e')
