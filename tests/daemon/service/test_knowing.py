"""What follows from knowing what a paper is: learnt titles, periods, names, and finding by meaning."""

import datetime
import random

import pytest
from support import post

from scanward.daemon.archive.names import stem_for
from scanward.daemon.config.name_template import DEFAULT_TEMPLATE
from scanward.daemon.fields.lexicon import languages
from scanward.daemon.model.fields import Fields
from scanward.daemon.model.forms import title_for
from scanward.daemon.pipeline import jobs
from scanward.daemon.service import details, due, household, questions
from scanward.daemon.service.listing import Listing

POWER = ["Stadtwerke Lindenau GmbH", "Stromrechnung", "Datum 12.03.2026", "Verbrauch 310 kWh", "Gesamtbetrag 92,40 €"]


def water_bill(number, month):
    lines = ["Northfield Water Ltd", "Tel 0113 496 0101", f"Invoice {number}", f"Date 12 {month} 2026"]
    return [*lines, "Supply and sewerage for 8 Mill Road", f"Total £{number}.20"]


WATER_LETTER = [post.LETTER[0].replace("Ashby Housing Association", "Northfield Water Ltd"), "Tel 0113 496 0101"]
WATER_LETTER += post.LETTER[2:]


def hits(desk, words):
    return questions.search(desk.service, Listing.parse([("q", words)]))["hits"]


def found_by(desk, words):
    return questions.every_id(desk.service, Listing.parse([("q", words)]))


async def test_a_title_and_a_kind_follow_to_the_same_senders_same_form_and_to_no_other_paper(desk):
    teacher = await desk.add(water_bill(41, "March"))
    await desk.set(teacher, title="Cottage water March 2026", kind="utility", labels=["Cottage"])
    pupil = desk.json(await desk.add(water_bill(42, "April")))
    assert (pupil["title"], pupil["kind"], pupil["labels"]) == ("Cottage water April 2026", "utility", [])
    assert pupil["learnt"] == {"title": teacher, "kind": teacher}
    assert not {"title", "kind"} & set(pupil["to_check"])
    stranger = ["Quayside Glass Ltd", "Tel 0113 496 0909", *water_bill(43, "May")[2:]]
    for lines in (WATER_LETTER, stranger):
        assert desk.json(await desk.add(lines))["learnt"] == {}


async def test_the_latest_title_wins_and_what_was_filed_before_it_stays(desk):
    first, second = [await desk.add(water_bill(number, "March")) for number in (41, 42)]
    await desk.set(second, title="Old")
    await desk.set(second, title="Water")
    await details.look_again(desk.service, first)
    assert desk.json(await desk.add(water_bill(43, "May")))["title"] == "Water"
    assert desk.json(first)["title"] != "Water"


async def test_a_confirmed_title_brings_no_old_month_along(desk):
    await details.confirm(desk.service, await desk.add(post.PAYSLIP))
    april = [line.replace("March", "April") for line in post.PAYSLIP]
    assert desk.json(await desk.add(april))["title"] == "Earnings Statement, April 2026"


def test_a_title_never_takes_a_number_to_a_paper_that_lacks_it():
    chance = random.Random(1)
    months = [[datetime.date(2026, month, 1).strftime("%B") for month in range(1, 13)]]
    for _ in range(200):
        old, new = (datetime.date(2020, 1, 1) + datetime.timedelta(chance.randrange(2000)) for _ in range(2))
        teacher, pupil = Fields(date=str(old), reference="A-1"), Fields(date=str(new), reference="B-2")
        assert title_for(f"Rent {old:%B %Y} (A-1)", teacher, pupil, "", months) == f"Rent {new:%B %Y} (B-2)"
        assert title_for("Flat 12", teacher, pupil, "for flat 12", months) == "Flat 12"
        assert title_for("Refund of 77", teacher, pupil, "for flat 12", months) is None


async def test_an_undated_tax_form_is_filed_and_found_under_its_year(desk):
    id = await desk.add(post.TAX_FORM)
    await desk.add(post.STATEMENT)
    assert stem_for(desk.service.document(id), DEFAULT_TEMPLATE).startswith("2025/")
    assert stem_for(desk.service.document(id), "{period_start} {period_end}") == "2025-01-01 2025-12-31"
    assert found_by(desk, "date:2025") == found_by(desk, "period:2025-06") == [id]
    assert found_by(desk, "period:2024") == []


async def test_an_unsure_value_stays_out_of_the_name_until_it_is_confirmed(desk):
    id = await desk.add(water_bill(41, "March"))
    async with desk.service.changing(id) as document:
        document.found.to_check = ["sender", "date", "title"]
    assert stem_for(desk.service.document(id), DEFAULT_TEMPLATE) == f"Undated/{id}"
    await details.confirm(desk.service, id)
    assert stem_for(desk.service.document(id), DEFAULT_TEMPLATE).startswith("2026/2026-03-12 Northfield Water Ltd - ")


