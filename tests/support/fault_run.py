"""A seeded run with slow writers, `kill -9`, a full disk, a dying model server, and a busy owner."""

import hashlib
import json
import os
import random
import re
import shutil
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pymupdf
from support import paper
from support.files import zipped
from support.home import public_part, wait_for
from support.household import User
from support.mail import message
from support.mounts import mounted
from support.stand_in import Program

TEXT = "The letter in this envelope"
KINDS = ("pdf", "markdown", "json")
EARLIER = Path(__file__).parents[1] / "format_2"
EARLIER_DOCUMENTS = 7
# Of the documents that are picked for it. With more, a long run would have none left.
_SHARE_PURGED = 0.5


def content_of(number, chance):
    lines = [TEXT, f"has number {number:04}"]
    if (kind := chance.choice(["PNG", "JPEG", "TIFF", "PDF", "digital"])) == "digital":
        return paper.digital(lines, lines)
    return paper.scan(lines, kind, size=(240, 80))


def packed(number, content):
    """Every fifth file comes in a zip, and every seventh by mail."""
    if number % 5 == 4:
        return zipped({f"scan{number}": content})
    return bytes(message("Post", (f"scan{number}", content))) if number % 7 == 6 and content[:4] == b"%PDF" else content


def write(home, number, content, chance):
    final = home.inbox / chance.choice([".", "post", "post/tax"]) / f"scan{number}"
    final.parent.mkdir(parents=True, exist_ok=True)
    path = final.with_suffix(".tmp") if chance.random() < 0.4 else final
    cuts = sorted(chance.sample(range(len(content) - 16), 3))
    for start, end in zip([0, *cuts], [*cuts, len(content)], strict=True):
        time.sleep(chance.uniform(0, 0.3))  # the writer's own slowness
        with path.open("ab") as file:
            file.write(content[start:end])
    if path != final:
        path.rename(final)


def fill(path):
    with suppress(OSError), path.open("wb", buffering=0) as file:
        while file.write(bytes(1 << 16)):
            pass


class Owner:
    """Corrects, labels and purges documents, moves, copies and annotates their files, and deletes the database."""

    def __init__(self, home, chance):
        self.home, self.chance = home, chance
        self.corrections, self.files, self.taken, self.done = {}, {}, set(), Counter()
        self.labels, self.purged = {}, set()

    def act(self):
        actions = ["correct"] * 6 + ["move", "copy", "annotate", "take", "label"] * 2 + ["purge"]
        action = self.chance.choice(actions)
        readable = [
            each for each in self.home.documents() if each["files"]["markdown"] and each["id"] > EARLIER_DOCUMENTS
        ]
        if readable:
            document = self.chance.choice(readable)
            with suppress(FileNotFoundError):  # the daemon has just renamed its files
                getattr(self, action)(document, [self.home.archive / document["files"][kind] for kind in KINDS])
                self.done[action] += 1

    def remove_database(self):
        for path in self.home.state.glob("scanward.db*"):
            path.unlink(missing_ok=True)
        self.done["remove_database"] += 1

    def correct(self, document, _):
        word, page = f"mine{self.chance.randrange(10**9)}x", self.home.page(document["id"])
        body = json.dumps({"text": f"{page['text']} {word}", "based_on": page["version"]})
        response = self.home.request("PUT", f"/api/v1/documents/{document['id']}/pages/1/text", body)
        assert response.status in (200, 409), response.data
        if response.status == 200:
            self.corrections.setdefault(document["sha256"], []).append(word)

    def take(self, document, _):
        self.home.api(f"documents/{document['id']}", "PATCH", owner="ann")
        self.taken.add(document["sha256"])

    def label(self, document, _):
        """Give two labels, and take the first action back."""
        first, second = (f"label {self.chance.randrange(10**9)}" for _ in range(2))
        action = self.home.api("documents", "PATCH", ids=[document["id"]], add_labels=[first])["action"]
        removed = self.labels.get(document["sha256"], [])
        self.home.api("documents", "PATCH", ids=[document["id"]], add_labels=[second], remove_labels=removed)
        self.home.post(f"actions/{action}/undo")
        self.labels[document["sha256"]] = [second]

    def purge(self, document, _):
        if self.chance.random() < _SHARE_PURGED:
            self.home.api(f"documents/{document['id']}", "DELETE")
            self.home.wait(lambda: self._is_purged(document["id"]))
            self.purged.add(document["sha256"])

    def _is_purged(self, id):
        """Ask for a purge. After a reindex, that waits for the search of earlier mails."""
        response = self.home.request("POST", "/api/v1/documents/purge", json.dumps({"ids": [id]}))
        assert response.status == 200 or b"Try again shortly" in response.data, response.data
        return response.status == 200 and id in json.loads(response.data)["purged"]

    def _new_stem(self):
        (folder := self.home.archive / self.chance.choice(["Tax", "Home"])).mkdir(exist_ok=True)
        return folder / f"kept {self.chance.randrange(10**9)}"

    def move(self, _, paths):
        stem = self._new_stem()
        for path in paths:
            path.rename(stem.with_suffix(path.suffix))

    def copy(self, _, paths):
        stem = self._new_stem()
        for path in paths:
            stem.with_suffix(path.suffix).write_bytes(content := path.read_bytes())
            self.files[hashlib.sha256(content).hexdigest()] = stem.with_suffix(path.suffix)

    def annotate(self, document, paths):
        note = f"Note {self.chance.randrange(10**9)}"
        with paths[1].open("r+") as file:
            file.seek(0, os.SEEK_END)
            file.write(note)
        self.files[note] = paths[1]
        self.correct(document, paths)


