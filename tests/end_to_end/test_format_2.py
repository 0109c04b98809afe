"""A state and an archive written by release 0.2. Every later release must open them whole."""

import json
import shutil
from pathlib import Path

import pytest
from support.records import assert_holds

STORED = Path(__file__).parents[1] / "format_2"


@pytest.mark.parametrize("parts", [("archive", "state"), ("archive",)])
def test_it_opens_whole_and_work_goes_on(home, parts):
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
