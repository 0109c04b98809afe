"""Trains the model that finds damage to a scan, and reports its figures on senders that it has not seen.

Usage: damage.py CORPUS CACHE SCANS [--copies COUNT]

CORPUS has receipts/ and mail/, and SCANS has the bills of mail/ as scans. CACHE keeps the spoilt copies and all readings.
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from boosting import fit_choices
from corpus import FOLDS, fold_of
from spoiling.cases import Case, real_cases, spoilt_cases

from scanward.daemon.basics.trees import Forest, save_forests, table_of
from scanward.daemon.model.geometry import covered_share, grown, turned_box
from scanward.daemon.model.page import Original
from scanward.daemon.ocr.quality.damage import FORESTS
from scanward.daemon.ocr.quality.print import Print
from scanward.daemon.ocr.quality.suspects import Suspect, suspects_on
from scanward.daemon.sources import sheets

_ROUNDS = 300
# The threshold is the one at which this share of the sound real scans may be shredded.
_SOUND_PASSING = 0.92
_SOUND_REAL_WEIGHT = 1.5
# A suspect at the right place earns this much under another name, and the whole page that much.
_MERIT_OF_THE_PLACE, _MERIT_OF_THE_PAGE = 0.4, 0.03


def suspects_of(case: Case) -> list[Suspect]:
    return suspects_on(
        Print(np.asarray(sheets.upright(Original(case.file), case.page.source)), case.page.evidence.lines)
    )


def merit_of(suspect: Suspect, case: Case) -> float:
    """How well a suspect shows the damage that was done."""
    if case.concern is None:
        return 0
    is_the_page = "is.page" in suspect.measurements
    if case.concern.startswith("cut"):
        is_right_side = suspect.concern == case.concern or (
            case.group != "ruined" and suspect.concern.startswith("cut")
        )
        return 1 if is_right_side else _MERIT_OF_THE_PAGE
    if case.place is None:
        return 1 if is_the_page else _MERIT_OF_THE_PAGE
    place = grown(turned_box(case.place, case.page.source.rotation), 0.03, 0.02)
    if is_the_page or covered_share(suspect.box, place) < 0.3:
        return _MERIT_OF_THE_PAGE * is_the_page
    return 1 if suspect.concern == case.concern else _MERIT_OF_THE_PLACE


def train(cases: list[Case], suspects: list[list[Suspect]]) -> Forest:
    measured = [each.measurements for own in suspects for each in own]
    names = sorted({name for each in measured for name in each})
    owner = np.repeat(np.arange(len(cases)), list(map(len, suspects)))
    merit = np.array([merit_of(each, case) for case, own in zip(cases, suspects, strict=True) for each in own], float)
    weight = np.array([_SOUND_REAL_WEIGHT if _is_sound_and_real(case) else 1 for case in cases])
    return fit_choices(table_of(measured, names), names, owner, merit, weight, _ROUNDS)


def _is_sound_and_real(case: Case) -> bool:
    return case.group in ("receipts", "bills") and not case.concern


def _threshold(cases: list[Case], scores: list[float]) -> float:
    sound = [score for case, score in zip(cases, scores, strict=True) if _is_sound_and_real(case)]
    return float(np.quantile(sound, _SOUND_PASSING))


def unseen_scores(cases: list[Case], suspects: list[list[Suspect]]) -> list[float]:
    """Each case's score from a forest that was trained without its sender."""
    kept = [[at for at, case in enumerate(cases) if fold_of(case.sender) != fold] for fold in range(FOLDS)]
    with ProcessPoolExecutor() as workers:
        forests = list(
            workers.map(
                train, ([cases[at] for at in each] for each in kept), ([suspects[at] for at in each] for each in kept)
            )
        )
    return [
        float(np.logaddexp.reduce(forests[fold_of(case.sender)].scores([each.measurements for each in own])))
        for case, own in zip(cases, suspects, strict=True)
    ]


def report(cases: list[Case], scores: list[float]) -> None:
    """Print how many of each group may be shredded, each fold at the threshold that the others give."""
    passing, counts = Counter[str](), Counter[str]()
    for fold in range(FOLDS):
        others = [at for at, case in enumerate(cases) if fold_of(case.sender) != fold]
        threshold = _threshold([cases[at] for at in others], [scores[at] for at in others])
        for case, score in zip(cases, scores, strict=True):
            groups = {f"{case.group}, {case.concern or 'sound'}", *["ruined, all"] * (case.group == "ruined")}
            counts.update(groups if fold_of(case.sender) == fold else ())
            passing.update(groups if fold_of(case.sender) == fold and score <= threshold else ())
    for group, count in sorted(counts.items()):
        print(f"{group}: {passing[group]} of {count} may be shredded, {passing[group] / count:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    for name in ("corpus", "cache", "scans"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--copies", type=int, default=1500)
    options = parser.parse_args()
    cases = real_cases(options.corpus, options.cache, options.scans)
    cases += spoilt_cases(cases, options.cache, options.copies)
    with ProcessPoolExecutor() as workers:
        suspects = list(workers.map(suspects_of, cases, chunksize=10))
    scores = unseen_scores(cases, suspects)
    report(cases, scores)
    forest = train(cases, suspects)
    shifted = forest.value.copy()
    shifted[forest.roots[0]] -= _threshold(cases, scores)
    save_forests(FORESTS, {"damage": replace(forest, value=shifted)})


if __name__ == "__main__":
    main()
