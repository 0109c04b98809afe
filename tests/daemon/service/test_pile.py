"""The pile: which sheets to pull, and the scans to look at."""

from dataclasses import replace

import pytest
from support import paper
from support.household import User

from scanward.daemon.config.loading import load
from scanward.daemon.db.store import Store
from scanward.daemon.model.sheets import sheets_in

WILL = ["Last Will and Testament", "Hester Maddingley", "12 March 2026"]


def letter(word):
    return [f"A letter about the {word}.", *paper.LETTER]


def pulled(home, query=""):
    pile = home.api(f"pile{query}")
    lost = [each["position"] for each in pile["without_scan"]]
    return {each["id"]: each["sheets"] for each in pile["documents"]}, lost, pile["sheets"]


@pytest.fixture
def whole_files(home):
    return home.configure(filing={"find_documents": False}).start()


@pytest.mark.parametrize(
    ("sides", "blank", "sheets"), [(3, [], 3), (4, [], 4), (4, [1], 2), (4, [2, 3], 2), (4, [2], 4), (3, [1], 3)]
)
def test_blank_backs_show_that_both_sides_were_scanned(sides, blank, sheets):
    assert len(sheets_in(sides, blank)) == sheets


def test_it_counts_sheets_and_not_documents_or_downloads(whole_files):
    home = whole_files
    home.add("three.pdf", paper.scanned_pdf(letter("wall"), letter("gate"), letter("roof")))
    home.add("locked.pdf", paper.locked(paper.letter("tax"), "secret"))
    home.add("digital.pdf", paper.letter("rent"))
    home.add("duplex.pdf", paper.scanned_pdf(letter("shed"), [], letter("pond"), letter("lawn")))
    home.add("will.png", paper.scan(WILL))
    assert pulled(home) == ({5: [6]}, [], 6)
    assert "Pull 1 of 6 sheets. The rest can go." in home.run("pile").stdout


def test_backs_from_a_second_pass_are_no_more_sheets(whole_files):
    home = whole_files
    home.add("fronts.pdf", paper.scanned_pdf(letter("wall"), letter("gate")))
    home.add("backs.pdf", paper.scanned_pdf(letter("roof"), letter("shed")))
    home.add("will.png", paper.scan(WILL))
    home.post("documents/merge", ids=[1, 2], duplex=True)
    home.finished(1)
    assert pulled(home) == ({3: [3]}, [], 3)
    home.api("documents/1/order", "PUT", pages=[1, 3, 4])
    home.finished(1)
    assert pulled(home) == ({3: [3]}, [1], 3)


def test_a_sheet_whose_scan_is_deleted_is_pulled_and_keeps_its_place(whole_files):
    home = whole_files
    home.add("two.pdf", paper.scanned_pdf(letter("wall"), letter("gate")))
    home.add("will.png", paper.scan(WILL))
    home.api("documents/1", "DELETE")
    assert pulled(home) == ({2: [3]}, [1, 2], 3)
    home.post("documents/purge", ids=[1])
    assert pulled(home) == ({2: [3]}, [1, 2], 3)
    assert "Its scan was deleted." in home.run("pile").stdout


def test_the_order_is_that_of_feeding_however_the_pages_are_arranged(whole_files):
    home = whole_files
    home.add("stack.pdf", paper.scanned_pdf(letter("wall"), letter("gate"), letter("roof"), letter("shed")))
    home.add("next.png", paper.scan(letter("pond")))
    home.post("documents/1/split", before=[3])
    home.finished(1)
    home.post("documents/1/split", before=[2])
    for id in (1, 2, 3, 4):
        home.finished(id)
    home.api("documents", "PATCH", ids=[2, 3, 4], keep=True)
    assert list(pulled(home)[0].items()) == [(4, [2]), (3, [3, 4]), (2, [5])]
    home.api("documents/3/order", "PUT", pages=[2])
    home.finished(3)
    assert pulled(home) == ({4: [2], 3: [4], 2: [5]}, [3], 5)


