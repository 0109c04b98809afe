import os
import subprocess
from pathlib import Path

import pytest
from support import installed, paper


@pytest.mark.slow
def test_scans_are_valid_pdf_a_and_a_digital_pdf_says_that_it_is_not(home):
    verapdf = Path(installed.program("verapdf")).resolve()
    jpeg = paper.scan(["Müller <& Söhne>", *paper.BILL], "JPEG", size=(420, 190))
    files = {
        "a.jpg": jpeg,
        "b.tif": paper.encoded(paper.image(paper.BILL).convert("1", dither=0), "TIFF"),
        "c.pdf": paper.scanned_pdf(paper.LETTER),
        "d.jpg": paper.encoded(paper.image(paper.LETTER).convert("CMYK"), "JPEG"),
    }
    documents = home.configure(pdf={"archival": True}).read(files | {"e.pdf": paper.letter("pears")}, "--out", "out")
    assert [bool(each["notes"]) for each in documents.values()] == [False] * 4 + [True]
    assert jpeg in (home.root / "out/a.pdf").read_bytes()
    paths = [home.root / "out" / Path(name).with_suffix(".pdf") for name in files]
    environment = os.environ | {"PATH": f"{verapdf.parent}:{os.environ['PATH']}"}
    result = subprocess.run(
        [verapdf, "-f", "2b", "--format", "text", "-v", *paths], capture_output=True, text=True, env=environment
    )
    assert result.stdout.count("PASS") == len(files), result.stdout + result.stderr
