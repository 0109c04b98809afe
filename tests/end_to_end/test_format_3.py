"""A state and an archive written by release 0.3. Every later release must open them whole."""

import json
import shutil
from pathlib import Path

import pytest
from support.home import public_part
from support.household import PASSWORD
from support.records import assert_holds

FORM = {"Content-Type": "application/x-www-form-urlencoded"}
STORED = Path(__file__).parents[1] / "format_3"
# What the household was told when it made them. The archive holds only their hashes.
SECRETS = json.loads((STORED / "secrets.json").read_bytes())


@pytest.mark.parametrize("parts", [("archive", "state"), ("archive",)])
def test_it_opens_whole_and_work_goes_on(home, parts, monkeypatch):
    monkeypatch.setattr("scanward.daemon.service.secrets.now", lambda: "2027-01-01T00:00:00")  # the link has an end
    for part in parts:
        shutil.copytree(STORED / part, home.root / part)
    home.start().token = SECRETS["ann"]
    documents = [json.loads(path.read_bytes()) for path in STORED.glob("archive/[!.]*/*.json")]
    assert len(documents) == 8
    for stored in (each for each in documents if each["state"] != "queued"):
        assert_holds(home.api(f"documents/{stored['id']}"), public_part(stored))
    assert (home.search("orchard"), home.search("boiler")) == ([(2, 2)], [(1, 1)])
    assert home.api("rules")["rules"][0]["query"] == "pears"
    assert home.api("searches")["searches"][0]["name"] == "Water"
    assert [each["document"] for each in home.api("due")["entries"] if each["field"]] == [1]
    assert home.request("GET", SECRETS["share"]).data.startswith(b"%PDF")
    assert home.request("POST", "/api/token/", f"username=bob&password={PASSWORD}", FORM).status == 200
    home.post("resume")
    assert home.finished(9)["state"] == "done"
    for _ in range(2):
        home.post("documents/2/undo")
    assert (home.finished(2)["page_count"], home.finished(3)["deleted"]) == (1, None)
    assert home.add("new.txt", b"More pears")["labels"] == ["Fruit"]
    home.token = SECRETS["bob"]
    home.api("documents/4", status=404)
    assert home.json("verify")["stray"] == []


def test_its_bills_get_their_amount_due_in_idle_time_and_keep_their_names_and_marks(home, monkeypatch):
    monkeypatch.setattr("scanward.daemon.pipeline.steps.SECONDS_AFTER_START", 0)
    for part in ("archive", "state"):
        shutil.copytree(STORED / part, home.root / part)
    home.start().token = SECRETS["ann"]
    before = [home.api(f"documents/{id}") for id in (4, 8)]
    assert [(each["document"], each["unsure"]) for each in home.api("due")["entries"][:1]] == [(4, True)]
    assert "not been looked for" in home.api("documents/4/payment-code", status=400)["error"]
    home.post("resume")
    for old in before:
        home.when(old["id"], lambda document: document["amount_due"] == "184.62")
        kept = ("files", "paid", "owner_set", "title", "sender", "total", "due_date", "revision", "version")
        assert_holds(home.finished(old["id"]), {key: old[key] for key in kept})
    assert "EUR184.62" in home.api("documents/4/payment-code")["text"]


def test_a_sheet_that_it_read_back_from_a_pdf_is_read_from_its_cells_on_request(home):
    for part in ("archive", "state"):
        shutil.copytree(STORED / part, home.root / part)
    home.start().token = SECRETS["ann"]
    home.post("resume")
    (old,) = (home.api(f"documents/{each['id']}") for each in home.documents() if each["name"].endswith(".csv"))
    home.post(f"documents/{old['id']}/reread")
    new = home.when(
        old["id"], lambda document: document["pages"] and document["pages"][0]["source"].get("has_structure")
    )
    new = home.finished(new["id"])
    assert (new["pages"][0]["text"], new["labels"]) == (old["pages"][0]["text"], old["labels"])
    assert home.json("verify")["stray"] == []