def fault_run(home, files, kills, seed, seconds_up):
    """Archive and state lie on the disk that fills up. Returns how often the owner did what."""
    chance = random.Random(seed)
    contents, owner = [content_of(number, chance) for number in range(files)], Owner(home, chance)
    home.separate().configure(ocr=Program(home, [TEXT, TEXT, TEXT, {"die": True}]).settings, workers=2)
    with (
        mounted("-t", "tmpfs", "-o", "size=256m", "disk", home.root / "disk") as disk,
        ThreadPoolExecutor(4) as writers,
    ):
        home.archive, home.state = disk / "archive", disk / "state"
        home.configure(archive=str(home.archive), state=str(home.state))
        for part in ("archive", "state"):  # the first start upgrades them
            shutil.copytree(EARLIER / part, disk / part)
        try:
            home.launch()
            time.sleep(chance.uniform(0.3, 1.5))  # a random moment of the upgrade
            home.kill()
            home.start().run("resume")
            home.token = User(home, "ann").token
            home.kill()
            pending = []
            for turn in range(kills):
                if turn % 100 == 0:
                    print(f"{turn} kills", flush=True)
                home.start()
                for _ in range(chance.randrange(3)):
                    owner.act()
                for number in range(len(pending), (turn + 1) * files // kills):
                    seeded = random.Random(chance.random())
                    pending.append(writers.submit(write, home, number, packed(number, contents[number]), seeded))
                if turn == kills // 2:
                    wait_out_a_full_disk(home, disk, contents)
                if chance.random() < 0.1:
                    owner.remove_database()  # the daemon then stops by itself, unless it is killed first
                time.sleep(chance.expovariate(1 / seconds_up))  # the random moment
                assert "Traceback" not in home.log.read_text(), home.log.read_text()
                home.kill()
                if chance.random() < 0.05:
                    owner.remove_database()
            for each in pending:
                each.result()
            home.start()
            assert_whole(home, contents, owner)
        finally:
            home.stop()
    return {**owner.done, "purge": len(owner.purged)}


def wait_out_a_full_disk(home, disk, contents):
    fill(disk / "ballast")
    contents.append(content_of(len(contents), random.Random(0)))
    home.drop("last", contents[-1])
    home.wait(lambda: "space" in home.file_state("last")[1] or "full" in home.file_state("last")[1])
    (disk / "ballast").unlink()


def unfiled_keys(home, ids):
    """For each document whose JSON file does not say what the API does, the keys that differ, with both values."""
    differing = {}
    for document in (home.api(f"documents/{id}") for id in ids):
        if not (home.archive / document["files"]["json"]).exists():
            differing[document["id"]] = f"{document['files']['json']} is missing"
        elif not home.is_filed(document):
            stored = public_part(home.stored(document))
            differing[document["id"]] = {
                key: (stored.get(key), each) for key, each in document.items() if stored.get(key) != each
            }
    return differing


def assert_whole(home, contents, owner):
    home.wait(lambda: not any(path.is_file() for path in home.inbox.rglob("*")), 60 + len(contents))
    home.wait(lambda: not home.api("status")["work"], 120 + 5 * len(contents))
    ids = [each["id"] for each in home.documents()]
    wait_for(lambda: not unfiled_keys(home, ids), 30, lambda: str(unfiled_keys(home, ids)))
    documents = list(map(home.finished, ids))
    assert home.search("orchard") == [(2, 2)]
    home.stop()
    documents = [each for each in documents if each["id"] > EARLIER_DOCUMENTS]
    assert {each["sha256"] for each in documents if each["owner"] == "ann"} == owner.taken - owner.purged
    numbers = {hashlib.sha256(content).hexdigest(): number for number, content in enumerate(contents)}
    assert sorted(each["sha256"] for each in documents) == sorted(numbers.keys() - owner.purged)
    for document in documents:
        labels = [label for label in document["labels"] if label.startswith("label ")]
        assert labels == owner.labels.get(document["sha256"], [])
        assert re.findall(r"mine\d+x", document["pages"][0]["text"]) == owner.corrections.get(document["sha256"], [])
        with pymupdf.open(home.archive / document["files"]["pdf"]) as pdf:
            assert all(f"{numbers[document['sha256']]:04}" in page.get_text() for page in pdf)
    present = set()
    for content in (path.read_bytes() for path in home.archive.rglob("*") if path.is_file()):
        present |= {hashlib.sha256(content).hexdigest(), *map(bytes.decode, re.findall(rb"Note \d+", content))}
    lost = {path: sorted(path.parent.glob(f"{path.stem}*")) for key, path in owner.files.items() if key not in present}
    assert not lost, (lost, owner.done)
    assert home.json("verify")["checked"] > 4 * len(documents)
    assert not list(home.root.rglob(".scanward-*"))
