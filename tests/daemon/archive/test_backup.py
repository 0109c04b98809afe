"""A backup holds all there is, and keeps the last sound copy of everything."""

import os
import sqlite3

import pytest
from support import paper
from support.home import Home

from scanward.daemon.db.store import Store
from scanward.daemon.model.errors import ScanwardError


@pytest.fixture
def files(home):
    """Those of one document, with the daemon stopped."""
    home.configure(upkeep={"backup_to": "backups", "backup_keep": 1})
    document = home.start().add("a.pdf", paper.digital(paper.BILL))
    home.stop()
    return {kind: home.archive / name for kind, name in document["files"].items()}


def backups(home):
    return sorted(home.root.glob("backups/*Z"))


def corrupt_database(home):
    database = sqlite3.connect(home.state / "scanward.db")
    (page,) = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'pages_by_verdict'").fetchone()
    database.close()
    with (home.state / "scanward.db").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"rot" * 1000)


def test_a_backup_from_the_future_does_not_push_out_the_new_one(home, files):
    home.run("backup")
    backups(home)[0].rename(home.root / "backups/2099-01-01T000000.000000Z")
    made = home.json("backup")["folder"]
    assert list(map(str, backups(home))) == [made]


def test_the_last_sound_copy_of_a_damaged_file_is_carried_on(home, files):
    sound = files["pdf"].read_bytes()
    home.run("backup")
    files["pdf"].write_bytes(sound[:99])
    for _ in range(2):
        assert "last sound version" in home.run("backup", status=1).stderr
    (backup,) = backups(home)
    assert {path.read_bytes() for path in backup.glob("archive/2026/*.pdf")} == {sound, sound[:99]}


def test_a_backup_with_the_last_copy_of_a_lost_original_is_not_pruned(home, files):
    home.run("backup")
    for path in files.values():
        path.unlink()
    home.remove_database()
    home.run("reindex")
    assert "originals that the archive has lost" in home.run("backup", status=1).stderr
    assert len(backups(home)) == 2


def test_the_owners_own_files_are_backed_up_and_restored(home, files, tmp_path):
    for name in ("Tax/note.txt", ".hidden"):
        (home.archive / name).parent.mkdir(exist_ok=True)
        (home.archive / name).write_text(name)
    home.run("backup")
    other = Home(tmp_path / "other")
    other.run("restore", home.root / "backups")
    assert [(other.archive / name).read_text() for name in ("Tax/note.txt", ".hidden")] == ["Tax/note.txt", ".hidden"]


def test_a_corrupt_database_is_found_is_not_backed_up_and_is_repaired(home, files):
    home.run("backup")
    before = backups(home)
    corrupt_database(home)
    assert "database is damaged" in home.run("verify", status=1).stdout
    assert "damaged" in home.run("backup", status=1).stderr
    assert backups(home) == before
    home.run("verify", "--repair")
    assert home.json("show", 1)["total"] == "184.62"


@pytest.mark.parametrize("is_running", [True, False])
def test_repair_writes_derived_files_again_and_takes_an_original_from_the_backup(home, files, is_running):
    home.run("backup")
    if is_running:
        home.start()
    sound = {kind: path.read_bytes() for kind, path in files.items()}
    files["json"].write_text(files["json"].read_text().replace("184.62", "984.62"))
    files["original"].write_bytes(b"rot")
    files["pdf"].unlink()
    findings = home.json("verify", status=1)
    assert (len(findings["changed"]), len(findings["missing"])) == (2, 1)
    assert len(home.json("verify", "--repair")["repaired"]) == 3
    assert [files[kind].read_bytes() == sound[kind] for kind in ("original", "pdf", "markdown")] == [True] * 3
    assert "984.62" not in files["json"].read_text()


def test_a_restore_that_broke_off_is_not_served_and_goes_on_without_overwriting(home, files, tmp_path):
    home.run("backup")
    other, original = Home(tmp_path / "other"), next(home.root.glob("backups/*/archive/originals/*"))
    (other.state / "restoring").parent.mkdir()
    (other.state / "restoring").touch()
    other.archive.mkdir()
    (other.archive / "originals").touch()
    other.run("restore", home.root / "backups", status=1)
    os.remove(other.archive / "originals")
    for command in ("run", "verify"):
        assert "restore broke off" in other.run(command, status=1).stderr
    (markdown := other.archive / files["markdown"].relative_to(home.archive)).write_text("Changed since")
    other.run("restore", home.root / "backups")
    assert markdown.read_text() == "Changed since"
    assert (other.archive / "originals" / original.name).read_bytes() == original.read_bytes()
    assert other.json("show", 1)["total"] == "184.62"


def test_an_old_sqlite_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(ScanwardError, match=r"needs 3\.37"):
        Store(tmp_path / "db", write=True)
