"""Jobs by the clock."""

import hashlib
import json
from datetime import datetime, timedelta

import pytest
from support import paper
from support.mail import message

from scanward.daemon.config.settings import moment_of
from scanward.daemon.system.schedule import is_owed


@pytest.mark.parametrize(
    ("when", "last_run", "now", "owed"),
    [
        ("03:30", "2026-03-01 03:30:01", "2026-03-02 03:29", False),
        ("03:30", "2026-03-01 03:30:01", "2026-03-02 09:00", True),
        ("sun 04:30", "2026-03-01 04:30:01", "2026-03-07 23:00", False),
        ("sun 04:30", "2026-03-01 04:30:01", "2026-03-10 12:00", True),
        pytest.param("02:30", "2026-10-25 02:30:01", "2026-10-25 02:30:01", False, id="the repeated hour"),
        pytest.param("02:30", "2026-03-28 02:30:01", "2026-03-29 03:05", True, id="the skipped hour"),
        pytest.param("03:30", "2099-01-01 03:30", "2026-03-02 09:00", True, id="a clock that was wrong"),
    ],
)
def test_a_job_is_owed_once_for_each_time_that_it_was_due(when, last_run, now, owed):
    assert is_owed(moment_of(when), datetime.fromisoformat(last_run), datetime.fromisoformat(now)) == owed


def start_after_days_off(home):
    record = home.state / "upkeep.json"
    long_ago = (datetime.now() - timedelta(days=9)).isoformat()
    record.write_text(json.dumps(dict.fromkeys(json.loads(record.read_text()), long_ago)))
    home.start().wait(lambda: long_ago not in record.read_text())
    home.stop()


def test_what_was_due_while_the_machine_was_off_runs_at_the_start(home):
    home.configure(upkeep={"backup_to": "backups", "backup_keep": 2, "trash_days": 0}).start()
    kept, _ = (home.add(name, paper.letter(name)) for name in ("kept", "gone"))
    home.api("documents/2", "DELETE")
    (annotated := home.archive / home.finished(2)["files"]["markdown"]).write_text("Mine")
    home.stop()
    made = set()
    for _ in range(3):
        start_after_days_off(home)
        made |= set(home.root.glob("backups/2*"))
    assert sorted(home.root.glob("backups/2*")) == sorted(made)[1:]
    assert len(made) == 3
    assert [path.name for path in home.archive.glob("originals/*")] == [f"{kept['sha256']}.pdf"]
    assert list(home.archive.glob("trash/*")) == [annotated]
    home.run("reindex")
    assert home.start().add("new", paper.letter("new"))["id"] == 3


def test_what_is_purged_goes_from_every_file_once_nothing_else_needs_it(home):
    mail = message("Two", ("a.pdf", paper.letter("zyxqwv")), ("b.pdf", paper.digital(["Kept one"], ["Kept two"])))
    home.configure(upkeep={"trash_days": 0}).start().add("two.eml", bytes(mail))
    second = home.finished(2)
    home.post("documents/2/split", before=[2])
    stored = second["mails"][0]["original"]
    assert f"stays in {stored} until document 2, 3 is purged" in home.run("delete", 1).stdout
    kept = {"file": second["files"]["original"], "documents": [2], "deleted": [3]}
    assert kept in home.api("documents/3", "DELETE")["kept"]
    home.stop()
    start_after_days_off(home)
    assert len(list(home.archive.glob("originals/*"))) == 2
    for trace in (b"zyxqwv", b"yxq"):
        assert not [path for path in home.state.iterdir() if trace in path.read_bytes()]
    assert home.start().api("documents/2", "DELETE")["kept"] == []
    home.stop()
    start_after_days_off(home)
    assert not list(home.archive.glob("originals/*"))


def test_a_stored_mail_that_no_document_names_joins_its_scans_or_goes_with_them(home):
    scans = {word: paper.letter(word) for word in ("kept", "purged")}
    home.configure(upkeep={"trash_days": 0}).start()
    for word, scan in scans.items():
        home.add(f"{word}.pdf", scan)
    home.api("documents/2", "DELETE")
    home.stop()
    start_after_days_off(home)
    for word, scan in scans.items():
        content = bytes(message(f"Subject {word}", ("a.pdf", scan)))
        (home.archive / f"originals/{hashlib.sha256(content).hexdigest()}.eml").write_bytes(content)
    home.start().wait(lambda: home.search("subject kept") and len(list(home.archive.glob("originals/*.eml"))) == 1)
