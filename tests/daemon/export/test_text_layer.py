import subprocess

import pymupdf
import pytest
from support import installed, paper


def extracted(path):
    """The lines that poppler finds, which MuPDF must find too."""
    poppler = subprocess.run([installed.program("pdftotext"), path, "-"], capture_output=True, text=True).stdout
    with pymupdf.open(path) as pdf:
        lines = [
            [" ".join(row.split()) for row in text.splitlines() if row.strip()] for text in (poppler, pdf[0].get_text())
        ]
    assert lines[0] == lines[1]
    return lines[0]


@pytest.mark.parametrize("degrees", [3, -6])
def test_a_slanting_scan_copies_as_whole_lines(home, degrees):
    scan = paper.scanned(paper.digital(paper.LETTER, size=(420, 200)), degrees=degrees)
    home.read({"a.png": scan}, "--out", "out")
    assert extracted(home.root / "out" / "a.pdf") == paper.LETTER


def test_a_long_correction_keeps_its_line_whole(home):
    document = home.start().add("a.png", paper.scan(paper.LETTER))
    added = "wall, the gate beside it, the shed, the greenhouse and all of the paths that lead to them."
    home.api("documents/1/pages/1/text", "PUT", text=document["pages"][0]["text"].replace("wall.", added))
    path = home.archive / home.finished(1)["files"]["pdf"]
    assert extracted(path) == [paper.LETTER[0].replace("wall.", added), *paper.LETTER[1:]]
