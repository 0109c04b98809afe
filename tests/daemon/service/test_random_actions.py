"""Any sequence of the owner's actions loses nothing."""

import json
import os
import random
import re
import shutil

import pytest
from support import paper
from support.disputes import TWO_AMOUNTS, twice_smudged
from support.home import Home

from scanward.daemon.archive.reindex import reindex
from scanward.daemon.config import loading
from scanward.daemon.db.store import Store

STEPS = 20


class Owner:
    """Acts at random, and remembers for each page of an original the words that they typed into it."""

    def __init__(self, home, seed):
        self.home, self.chance = home, random.Random(seed)
        self.typed = {}
        self.count = 0

    def all_documents(self):
        listed = self.home.documents() + self.home.api("documents?trash=1")["documents"]
        return sorted(listed, key=lambda each: each["id"])

    def settled(self):
        """Every document, once the queue has drained."""
        self.home.wait(lambda: not self.home.api("status")["queue"])
        return [self.home.stored(self.home.when(each["id"], self.home.is_filed)) for each in self.all_documents()]

    def act(self):
        documents = [self.home.api(f"documents/{each['id']}") for each in self.all_documents()]
        alive = [each for each in documents if not each["deleted"]]
        trashed = [each for each in documents if each["deleted"] and not each["absorbed_by"]]
        actions = ["edit"] * 3 + ["settle", "approve", "rotate", "reread", "split", "merge", "join", "undo", "undo"]
        action = self.chance.choice([*actions, "delete", "undelete", "restart"]) if alive else "undelete"
        document = self.chance.choice(trashed or alive) if action == "undelete" else self.chance.choice(alive)
        page = self.chance.choice(document["pages"])
        path = f"documents/{document['id']}"
        getattr(self, action)(document, page, path, f"{path}/pages/{page['number']}", alive)

    def attempt(self, method, path, **body):
        response = self.home.request(method, f"/api/v1/{path}", json.dumps(body))
        assert response.status in (200, 400, 404, 409), response.data
        print(method, path, body, response.status)  # shown if the test fails
        return response.status == 200

    def note(self, page, word, has_worked):
        if has_worked:
            self.typed.setdefault(key_of(page), []).append(word)

    def new_word(self):
        self.count += 1
        return f"mine{self.count}x"

    def edit(self, document, page, path, page_path, alive):
        words, word = page["text"].split(" "), self.new_word()
        at = self.chance.randrange(len(words))
        words[at] = word if words[at].isalpha() else f"{words[at]} {word}"
        body = {"text": " ".join(words), "based_on": page["version"]}
        self.note(page, word, self.attempt("PUT", f"{page_path}/text", **body))

    def settle(self, document, page, path, page_path, alive):
        for doubt in page["disputes"][:1]:
            body = {"start": doubt["start"], "text": self.new_word(), "based_on": page["version"]}
            self.note(page, body["text"], self.attempt("POST", f"{page_path}/settle", **body))

    def approve(self, document, page, path, page_path, alive):
        self.note(page, "", self.attempt("POST", f"{page_path}/approve"))

    def rotate(self, document, page, path, page_path, alive):
        self.attempt("POST", f"{page_path}/rotate", degrees=self.chance.choice([90, 180, 270]))

    def reread(self, document, page, path, page_path, alive):
        self.attempt("POST", f"{page_path}/reread")

    def split(self, document, page, path, page_path, alive):
        self.attempt("POST", f"{path}/split", before=[page["number"]])

    def merge(self, document, page, path, page_path, alive):
        self.attempt("POST", "documents/merge", ids=[document["id"], self.chance.choice(alive)["id"]])

    def join(self, document, page, path, page_path, alive):
        self.attempt("POST", f"{path}/join")

    def delete(self, document, page, path, page_path, alive):
        self.attempt("DELETE", path)

    def undelete(self, document, page, path, page_path, alive):
        self.attempt("POST", f"{path}/undelete")

    def undo(self, document, page, path, page_path, alive):
        last = re.fullmatch(r"the correction of page (\d+)", document["undo"] or "")
        if self.attempt("POST", f"{path}/undo") and last:
            self.typed[key_of(document["pages"][int(last[1]) - 1])].pop()

    def restart(self, *_):
        self.home.stop()
        self.home.start()


def key_of(page):
    return page["source"]["sha256"], page["source"]["index"]


def pages_in(documents):
    """What a merge leaves in the trash is a copy. A separator sheet comes and goes with splits and joins."""
    held = [each for each in documents if not each["absorbed_by"]]
    pages = [page for document in held for page in document["pages"] + document["set_aside"]]
    return [
        page for page in pages if not (page["source"]["original"].endswith(".pdf") and page["source"]["index"] == 1)
    ]


def reindexed(home, folder):
    copy = Home(folder)
    shutil.copytree(home.archive, copy.archive)
    copy.state.mkdir()
    config = loading.load(copy.config)
    assert reindex(config).problems == []
    with Store(config.database) as store:
        return [json.loads("".join(store.archive_json(document))) for document in store.documents.every()]


@pytest.mark.parametrize("seed", range(int(os.environ.get("SCANWARD_TEST_SEEDS", 2))))
def test_nothing_is_lost(home, stand_in, tmp_path, seed):
    home.attach(stand_in("\n\n".join(TWO_AMOUNTS)), ladder={"max_requests": 1}).configure(
        filing={"split": True}
    ).start()
    home.add("bills.tif", paper.stack(twice_smudged(), twice_smudged("Northfield Water"), kind="TIFF"))
    home.add("stack.pdf", paper.digital(paper.BILL, paper.SEPARATOR, paper.LETTER, paper.LETTER[:2]))
    owner = Owner(home, seed)
    every_page = sorted(map(key_of, pages_in(owner.settled())))
    assert len(every_page) == 5
    for step in range(STEPS):
        for _ in range(owner.chance.randint(1, 3)):  # the later ones meet work in hand
            owner.act()
        documents = owner.settled()
        pages = pages_in(documents)
        assert sorted(map(key_of, pages)) == every_page
        for page in pages:
            typed = owner.typed.get(key_of(page), [])
            assert len(page["record"].get("edits", [])) == len(typed)
            assert sorted(re.findall(r"mine\d+x", page["text"])) == sorted(filter(None, typed))
        assert reindexed(home, tmp_path / str(step)) == documents
    assert home.json("verify")["stray"] == []
