"""Fits the chance that a number is misread, and reports how many misreads it marks for senders that it has not seen.

Usage: misreads.py RECEIPTS CACHE

RECEIPTS has scans with NAME.fields.json and their whole text in NAME.truth.txt. A misread is a run of two or more
digits that the text lacks, one edit from a run of the text's that the reading lacks.
"""

import argparse
import json
import re
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from boosting import fit_logistic
from corpus import FOLDS, Example, real_examples
from rapidfuzz.distance import Levenshtein
from reading import pages_of

from scanward.daemon.basics.trees import Measurements, table_of
from scanward.daemon.model.page import Original, Page
from scanward.daemon.ocr.quick.misreads import TOSS_UP, WEIGHTS, numbers_measured
from scanward.daemon.ocr.quick.numbers import look_at_numbers
from scanward.daemon.ocr.quick.page_image import PageImage
from scanward.daemon.sources import sheets

_RUN = re.compile(r"[0-9]{2,}")
# The threshold marks this share of the runs of digits, which leaves room under 5% for doubts of other kinds.
_MARKED = 0.036
_STIFFNESS = 0.3


def numbers_of(example: Example, page: Page) -> list[tuple[Measurements, int, bool]]:
    """Each number's measurements, its runs of digits, and whether it is misread."""
    grey = np.asarray(sheets.upright(Original(example.file), page.source, is_grey=True))
    image = PageImage(grey, page.evidence.width)
    lines, rivals = look_at_numbers(image, page.evidence.lines)
    truth = Counter(_RUN.findall(example.file.with_suffix(".truth.txt").read_text(encoding="utf-8")))
    read = Counter(run for line in lines for word in line.words for run in _RUN.findall(word.text))
    extra, lacking = read - truth, list((truth - read).elements())
    found = []
    # Of several equal runs, the least sure is taken for the misread one.
    for (line, at), measured in sorted(numbers_measured(lines, rivals), key=lambda each: each[1]["margin"]):
        runs, is_misread = _RUN.findall(lines[line].words[at].text), False
        for run in runs:
            if extra[run] and (meant := next((each for each in lacking if Levenshtein.distance(run, each) == 1), None)):
                extra[run] -= 1
                lacking.remove(meant)
                is_misread = True
        found.append((measured, len(runs), is_misread))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("receipts", type=Path)
    parser.add_argument("cache", type=Path)
    options = parser.parse_args()
    examples = real_examples(options.receipts, options.cache)
    pages = [own[0] for own in pages_of([each.file for each in examples], options.cache)]
    with ProcessPoolExecutor() as workers:
        by_example = list(workers.map(numbers_of, examples, pages))
    folds = np.array([example.fold for example, own in zip(examples, by_example, strict=True) for _ in own])
    measured, runs, misread = zip(*(each for own in by_example for each in own), strict=True)
    names = list(measured[0])
    table, is_misread = table_of(measured, names).astype(float), np.array(misread, float)

    def scores(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.where(table[rows, names.index("margin")] <= TOSS_UP, np.inf, table[rows] @ weights)

    def fitted(rows: np.ndarray) -> tuple[np.ndarray, float]:
        weights = fit_logistic(table[rows], is_misread[rows], np.zeros(len(names)), _STIFFNESS)
        return weights, float(np.sort(scores(rows, weights))[-round(_MARKED * np.array(runs)[rows].sum())])

    is_marked = np.zeros(len(table), bool)
    for fold in range(FOLDS):
        weights, least = fitted(folds != fold)
        is_marked[folds == fold] = scores(folds == fold, weights) >= least
    print(f"{is_misread[is_marked].sum():.0f} of {is_misread.sum():.0f} misreads are marked")
    print(f"{is_marked.sum()} marks on {sum(runs)} runs of digits")
    weights, least = fitted(folds >= 0)
    model = {
        "threshold": round(1 / (1 + np.exp(-least)), 4),
        "weights": dict(zip(names, weights.round(4).tolist(), strict=True)),
    }
    WEIGHTS.write_text(json.dumps(model, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
