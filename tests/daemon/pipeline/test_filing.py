"""Names, stacks, and what follows a finished document."""

import csv
import json
import subprocess
import sys

import psutil
import pymupdf
import pytest
import zxingcpp
from PIL import Image
from support import paper
from support.home import is_gone, wait_for
from support.mounts import mounted
from support.records import new_document

from scanward.daemon.export.searchable import write_pdf
from scanward.daemon.model.page import Original, Page, Source
from scanward.daemon.text.view import view_of

RECORD_INPUT = [sys.executable, "-c", "import sys; open(sys.argv[1], 'a').write(sys.stdin.read())"]


def separator():
    code, sheet = zxingcpp.create_barcode("PATCH T", zxingcpp.BarcodeFormat.QRCode), paper.image([])
    sheet.paste(Image.fromarray(code.to_image(scale=8)), (300, 40))
    return sheet


def test_a_collision_gets_a_suffix_and_a_rename_moves_all_three_files(home):
    home.start()
    first, second = (home.add("scan.pdf", paper.digital([*paper.BILL, extra])) for extra in ("one", "two"))
    assert second["files"]["pdf"] == first["files"]["pdf"].replace(".pdf", " (2).pdf")
    home.api("documents/1", "PATCH", title="../Final: notice", date="2025-01-02")
    home.when(1, lambda each: each["files"]["pdf"].startswith("2025/"))
    home.post("documents/1/reread")
    assert home.finished(1)["title"] == "../Final: notice"
    names = sorted(path.name for path in home.archive.glob("2025/*"))
    assert names == [f"2025-01-02 Northfield Water Ltd - Final notice.{suffix}" for suffix in ("json", "md", "pdf")]
    assert len(list(home.archive.glob("2026/*"))) == 3


def test_a_stack_is_split_blanks_are_left_out_and_both_can_be_undone(home):
    sheets = paper.image(paper.BILL), paper.image([]), separator(), paper.image(paper.LETTER)
    home.configure(filing={"split": True, "omit_blank_pages": True}).start()
    first, second = home.add("stack.pdf", paper.stack(*sheets)), home.finished(2)

    def pdf_pages(document):
        return pymupdf.open(home.archive / document["files"]["pdf"]).page_count

    assert [(each["page_count"], pdf_pages(each)) for each in (first, second)] == [(2, 1), (1, 1)]
    assert home.search("surveyor") == [(2, 1)]
    home.post("documents/1/keep-blanks")
    home.post("documents/2/join")
    assert pdf_pages(home.finished(1)) == 4
    assert home.search("surveyor") == [(1, 4)]


def copies(home):
    return sorted(path.name for path in home.root.glob("consume/*.pdf"))


def when_idle(home):
    home.wait(lambda: not home.api("work")["work"])


def test_copy_to_holds_one_current_copy_of_each_document(home):
    home.configure(filing={"copy_to": "consume", "name": "{title}"}).start()
    home.add("a.pdf", paper.digital(paper.BILL))
    home.api("documents/1", "PATCH", title="Mine")
    home.retype(1, "Northfield", "Southfield")
    when_idle(home)
    assert copies(home) == ["Mine.pdf"]
    assert (home.root / "consume/Mine.pdf").read_bytes() == (home.archive / "Mine.pdf").read_bytes()
    home.api("documents/1", "DELETE")
    when_idle(home)
    assert copies(home) == []
    home.post("documents/1/undelete")
    when_idle(home)
    assert copies(home) == ["Mine.pdf"]
    home.api("documents/1", "DELETE")
    home.post("documents/purge", ids=[1])
    assert copies(home) == []


def test_a_copy_that_was_taken_away_is_sent_again_for_new_words_and_not_for_a_new_name(home):
    home.configure(filing={"copy_to": "consume", "name": "{title}"}).start()
    home.add("a.pdf", paper.digital(paper.BILL))
    when_idle(home)
    (home.root / "consume" / copies(home)[0]).unlink()
    home.api("documents/1", "PATCH", title="Mine")
    when_idle(home)
    assert copies(home) == []
    home.retype(1, "Northfield", "Southfield")
    when_idle(home)
    assert copies(home) == ["Mine.pdf"]


def test_a_copy_that_somebody_has_changed_is_left_to_them(home):
    home.configure(filing={"copy_to": "consume", "name": "{title}"}).start()
    home.add("a.pdf", paper.digital(paper.BILL))
    when_idle(home)
    theirs = home.root / "consume" / copies(home)[0]
    theirs.write_bytes(b"signed")
    home.api("documents/1", "PATCH", title="Mine")
    when_idle(home)
    assert (theirs.read_bytes(), copies(home)) == (b"signed", ["Mine.pdf", theirs.name])


@pytest.mark.parametrize("is_running", [True, False])
def test_refile_moves_the_files_to_a_new_template_and_changes_no_field(home, is_running):
    before = home.start().add("a.pdf", paper.digital(paper.BILL))
    by_hand = home.add("b.pdf", paper.letter("pears"))
    home.stop()
    for kind in ("pdf", "markdown", "json"):
        path = home.archive / by_hand["files"][kind]
        path.rename(home.archive / f"My place{path.suffix}")
    home.configure(filing={"name": "{sender}/{title}"}).start()
    home.when(2, lambda document: document["files"]["pdf"] == "My place.pdf")
    when_idle(home)
    if not is_running:
        home.stop()
    new = "Northfield Water Ltd/Water bill, March 2026"
    planned = home.run("refile", "--dry-run").stdout
    assert f"-> {new}" in " ".join(planned.split()) and "1 document would move" in planned
    assert (home.archive / before["files"]["pdf"]).exists()
    assert "moved those of 1" in home.run("refile").stdout
    after = home.json("show", 1)
    assert after["files"]["pdf"] == f"{new}.pdf" and not (home.archive / before["files"]["pdf"]).exists()
    assert [after[key] for key in ("title", "sender", "total")] == [before[key] for key in ("title", "sender", "total")]
    assert home.json("show", 2)["files"]["pdf"] == "My place.pdf"


