"""The real documents: their pages, their labels, and who sent them."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path

from reading import pages_of

from scanward.daemon.basics.names import sender_key
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.model.view import PageView
from scanward.daemon.text.view import view_of

FIELDS = {"company": "sender", "invoice_number": "reference"}
FIELDS |= {key: key for key in ("date", "total", "currency", "due_date", "iban", "kind")}
FOLDS = 6
# Shops whose names start with this many of the same letters count as one, since a chain has many spellings.
_SAME_START = 6


@dataclass
class Example:
    """`truth` has the fair values of each field that is labelled. An empty list means that the document has none."""

    name: str
    group: str
    pages: list[PageView]
    truth: dict[str, list[str]]
    order: DateOrder | None = None
    file: Path = Path()
    labels: Path = Path()

    @property
    def sender(self) -> str:
        return sender_key(next(iter(self.truth.get("sender", [])), self.name))[:_SAME_START]

    @property
    def fold(self) -> int:
        return fold_of(self.sender)


def fold_of(sender: str) -> int:
    """The fold that a sender's documents are in."""
    return zlib.crc32(sender.encode()) % FOLDS


def real_examples(labels: Path, cache: Path, scans: Path | None = None) -> list[Example]:
    """Every NAME.fields.json under a folder, with the file of that name beside it or in `scans`."""
    found = sorted(labels.rglob("*.fields.json"))
    names = [path.name.removesuffix(".fields.json") for path in found]
    files = [
        next(each for each in (scans or path.parent).glob(f"{name}.*") if len(each.suffixes) == 1)
        for path, name in zip(found, names, strict=True)
    ]
    return [
        Example(
            name, path.parent.name, list(map(view_of, pages)), _truth(json.loads(path.read_bytes())), None, file, path
        )
        for path, name, file, pages in zip(found, names, files, pages_of(files, cache), strict=True)
    ]


def _truth(labels: dict[str, str | list[str]]) -> dict[str, list[str]]:
    given = {field: labels[key] for key, field in FIELDS.items() if labels.get(key)}
    return {field: value if isinstance(value, list) else [value] for field, value in given.items()}