def test_a_batch_lasts_until_it_is_closed_and_closing_spares_what_came_since(home):
    home.start().add("a.png", paper.scan(WILL))
    seen = home.api("pile")
    home.add("b.png", paper.scan(letter("wall")))
    closed = home.post("pile/close", until=seen["until"])
    assert (closed["sheets"], closed["documents"], pulled(home, "?arrived=today")) == (1, [], ({1: [1]}, [], 2))
    home.post(f"actions/{closed['action']}/undo")
    assert "Pull 1 of 2 sheets" in home.run("pile", "--close").stdout
    assert "No paper has come since the last batch." in home.run("pile").stdout


def test_a_look_is_no_review_and_each_answer_ends_it(home):
    home.start()
    for left in (700, 500):
        assert home.add(f"{left}.png", paper.ink_without_text(left))["paper"] == "look"
    first, second = home.api("pile")["looks"]
    assert (first["document"], first["page"], first["places"], home.api("status")["to_review"]) == (
        1,
        1,
        [[0, 0, 1, 1]],
        0,
    )
    home.post("documents/1/pages/1/look", legible=True, based_on=first["version"])
    answered = home.post("documents/2/pages/1/look", legible=False, based_on=second["version"])
    assert ([home.finished(id)["paper"] for id in (1, 2)], home.api("pile")["looks"]) == (["shred", "rescan"], [])
    home.post("documents/2/pages/1/look", status=409, legible=True)
    home.post(f"actions/{answered['action']}/undo")
    assert home.finished(2)["paper"] == "look"
    home.run("accept", 2)
    assert home.finished(2)["paper"] == "shred"


def test_a_removed_page_is_pulled_though_it_came_alone_and_a_replaced_one_has_moved(whole_files):
    home = whole_files
    for word in ("wall", "gate", "roof", "shed"):
        home.add(f"{word}.png", paper.scan(letter(word)))
    home.post("documents/merge", ids=[1, 2])
    home.finished(1)
    home.api("documents/1/order", "PUT", pages=[1])
    home.finished(1)
    assert pulled(home) == ({}, [2], 4)
    home.run("replace", 3, 4)
    home.finished(3)
    assert pulled(home) == ({}, [2], 3)


def test_a_sheet_that_was_given_to_another_user_is_pulled_without_its_name(home):
    ann, bob = User(home, "ann"), User(home, "bob")
    home.start().drop("will.png", paper.scan(WILL))
    home.wait(lambda: ann.api("documents")["count"])
    ann.finished(1)
    ann.api("documents/1", "PATCH", owner="ann")
    pile = bob.api("pile")
    assert (pile["sheets"], pile["sheets_to_shred"], pile["documents"]) == (1, 0, [])
    assert pile["without_scan"] == [{"position": 1, "reason": "Its scan belongs to another user."}]


def as_release_3_judged_them(home):
    """Leave every page as safe to shred, with a verdict that is out of date."""
    home.stop()
    with Store(home.state / "scanward.db", write=True) as store:
        for document in store.documents.every():
            page = store.pages.get(document.id, 1)
            page.evidence = replace(page.evidence, concerns=[], damaged_at=None, is_verdict_current=False)
            store.pages.save(document, page)
            document.arrival.is_fed = False
            store.commit(document, load(home.config).setup, refile=False, is_filed=True)
            assert document.status.paper == "shred"


def test_the_owner_is_told_once_which_earlier_scans_are_no_longer_safe(home):
    home.start().add("sound.png", paper.scan(paper.BILL))
    home.add("unclear.png", paper.ink_without_text(700))
    as_release_3_judged_them(home)
    home.start().wait(lambda: "Their ids: 2." in home.log.read_text())
    pile = home.api("pile")
    assert ([each["id"] for each in pile["judged_again"]], [each["document"] for each in pile["looks"]]) == ([2], [2])
    assert [home.finished(id)["paper"] for id in (1, 2)] == ["shred", "look"]
    home.post("pile/close", until=pile["until"])
    assert "1 may need the paper" in home.api("status")["notes"][0]
    closing = home.post("pile/close", until=pile["until"], judged_again=[2])
    assert home.api("pile")["judged_again"] == []
    home.post(f"actions/{closing['action']}/undo")
    assert "judged again" in home.run("pile", "--close").stdout
    assert (home.api("status")["notes"], home.api("pile")["judged_again"]) == ([], [])
