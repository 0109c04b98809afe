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
    assert [home.add(*each)["paper"] for each in files.items()] == ["shred", "none", "rescan", "shred"]
    home.api("documents/4", "PATCH", keep=True)
    for verdict, id in {"shred": 1, "none": 2, "rescan": 3, "keep": 4}.items():
        assert [each["id"] for each in home.api(f"documents?paper={verdict}")["documents"]] == [id]
    pile = home.json("pile")
    assert ([(each["position"], each["id"]) for each in pile["documents"]], pile["to_shred"]) == ([(2, 3), (3, 4)], 1)
    assert home.run("pile").stdout.count("no second copy") == 1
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
    home.configure(upkeep={"backup_to": "backups"}).start()
    assert home.add("a.png", paper.scan(paper.BILL))["paper"] == "wait"
    home.run("backup", "elsewhere")
    assert home.finished(1)["paper"] == "wait"
    home.run("backup")
    assert (home.finished(1)["paper"], home.add("b.png", paper.scan(paper.LETTER))["paper"]) == ("shred", "wait")
    home.post("documents/merge", ids=[1, 2])
    assert home.finished(1)["paper"] == "wait"


def test_a_better_scan_takes_the_place_of_a_poor_one_and_keeps_its_details(home):
    home.start().add("poor.png", CUT)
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
