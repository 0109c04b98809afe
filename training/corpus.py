"""The real documents: their pages, their labels, and who sent them."""

import argparse
import json
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from reading import pages_of

from scanward.daemon.basics.names import sender_key
from scanward.daemon.basics.text import letters_only
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.meaning import vector_of
from scanward.daemon.fields.survey import agree, key_of
from scanward.daemon.model.fields import KINDS
from scanward.daemon.model.view import PageView
from scanward.daemon.text.view import view_of

FIELDS = {"company": "sender", "invoice_number": "reference"}
FIELDS |= {key: key for key in ("date", "total", "currency", "due_date", "iban", "kind")}
FOLDS = 6
_FOLDS_HELD_BACK = (4, 5)
# Shops whose names start with this many of the same letters count as one, since a chain has many spellings.
_SAME_START = 6
# What a value earns that is fair but not the best, such as a name without its trade, or a bare "Invoice".
_MERIT_OF_A_SECOND = 0.3
_LEAST_MERIT = 0.02
_LONGEST_TITLE = 12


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
    # A title of real post is right if it holds one of these.
    title_words: list[str] = field(default_factory=list)
    folds: int = FOLDS

    def merit(self, field: str, value: str) -> float:
        """Give 1 for the best value of a labelled field, less for one that is only fair, and 0 for a wrong one."""
        fair = self.truth[field]
        if field == "title" and self.title_words:
            is_named = any(letters_only(word) in letters_only(value) for word in self.title_words)
            if not is_named or len(value.split()) > _LONGEST_TITLE:
                return 0
            # Any line with one of the words is right, but the best is most like what the owner would call the paper.
            return max(_LEAST_MERIT, *(float(vector_of(value) @ vector_of(each)) ** 3 for each in fair))
        for rank, each in enumerate(fair):
            if key_of(field, value) == key_of(field, each):
                return _MERIT_OF_A_SECOND if rank > 0 and field in ("kind", "title") else 1
        is_a_part = field != "title" and any(agree(field, value, each) for each in fair)
        return _MERIT_OF_A_SECOND if is_a_part else 0

    @property
    def sender(self) -> str:
        return sender_key(next(iter(self.truth.get("sender", [])), self.name))[:_SAME_START]

    @property
    def fold(self) -> int:
        return fold_of(self.sender, self.folds)

    @property
    def scan(self) -> str:
        """How its scan is labelled: good, cut, illegible or unsure. Only receipts have such a label."""
        return json.loads(self.labels.read_bytes()).get("scan", "good") if self.is_a_receipt else "good"

    @property
    def is_a_receipt(self) -> bool:
        """Whether it is from the corpus's folder of receipts."""
        return self.labels.parent.parent.name == "receipts"

    @property
    def is_held_back(self) -> bool:
        """Whether the networks for images never see its sender, so that it can set thresholds and give figures."""
        return fold_of(self.sender) in _FOLDS_HELD_BACK


def fold_of(sender: str, folds: int = FOLDS) -> int:
    """The fold that a sender's documents are in."""
    return zlib.crc32(sender.encode()) % folds


def parser_with_folders(usage: str | None) -> argparse.ArgumentParser:
    """Start the arguments of a script that takes CORPUS, CACHE and SCANS."""
    parser = argparse.ArgumentParser(usage=usage)
    for name in ("corpus", "cache", "scans"):
        parser.add_argument(name, type=Path)
    return parser


def all_examples(corpus: Path, cache: Path, scans: Path) -> list[Example]:
    """Read the receipts, the mixed post, and the bills as they lie in `scans`."""
    receipts, post = (real_examples(corpus / name, cache) for name in ("receipts", "post"))
    return receipts + post + real_examples(corpus / "mail", cache, scans)


def real_examples(labels: Path, cache: Path, scans: Path | None = None) -> list[Example]:
    """Every NAME.fields.json under a folder, with the file of that name beside it or in `scans`."""
    found = sorted(labels.rglob("*.fields.json"))
    names = [path.name.removesuffix(".fields.json") for path in found]
    files = [
        next(each for each in (scans or path.parent).glob(f"{name}.*") if len(each.suffixes) == 1)
        for path, name in zip(found, names, strict=True)
    ]
    examples = []
    for path, name, file, pages in zip(found, names, files, pages_of(files, cache), strict=True):
        given = json.loads(path.read_bytes())
        views = list(map(view_of, pages))
        examples.append(
            Example(name, path.parent.name, views, _truth(given), None, file, path, given.get("title_words", []))
        )
    return examples


def _truth(labels: dict[str, str | list[str]]) -> dict[str, list[str]]:
    given = {field: labels[key] for key, field in FIELDS.items() if labels.get(key)}
    truth = {field: value if isinstance(value, list) else [value] for field, value in given.items()}
    if "kind" in truth:
        truth["kind"] = [kind for kind in truth["kind"] if kind in KINDS]
    if "title_words" in labels:
        truth["title"] = [str(labels["title"])]
    return truth | {FIELDS[key]: [] for key in labels.get("none", [])}
