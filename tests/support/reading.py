"""Reading a page with the real readers. A page that many tests use is read once in a run."""

import hashlib
import os
import pickle
from pathlib import Path

from support import paper

from scanward.daemon.model.page import Original, Source
from scanward.daemon.model.setup import Checks
from scanward.daemon.ocr.steps import read_page
from scanward.daemon.text.view import view_of


def place_of_result(name, original, *arguments):
    """Where this run keeps a reading of these very bytes, or None if the file cannot be read."""
    try:
        content = original.path.read_bytes()
    except OSError:
        return None
    key = hashlib.sha256(content + repr((name, original.path.suffix, original.passwords, arguments)).encode())
    return Path(os.environ["SCANWARD_TEST_READINGS"], key.hexdigest())


def keep(place, result):
    (scratch := place.with_suffix(f".{os.getpid()}")).write_bytes(pickle.dumps(result))
    scratch.rename(place)


def laid_out(folder, content, **options):
    path = folder / f"{abs(hash(content))}.{'pdf' if content.startswith(b'%PDF') else 'png'}"
    path.write_bytes(content)
    place = place_of_result("laid out", Original(path), options)
    if not place.exists():
        keep(place, read_page(Original(path), Source("", 0), Checks(**options), with_layout=True))
    return pickle.loads(place.read_bytes())


def view(folder, content, **options):
    return view_of(laid_out(folder, content, **options))


def columns(folder, lines):
    """A digital page on which a bar parts a label from its value at the right."""
    cells = [
        (30 + 190 * at, 40 + 17 * row, cell)
        for row, line in enumerate(lines)
        for at, cell in enumerate(line.split("|"))
    ]
    return view(folder, paper.digital([cell for cell in cells if cell[2]], size=(595, 842)))
