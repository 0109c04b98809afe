"""Time and memory of each feature at a large size and at ten times that."""

import argparse
import json
import math
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
import pymupdf
from installation import Installation, scratch_installation, until

from scanward.daemon.db.store import Store
from scanward.daemon.export.text_layer import TextLayer
from scanward.daemon.fields.describe import describe
from scanward.daemon.model.changes import Change
from scanward.daemon.model.document import Arrival, Document, Filed, Files
from scanward.daemon.model.fields import Fields
from scanward.daemon.model.geometry import corners
from scanward.daemon.model.page import Evidence, Line, Original, Page, Reading, Source, Word
from scanward.daemon.ocr.layout.order import plain_blocks
from scanward.daemon.ocr.steps import finish_page, read_page
from scanward.daemon.service.learning import take_fields
from scanward.daemon.sources import sheets
from scanward.daemon.text.edits import confirmation
from scanward.daemon.text.view import draft_of, view_of

COLUMNS = 8


def pdf_of(texts: list[str]) -> bytes:
    with pymupdf.open() as pdf:
        for text in texts:
            pdf.new_page(width=300, height=100).insert_text((20, 40), text)
        return pdf.tobytes()


@contextmanager
def timed(process: psutil.Process | None = None) -> Iterator[None]:
    """Memory is the daemon's afterwards, or else this process's at its peak."""
    started = time.monotonic()
    yield
    size = process.memory_info().rss if process else 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"{time.monotonic() - started:.3f} s, {size / 1e6:.0f} MB", flush=True)


def is_idle(home: Installation) -> bool:
    return not home.status()["queue"]


