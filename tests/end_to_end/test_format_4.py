"""A state and an archive written by release 0.4. Every later release must open them whole."""

import json
import shutil
from pathlib import Path

import pytest
from support.home import public_part
from support.household import PASSWORD
from support.records import assert_holds

FORM = {"Content-Type": "application/x-www-form-urlencoded"}
STORED = Path(__file__).parents[1] / "format_4"
# What the household was told when it made them. The archive holds only the hashes of the tokens and the link.
SECRETS = json.loads((STORED / "secrets.json").read_bytes())
DOCUMENTS = [json.loads(path.read_bytes()) for path in STORED.glob("archive/[!.]*/*.json")]


@pytest.fixture(params=[("archive", "state"), ("archive",)], ids=["with its database", "from the archive alone"])
def opened(home, request, monkeypatch):
    monkeypatch.setattr("scanward.daemon.service.secrets.now", lambda: "2027-01-01T00:00:00")  # the link has an end
    for part in request.param:
        shutil.copytree(STORED / part, home.root / part)
    home.start().token = SECRETS["ann"]
    return home


def test_its_documents_open_whole_and_work_goes_on(opened):
    assert len(DOCUMENTS) == 11
    for stored in DOCUMENTS:
        if stored["state"] != "queued":
            assert_holds(opened.api(f"documents/{stored['id']}"), public_part(stored))
    assert (opened.search("orchard"), opened.search("boiler")) == ([(2, 2)], [(1, 1)])
    opened.post("resume")
    assert opened.finished(12)["state"] == "done"
    opened.post("documents/10/unlock", password="sesame")
    opened.when(10, lambda document: document["state"] == "done")
    assert opened.add("new.txt", b"More pears")["labels"] == ["Fruit, fresh"]
    assert opened.json("verify")["stray"] == []


def test_its_accounts_links_and_settings_hold(opened):
    assert opened.api("household")["names"] == ["Ann Example"]
    assert opened.api("rules")["rules"][0]["title"] == "Pears of {year}"
    assert opened.api("searches")["searches"][0]["name"] == "Water"
    assert opened.api("fields")["fields"][0]["name"] == "Warranty ends"
    assert opened.request("GET", SECRETS["share"]).data.startswith(b"%PDF")
    assert opened.request("POST", "/api/token/", f"username=bob&password={PASSWORD}", FORM).status == 200
    opened.token = SECRETS["bob"]
    opened.api("documents/6", status=404)


def test_its_debt_its_batch_and_what_was_never_filed_are_kept(opened):
    bills = [each for each in opened.api("due")["entries"] if not each["field"]]
    assert [(each["document"], each["amount_due"]) for each in bills] == [(5, "189.62")]
    assert opened.api("pile")["count"] == 2  # documents 11 and 12 came after the batch was closed
    [file] = opened.api("unfiled")["unfiled"]
    assert opened.request("GET", f"/api/v1/unfiled/{file['id']}").data.endswith(b"the only copy")
    opened.api("documents/7", status=404)


@pytest.mark.parametrize("opened", [("archive", "state")], indirect=True)
def test_an_action_that_its_database_holds_can_be_undone(opened):
    opened.post("resume")
    assert opened.post(f"actions/{SECRETS['action']}/undo")["changed"] == [4, 5]
    assert opened.finished(4)["labels"] == opened.finished(5)["labels"] == []


def test_the_steps_of_its_documents_can_be_undone(opened):
    opened.post("resume")
    opened.post("documents/2/undo")
    assert (opened.finished(2)["page_count"], opened.finished(3)["deleted"]) == (1, None)
    for _ in ("the comment", "the paid mark", "the correction"):
        opened.post("documents/1/undo")
    assert "Policy number" in opened.finished(1)["pages"][0]["text"]
