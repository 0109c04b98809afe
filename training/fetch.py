"""Fetch the documents that the models learn from, and put our labels beside them.

Usage: fetch.py CORPUS SCANS

`data/sources.tsv` names each file's public source, and `data/labels.json` has our labels, which are model-labelled.
The files are other people's, under their sources' terms. SCANS gets the bills as a scanner would give them.
"""

import argparse
import csv
import hashlib
import io
import json
import shutil
import zipfile
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple
from urllib.parse import quote
from urllib.request import urlopen

import dateutil.parser
import pymupdf
from PIL import Image, ImageFilter

from scanward.daemon.model.amount import Amount

_DATA = Path(__file__).with_name("data")
_LONGEST_SIDE = 4000
_CORNERS_OF_A_BOX = 8
_SCAN_DPI = 200
# In degrees.
_MOST_SKEW = 0.8


class Source(NamedTuple):
    """Where a file is. Without a `path`, it is the PDF of its repository whose first image has the `sha256`."""

    file: str
    repository: str
    commit: str
    path: str
    sha256: str


@cache
def download(url: str) -> bytes:
    with urlopen(url) as response:
        content: bytes = response.read()
    return content


def file_at(source: Source, path: str) -> bytes:
    return download(f"https://raw.githubusercontent.com/{source.repository}/{source.commit}/{quote(path)}")


def fetch(source: Source, own_labels: dict[str, Any], corpus: Path) -> None:
    """Write one document and its labels."""
    target = corpus / source.file
    target.parent.mkdir(parents=True, exist_ok=True)
    labels = own_labels
    if source.file.startswith("receipts/sroie/"):
        labels = _fetch_from_sroie(source, own_labels, target)
    elif not source.path:
        target.write_bytes(_without_text(_scans_of(source.repository, source.commit)[source.sha256]))
    else:
        content = file_at(source, source.path)
        if hashlib.sha256(content).hexdigest() != source.sha256:
            raise SystemExit(f"{source.path} in {source.repository} is not the file that was labelled.")
        target.write_bytes(content)
    target.with_suffix(".fields.json").write_text(json.dumps(labels, ensure_ascii=False), encoding="utf-8")


def _fetch_from_sroie(source: Source, own_labels: dict[str, Any], target: Path) -> dict[str, Any]:
    """Write a receipt in grey with its whole text. Gives the competition's labels, and our other names of its shop."""
    image = Image.open(io.BytesIO(file_at(source, source.path))).convert("L")
    image.reduce(2 if max(image.size) > _LONGEST_SIDE else 1).save(target)
    number = Path(source.path).stem
    boxes = file_at(source, f"data/box/{number}.csv").decode(errors="replace").splitlines()
    lines = [box.split(",", _CORNERS_OF_A_BOX)[-1] for box in boxes if box.strip()]
    target.with_suffix(".truth.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    theirs = json.loads(file_at(source, f"data/key/{number}.json"))
    return {
        "company": [theirs["company"], *own_labels.get("company", [])],
        "date": _day_of(theirs["date"]),
        "total": Amount.typed(theirs["total"].replace("RM", "")).decimal,
    }


def _day_of(printed: str) -> str:
    """Read a date that has its day first, and perhaps a year of two digits."""
    day = dateutil.parser.parse(printed, dayfirst=not printed[:4].isdigit(), fuzzy=True)
    return day.date().isoformat()


@cache
def _scans_of(repository: str, commit: str) -> dict[str, bytes]:
    """Give a repository's scanned PDFs, each by the hash of its first image."""
    scans = {}
    with zipfile.ZipFile(io.BytesIO(download(f"https://github.com/{repository}/archive/{commit}.zip"))) as archive:
        for name in filter(lambda name: name.lower().endswith(".pdf"), archive.namelist()):
            content = archive.read(name)
            with pymupdf.open(stream=content) as pdf:
                for image in pdf[0].get_images()[:1]:
                    scans[hashlib.sha256(pdf.xref_stream_raw(image[0])).hexdigest()] = content
    return scans


def _without_text(content: bytes) -> bytes:
    """Take out the scanner's own reading, so that the pages are read from their images."""
    with pymupdf.open(stream=content) as pdf:
        for page in pdf:
            page.add_redact_annot(page.rect, fill=False)
            page.apply_redactions(images=pymupdf.PDF_REDACT_IMAGE_NONE)
        plain: bytes = pdf.tobytes(garbage=3)
    return plain


def scan(file: Path, folder: Path) -> None:
    """Write a PDF as an office scanner would give its print-out. An image is copied as it is."""
    folder.mkdir(parents=True, exist_ok=True)
    if file.suffix != ".pdf":
        shutil.copyfile(file, folder / file.name)
        return
    chance, images = Random(file.name), []
    for page in pymupdf.open(file):
        drawn = page.get_pixmap(dpi=_SCAN_DPI, colorspace="gray")
        image = Image.frombytes("L", (drawn.width, drawn.height), drawn.samples)
        image = image.rotate(chance.uniform(-_MOST_SKEW, _MOST_SKEW), Image.Resampling.BICUBIC, fillcolor=255)
        images.append(image.filter(ImageFilter.GaussianBlur(0.5)))
    images[0].save(folder / file.name, resolution=_SCAN_DPI, quality=70, save_all=True, append_images=images[1:])


def sources() -> list[Source]:
    with (_DATA / "sources.tsv").open(encoding="utf-8") as file:
        return [Source(**row) for row in csv.DictReader(file, delimiter="\t")]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("scans", type=Path)
    options = parser.parse_args()
    labels = json.loads((_DATA / "labels.json").read_bytes())
    for source in sources():
        if not (options.corpus / source.file).with_suffix(".fields.json").exists():
            fetch(source, labels.get(source.file, {}), options.corpus)
        if source.file.startswith("mail/"):
            scan(options.corpus / source.file, options.scans)


if __name__ == "__main__":
    main()
