"""Each trainer runs on a few made pages, in a copy of the project, and Scanward then reads with what it wrote."""

import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import paper
from support.home import Home

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not find_spec("torch"), reason="needs the trainers' libraries: uv run --group training"),
]

PROJECT = Path(__file__).parents[2]
# Between them, these fall into every fold, so that each trainer has senders to learn from and to report on.
SHOPS = ["Alder", "Birch", "Cedar", "Damson", "Elder", "Fir", "Gorse", "Hazel", "Ivy", "Juniper", "Kelp", "Larch"]
SUPPLIERS = ["Northfield", "Eastgate", "Southbank", "Westmoor"]
ONE_FONT = """
packages = ["fonts-dejavu-core"]
print."DejaVu Sans" = 1
handwriting."DejaVu Sans" = 1
other_scripts."DejaVu Sans" = 1
"""

# Each trainer's arguments, and the files under daemon/ that it writes.
TRAINERS = {
    "fields": (
        "corpus cache --scans scans --made 150",
        ["fields/forests.npz", "fields/networks.npz", "fields/calibration.json"],
    ),
    "letters": ("corpus cache scans --steps 2 --made 20", ["ocr/quick/letters.onnx"]),
    "lines": ("corpus cache scans --steps 2 --made 1", ["ocr/quick/lines.onnx"]),
    "lost_print": ("corpus cache scans --steps 2 --made 1", ["ocr/quality/lost_print.onnx"]),
    "damage": ("corpus cache scans", ["ocr/quality/damage.json"]),
    "misreads": ("corpus/receipts/travel cache", ["ocr/quick/misreads.json"]),
    "first_look": ("corpus cache scans --made 10", ["ocr/quick/first_look.onnx"]),
    "meaning": ("cache --tokens 300", ["basics/tokens.rows", "basics/tokens.model"]),
}
# These learn nothing, so they must give the very files that ship.
COPIERS = {
    "layout_features": ["ocr/layout/image_features.onnx"],
    "word_lists": ["fields/months.tsv", "ocr/layout/words_en.txt.gz", "ocr/layout/words_fr.txt.gz"],
}


def write_example(folder, name, suffix, content, labels):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}{suffix}").write_bytes(content)
    (folder / f"{name}.fields.json").write_text(json.dumps(labels))


def write_receipt(folder, number, shop):
    total = f"{number + 11}.50"
    lines = [f"{shop} Market", "Receipt of 12 March 2026", "Bread and butter 4.20", f"Total EUR {total}", "Thank you"]
    labels = {"company": f"{shop} Market", "date": "2026-03-12", "total": total, "currency": "EUR"}
    write_example(folder, shop, ".png", paper.scan(lines), labels)
    (folder / f"{shop}.truth.txt").write_text("\n".join(lines))


def write_bill_and_letter(folder, supplier):
    company = f"{supplier} Water Ltd"
    bill = [company, *paper.BILL[1:]]
    labels = {"company": company, "date": "2026-03-12", "total": "184.62"}
    write_example(folder / "corpus/mail", supplier, ".pdf", paper.digital(bill), labels)
    (folder / "scans" / f"{supplier}.png").write_bytes(paper.scan(bill))
    letter = paper.digital([company, "The garden wall", *paper.LETTER])
    labels = {"company": company, "kind": "letter", "title": "The garden wall", "title_words": ["wall"]}
    write_example(folder / "corpus/post", supplier, ".pdf", letter, labels)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """A folder with a corpus of made pages, their scans, and a cache."""
    folder = tmp_path_factory.mktemp("data")
    (folder / "scans").mkdir()
    (folder / "cache").mkdir()
    for number, shop in enumerate(SHOPS):
        write_receipt(folder / "corpus/receipts/travel", number, shop)
    for supplier in SUPPLIERS:
        write_bill_and_letter(folder, supplier)
    return folder


@pytest.fixture
def copy(tmp_path):
    """A copy of the project, so that the weights that ship stay as they are."""
    for folder in (".src", "daemon", "dashboard", "migrations", "systemd", "training"):
        shutil.copytree(PROJECT / folder, tmp_path / folder, symlinks=True)
    (tmp_path / "training/fonts.toml").write_text(ONE_FONT)
    return tmp_path


def run_script(copy, name, arguments, folder):
    command = [sys.executable, copy / "training" / f"{name}.py", *arguments]
    environment = os.environ | {"PYTHONPATH": str(copy / ".src")}
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def is_as_shipped(copy, file):
    return (copy / "daemon" / file).read_bytes() == (PROJECT / "daemon" / file).read_bytes()


@pytest.mark.parametrize("name", TRAINERS)
def test_a_trainer_writes_weights_that_scanward_reads_with(name, copy, data):
    arguments, files = TRAINERS[name]
    run_script(copy, name, arguments.split(), data)
    assert not any(is_as_shipped(copy, file) for file in files)

    home = Home(copy / "home")
    home.environment["PYTHONPATH"] = str(copy / ".src")
    (home.root / "bill.png").write_bytes(paper.scan(paper.BILL))
    result = home.run("read", "--json", "bill.png")
    assert "Traceback" not in result.stderr
    assert "184.62" in json.loads(result.stdout)["pages"][0]["text"]


@pytest.mark.parametrize("name", COPIERS)
def test_a_script_that_learns_nothing_gives_what_ships(name, copy):
    for file in COPIERS[name]:
        (copy / "daemon" / file).write_bytes(b"")
    run_script(copy, name, [], copy)
    assert all(is_as_shipped(copy, file) for file in COPIERS[name])
