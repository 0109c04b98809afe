"""A correction reaches every file, can be undone, and survives a reread."""

import pymupdf
from support import paper
from support.disputes import add_dispute


def places_with(home, id, word):
    home.wait(lambda: home.is_filed(home.api(f"documents/{id}")))
    document = home.finished(id)
    files = {kind: home.archive / name for kind, name in document["files"].items()}
    texts = {
        "json": document["pages"][0]["text"],
        "markdown": files["markdown"].read_text().partition("<!-- page")[2],
        "pdf": pymupdf.open(files["pdf"])[0].get_text(),
        "search": word * ((id, 1) in home.search(word)),
    }
    return {place for place, text in texts.items() if word in text}


EVERYWHERE = {"json", "markdown", "pdf", "search"}


def test_settling_a_dispute(home, stand_in):
    document = add_dispute(home, stand_in)
    assert document["shred_blockers"] == ["Open doubts: page 1."]
    assert home.search("184.62") == home.search("134.62") == [(1, 1)]
    (doubt,) = home.api("review")["doubts"]

    assert home.post("documents/1/pages/1/settle", start=doubt["start"], text="154.62")["verdict"] == "corrected"
    assert places_with(home, 1, "154.62") == EVERYWHERE
    assert places_with(home, 1, "134.62") == set()
    assert (home.finished(1)["total"], home.finished(1)["shred_blockers"]) == ("154.62", [])
    home.api("documents/1/pages/1/settle", "POST", 404, start=doubt["start"], text="again")

    home.post("documents/1/reread")
    assert places_with(home, 1, "154.62") == EVERYWHERE
    home.post("documents/1/undo")
    assert places_with(home, 1, "154.62") == set()
    assert home.finished(1)["pages"] == document["pages"]


def test_settling_one_word_does_not_vouch_for_a_truncated_file(home, stand_in):
    home.attach(stand_in("\n\n".join(paper.BILL))).start().add("cut.png", paper.encoded(paper.smudged_bill())[:-6])
    home.post("documents/1/pages/1/settle", start=home.api("review")["doubts"][0]["start"], text="184.62")
    assert "ends too early" in home.finished(1)["shred_blockers"][0]
    home.post("documents/1/pages/1/approve")
    assert home.finished(1)["shred_blockers"] == []


def test_editing_a_pages_text(shared_daemon):
    home = shared_daemon
    for name, content in (("scan.png", paper.scan(paper.LETTER)), ("digital.pdf", paper.digital(paper.LETTER))):
        document = home.add(name, content)
        id, text = document["id"], document["pages"][0]["text"]
        home.api(f"documents/{id}/pages/1/text", "PUT", text=text.replace("garden wall", "tall orchard fence"))
        assert places_with(home, id, "orchard") == EVERYWHERE
        assert places_with(home, id, "garden") == set()
        assert places_with(home, id, "surveyor") == EVERYWHERE


def test_turning_a_page_sets_it_in_the_pdf_and_can_be_undone(shared_daemon):
    home, id = shared_daemon, shared_daemon.add("turn.png", paper.scan(paper.BILL))["id"]
    home.post(f"documents/{id}/pages/1/rotate", degrees=90)
    assert pymupdf.open(home.archive / home.finished(id)["files"]["pdf"])[0].rotation == 90
    home.post(f"documents/{id}/undo")
    assert pymupdf.open(home.archive / home.finished(id)["files"]["pdf"])[0].rotation == 0
    assert places_with(home, id, "4471093825") == EVERYWHERE


def test_deleting_moves_to_the_trash_and_back(shared_daemon):
    home, document = shared_daemon, shared_daemon.add("gone.pdf", paper.digital(["A quince tree"]))
    id = document["id"]
    home.api(f"documents/{id}", "DELETE")
    assert (home.archive / home.when(id, lambda each: "trash/" in each["files"]["pdf"])["files"]["pdf"]).exists()
    assert not home.search("quince")
    home.post(f"documents/{id}/undelete")
    home.when(id, lambda each: each["files"] == document["files"])
    assert home.search("quince") == [(id, 1)]
