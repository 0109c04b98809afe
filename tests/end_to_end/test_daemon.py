"""The main job, end to end."""

import datetime
import hashlib
import json
import os
import socket
import sqlite3

import psutil
import pymupdf
from support import paper

BILL = "\n\n".join(paper.BILL)


def test_a_scan_becomes_three_files_and_an_original(home):
    content = paper.scan(paper.BILL)
    waiting = home.drop("scan0042.png", content)
    home.start()
    document = home.finished(1)

    stem = "2026/2026-03-12 Northfield Water Ltd - Water bill, March 2026"
    assert document["files"] == {
        "original": f"originals/{hashlib.sha256(content).hexdigest()}.png",
        "json": f"{stem}.json",
        "pdf": f"{stem}.pdf",
        "markdown": f"{stem}.md",
    }
    assert (home.archive / document["files"]["original"]).read_bytes() == content
    assert (document["total"], document["shred_blockers"]) == ("184.62", [])
    assert [(page["verdict"], page["reason"]) for page in document["pages"]] == [("quick", "no_model")]
    assert "Policy number 4471093825" in (home.archive / f"{stem}.md").read_text()
    with pymupdf.open(home.archive / f"{stem}.pdf") as pdf:
        assert pdf[0].get_text().split() == " ".join(paper.BILL).split()
        assert pdf.metadata["title"] == "Water bill, March 2026"
    assert not waiting.exists()
    assert str(home.inbox) in home.log.read_text()

    def reports():
        return home.json("show", 1), home.json("list"), home.json("search", "71093")

    with_daemon = reports()
    assert with_daemon[0] == document
    assert with_daemon[2]["hits"][0]["document"] == 1
    assert "safe to shred" in home.run("list").stdout
    assert "184.62" in home.run("show", 1).stdout
    home.stop()
    assert reports() == with_daemon
    assert "not running" in home.run("status").stdout
    assert "no document 7" in home.run("show", 7, status=1).stderr
    assert "not running" in home.run("pause", status=1).stderr


def test_with_no_config_it_creates_the_folders_and_says_how_to_get_a_server(home):
    with socket.socket() as probe:
        is_port_free = probe.connect_ex(("127.0.0.1", 8642)) != 0
    home.environment = {"HOME": str(home.root), "PATH": str(home.root)}
    if not is_port_free or os.path.exists("/etc/scanward/config.toml"):
        home.config.write_text("web.port = 0")
        home.environment["SCANWARD_CONFIG"] = str(home.config)
    home.start()
    home.wait((home.root / "Scans/inbox").is_dir)
    assert (home.root / "Scans/archive/originals").is_dir()
    assert home.log.read_text().count("llama-server was not found") == 1


def test_a_second_daemon_is_refused(home):
    home.start()
    assert "already running" in home.run("run", status=1).stderr
    assert home.json("status")["running"]


def test_a_newer_database_is_refused(home):
    home.start().stop()
    with sqlite3.connect(home.state / "scanward.db") as database:
        database.execute("INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('scanward', 'm999_later')")
    database.close()
    for command in ("run", "list", "reindex"):
        assert "newer Scanward" in home.run(command, status=1).stderr


def test_a_restart_resumes_at_the_page(home, stand_in):
    home.separate()
    server = stand_in(BILL, {"hold": True}, BILL)
    home.attach(server).start()
    id = home.upload("two.pdf", paper.scanned_pdf(paper.BILL, paper.BILL))
    home.wait(lambda: len(server.requests) == 2)
    home.kill()
    pages = home.together().start().finished(id)["pages"]
    assert [(page["verdict"], len(page["attempts"])) for page in pages] == [("checked", 1)] * 2
    assert len(server.requests) == 3


def test_a_small_document_overtakes_a_backlog_and_is_searchable_meanwhile(home, stand_in):
    server = stand_in({"text": BILL, "hold": True}, "\n\n".join(paper.LETTER), {"forever": "", "hold": True})
    home.attach(server).start()
    backlog = home.upload("backlog.pdf", paper.scanned_pdf(*[paper.BILL] * 3))
    home.wait(lambda: server.requests)
    letter = home.upload("letter.png", paper.scan(paper.LETTER))
    assert home.when(letter, lambda each: each["files"]["pdf"])["state"] == "reading"
    assert home.search("surveyor") == [(letter, 1)]
    server.released.set()
    assert home.finished(letter)["pages"][0]["verdict"] == "checked"
    assert [page["verdict"] for page in home.api(f"documents/{backlog}")["pages"]] == ["checked", "quick", "quick"]

    home.post(f"documents/{backlog}/cancel")
    assert [page["reason"] for page in home.finished(backlog)["pages"]] == [None, "cancelled", "cancelled"]


def test_a_pause_stores_files_reads_nothing_and_survives_a_restart(home):
    home.start().run("pause")
    path = home.drop("a.pdf", paper.digital(paper.BILL))
    home.wait(lambda: not path.exists())
    home.stop()
    document = home.start().api("documents/1")
    assert (document["state"], document["waiting_for"]) == ("queued", "the owner to resume")
    assert json.loads((home.archive / document["files"]["json"]).read_text())["name"] == "a.pdf"
    home.run("resume")
    assert home.finished(1)["state"] == "done"


def test_pages_read_without_a_model_go_to_one_later(home, stand_in):
    id = home.start().add("bill.png", paper.scan(paper.BILL))["id"]
    home.stop()
    home.attach(stand_in(BILL)).start()
    assert home.when(id, lambda each: each["pages"][0]["verdict"] == "checked")["state"] == "done"


def test_outside_its_hours_the_model_waits_and_quick_reading_goes_on(home, stand_in):
    hour = datetime.datetime.now().hour
    server = stand_in(BILL)
    home.attach(server, hours=f"{(hour + 3) % 24}:00-{(hour + 4) % 24}:00").start()
    document = home.when(home.upload("bill.png", paper.scan(paper.BILL)), lambda each: each["files"]["pdf"])
    assert document["state"] == "reading"
    assert "hours" in document["waiting_for"]
    assert not server.requests


def test_at_rest_there_are_no_children_and_the_main_process_holds_no_decoder(home):
    home.separate()
    home.configure(ocr={"idle_seconds": 0.5}).start().add("bill.png", paper.scan(paper.BILL))
    assert home.request("GET", "/documents/1").status == 200
    daemon = psutil.Process(home.process.pid)
    home.wait(lambda: not daemon.children())
    libraries = " ".join(each.path for each in daemon.memory_maps())
    assert not [name for name in ("numpy", "cv2", "onnxruntime", "mupdf") if name in libraries]


def test_a_missing_archive_is_waited_for(home):
    home.start().add("a.pdf", paper.digital(paper.BILL))
    home.archive.rename(away := home.root / "away")
    home.archive.mkdir()
    path = home.drop("b.pdf", paper.digital(paper.LETTER))
    home.wait(lambda: "is missing" in home.file_state("b.pdf")[1])
    assert path.exists()
    assert not list(home.archive.iterdir())
    away.rename(home.archive)
    assert home.finished(2)["state"] == "done"
