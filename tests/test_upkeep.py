"""Backup, restore, verify, reindex, the trash, and notifications."""

import asyncio
import json
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support import paper
from support.disputes import add_dispute
from support.home import Home

from scanward import migrations
from scanward.daemon import config_file
from scanward.daemon.engine import Engine
from scanward.daemon.store import Store, database
from scanward.daemon.upkeep import schedule


def letter(word):
    return paper.digital([f"A letter about {word}."])


def test_reindex_gives_back_every_document_as_it_was(home, stand_in):
    add_dispute(home, stand_in)
    home.post("documents/1/pages/1/settle", start=home.api("review")["doubts"][0]["start"], text="154.62")
    home.api("documents/1", "PATCH", title="Büro")
    home.add("broken.pdf", b"%PDF-1.4\n%%EOF\n")
    home.add("gone.pdf", letter("plums"))
    home.api("documents/3", "DELETE")
    before = [home.finished(id) for id in (1, 2, 3)]
    assert "already running" in home.run("reindex", status=1).stderr
    home.stop()
    (home.state / "scanward.db").write_bytes(b"rubbish" * 1000)
    assert "scanward reindex" in home.run("list", status=1).stderr
    home.run("reindex")
    assert [home.json("show", id) for id in (1, 2, 3)] == before
    assert home.start().search("154.62") == [(1, 1)]
    assert home.add("new.pdf", letter("figs"))["id"] == 4
    assert home.post("documents/1/undo")["title"] == "Water bill"


def test_reindex_loses_no_document_to_a_damaged_json_or_a_shared_id(home, tmp_path):
    other = Home(tmp_path / "other")
    for each, word in ((other, "apples"), (home, "pears")):
        document = each.start().add(word, letter(word))
        each.stop()
    (home.archive / document["files"]["json"]).write_text("{")
    shutil.copytree(other.archive, home.archive, dirs_exist_ok=True)
    home.run("reindex")
    home.start()
    assert {home.finished(id)["name"] for id in (1, 2)} == {"apples", "pears"}
    assert home.json("verify")["stray"] == []


def test_the_last_pdf_is_kept_when_its_original_has_gone_bad(home):
    files = home.start().add("a.pdf", letter("apples"))["files"]
    pdf = (home.archive / files["pdf"]).read_bytes()
    (home.archive / files["original"]).write_bytes(bytes(99))
    home.api("documents/1", "PATCH", title="Mine")
    document = home.when(1, lambda each: "Mine" in each["files"]["json"])
    assert (home.archive / document["files"]["pdf"]).read_bytes() == pdf
    assert "out of date" in document["shred_blockers"][0]


def test_a_backup_taken_while_the_daemon_works_is_restored_elsewhere(home, tmp_path):
    first = home.start().add("Müller.pdf", letter("apples"))
    assert home.json("backup", tmp_path / "backups")["copied"] == 4
    next(tmp_path.glob("backups/*/archive/originals/*")).write_bytes(b"rot")
    with ThreadPoolExecutor() as pool:
        uploads = pool.map(home.upload, "abcdef", map(letter, "abcdef"))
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
    files = home.start().add("a.pdf", content := letter("apples"))["files"]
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


async def test_the_schedule_backs_up_with_retention_and_empties_the_trash(home, monkeypatch):
    home.configure(upkeep={"backup_to": "backups", "backup_keep": 2, "trash_days": 0}).start()
    kept, gone = (home.add(name, letter(name)) for name in ("kept", "gone"))
    home.api("documents/2", "DELETE")
    home.finished(2)
    home.stop()
    monkeypatch.setattr(schedule, "trigger_of", lambda _: schedule.CronTrigger(second="*"))
    config, seen = config_file.load(home.config), set()
    with Store(config.database, write=True) as store:
        async with Engine.running(config, store) as engine, schedule.scheduled(engine):
            while len(seen) < 4 or store.documents.with_hash(gone["sha256"]):
                seen |= set(home.root.glob("backups/2*"))
                await asyncio.sleep(0.05)
    assert len(list(home.root.glob("backups/2*"))) <= 3
    assert [path.name for path in home.archive.glob("originals/*")] == [f"{kept['sha256']}.pdf"]
    home.run("reindex")
    assert home.start().add("new", letter("new"))["id"] == 3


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


@pytest.fixture
def messages(home):
    received = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        home.environment["no_proxy"] = "127.0.0.1"
        home.configure(notify={"urls": [f"json://127.0.0.1:{server.server_port}"], "quiet_seconds": 0.5})
        yield received
        server.shutdown()


def test_a_backlog_is_one_message_and_a_failure_another(home, messages):
    for word in "abcdef":
        home.drop(f"{word}.pdf", letter(word))
    home.drop("broken.pdf", b"%PDF-1.4\n%%EOF\n")
    home.start().wait(lambda: len(messages) == 2)
    assert sorted(each["title"] for each in messages) == ["Scanward: 1 problem", "Scanward: 6 documents done"]


def test_a_stall_is_reported_once(home, messages, stand_in):
    server = stand_in(*[{"status": 503, "body": {}}] * 5, "\n\n".join(paper.BILL))
    home.attach(server).configure(notify={"stall_seconds": 0.1}).start().add("a.png", paper.scan(paper.BILL))
    home.wait(lambda: any("done" in each["title"] for each in messages))
    assert ["is waiting" in each["message"] for each in messages] == [True, False]
