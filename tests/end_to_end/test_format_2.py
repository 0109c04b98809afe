"""A state and an archive written by release 0.2. Every later release must open them whole."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from support.records import assert_holds

from scanward.daemon.export.public_json import page_data
from scanward.daemon.export.records import document_in, pages_in
from scanward.daemon.text.view import view_of

STORED = Path(__file__).parents[1] / "format_2"
EARLIER_FILES = sorted(STORED.parent.glob("format_[12]/archive/**/*.json"))


@pytest.mark.parametrize("parts", [("archive", "state"), ("archive",)])
def test_it_opens_whole_and_work_goes_on(home, parts, monkeypatch):
    # Or verdicts would change while they are compared.
    monkeypatch.setattr("scanward.daemon.pipeline.steps._is_idle", lambda _tools, work: work.kind != "judge")
    for part in parts:
        shutil.copytree(STORED / part, home.root / part)
    home.start()
    documents = [json.loads(path.read_bytes()) for path in STORED.glob("archive/**/*.json")]
    assert len(documents) == 7
    for stored in documents:
        if stored["state"] != "queued":
            assert_holds(home.api(f"documents/{stored['id']}"), stored)
    assert home.search("orchard") == [(2, 2)]
    assert home.api("review")["doubts"][0]["document"] == 1
    assert home.api("documents/4/tables")["tables"][0]["rows"][1] == ["Apples", "12", "4.80"]
    assert home.request("GET", "/api/v1/documents/5/pages/1/image").status == 200
    home.post("resume")
    assert home.finished(7)["state"] == "done"
    for _ in range(3):
        home.post("documents/2/undo")
    assert "orchard" in home.finished(2)["pages"][0]["text"]
    assert (home.finished(2)["page_count"], home.finished(3)["deleted"]) == (1, None)
    assert home.json("verify")["stray"] == []


def test_its_backup_is_restored_and_upgraded_once_with_a_copy_and_progress(home):
    (backup := home.root / "backups/2026-12-27T111800.000000Z").mkdir(parents=True)
    shutil.copytree(STORED / "archive", backup / "archive")
    shutil.copy(STORED / "state/scanward.db", backup)
    home.run("restore", "backups")
    assert home.start().search("orchard") == [(2, 2)]
    home.stop()
    shutil.copy(STORED / "state/scanward.db", home.state)
    assert "upgraded 7 of 7 documents" in home.start().log.read_text()
    assert (home.state / "scanward.db.before-m003_format_3").exists()
    home.stop()
    assert "upgrad" not in home.start().log.read_text()


def test_each_undo_gives_the_text_and_doubts_that_an_earlier_release_kept():
    pages = []
    for stored in EARLIER_FILES:
        data = json.loads(stored.read_bytes())
        pages += zip(pages_in(data, "pages"), data["pages"], strict=True)
    assert any(old["corrections"] for _, old in pages)
    for page, old in pages:
        for count, before in enumerate(old["corrections"]):
            undone = page_data(view_of(replace(page, edits=page.edits[:count])))
            assert_holds(undone, {key: before[key] for key in ("text", "disputes", "unverified", "verdict")})


def test_what_the_owner_set_and_taught_is_kept_and_learnt_labels_become_the_documents_own():
    data = json.loads((STORED / "archive/2026/2026-03-12 Northfield Water Ltd - Water bill.json").read_bytes())
    step = {"kind": "details", "time": "2026-12-01", "page": None, "fields": {"sender": "NW"}, "owner_set": []}
    data |= {"sender": "Mine", "owner_set": ["sender"], "history": [step]}
    document = document_in(data | {"labels": ["Paid"], "automatic_labels": ["Paid"], "learnt": {"labels": 9}})
    assert (document.fields.sender, document.found.sender) == ("Mine", "NW")
    assert document.owner.time_of_setting("sender") == "2026-12-01"
    assert (document.owner.labels, document.found.automatic_labels) == (["Paid"], [])