async def test_a_policy_reminds_a_month_before_it_ends_unless_its_renewal_has_come(desk):
    id = await desk.add(post.policy("May 1, 2026", "May 1, 2027"))

    def entries(today):
        return [(each.document, each.day) for each in due.entries(desk.service, datetime.date.fromisoformat(today))]

    assert entries("2027-01-01") == [(id, "2027-03-31")]
    assert entries("2027-04-10") == [(id, "2027-05-01")]
    assert entries("2027-05-02") == []
    renewal = await desk.add(post.policy("May 1, 2027", "May 1, 2028"))
    assert entries("2027-04-10") == [(renewal, "2028-03-31")]


@pytest.mark.parametrize(
    ("word", "lines"), [("doctor", post.DISCHARGE), ("electricity", POWER), ("salary", post.PAYSLIP)]
)
async def test_a_word_finds_papers_by_their_meaning_after_exact_hits_and_only_in_a_search(desk, word, lines):
    ids = [await desk.add(each) for each in (post.DISCHARGE, POWER, post.PAYSLIP, post.LETTER)]
    meant = ids[(post.DISCHARGE, POWER, post.PAYSLIP).index(lines)]
    exact = await desk.add([f"Ask about the {word} on Tuesday, and buy stamps."])
    found = [(hit["document"], hit["near"], hit["by_meaning"]) for hit in hits(desk, word)]
    assert found == [(exact, False, False), (meant, True, True)]
    assert found_by(desk, word) == [exact]
    assert [hit["document"] for hit in hits(desk, f'"{word}"')] == [exact]
    assert hits(desk, f"{word} label:none") == []


async def test_no_user_finds_anothers_paper_by_meaning(desk):
    await desk.add(post.DISCHARGE, owner="ann")
    for user, count in (("ann", 1), ("bob", 0)):
        asked = questions.search(desk.service.asked_by(user, {}), Listing.parse([("q", "doctor")]))
        assert len(asked["hits"]) == count


async def test_a_kind_is_searched_as_a_word(desk):
    id = await desk.add(post.PAYSLIP)
    assert found_by(desk, "payslip") == [id]


async def test_a_members_name_is_an_addressee_and_no_sender(desk):
    household.set_names(desk.service, ["Hester Maddingley", " "])
    found = desk.json(await desk.add(["Hester Maddingley", "8 Mill Road", "Invoice 4", "Total 8.00"]))
    assert (found["addressee"], found["sender"]) == ("Hester Maddingley", None)
    assert household.names(desk.service) == ["Hester Maddingley"]


async def test_a_bug_in_finding_fields_leaves_the_text_filed(desk, monkeypatch):
    monkeypatch.setattr(jobs, "describe", lambda *_: [][0])
    id = await desk.add(post.LETTER)
    assert desk.json(id)["state"] == "done"
    assert found_by(desk, "painters") == [id]


@pytest.mark.parametrize(
    ("title", "fitted"),
    [
        ("Power November 2025", "Power December 2025"),
        ("Power bill of December 2025", "Power bill of January 2026"),
        ("Power Nov 2025", "Power Dec 2025"),
        ("Power 11/2025", "Power 12/2025"),
        ("Dr November invoice", "Dr November invoice"),
        ("Power June 2025", None),
    ],
)
def test_a_titles_month_and_year_move_together(title, fitted):
    teacher = Fields(date="2025-12-03", period_start="2025-11-01", period_end="2025-11-30")
    pupil = Fields(date="2026-01-05", period_start="2025-12-01", period_end="2025-12-31")
    assert title_for(title, teacher, pupil, "Dated 05/11/2025", [languages()["en"]["months"]]) == fitted


async def test_a_month_stays_in_the_papers_language(desk):
    await desk.set(await desk.add([line.replace("03.", "04.") for line in POWER]), title="Strom April 2026")
    assert desk.json(await desk.add([line.replace("03.", "05.") for line in POWER]))["title"] == "Strom Mai 2026"


async def test_a_learnt_kind_brings_its_own_fields(desk):
    await desk.set(await desk.add(post.bill(1, heading="Credit note")), kind="invoice")
    pupil = desk.json(await desk.add(post.bill(2, "50.00", heading="Credit note")))
    assert (pupil["kind"], pupil["total"], pupil["iban"]) == ("invoice", "50.00", post.WATER)


async def test_a_title_outlives_many_other_corrections(desk):
    await desk.set(await desk.add(water_bill(41, "March")), title="Water")
    for number in range(42, 49):
        await desk.set(await desk.add(water_bill(number, "April")), total="1.00")
    assert desk.json(await desk.add(water_bill(50, "May")))["title"] == "Water"


async def test_what_was_only_confirmed_in_an_earlier_release_teaches_no_kind_and_no_title(desk):
    old = await desk.add(post.PAYSLIP)
    async with desk.service.changing(old) as document:
        document.found.kind, document.found.title, document.found.form = "receipt", None, ""
    await details.confirm(desk.service, old)
    new = desk.json(await desk.add([line.replace("March", "April") for line in post.PAYSLIP]))
    assert (new["kind"], new["title"]) == ("payslip", "Earnings Statement, April 2026")
