"""A correction reaches every file, can be undone, and survives a reread."""

import json

import pymupdf
from support import paper
from support.disputes import TWO_AMOUNTS, add_dispute, twice_smudged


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


def without_timings(pages):
    """A second reading takes another time."""
    return [page | {"attempts": [each | {"seconds": None} for each in page["attempts"]]} for page in pages]


EVERYWHERE = {"json", "markdown", "pdf", "search"}


def test_settling_a_dispute(home, stand_in):
    document = add_dispute(home, stand_in)
    assert (document["paper"], document["shred_blockers"]) == ("shred", [])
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
    assert without_timings(home.finished(1)["pages"]) == without_timings(document["pages"])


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


def doubted(page):
    return [doubt["text"] for doubt in page["disputes"] + page["unverified"]]


def test_an_edit_ends_only_the_doubts_of_its_own_words(home, stand_in):
    home.attach(stand_in("\n\n".join(TWO_AMOUNTS))).start().add("bill.png", paper.encoded(twice_smudged()))
    first, second = doubted(page := home.page(1))
    assert home.api("documents/1/pages/1/text", "PUT", text=page["text"]) == page | {"action": None}
    assert doubted(home.retype(1, "Northfield", "Southfield")) == [first, second]
    assert home.finished(1)["pages"][0]["verdict"] == "disputed"
    page = home.retype(1, f"charge {first}", "charge 4.10")
    assert [page["text"][doubt["start"] : doubt["end"]] for doubt in page["disputes"]] == [second]


def test_an_edit_and_an_approval_while_the_model_reads_keep_both_and_hide_no_dispute(home, stand_in):
    server = stand_in({"text": "# " + "\n\n".join(paper.BILL), "hold": True})
    home.attach(server).start().upload("bill.png", paper.encoded(paper.smudged_bill()))
    home.wait(lambda: server.requests)
    home.retype(1, "Policy", "Quince")
    server.released.set()
    (page,) = home.finished(1)["pages"]
    assert page["text"].startswith("# Northfield")
    assert "Quince number" in page["text"]
    assert (page["verdict"], len(server.requests)) == ("disputed", 1)


def test_an_approval_does_not_cover_a_doubt_that_comes_later(home, stand_in):
    home.start().add("bill.png", paper.scan(paper.BILL))
    assert home.post("documents/1/pages/1/approve")["verdict"] == "corrected"
    home.stop()
    home.attach(stand_in("\n\n".join([*paper.BILL[:1], "$$W_{ater}^{bill}$$", *paper.BILL[2:]]))).start()
    assert home.when(1, lambda each: doubted(each["pages"][0]))["pages"][0]["verdict"] == "unverified"


def test_a_doubt_settled_while_a_reread_waits_stays_settled_in_the_new_reading(home, stand_in):
    server = stand_in("\n\n".join(paper.BILL), "# " + "\n\n".join(paper.BILL))
    home.attach(server).start().add("bill.png", paper.encoded(paper.smudged_bill()))
    home.post("pause")
    home.post("documents/1/reread")
    home.post("documents/1/pages/1/settle", start=home.page(1)["disputes"][0]["start"], text="154.62")
    home.post("resume")
    (page,) = home.finished(1)["pages"]
    assert (page["text"][:12], page["text"][-10:], page["verdict"]) == ("# Northfield", "due 154.62", "corrected")


def test_an_edited_page_is_read_again_when_it_is_reread_or_turned(home, stand_in):
    server = stand_in("\n\n".join(paper.BILL))
    home.attach(server, ladder={"max_requests": 1}).start().add("bill.png", paper.scan(paper.BILL))
    home.retype(1, "Policy", "Quince")
    for count, (action, body) in enumerate([("reread", {}), ("rotate", {"degrees": 90})], 2):
        home.post(f"documents/1/pages/1/{action}", **body)
        (page,) = home.finished(1)["pages"]
        assert len(server.requests) == count
        assert (page["text"].count("Quince"), page["text"].count("Policy")) == (1, 0)


def test_a_change_to_a_stale_version_is_refused(shared_daemon):
    home, id = shared_daemon, shared_daemon.add("two.pdf", paper.letter("medlars"))["id"]
    seen = home.page(id)["version"]
    current = home.retype(id, "medlars", "figs", based_on=seen)["version"]
    home.api(f"documents/{id}/pages/1/text", "PUT", 409, text="Something else", based_on=seen)
    home.api(f"documents/{id}/pages/1/approve", "POST", 409, based_on=seen)
    assert home.post(f"documents/{id}/pages/1/approve", based_on=current)["text"] == "A letter about figs."


def test_fields_and_names_follow_a_correction_although_a_text_model_described_it(home, stand_in):
    server = stand_in(json.dumps({"total": "61.20", "date": "2026-03-12", "title": "Water", "summary": "Water 61.20"}))
    home.configure(describe={"server": "llama.cpp", "url": server.url}).start()
    lines = ["Invoice date: 12 March 2026", "Total for water 61.20"]
    assert home.add("a.pdf", paper.digital(lines))["total"] == "61.20"
    home.retype(1, "61.20", "67.20")
    home.retype(1, "2026", "2025")
    document = home.finished(1)
    assert (document["total"], document["summary"]) == ("67.20", None)
    # Only the model speaks for the title, so it stays out of the name.
    assert (document["title"], document["files"]["pdf"]) == ("water", "2025/2025-03-12 a.pdf")
    home.api("documents/1", "PATCH", title="WATER")
    home.finished(1)
    assert sorted(path.name for path in home.archive.glob("20*/*")) == [
        f"2025-03-12 WATER.{x}" for x in ("json", "md", "pdf")
    ]


def test_a_turn_outlasts_the_trash(home):
    home.start().add("turned.png", paper.scan(paper.BILL))
    home.post("pause")
    home.post("documents/1/pages/1/rotate", degrees=180)
    home.api("documents/1", "DELETE")
    home.post("documents/1/undelete")
    assert home.api("status")["pages_waiting"]["quick"] == 1
    home.post("resume")
    assert "4471093825" not in home.finished(1)["pages"][0]["text"]


def test_the_pdf_follows_corrections_after_an_undecodable_page_is_approved(home):
    home.start().add("broken.tif", paper.with_a_broken_second_page())
    home.post("documents/1/pages/2/approve")
    home.retype(1, "Policy", "Quince")
    assert places_with(home, 1, "Quince") == EVERYWHERE
    assert home.finished(1)["shred_blockers"] == []
