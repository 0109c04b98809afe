"""Nothing is destroyed by surprise, and limits hold before the work is done."""

import json
import shutil
import sqlite3
import struct
import zlib
from contextlib import closing, suppress

import pytest
from support import files, paper, post
from support.mail import message

from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.page import Original
from scanward.daemon.sources import mail, sheets
from scanward.daemon.sources.structured.formats.html import parts_of_html
from scanward.daemon.sources.structured.parts import text_of

OLD_WORD_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1 the only copy"
CONTAINERS = {
    "all.zip": files.zipped({"a.pdf": paper.letter("ants"), "old.doc": OLD_WORD_FILE}),
    "mail.eml": bytes(message("Both", ("a.pdf", paper.letter("ants")), ("old.doc", OLD_WORD_FILE))),
    "cover.pdf": files.carrying(["See the attachment."], {"old.doc": OLD_WORD_FILE}),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_file_that_was_never_filed_outlasts_a_purge_and_a_lost_database(home, name):
    home.start().add(name, CONTAINERS[name])
    assert "not in the trash" in home.run("purge", 1, status=2).stderr
    home.run("delete", 1)
    assert home.api("documents?trash=1")["documents"][0]["purged_on"] == str(post.day(30))
    home.run("purge", 1)
    home.api("refused", "DELETE")
    assert list((home.archive / "originals").iterdir()) == []
    home.stop()
    home.remove_database()
    (file,) = home.start().api("unfiled")["unfiled"]
    assert home.file_state(f"old.doc in {name}")[0] == "refused"
    assert home.request("GET", f"/api/v1/unfiled/{file['id']}").data == OLD_WORD_FILE
    assert home.json("verify")["stray"] == []
    home.run("unfiled", "--remove", file["id"])
    assert list((home.archive / "unfiled").iterdir()) == []


def test_what_an_earlier_release_left_in_its_zip_is_kept_before_anything_is_purged(home):
    home.start().add("all.zip", CONTAINERS["all.zip"])
    home.run("unfiled", "--remove", home.api("unfiled")["unfiled"][0]["id"])
    home.stop()
    with closing(sqlite3.connect(home.state / "scanward.db")) as db, db:
        db.execute("INSERT INTO flags VALUES ('unexamined containers')")
    (file,) = home.start().wait(lambda: home.api("unfiled")["unfiled"])
    assert (file["name"], file["came_in"]) == ("old.doc", "all.zip")


def test_each_original_keeps_its_download_through_a_merge_a_new_order_and_a_purge(home):
    contents = {name: paper.letter(name) for name in ("a.pdf", "b.pdf")}
    home.start()
    for name, content in contents.items():
        home.add(name, content)
    home.post("documents/merge", ids=[1, 2])
    home.api("documents/1/order", "PUT", pages=[2, 1])
    home.post("documents/purge", ids=[2])
    listed = enumerate(home.api("documents/1/originals")["originals"], 1)
    assert {
        each["name"]: home.request("GET", f"/api/v1/documents/1/originals/{at}").data for at, each in listed
    } == contents


def test_a_locked_pdf_is_offered_no_stranger_and_has_its_file_again_after_a_replacement_is_undone(home):
    content = files.locked("apples", "sesame")
    before = home.start().add("locked.pdf", content)
    home.add("other.pdf", paper.letter("pears"))
    assert home.api("documents/1/replace")["better"] == []
    action = home.post("documents/1/replace", better=2)["action"]
    assert "locked.pdf" in [each["name"] for each in home.api("documents/1/originals")["originals"]]
    home.post(f"actions/{action}/undo")
    after = home.finished(1)
    assert [after[key] for key in ("error", "sha256", "deleted")] == [before["error"], before["sha256"], None]
    assert home.request("GET", "/api/v1/documents/1/files/original").data == content
    assert home.finished(2)["deleted"] is None
    home.post("documents/1/unlock", password="sesame")
    assert home.when(1, lambda each: each["state"] == "done")["page_count"] == 1


def test_a_misspelt_version_is_refused(home):
    home.start().add("a.pdf", paper.letter("pears"))
    assert "basedOn" in home.api("documents/1", "DELETE", 400, basedOn=1)["error"]
    assert home.api("documents/1")["deleted"] is None


def test_a_user_is_not_added_if_the_archive_cannot_hold_the_account(home):
    scratch = home.archive / ".scanward/scratch"

    def put_a_file_in_its_place():
        shutil.rmtree(scratch, ignore_errors=True)
        with suppress(IsADirectoryError):  # the daemon has made the folder again in between
            scratch.write_bytes(b"")
        return scratch.is_file()

    home.start().wait(scratch.exists)
    home.wait(put_a_file_in_its_place)
    assert "nothing was changed" in home.api("users", "POST", 503, name="ann", password="open sesame")["error"]
    assert home.api("users")["users"] == []


@pytest.mark.parametrize(("mode", "stays"), [({}, True), ({"mode": "move"}, False)])
def test_a_synced_inbox_keeps_its_files_unless_it_is_told_to_move_them(home, mode, stays):
    (home.inbox / ".stfolder").mkdir()
    scan = home.drop("a.pdf", paper.letter("pears"))
    home.configure(inbox=[home.settings["inbox"][0] | mode]).start().finished(1)
    home.wait(lambda: not home.api("status")["files_settling"])
    assert scan.exists() == stays


def test_an_endless_subject_is_cut_before_it_is_decoded(tmp_path):
    (path := tmp_path / "a.eml").write_text(f"From: a@b.example\nSubject: {'=?utf-8?q?a?= ' * 20_000}\n\nHello")
    assert len(str(mail.parse(path)["Subject"])) < 1000


def test_html_that_is_nested_absurdly_deep_keeps_its_text_alone():
    assert text_of(parts_of_html("<div>" * 80_000 + "Hello")) == "Hello"
    assert text_of(parts_of_html("<div>" * 900 + "Hello")) == "Hello"
    assert len(parts_of_html("<div><b>Hello</b></div>" * 2000)) == 2000


def test_an_image_that_claims_to_be_huge_is_refused_by_its_header(tmp_path):
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 100_000, 100_000, 8, 2, 0, 0, 0))
    (path := tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", b"x") + chunk(b"IEND", b""))
    for look in (sheets.origin_of, sheets.taken_at, sheets.survey):
        with pytest.raises(BadFile, match="10000 megapixels"):
            look(Original(path))


def test_every_change_names_its_action(home):
    home.start().add("a.pdf", paper.letter("pears"))
    action = home.api("documents/1", "PATCH", title="Mine")["action"]
    assert home.api("documents/1", "PATCH", title="Mine")["action"] is None
    assert "change of title" in home.run("undo", "--action", action).stdout
    assert json.loads(home.run("undo", "--action", action, "--json").stdout)["undone"] is None