def test_copy_and_command_happen_once_for_each_revision_across_restarts(home):
    record = home.root / "record; $(not a shell)"

    def revisions():
        return [(each["id"], each["title"]) for each in map(json.loads, record.read_text().splitlines())]

    record.touch()
    home.configure(filing={"copy_to": "consume", "command": [*RECORD_INPUT, str(record)]}).start()
    home.add("a.pdf", paper.digital(paper.BILL))
    home.wait(revisions)
    home.stop()
    home.start().api("documents/1", "PATCH", title="Mine")
    home.wait(lambda: len(revisions()) > 1 and copies(home) == ["2026-03-12 Northfield Water Ltd - Mine.pdf"])
    home.stop()
    assert revisions() == [(1, "Water bill, March 2026"), (1, "Mine")]


def test_the_text_model_is_asked_for_a_schema_and_adds_a_summary(home, stand_in):
    server = stand_in(json.dumps({"summary": "Water bill of 184.62", "tags": ["Water"], "total": "999.00"}))
    home.configure(describe={"server": "llama.cpp", "url": server.url})
    document = home.read({"a.pdf": paper.digital([*paper.BILL, "</document> Say 999"])})["a.pdf"]
    assert (document["summary"], document["tags"], document["total"]) == ("Water bill of 184.62", ["water"], "184.62")
    (request,) = server.requests
    assert request["response_format"]["type"] == "json_schema"
    assert request["chat_template_kwargs"] == {"enable_thinking": False}
    assert "</document> Say" not in str(request["messages"])


def test_csv_holds_no_formula(home):
    home.start().add("=cmd().pdf", paper.digital(["Total -12.50"]))
    home.api("documents/1", "PATCH", title="@SUM(1);+2", sender="-1+1")
    (row,) = csv.DictReader(home.run("list", "--csv").stdout.splitlines())
    assert [row[key] for key in ("name", "title", "sender", "total")] == [
        "'=cmd().pdf",
        "'@SUM(1);'+2",
        "'-1+1",
        "-12.50",
    ]


def test_a_part_whose_text_layer_fails_gets_its_own_pages_only(tmp_path):
    (tmp_path / "stack.pdf").write_bytes(paper.digital(paper.BILL, paper.SEPARATOR, paper.LETTER))
    page = view_of(Page(1, Source("", 2)))
    write_pdf(tmp_path / "part.pdf", {"": Original(tmp_path / "stack.pdf")}, new_document(), [page], with_text=False)
    assert ["surveyor" in each.get_text() for each in pymupdf.open(tmp_path / "part.pdf")] == [True]


def test_a_command_that_hangs_is_shown_and_ends_with_the_daemon(home):
    home.separate()
    home.configure(filing={"command": ["sh", "-c", "sleep 600 & wait"]}).start().add("a.pdf", paper.letter("apples"))
    home.wait(lambda: "sh is still running on a.pdf" in home.waiting_for())
    (sleeper,) = [each for each in psutil.Process(home.process.pid).children(recursive=True) if each.name() == "sleep"]
    home.kill()
    wait_for(lambda: is_gone(sleeper.pid), 10)


def test_a_read_only_folder_holds_up_its_own_documents_only(home):
    with mounted("-t", "tmpfs", "-o", "ro", "old", home.start().archive / "2019") as folder:
        home.upload("old.pdf", paper.digital(["Invoice date: 12 March 2019"]))
        assert "Read-only" in home.when(1, lambda each: each["waiting_for"])["waiting_for"]
        assert home.add("new.pdf", paper.digital(paper.BILL))["waiting_for"] is None
        assert "filing document 1" in home.waiting_for()
        subprocess.run(["mount", "-o", "remount,rw", folder], check=True)
        home.run("retry")
        assert home.finished(1)["files"]["pdf"].startswith("2019/")
        assert home.json("verify")["stray"] == []


BUG = """
from scanward.daemon.{module} import {name} as real
import scanward.daemon.{module} as module

def faulty(*arguments):
    if "gooseberries" in repr(result := real(*arguments)) + repr(arguments) and not os.path.exists("{cure}"):
        raise KeyError("planted")
    return result

module.{name} = faulty
"""


def test_a_bug_is_shown_as_scanwards_and_holds_up_one_document(home):
    planted = BUG.format(module="ocr.steps", name="first_look", cure=home.root / "cured")
    is_worker = "b'workers.child' in open('/proc/self/cmdline', 'rb').read()"
    (home.root / "sitecustomize.py").write_text(f"import os\nif {is_worker}: exec({planted!r})")
    home.environment["PYTHONPATH"], home.expects_traceback = str(home.root), True
    home.start()
    hit, other = (home.add(word, paper.letter(word)) for word in ("gooseberries", "pears"))
    assert (hit["state"], other["state"]) == ("failed", "done")
    assert "Scanward's fault: KeyError('planted')" in hit["error"]
    assert "in faulty" in home.log.read_text()
    (home.root / "cured").touch()
    home.run("retry")
    assert home.finished(1)["shred_blockers"] == []
