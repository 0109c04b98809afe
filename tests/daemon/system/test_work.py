"""The one queue, as the API and the status show it."""

import sys

import pytest
from support import paper
from support.home import Home

from scanward.daemon.pipeline.activity import FinishedWork
from scanward.daemon.system import speed
from scanward.daemon.system.state_lock import state_lock
from scanward.dashboard.status_wording import headline

FAILS_WITHOUT = "import os, sys; sys.exit(0 if os.path.exists(sys.argv[1]) else 'the printer is off')"


def rows(home):
    return [(row["kind"], row["document"], row["page"], row["state"]) for row in home.api("work")["work"]]


def test_waiting_work_is_listed_with_what_it_waits_for_and_a_pause_has_no_pace(home):
    home.start().add("first.pdf", paper.digital(paper.BILL))
    home.add("second.pdf", paper.letter("pears"))
    home.post("pause")
    home.post("documents/1/reread")
    id = home.upload("third.pdf", paper.letter("apples"))
    home.wait(lambda: {("quick", 1, 1, "waiting"), ("open", id, None, "waiting")} <= set(rows(home)))
    reasons = {row["reason"] for row in home.api("work")["work"] if row["kind"] in ("open", "quick")}
    status = home.api("status")
    assert (reasons, status["pages_a_minute"], status["seconds_left"]) == ({"the owner to resume"}, 0, None)
    assert headline(status).startswith("Paused · 1 file and 1 page to read")
    home.post("resume")
    home.wait(lambda: rows(home) == [])
    assert headline(home.api("status")) == "Nothing to do"


def test_a_command_that_fails_stays_listed_across_a_restart_until_a_retry_succeeds(home):
    switch = home.root / "printer on"
    home.configure(filing={"command": [sys.executable, "-c", FAILS_WITHOUT, str(switch)]}).start()
    assert home.add("a.pdf", paper.digital(paper.BILL))["state"] == "done"
    home.wait(lambda: rows(home) == [("command", 1, None, "failed")])
    assert "the printer is off" in home.api("work")["work"][0]["reason"]
    assert headline(home.api("status")).startswith("1 failed")
    assert "the printer is off" in home.request("GET", "/").data.decode()
    home.stop()
    assert "command failed" in home.run("status").stdout
    switch.touch()
    assert rows(home.start()) == [("command", 1, None, "failed")]
    home.run("retry")
    home.wait(lambda: rows(home) == [])


def test_a_document_that_failed_is_listed_with_its_reason(home):
    home.start().add("locked.pdf", paper.locked(paper.letter("pears"), "sesame"))
    (row,) = home.api("work")["work"]
    assert (row["kind"], row["state"]) == ("open", "failed") and "password" in row["reason"]


def test_a_notice_that_did_not_arrive_is_listed_and_can_be_sent_again(home, receiver):
    receiver.status = 503
    home.configure(notify={"urls": [receiver.url], "quiet_seconds": 0.05}).start()
    home.add("a.pdf", paper.digital(paper.BILL))
    home.wait(lambda: rows(home) == [("notice", None, None, "failed")])
    receiver.status = 200
    home.post("retry")
    home.wait(lambda: rows(home) == [])
    assert [each["title"].split(",")[0] for each in receiver.messages] == ["Scanward: 1 document done"]


def test_a_page_in_hand_shows_its_attempt_and_why_it_is_retried(home, stand_in):
    home.attach(stand_in("the same again " * 400, {"text": "Northfield Water\n", "hold": True})).start()
    home.upload("bill.png", paper.scan(paper.BILL))
    (page,) = home.wait(lambda: [each for each in home.api("status")["reading"] if "North" in each["unchecked_text"]])
    assert (page["step"], page["attempt"], page["retry"]) == ("model", 2, {"outcome": "loop", "temperature": 0.2})
    assert ("model", 1, 1, "running") in rows(home)
    assert home.api("status")["answers_today"] == {"accepted": 0, "retried": {"loop": 1}, "rejected": {}}


def test_the_status_has_the_last_backup_and_verification_with_their_results(home):
    document = home.start().add("a.pdf", paper.digital(paper.BILL))
    status = home.wait(lambda: (status := home.api("status"))["free_disk"] and status)
    assert (status["last_backup"], status["last_verification"]) == (None, None)
    assert status["filed"] == [{"id": 1, "name": "a.pdf", "file": document["files"]["pdf"]}]
    home.run("backup", home.root / "backups")
    (home.archive / document["files"]["original"]).unlink()
    home.run("verify", status=1)
    status = home.api("status")
    assert status["last_backup"]["problem"] is None
    assert document["files"]["original"] in status["last_verification"]["problem"]


@pytest.mark.parametrize(
    "command",
    ["status", "list", "search water", "show 1", "tables 1", "review", "pile", "due", "history 1", "similar 1",
     "searches", "fields", "comment 1", "unfiled", "rule list", "user list", "secrets", "refile --dry-run"],
)  # fmt: skip
def test_a_command_that_only_reads_needs_no_daemon_and_no_lock(filed_home, command):
    with state_lock(filed_home.state):
        assert "not running. Start" not in filed_home.run(*command.split()).stderr


@pytest.fixture(scope="module")
def filed_home(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("home"))
    home.start().add("a.pdf", paper.digital(paper.BILL))
    home.stop()
    return home


def test_the_pace_counts_only_the_time_in_which_work_was_in_hand():
    finished = [FinishedWork("quick", 0, 2), FinishedWork("quick", 1, 3), FinishedWork("quick", 900, 903)]
    assert speed.pages_a_minute(finished, {"quick": 5}) == 30
    assert speed.seconds_left(finished, {"quick": 5}, has_model=False) == 10
    assert speed.seconds_left(finished, {"quick": 5}, has_model=True) is None
    assert speed.pages_a_minute(finished, {"file": 5}) == 0


def test_a_bug_in_comparing_fails_the_document_once(home, monkeypatch):
    home.expects_traceback = True
    monkeypatch.setattr("scanward.daemon.service.oddities.compare", lambda *_: {}["no such key"])
    assert home.start().add("a.pdf", paper.digital(paper.BILL))["state"] == "failed"
    assert home.log.read_text().count("Traceback") == 1
