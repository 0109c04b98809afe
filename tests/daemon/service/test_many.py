"""Rules, exports, what is new, and the order of the queue."""

import zipfile

from support import paper


def labels_of(home):
    return {each["id"]: each["labels"] for each in home.documents()}


def test_a_rule_holds_from_now_on_looks_back_on_request_and_outlives_a_reindex(home):
    home.start().add("a.pdf", paper.letter("apples"))
    home.add("b.pdf", paper.letter("pears"))
    rule = home.json("rule", "add", "apples OR quinces", "--label", "Fruit", "--kind", "order", "--keep")
    assert (rule["matches"], rule["changed"]) == (1, [])
    scan = home.add("c.png", paper.scan([*paper.LETTER, "It is about the quinces."]))
    assert (scan["labels"], scan["kind"], scan["paper"]) == (["Fruit"], "order", "keep")
    applied = home.post("rules/1/apply")
    assert labels_of(home) == {1: ["Fruit"], 2: [], 3: ["Fruit"]}
    home.post("documents/undo", ids=applied["changed"], based_on=applied["versions"])
    assert labels_of(home) == {1: [], 2: [], 3: ["Fruit"]}
    assert "needs a search" in home.run("rule", "add", "pears", status=2).stderr
    home.stop()
    home.run("reindex")
    assert "apples OR quinces" in home.start().run("rule", "list").stdout


def test_an_export_holds_what_the_search_finds_and_overwrites_nothing(home):
    home.start().add("a.pdf", paper.letter("apples"))
    home.add("b.pdf", paper.letter("pears"))
    home.run("export", "letter", "-pears", "--out", "tax")
    home.run("export", "letter", "--out", "all.zip")
    assert sorted(path.suffix for path in (home.root / "tax").rglob("*.*")) == [".csv", ".pdf"]
    assert len((home.root / "tax/index.csv").read_text().splitlines()) == 2
    assert len(zipfile.ZipFile(home.root / "all.zip").namelist()) == 3
    assert "exists already" in home.run("export", "pears", "--out", "tax", status=2).stderr
    assert "amount" in home.run("export", "total:lots", "--out", "other", status=2).stderr


def test_a_password_given_once_opens_later_pdfs_too(home):
    assert home.start().add("a.pdf", paper.locked(paper.letter("apples"), "sesame"))["state"] == "failed"
    assert "does not open" in home.run("unlock", 1, input="guess\n", status=2).stderr
    home.run("unlock", 1, input="sesame\n")
    home.when(1, lambda each: each["state"] == "done")
    home.stop()
    assert home.start().add("b.pdf", paper.locked(paper.letter("pears"), "sesame"))["state"] == "done"


def test_files_that_came_while_paused_are_read_in_the_order_shown(home):
    home.start().post("pause")
    for word in ("apples", "pears", "plums", "figs"):
        home.upload(f"{word}.pdf", paper.letter(word))
    home.post("documents/2/front")
    shown = [row["name"] for row in home.api("status")["queue"]]
    home.post("resume")
    for id in range(1, 5):
        home.finished(id)
    assert shown[0] == "pears.pdf"
    assert sorted(shown, key=lambda name: home.log.read_text().index(f"{name} is done")) == shown


def test_a_refused_upload_is_listed_until_it_is_cleared(home):
    assert home.start().request("POST", "/api/v1/documents?name=song.mp3", b"ID3\0\1").status == 415
    home.stop()
    assert home.start().file_state("song.mp3")[0] == "refused"
    assert home.api("refused", "DELETE")["files"] == []