def merge(pages: int) -> None:
    """Two documents into one of so many pages, until the answer."""
    with scratch_installation() as home, home.daemon() as daemon:
        ids = [home.upload(name, pdf_of([f"{name} {at}" for at in range(pages // 2)])) for name in ("Fronts", "Backs")]
        until(lambda: is_idle(home))
        with timed(daemon):
            home.json("documents/merge", "POST", ids=ids, duplex=True)


def table(cells: int) -> None:
    """The layout, text and fields of a digital page with one table."""
    with tempfile.NamedTemporaryFile(suffix=".pdf") as file, pymupdf.open() as pdf:
        sheet = pdf.new_page(width=70 * COLUMNS + 40, height=14 * cells // COLUMNS + 60)
        for at in range(cells):
            row, column = divmod(at, COLUMNS)
            sheet.insert_text((30 + 70 * column, 30 + 14 * row), f"{at}.50" if column else "Item", fontsize=9)
        pdf.save(file.name)
        original = Original(Path(file.name))
        read_page(original, Source("", 0), with_layout=True)  # this loads the networks
        page = read_page(original, Source("", 0))
        with timed():
            describe([view_of(finish_page(original, page))], None)


def doubts(count: int) -> None:
    """Approving a page with so many doubts, and deriving its text."""
    lines = []
    for at in range(count):
        row, column = divmod(at, COLUMNS)
        box = column / COLUMNS, row * COLUMNS / count, (column + 0.8) / COLUMNS, (row + 0.8) * COLUMNS / count
        lines.append(Line(corners(box), [Word(f"{at}8", box, doubt="disputed", other=f"{at}3")]))
    evidence = Evidence("scan", 595, 14 * count / COLUMNS, lines)
    page = Page(1, Source("", 0), evidence, Reading(plain_blocks(evidence)))
    with timed():
        draft = draft_of(page)
        page.edits.append(confirmation(draft, list(draft.doubts), 0))
        view_of(page)


def senders(count: int) -> None:
    """Applying what was learnt to 100 new documents, when each of so many has a corrected sender of its own."""

    def document(id: int) -> Document:
        return Document(id, Arrival("scan", str(id), "2026-01-01"), Filed(Files("", "")))

    with tempfile.TemporaryDirectory() as folder, Store(Path(folder, "db"), write=True) as store:
        with store.transaction():
            for id in range(1, count + 1):
                known = document(id)
                known.found = Fields(source_keys=[f"iban:{id}"])
                known.owner.details, known.owner.edited = {"sender": f"Firm {id}"}, "2026-01-02T00:00:00.000+00:00"
                known.owner.history = [Change("details", known.owner.edited, keys=["sender"])]
                store.documents.save(known)
        with timed():
            for id in range(1, 101):
                new = document(count + id)
                take_fields(store, new, Fields(sender="Frim", source_keys=[f"iban:{id}"]))
                assert new.fields.sender == f"Firm {id}"


def imports(count: int) -> None:
    """A paperless-ngx export, with reading paused."""
    with scratch_installation() as home, home.daemon() as daemon:
        (export := home.root / "export").mkdir()
        records = []
        for key in range(count):
            (export / f"{key}.pdf").write_bytes(pdf_of([f"Letter {key}"]))
            fields = {"title": f"Letter {key}", "content": f"Letter {key}"}
            records.append(
                {"model": "documents.document", "pk": key, "fields": fields, "__exported_file_name__": f"{key}.pdf"}
            )
        (export / "manifest.json").write_text(json.dumps(records))
        home.json("pause", "POST")
        with timed(daemon):
            subprocess.run([*home.command, "import", "paperless", export], check=True, stdout=subprocess.DEVNULL)


def edits(count: int) -> None:
    """The last ten of so many corrections of one page of 500 words, and the size of its JSON file."""
    with scratch_installation() as home, home.daemon() as daemon, pymupdf.open() as pdf:
        pdf.new_page().insert_text((30, 30), [" ".join(f"w{row}x{at}" for at in range(10)) for row in range(50)])
        path = f"documents/{home.upload('page.pdf', pdf.tobytes())}"
        until(lambda: is_idle(home))

        def correct(numbers: range) -> None:
            for number in numbers:
                words = home.json(f"{path}/pages/1")["text"].split(" ")
                words[number * 7 % len(words)] += "e"
                home.json(f"{path}/pages/1/text", "PUT", text=" ".join(words))

        correct(range(count - 10))
        with timed(daemon):
            correct(range(count - 10, count))
        print(f"  {len(home.request(f'/api/v1/{path}/files/json')) // 1000} kB")


def same_words(count: int) -> None:
    """Reading a digital page that holds one word so many times, and giving it a text layer."""
    with tempfile.NamedTemporaryFile(suffix=".pdf") as file, pymupdf.open() as pdf:
        side = math.isqrt(count)
        pdf.new_page(width=30 * side + 40, height=12 * side + 40).insert_text(
            (20, 20), ["0.00   " * side] * side, fontsize=8
        )
        pdf.save(file.name)
        with timed():
            lines = sheets.contents(Original(Path(file.name)), 0).lines
            TextLayer().add(pdf[0], [Line(corners(word.box), [word]) for line in lines for word in line.words])


def missing(count: int) -> None:
    """Verifying and mending an archive of so many documents, of which half have lost their files."""
    with scratch_installation() as home:
        with home.daemon():
            for number in range(count):
                home.upload(f"{number}.pdf", pdf_of([f"Letter {number}"]))
            until(lambda: is_idle(home))
        for path in sorted(home.root.glob("archive/Undated/*"))[: 3 * (count // 2)]:
            path.unlink()
        with timed():
            subprocess.run([*home.command, "verify", "--repair"], check=True, stdout=subprocess.DEVNULL)


def sheet(count: int) -> None:
    """Filing a CSV file of so many rows."""
    rows = [
        f"{number % 28 + 1}.03.2026;Shop {number % 97};Order {number};-{number % 900},50" for number in range(count)
    ]
    _file("rows.csv", "\n".join(["Day;Payee;Text;Sum", *rows]))


def text(count: int) -> None:
    """Filing a text of so many lines."""
    _file("lines.txt", "\n".join(f"Line {number} of the log says that all is well." for number in range(count)))


def _file(name: str, content: str) -> None:
    with scratch_installation() as home, home.daemon(), timed():
        home.upload(name, content.encode())
        until(lambda: home.status()["documents"]["done"], pause=1)


SIZES: dict[Callable[[int], None], int] = {merge: 50, table: 200, doubts: 200, senders: 2000, imports: 200}
SIZES |= {edits: 10, same_words: 2000, missing: 100, sheet: 10_000, text: 10_000}

if __name__ == "__main__":
    jobs = {job.__name__: job for job in SIZES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=jobs)
    parser.add_argument("--size", type=int, help="run this size alone")
    arguments = parser.parse_args()
    for name in arguments.jobs:
        if arguments.size:
            print(f"{name}, {arguments.size}: ", end="", flush=True)
            jobs[name](arguments.size)
        else:
            for size in (SIZES[jobs[name]], 10 * SIZES[jobs[name]]):
                subprocess.run([sys.executable, __file__, name, "--size", str(size)], check=True)
