"""Whether the paper may go."""

import json
import shutil
from pathlib import Path

import pytest
from support import paper

WHOLE = paper.image([*paper.BILL, *paper.LETTER], size=(420, 240))
CUT = paper.encoded(WHOLE.crop((0, 0, 470, 500)))


@pytest.mark.parametrize("heading", ["Birth Certificate", "Last Will and Testament", "Geburtsurkunde", "Gift voucher"])
def test_an_original_is_kept_until_the_owner_says_otherwise(home, heading):
    document = home.start().add("a.png", paper.scan([heading, "Hester Maddingley", "12 March 2026"]))
    assert (document["paper"], len(document["shred_blockers"])) == ("keep", 1)
    home.run("edit", 1, "--no-keep")
    assert (home.finished(1)["paper"], home.finished(1)["shred_blockers"]) == ("shred", [])


def test_a_town_that_is_spelt_nearly_like_a_deed_makes_no_original(home):
    assert home.start().add("a.png", paper.scan(["Mill Lane Allotments", "Leeds", *paper.LETTER]))["paper"] == "shred"


def test_each_verdict_is_a_filter_and_the_pile_is_in_feeding_order(home):
    home.start()
    files = {
        "a.png": paper.scan(paper.BILL),
        "b.pdf": paper.digital(paper.BILL),
        "c.png": CUT,
        "d.png": paper.scan(paper.LETTER),
    }
    added = [(home.add_poor if content is CUT else home.add)(name, content) for name, content in files.items()]
    assert [each["paper"] for each in added] == ["shred", "none", "rescan", "shred"]
    home.api("documents/4", "PATCH", keep=True)
    for verdict, id in {"shred": 1, "none": 2, "rescan": 3, "keep": 4}.items():
        assert [each["id"] for each in home.api(f"documents?paper={verdict}")["documents"]] == [id]
    pile = home.json("pile")
    assert ([(each["position"], each["id"]) for each in pile["documents"]], pile["to_shred"]) == ([(2, 3), (3, 4)], 1)
    left, _, right, _ = home.page(3)["damaged_at"]
    assert 0.9 < left < right


def test_the_owners_kinds_and_labels_are_kept_also_among_what_is_filed(home):
    home.start().add("a.png", paper.scan(paper.BILL))
    home.add("b.png", paper.scan(paper.LETTER))
    home.stop()
    home.configure(shredding={"keep_kinds": ["Invoice"], "keep_labels": ["tax"]}).start()
    assert home.when(1, lambda each: each["paper"] == "keep")["shred_blockers"] == ["You keep every invoice."]
    assert home.api("documents/2", "PATCH", labels=["Tax"])["paper"] == "keep"


def test_paper_waits_for_the_backup_that_the_owner_has_set_up(home):
    home.configure(upkeep={"backup_to": "backups"}, shredding={"own_backup": False}).start()
    assert home.add("a.png", paper.scan(paper.BILL))["paper"] == "wait"
    home.run("backup", "elsewhere")
    assert home.finished(1)["paper"] == "wait"
    home.run("backup")
    assert (home.finished(1)["paper"], home.add("b.png", paper.scan(paper.LETTER))["paper"]) == ("shred", "wait")
    home.post("documents/merge", ids=[1, 2])
    assert home.finished(1)["paper"] == "wait"


def test_paper_waits_for_a_second_copy_until_the_owner_says_that_there_is_one(home):
    home.configure(shredding={"own_backup": False}).start()
    document = home.add("a.png", paper.scan(paper.BILL))
    assert (document["paper"], "only copy" in document["shred_blockers"][0]) == ("wait", True)
    assert home.run("pile").stdout.count("Pull 1 of 1 sheet.") == 1
    assert home.api("own-backup", "PUT", own_backup=True)["second_copy"] == "own"
    assert home.finished(1)["paper"] == "shred"
    home.stop()
    home.remove_database()
    assert home.start().add("b.png", paper.scan(paper.LETTER))["paper"] == "shred"
    home.api("own-backup", "PUT", own_backup=False)
    assert [home.finished(id)["paper"] for id in (1, 2)] == ["wait", "wait"]


def test_a_backup_by_hand_is_a_second_copy_of_what_it_holds(home):
    home.configure(shredding={"own_backup": False}).start().add("a.png", paper.scan(paper.BILL))
    home.run("backup", "elsewhere")
    assert home.api("pile")["note"] is None
    assert (home.finished(1)["paper"], home.add("b.png", paper.scan(paper.LETTER))["paper"]) == ("shred", "wait")


def test_reading_once_judges_the_scan_alone(home):
    home.configure(shredding={"own_backup": False})
    assert home.read({"a.png": paper.scan(paper.BILL)})["a.png"]["paper"] == "shred"


