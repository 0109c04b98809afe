"""Whether each file of a folder gives what its EXPECT.tsv says, in the text and in the PDF."""

import argparse
import csv
import sys
from pathlib import Path

import pymupdf
from corpus import words
from installation import scratch_installation


def problem_with(row: dict[str, str], document: dict, out: Path) -> str | None:
    expected = row["expect"]
    if expected.startswith("REFUSE"):
        return None if document["state"] == "failed" else "was not refused"
    if document["state"] != "done" or len(document["pages"]) != int(row["pages"]):
        return f"is {document['state']} with {len(document['pages'])} pages: {document['error']}"
    with pymupdf.open(out / document["files"]["pdf"]) as pdf:
        texts = {"text": " ".join(page["text"] for page in document["pages"])}
        texts["PDF"] = " ".join(page.get_text() for page in pdf)
    for place, text in texts.items():
        found = " ".join(words(text))
        if found if expected == "EMPTY" else " ".join(words(expected)) not in found:
            return f"its {place} reads {found[:200]!r}"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", type=Path)
    folder = parser.parse_args().formats.absolute()
    with (folder / "EXPECT.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    with scratch_installation() as home:
        documents, right = home.read([folder / row["file"] for row in rows], "--out", str(home.root)), 0
        for row, document in zip(rows, documents, strict=True):
            problem = problem_with(row, document, home.root)
            right += problem is None
            print(f"{row['file']:32}{problem or 'ok':6} {' '.join(page['verdict'] for page in document['pages'])}")
    print(f"{right} of {len(rows)} as expected")
    sys.exit(right < len(rows))


if __name__ == "__main__":
    main()
