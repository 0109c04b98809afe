"""The inbox, as scanners, shares and sync programs really use it."""

import os
import shutil
import subprocess
from contextlib import ExitStack

import pymupdf
import pytest
from support import installed, paper
from support.mounts import mounted

from scanward.daemon.basics.limits import MAX_BYTES
from scanward.daemon.db.intake_log import Signature
from scanward.daemon.intake import folders
from scanward.daemon.intake.kinds import is_complete, kind_of
from scanward.daemon.intake.removed import Removed
from scanward.daemon.intake.take import open_quiet, remove


def letter(*words):
    return paper.digital(*([f"This page is about {word}."] for word in words))


def test_an_empty_or_truncated_file_waits_then_fails_and_is_taken_once_whole(home):
    content = letter("apples")
    home.start().drop("slow.pdf", b"")
    home.wait(lambda: home.file_state("slow.pdf")[0] == "waiting")
    path = home.drop("slow.pdf", content[:400])
    home.wait(lambda: home.file_state("slow.pdf")[0] == "failed")
    assert "slow.pdf is truncated" in home.run("status").stdout
    assert not home.documents()
    with path.open("ab") as file:
        file.write(content[400:])
    assert (home.archive / home.finished(1)["files"]["original"]).read_bytes() == content


def test_a_file_stays_while_its_writer_holds_it_open(home):
    home.start()
    with (home.inbox / "held.pdf").open("wb", buffering=0) as file:
        file.write(letter("apples"))
        home.finished(1)
        file.seek(0)
        file.write(letter("apples", "pears"))
        assert home.finished(2)["page_count"] == 2
    home.wait(lambda: not list(home.inbox.iterdir()))
    assert [each["id"] for each in home.documents()] == [2]


def test_the_rest_of_a_pdf_is_joined_to_its_start_but_another_file_is_not(home):
    (grown := home.root / "grown.pdf").write_bytes(start := letter("apples"))
    with pymupdf.open(grown) as pdf:
        pdf.new_page().insert_text((24, 32), "And pears.")
        pdf.saveIncr()
    path = home.start().drop("scan.pdf", start)
    os.utime(path, (2**34, 2**34))
    home.wait(lambda: not path.exists())
    home.drop("scan.pdf", grown.read_bytes()[len(start) :])
    assert (home.archive / home.finished(2)["files"]["original"]).read_bytes() == grown.read_bytes()
    home.drop("scan.pdf", b"%!PS-Adobe-3.0\nshowpage\n%%EOF\n")
    home.wait(lambda: home.file_state("scan.pdf")[0] == "unsupported")


def test_a_removed_file_that_grows_is_put_back(tmp_path):
    path, removed = tmp_path / "scan.pdf", Removed()
    with path.open("wb", buffering=0) as writer:
        writer.write(b"first")
        opened = open_quiet(path, Signature.of(path.stat()))
        with opened.file:
            remove(opened)
            removed.hold(opened)
        writer.write(b" and second")
    removed.check()
    assert path.read_bytes() == b"first and second"


def test_a_longer_version_replaces_a_shorter_only_if_it_starts_with_its_pages(home):
    home.start()
    for id, words in enumerate([("apples",), ("apples", "pears"), ("plums", "pears", "figs")], 1):
        path = home.drop("scan.pdf", letter(*words))
        home.finished(id)
        home.wait(lambda path=path: not path.exists())
    assert [(each["id"], each["page_count"]) for each in home.documents()] == [(3, 3), (2, 2)]
    assert [each["id"] for each in home.api("documents?trash=1")["documents"]] == [1]
    assert len({each["files"]["pdf"] for each in home.documents()}) == 2


def test_renames_folders_odd_names_twins_and_litter(home):
    litter = [home.drop(name, letter("litter")) for name in (".stversions/a.pdf", "x/@eaDir/a.pdf", "a.pd~", "._a.pdf")]
    secret = home.root / "secret.pdf"
    secret.write_bytes(letter("secrets"))
    (home.inbox / "link.pdf").symlink_to(secret)
    (home.inbox / "linked").symlink_to(home.root)
    os.mkfifo(home.inbox / "pipe.pdf")
    home.drop("notes.pages", b"PK\x03\x04 not a scan")
    with (home.inbox / "huge.pdf").open("wb") as file:
        file.write(b"%PDF-1.7")
        file.truncate(MAX_BYTES + 1)
    home.start().drop("x.pd~", letter("apples")).rename(home.inbox / os.fsdecode(b"\xff\x1b[2J\n.pdf"))
    assert home.finished(1)["name"] == "\ufffd[2J .pdf"

    outside = home.root / "Tax/2026"
    outside.mkdir(parents=True)
    (outside / "twin.pdf").write_bytes(letter("apples"))
    outside.parent.rename(home.inbox / "Tax")
    assert home.when(1, lambda each: each["labels"])["labels"] == ["Tax", "2026"]

    home.wait(lambda: "limit" in home.file_state("huge.pdf")[1])
    assert [home.file_state(name)[0] for name in ("link.pdf", "linked", "pipe.pdf", "notes.pages")] == [
        "unsupported"
    ] * 4
    assert len(home.documents()) == 1
    assert all(path.exists() for path in [*litter, secret])


