"""A state and an archive written by the first release. Every later release must open them whole."""

import json
import shutil
from pathlib import Path

import pytest
from support import paper

STORED = Path(__file__).with_name("format_1")


def assert_holds(current, stored):
    """A later release may add fields."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_holds(current[key], value)
    elif isinstance(stored, list):
        for pair in zip(current, stored, strict=True):
            assert_holds(*pair)
    else:
        assert current == stored


@pytest.mark.parametrize("parts", [("archive", "state"), ("archive",)])
def test_it_opens_whole_and_work_goes_on(home, parts):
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
