"""Splitting, joining, merging and reordering."""

import pymupdf
from support import paper


def pages(*words):
    return paper.digital(*(paper.SEPARATOR if word == "|" else [f"About {word}."] for word in words))


def contents(home, id):
    """What the document's pages and its PDF's pages are about, which must be the same."""
    document = home.finished(id)
    with pymupdf.open(home.archive / document["files"]["pdf"]) as pdf:
        assert [page.get_text().split() for page in pdf] == [page["text"].split() for page in document["pages"]]
    return " ".join(page["text"].split()[-1].strip(".") for page in document["pages"])


def test_a_stack_is_split_although_its_sender_was_set_while_it_waited(home):
    home.configure(filing={"split": True}).start().post("pause")
    home.upload("stack.pdf", pages("apples", "|", "pears"))
    home.api("documents/1", "PATCH", sender="The orchard")
    home.post("resume")
    assert (contents(home, 1), contents(home, 2)) == ("apples", "pears")
    assert [each["sender"] == "The orchard" for each in home.documents()] == [False, True]


def test_joining_keeps_the_history_and_brings_back_no_deleted_part(home):
    home.configure(filing={"split": True}).start().add("stack.pdf", pages("apples", "|", "pears", "|", "plums"))
    home.retype(1, "apples", "quinces")
    home.retype(3, "plums", "figs")
    home.api("documents/2", "DELETE")
    assert home.post("documents/3/join")["id"] == 1
    assert contents(home, 1) == "quinces T T figs"
    assert [(step["kind"], step["page"]) for step in home.stored(home.finished(1))["record"]["owner"]["history"]] == [
        ("edit", 1),
        ("edit", 4),
        ("arrangement", None),
    ]
    home.post("documents/1/undo")
    assert (contents(home, 1), contents(home, 3)) == ("quinces", "figs")
    home.post("documents/3/undo")
    assert contents(home, 3) == "plums"
    assert [each["id"] for each in home.documents()] == [3, 1]


def test_files_of_any_kind_are_merged_split_and_reordered_and_all_of_it_is_undone(home):
    home.start().add("a.pdf", pages("apples", "pears"))
    home.add("b.png", paper.scan(["About plums."]))
    home.retype(2, "plums", "figs")
    home.api("documents/2", "PATCH", sender="The orchard")
    assert home.post("documents/merge", ids=[1, 2])["sender"] == "The orchard"
    assert contents(home, 1) == "apples pears figs"
    home.api("documents/1/order", "PUT", pages=[3, 1])
    assert contents(home, 1) == "figs apples"
    assert home.finished(1)["files"]["original"].endswith(".png")
    assert home.post("documents/1/split", before=[2])["ids"] == [1, 3]
    assert (contents(home, 1), contents(home, 3), home.search("pears")) == ("figs", "apples", [])
    for _ in range(3):
        home.post("documents/1/undo")
    assert (contents(home, 1), contents(home, 2)) == ("apples pears", "figs")
    assert [(each["id"], each["sender"] == "The orchard") for each in home.documents()] == [(2, True), (1, False)]
    home.finished(3)
    assert home.json("verify")["stray"] == []


def test_a_correction_on_a_removed_page_survives_a_merge_with_that_pages_twin(home):
    home.start().add("a.pdf", pages("apples"))
    home.add("b.pdf", pages("pears"))
    home.post("documents/merge", ids=[1, 2])
    home.post("documents/2/undelete")
    home.retype(1, "pears", "figs", number=2)
    home.api("documents/1/order", "PUT", pages=[1])
    home.post("documents/merge", ids=[1, 2])
    assert contents(home, 1) == "apples figs"


def test_fronts_and_backs_are_collated(shared_daemon):
    home = shared_daemon
    fronts, backs, odd = (home.add("x.pdf", pages(*words))["id"] for words in (("one", "three"), ("four", "two"), "x"))
    assert "2 fronts and 1 backs" in home.api("documents/merge", "POST", 400, ids=[fronts, odd], duplex=True)["error"]
    home.post("documents/merge", ids=[fronts, backs], duplex=True)
    assert contents(home, fronts) == "one two three four"
    for path, method, body in [("split", "POST", {"before": [1]}), ("order", "PUT", {"pages": [1, 1]})]:
        home.api(f"documents/{fronts}/{path}", method, 400, **body)