@pytest.mark.parametrize(
    "behind",
    [
        ["Harbour Bank plc", "Pay to the order of", "Hester Maddingley", "One hundred and twenty pounds only"],
        ["Tenancy Agreement", "This agreement is made between the landlord", "and the tenant of 8 Mill Road."],
        ["Vehicle Registration Certificate", "Registered keeper: Hester Maddingley", "Make: Volvo"],
    ],
    ids=["cheque", "lease", "registration"],
)
def test_paper_is_kept_if_any_page_may_be_an_original(home, behind):
    home.configure(filing={"find_documents": False}).start()
    document = home.add("a.pdf", paper.scanned_pdf(paper.BILL, behind))
    assert document["paper"] == "keep"
    assert home.api("documents/1", "PATCH", kind="invoice")["shred_blockers"][0].count("page 2 may be") == 1


def test_a_photo_is_not_faulted_for_a_page_that_is_yet_to_be_taken(home):
    assert home.start().add("a.png", paper.scan([*paper.LETTER, "Page 1 of 2"]))["paper"] == "rescan"
    assert home.api("documents/1/scan") == {"judged": True, "faults": [], "unsure": []}


@pytest.mark.parametrize("is_accepted", [False, True])
def test_a_better_scan_is_offered_as_one_and_not_as_a_duplicate_to_delete(home, is_accepted):
    home.start().add("poor.png", CUT)
    if is_accepted:
        home.run("accept", 1)
    home.add("better.png", paper.encoded(WHOLE))
    [question] = [each for each in home.finished(2)["findings"] if each["severity"] == "question"]
    assert (question["code"], question["other"], home.api("documents/2/replace")["poorer"]) == ("better_scan", 1, [1])
    home.run("replace", 1, 2)
    assert (home.finished(1)["paper"], home.finished(1)["findings"]) == ("shred", [])
    assert home.finished(1)["name"] == "better.png"
    home.run("undo", 1)
    assert home.finished(1)["name"] == "poor.png"


def test_next_months_bill_is_no_better_scan(home):
    home.start().add("march.png", paper.scan([*paper.BILL, "Page 1 of 2"]))
    home.add("april.png", paper.scan([line.replace("March", "April") for line in paper.BILL]))
    home.add("march again.png", paper.scan(paper.BILL))
    for id in (1, 2, 3):
        home.post(f"documents/{id}/confirm")
    assert home.api("documents/1/replace")["better"] == [3]


def test_one_page_is_no_better_scan_of_two(home):
    home.configure(filing={"find_documents": False}).start()
    home.add("poor.pdf", paper.stack(WHOLE, WHOLE.crop((0, 0, 470, 500))))
    home.add("part.png", paper.encoded(WHOLE))
    assert home.api("documents/2/replace")["poorer"] == []
    assert "better_scan" not in [each["code"] for each in home.finished(2)["findings"]]


def test_a_better_scan_takes_the_place_of_a_poor_one_and_keeps_its_details(home):
    home.start().add_poor("poor.png", CUT)
    home.api("documents/1", "PATCH", title="Mine", labels=["Tax"])
    home.add("other.png", paper.scan(["Quayside Glass Ltd", "Invoice 7", "Total 12.00"]))
    home.add("better.png", paper.encoded(WHOLE))
    assert (home.api("documents/1/replace")["better"], home.api("documents/3/replace")["poorer"]) == ([3], [1])
    home.run("replace", 1, 3)
    replaced = home.finished(1)
    assert (replaced["paper"], replaced["title"], replaced["labels"], replaced["page_count"]) == (
        "shred",
        "Mine",
        ["Tax"],
        1,
    )
    assert home.finished(3)["absorbed_by"] == 1
    home.run("undo", 1)
    assert [home.finished(id)["paper"] for id in (1, 3)] == ["rescan", "shred"]
    home.run("accept", 1)
    assert home.finished(1)["paper"] == "shred"


def test_a_page_that_goes_on_overleaf_needs_its_back(home):
    document = home.start().add("a.png", paper.scan([*paper.LETTER, "Continued overleaf"]))
    assert (document["paper"], home.api("status")["to_review"]) == ("rescan", 1)
    assert home.add("b.pdf", paper.scanned_pdf([*paper.LETTER, "Continued overleaf"], paper.BILL))["paper"] == "shred"


def test_a_document_of_an_earlier_release_is_judged_anew_and_keeps_its_text_and_name(home):
    stored = Path(__file__).parents[2] / "format_2"
    for part in ("archive", "state"):
        shutil.copytree(stored / part, home.root / part)
    before = json.loads((stored / "archive/2026/2026-03-12 Northfield Water Ltd - Water bill.json").read_bytes())
    waiting = home.start().api("documents/1")
    assert (waiting["paper"], waiting["shred_blockers"]) == ("wait", before["shred_blockers"])
    home.post("resume")
    home.when(1, lambda each: each["paper"] == "shred")
    after = home.finished(1)
    assert [after[key] for key in ("files", "title", "total")] == [before[key] for key in ("files", "title", "total")]
    assert after["pages"][0]["text"] == before["pages"][0]["text"]
