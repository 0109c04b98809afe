"""The scans that the damage model learns from: real ones as they are, and spoilt copies."""

import json
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random

from corpus import real_examples
from reading import pages_of

from scanward.daemon.model.page import Box, Concern, Page
from spoiling.copies import EVENLY_LIT, SPARSE, copy_of

# How often a copy is of a receipt, of a bill, and of a made page.
_SHARES = (0.64, 0.2, 0.16)
_COPIES_A_BACK, _COPIES_A_SPECIAL = 20, 12
# In the labels of real scans. One that is "unsure" teaches nothing.
_CONCERNS: dict[str, Concern | None] = {"good": None, "cut": "cut_right", "illegible": "illegible"}


@dataclass(frozen=True)
class Case:
    """A read scan, who sent its original, and what is wrong with it where."""

    file: Path
    page: Page
    group: str
    sender: str
    concern: Concern | None
    place: Box | None = None


def real_cases(corpus: Path, cache: Path, scans: Path) -> list[Case]:
    """The receipts, and the first pages of the bills in `scans`."""
    examples = real_examples(corpus / "receipts", cache) + real_examples(corpus / "mail", cache, scans)
    labels = [json.loads(each.labels.read_bytes()).get("scan", "good") for each in examples]
    pages = pages_of([each.file for each in examples], cache)
    return [
        Case(each.file, own[0], "bills" if each.group == "mail" else "receipts", each.sender, _CONCERNS[label])
        for each, label, own in zip(examples, labels, pages, strict=True)
        if label in _CONCERNS
    ]


def spoilt_cases(real: list[Case], cache: Path, count: int) -> list[Case]:
    """Copies of the sound ones among `real`, which are kept in the cache."""
    (folder := cache / "copies").mkdir(exist_ok=True)
    sound = [
        [(each.sender, each.file, each.page) for each in real if each.group == group and not each.concern]
        for group in ("receipts", "bills")
    ]
    chance = Random(1)
    originals = [chance.choice(chance.choices([*sound, [None]], _SHARES)[0]) for _ in range(count)]
    backs = range(1, count // _COPIES_A_BACK)
    seeds = [*range(count), *(-seed for seed in backs)]
    originals += [originals[at] for at in backs]
    for first in (SPARSE, EVENLY_LIT):
        seeds += range(first, first + count // _COPIES_A_SPECIAL)
        originals += [chance.choice(chance.choice([*sound, [None]])) for _ in range(count // _COPIES_A_SPECIAL)]
    with ProcessPoolExecutor() as workers:
        copies = list(workers.map(copy_of, seeds, [folder] * len(seeds), originals))
    files = [folder / each.file for each in copies]
    return [
        Case(
            file,
            pages[0],
            "ruined" if each.concern else "backs" if each.file.startswith("-") else "worn",
            each.source,
            each.concern,
            each.place,
        )
        for each, file, pages in zip(copies, files, pages_of(files, cache), strict=True)
    ]
