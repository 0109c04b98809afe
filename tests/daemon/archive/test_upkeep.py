"""Backup, restore, verify and reindex."""

import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from support import paper
from support.disputes import add_dispute
from support.home import Home

from scanward import migrations
from scanward.daemon.db import database
from scanward.daemon.db.store import Store


def test_reindex_gives_back_every_document_as_it_was(home, stand_in):
    add_dispute(home, stand_in)
    home.post("documents/1/pages/1/settle", start=home.api("review")["doubts"][0]["start"], text="154.62")
    home.api("documents/1", "PATCH", title="Büro")
    home.add("broken.pdf", b"%PDF-1.4\n%%EOF\n")
    home.add("gone.pdf", paper.letter("plums"))
    home.api("documents/3", "DELETE")
    before = [home.finished(id) for id in (1, 2, 3)]
    assert "already running" in home.run("reindex", status=1).stderr
    home.stop()
    (home.state / "scanward.db").write_bytes(b"rubbish" * 1000)
    assert "scanward reindex" in home.run("list", status=1).stderr
    home.run("reindex")
    assert [home.json("show", id) for id in (1, 2, 3)] == before
    assert home.start().search("154.62") == [(1, 1)]
    assert home.add("new.pdf", paper.letter("figs"))["id"] == 4
    assert home.post("documents/1/undo")["title"] == "Water bill, March 2026"


def test_reindex_loses_no_document_to_a_damaged_json_or_a_shared_id(home, tmp_path):
    other = Home(tmp_path / "other")
    for each, word in ((other, "apples"), (home, "pears")):
        document = each.start().add(word, paper.letter(word))
        each.stop()
    (home.archive / document["files"]["json"]).write_text("{")
    shutil.copytree(other.archive, home.archive, dirs_exist_ok=True)
    home.run("reindex")
    home.start()
    assert {home.finished(id)["name"] for id in (1, 2)} == {"apples", "pears"}
    assert home.json("verify")["stray"] == ["Undated/pears (your copy).json"]


def test_the_last_pdf_is_kept_when_its_original_has_gone_bad(home):
    files = home.start().add("a.pdf", paper.letter("apples"))["files"]
    pdf = (home.archive / files["pdf"]).read_bytes()
    (home.archive / files["original"]).write_bytes(bytes(99))
    home.api("documents/1", "PATCH", title="Mine")
    document = home.when(1, lambda each: "Mine" in each["files"]["json"])
    assert (home.archive / document["files"]["pdf"]).read_bytes() == pdf
    assert "out of date" in document["shred_blockers"][0]


def test_a_backup_taken_while_the_daemon_works_is_restored_elsewhere(home, tmp_path):
    first = home.start().add("Müller.pdf", paper.letter("apples"))
    assert home.json("backup", tmp_path / "backups")["copied"] == 4
    next(tmp_path.glob("backups/*/archive/originals/*")).write_bytes(b"rot")
    with ThreadPoolExecutor() as pool:
        uploads = pool.map(home.upload, "abcdef", map(paper.letter, "abcdef"))
        home.when(3, lambda each: each["page_count"])
        assert home.json("backup", tmp_path / "backups")["unchanged"] == 3
        list(uploads)
    home.stop()
    assert "never overwrites" in home.run("restore", tmp_path / "backups", status=1).stderr
    shutil.rmtree(home.root)

    other = Home(tmp_path / "elsewhere")
    other.run("restore", tmp_path / "backups")
    assert other.json("show", 1) == first
    try:
        ids = [each["id"] for each in other.start().documents()]
        assert len(ids) >= 3
        assert {other.finished(id)["state"] for id in ids} == {"done"}
        assert other.json("verify")["stray"] == []
    finally:
        other.stop()


def test_verify_names_what_is_missing_changed_and_stray_and_it_can_be_mended(home):
    files = home.start().add("a.pdf", content := paper.letter("apples"))["files"]
    (home.archive / files["pdf"]).unlink()
    (home.archive / files["original"]).write_bytes(b"rot")
    (home.archive / "note.txt").touch()
    findings = home.json("verify", status=1)
    assert [findings[key] for key in ("missing", "changed", "stray")] == [
        [files["pdf"]],
        [files["original"]],
        ["note.txt"],
    ]
    home.upload("a.pdf", content)
    home.run("reread", 1)
    home.finished(1)
    assert home.json("verify")["missing"] == []


def test_a_migration_first_snapshots_the_database(tmp_path, monkeypatch):
    Store(tmp_path / "db", write=True).connection.raw.close()
    later = migrations.Migrations("scanward")
    later(name="m999_later")(lambda db: db.execute("CREATE TABLE later (id)"))
    monkeypatch.setattr(database, "migrations", later)
    monkeypatch.setattr(database, "NAMES", [*migrations.NAMES, "m999_later"])
    with (
        Store(tmp_path / "db", write=True) as store,
        closing(sqlite3.connect(tmp_path / "db.before-m999_later")) as old,
    ):
        assert store.connection.value("SELECT count(*) FROM later") == 0
        assert not old.execute("SELECT 1 FROM sqlite_master WHERE name = 'later'").fetchall()
        assert old.execute("SELECT count(*) FROM documents").fetchone() == (0,)


def test_a_name_that_is_not_utf_8_stops_neither_reindex_nor_the_daemon(home):
    files = home.start().add("a.pdf", paper.letter("apples"))["files"]
    home.stop()
    stem = os.fsdecode(b"Gr\xfc\xdfe")
    for kind in ("pdf", "markdown", "json"):
        path = home.archive / files[kind]
        path.rename(path.with_stem(stem))
    (home.archive / f"{stem}.json").write_text("{}")
    assert "not UTF-8" in home.run("reindex", status=1).stdout
    home.remove_database()
    assert home.start().finished(1)["files"] == files
    assert len(home.json("verify")["stray"]) == 4
    home.run("backup", "backups")