def test_a_keep_inbox_is_untouched_and_brings_no_deleted_document_back(home):
    inboxes = [{"path": "inbox", "mode": "keep", "settle_seconds": 0.1}, {"path": "second", "settle_seconds": 0.1}]
    path = home.configure(inbox=inboxes).start().drop("kept.pdf", letter("apples"))
    home.finished(1)
    home.api("documents/1", "DELETE")
    home.when(1, lambda each: each["files"]["pdf"].startswith("trash/"))
    home.stop()
    (home.state / "scanward.db").unlink()
    home.start().drop("later.pdf", letter("pears"))
    home.finished(2)
    assert [each["id"] for each in home.documents()] == [2]
    shutil.copy(path, home.root / "second")
    assert home.when(1, lambda each: not each["files"]["pdf"].startswith("trash/"))["deleted"] is None
    assert sorted(each.name for each in home.inbox.iterdir()) == ["kept.pdf", "later.pdf"]


def test_a_recreated_inbox_is_watched_again(home):
    home.start().wait(lambda: home.api("status")["inboxes"][0]["method"] == "watched")
    home.inbox.rmdir()
    home.wait(lambda: home.api("status")["inboxes"][0]["method"] == "missing")
    home.drop("a.pdf", letter("apples"))
    assert home.finished(1)["state"] == "done"


def test_a_mount_that_comes_and_goes_is_followed(home):
    installed.require_root()
    home.start().wait(lambda: home.api("status")["inboxes"][0]["method"] == "watched")
    subprocess.run(["mount", "-t", "tmpfs", "share", home.inbox], check=True)
    try:
        home.drop("a.pdf", letter("apples"))
        home.finished(1)
    finally:
        subprocess.run(["umount", "--lazy", home.inbox], check=True)
    home.drop("b.pdf", letter("pears"))
    assert home.finished(2)["name"] == "b.pdf"


@pytest.mark.parametrize(("kind", "is_polled"), [("cifs", True), ("nfs4", True), ("fuse.sshfs", True), ("ext4", False)])
def test_network_mounts_are_polled_even_under_a_subfolder(kind, is_polled):
    assert folders.needs_polling({"/": "btrfs", "/inbox/share": kind}) == is_polled


@pytest.mark.parametrize("kind", ["PDF", "PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP", "AVIF", "HEIF"])
def test_no_start_of_a_file_passes_as_complete(tmp_path, kind):
    content, path = paper.scan(paper.BILL, kind), tmp_path / "file"
    for size in [*range(40, len(content) - 8, len(content) // 60), len(content)]:
        path.write_bytes(content[:size])
        assert is_complete(path, kind_of(content)) == (size == len(content))


@pytest.mark.parametrize("is_before_start", [True, False])
def test_own_folders_mounted_in_an_inbox_are_left_alone(home, is_before_start):
    home.configure(upkeep={"backup_to": "backups"}, filing={"copy_to": "copies"}).start().add("a.pdf", letter("apples"))
    home.wait(lambda: list(home.root.glob("copies/*.pdf")))
    home.run("backup")
    folders = ["archive", "archive/originals", "state", "copies", *home.root.glob("backups/*/archive/originals")]
    before = {path for name in ("archive", "copies", "backups") for path in (home.root / name).rglob("*.pdf")}
    if is_before_start:
        home.stop()
    with ExitStack() as mounts:
        for number, folder in enumerate(folders):
            mounts.enter_context(mounted("--bind", home.root / folder, home.inbox / str(number)))
        if is_before_start:
            home.start()
        home.run("retry")
        home.wait(lambda: home.log.read_text().count("own folders") == len(folders))
        home.drop("b.pdf", letter("pears"))
        home.finished(2)
    assert all(path.exists() for path in before)
    assert home.api("documents/1")["labels"] == []
