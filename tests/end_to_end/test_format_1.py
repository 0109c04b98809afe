"""A state and an archive written by the first release. Every later release must open them whole."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import paper
from support.records import assert_holds

STORED = Path(__file__).parents[1] / "format_1"


@pytest.mark.parametrize("parts", [("archive", "state"), ("archive",)])
def test_it_opens_whole_and_work_goes_on(home, parts, monkeypatch):
    # Or verdicts would change while they are compared.
    monkeypatch.setattr("scanward.daemon.pipeline.steps._is_idle", lambda _tools, work: work.kind != "judge")
    for part in parts:
        shutil.copytree(STORED / part, home.root / part)
    home.start()
    documents = [json.loads(path.read_bytes()) for path in STORED.glob("archive/**/*.json")]
    assert len(documents) == 5
    for stored in documents:
        if stored["state"] != "queued":
            assert_holds(home.api(f"documents/{stored['id']}"), stored)
    assert home.search("orchard") == [(2, 1)]
    assert home.api("review")["doubts"][0]["document"] == 1
    home.post("resume")
    assert home.finished(5)["state"] == "done"
    home.post("documents/2/undo")
    assert home.add("new.pdf", paper.digital(["Something new"]))["id"] == 6
    assert home.json("verify")["stray"] == []


def copy_stored(home):
    for part in ("archive", "state"):
        shutil.copytree(STORED / part, home.root / part)


def test_its_corrections_and_doubts_go_on_as_layers(home):
    copy_stored(home)
    assert home.json("verify")["changed"] == []
    home.start().post("documents/1/pages/1/settle", start=106, text="134.62")
    assert home.finished(1)["total"] == "134.62"
    home.post("resume")
    home.post("documents/2/reread")
    document = home.finished(2)
    assert (document["format"], document["title"], document["warnings"]) == (4, "The wall", [])
    assert "orchard wall" in document["pages"][0]["text"]
    for _ in range(2):
        home.post("documents/2/undo")
    assert "garden wall" in home.finished(2)["pages"][0]["text"]
    assert home.json("verify")["stray"] == []


def test_a_backup_is_restored(home):
    (backup := home.root / "backups/2026-12-25T111800.000000Z").mkdir(parents=True)
    shutil.copytree(STORED / "archive", backup / "archive")
    shutil.copy(STORED / "state/scanward.db", backup)
    home.run("restore", "backups")
    assert home.start().search("orchard") == [(2, 1)]
    assert (backup / "scanward.db").read_bytes() == (STORED / "state/scanward.db").read_bytes()


KILLED_AT_A_STATEMENT = """
import itertools, os, sqlite3, sys
from pathlib import Path
from scanward.daemon.db.store import Store

connect, count = sqlite3.connect, itertools.count()

def doomed(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(lambda _: next(count) == int(sys.argv[2]) and os.kill(os.getpid(), 9))
    return connection

sqlite3.connect = doomed
for statement in itertools.count(0, 3):
    sys.argv[2:] = [statement]
    if not os.fork():
        Store(Path(sys.argv[1]), write=True)
        os._exit(0)
    if not os.wait()[1]:
        print(statement)
        break
"""


def test_the_upgrade_survives_being_killed_at_any_point(home):
    copy_stored(home)
    command = [sys.executable, "-c", KILLED_AT_A_STATEMENT, home.state / "scanward.db"]
    assert int(subprocess.check_output(command)) > 30
    assert home.start().search("orchard") == [(2, 1)]
    assert home.json("verify")["changed"] == []


def test_a_file_of_a_later_format_is_refused_and_left_alone(home):
    shutil.copytree(STORED / "archive", home.archive)
    path = home.archive / "2026/2026-05-04 The wall.json"
    path.write_text(later := path.read_text().replace('"format":1', '"format":99'))
    for command in ("run", "reindex"):
        assert "newer Scanward" in home.run(command, status=1).stderr
    assert path.read_text() == later
