"""No change is lost to another, cut short, or done by halves."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support import paper


def test_labels_added_at_once_are_all_kept(shared_daemon):
    ids = [shared_daemon.add(f"{word}.pdf", paper.letter(word))["id"] for word in ("ash", "elm", "oak")]
    labels = [f"label {number}" for number in range(12)]
    with ThreadPoolExecutor(6) as clients:
        list(clients.map(lambda label: shared_daemon.api("documents", "PATCH", ids=ids, add_labels=[label]), labels))
    for id in ids:
        assert sorted(shared_daemon.finished(id)["labels"]) == sorted(labels)


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("PUT", "/order", {"pages": [1]}),
        ("POST", "/split", {"before": [2]}),
        ("PATCH", "", {"labels": []}),
        ("DELETE", "", {}),
        ("POST", "/undo", {}),
        ("POST", "/reread", {}),
    ],
)
def test_a_change_based_on_what_was_there_before_a_merge_is_refused(shared_daemon, method, path, body):
    first, second = (shared_daemon.add("a.pdf", paper.letter(f"{word} {method}{path}")) for word in ("one", "two"))
    id, stale = first["id"], first["version"]
    merged = shared_daemon.post("documents/merge", ids=[id, second["id"]], based_on={id: stale})
    shared_daemon.api(f"documents/{id}{path}", method, 409, based_on=stale, **body)
    shared_daemon.api(f"documents/{id}/pages/1/rotate", "POST", 409, based_on_document=stale, degrees=90)
    shared_daemon.api("documents", "PATCH", 409, ids=[id], based_on={id: stale}, title="Mine")
    assert shared_daemon.finished(id)["page_count"] == 2
    shared_daemon.api(f"documents/{id}{path}", method, based_on=merged["version"], **body)


def test_a_change_to_several_is_made_to_all_or_none(shared_daemon):
    ids = [shared_daemon.add(f"{word}.pdf", paper.letter(word))["id"] for word in ("figs", "plums")]
    shared_daemon.api(f"documents/{ids[1]}", "PATCH", labels=[str(number) for number in range(50)])
    shared_daemon.api("documents", "PATCH", 400, ids=ids, add_labels=["one more"])
    assert shared_daemon.finished(ids[0])["labels"] == []


def test_too_long_a_title_is_refused_and_not_cut(shared_daemon):
    id = shared_daemon.add("a.pdf", paper.letter("titles"))["id"]
    assert shared_daemon.api(f"documents/{id}", "PATCH", title="x" * 255)["title"] == "x" * 255
    assert "255" in shared_daemon.api(f"documents/{id}", "PATCH", 400, title="x" * 256)["error"]


def test_a_rename_that_is_killed_is_whole(home):
    home.start()
    for number in range(8):
        home.add(f"{number}.pdf", paper.digital(["Acme Tools Ltd", f"Invoice {number}"]))
    home.stop()
    home.separate().start()

    def senders():
        with closing(sqlite3.connect(home.state / "scanward.db")) as database:
            return {
                name
                for (name,) in database.execute(
                    "SELECT json_extract(record, '$.owner.details.sender') FROM document_records"
                )
            }

    with ThreadPoolExecutor() as client:
        client.submit(home.post, "senders/rename", old="Acme Tools", new="Acme")
        while "Acme" not in senders():
            pass
        home.kill()
    assert senders() == {"Acme"}


def test_fields_stay_as_found_until_their_words_change(home):
    bill = paper.digital(["Acme Tools Ltd", "Date 03/09/2026", "Total 12.00"])
    assert home.configure(describe={"date_order": "DMY"}).start().add("a.pdf", bill)["date"] == "2026-09-03"
    home.stop()
    home.configure(describe={"date_order": "MDY"}).run("reindex")
    home.start().api("documents/1", "PATCH", labels=["Tax"])
    home.post("documents/1/pages/1/approve")
    home.run("refile")
    assert home.finished(1)["date"] == "2026-09-03"
    home.retype(1, "12.00", "13.00")
    assert home.finished(1)["total"] == "13.00"
