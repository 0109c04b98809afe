"""Trains the model that finds damage to a scan, and reports its figures on senders that it has not seen.

Usage: damage.py CORPUS CACHE SCANS [--copies COUNT]

CORPUS has receipts/ and mail/, and SCANS has the bills of mail/ as scans. CACHE keeps the copies and readings.
"""

import argparse
import re
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from boosting import fit_choices
from corpus import FOLDS, fold_of
from spoiling.cases import Case, real_cases, spoilt_cases

from scanward.daemon.basics.model_files import save_models
from scanward.daemon.basics.trees import Forest, table_of
from scanward.daemon.model.geometry import covered_share, grown, turned_box
from scanward.daemon.model.page import Box, Original
from scanward.daemon.ocr.quality.damage import FORESTS
from scanward.daemon.ocr.quality.print import Print
from scanward.daemon.ocr.quality.suspects import Suspect, suspects_on
from scanward.daemon.sources import sheets

_ROUNDS = 700
_SETTINGS = {"learning_rate": 0.05, "feature_fraction": 0.5, "min_sum_hessian_in_leaf": 0.05, "lambda_l2": 1}
_SETTINGS |= {
    "num_leaves": 24,
    "max_depth": 10,
    "bagging_fraction": 0.7,
    "bagging_freq": 1,
    "feature_fraction_bynode": 0.25,
}
# More of any of these never makes damage less likely. Saying so keeps the trees from learning the copies by heart.
_ONLY_WORSE = re.compile(r"unsure|unread|abutting|strokes_at|fewer_strokes|stubs|lines_beside|band_depth|steep_walls")
# The threshold is the one at which this share of the sound real scans may be shredded.
_SOUND_PASSING = 0.91
# Blank backs and letters are far commoner in the post than among these scans.
_WEIGHTS, _WEIGHT_OF_THE_REST = {"backs": 5, "bills": 4}, 0.3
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
    if is_the_page or covered_share(suspect.box, _place_of(case)) < 0.3:
        return _MERIT_OF_THE_PAGE * is_the_page
    return 1 if suspect.concern == case.concern else _MERIT_OF_THE_PLACE


def train(cases: list[Case], suspects: list[list[Suspect]]) -> Forest:
    """Apart from its damage, a ruined page is a lesson in what is harmless."""
    lessons: list[tuple[list[tuple[Suspect, float]], float]] = []
    for case, own in zip(cases, suspects, strict=True):
        merits = [(each, merit_of(each, case)) for each in own]
        if case.place:
            lessons.append(([(each, merit) for each, merit in merits if merit], 1))
            lessons.append(([(each, 0) for each in own if _is_elsewhere(each, case)], _WEIGHT_OF_THE_REST))
        else:
            lessons.append((merits, _WEIGHTS.get(case.group, 1)))
    lessons = [(merits, weight) for merits, weight in lessons if merits]
    measured = [each.measurements for merits, _ in lessons for each, _ in merits]
    names = sorted({name for each in measured for name in each})
    settings = _SETTINGS | {"monotone_constraints": [int(bool(_ONLY_WORSE.search(name))) for name in names]}
    owner = np.repeat(np.arange(len(lessons)), [len(merits) for merits, _ in lessons])
    merit = np.array([merit for merits, _ in lessons for _, merit in merits], float)
    weight = np.array([weight for _, weight in lessons], float)
    return fit_choices(table_of(measured, names), names, owner, merit, weight, _ROUNDS, settings)


def _is_elsewhere(suspect: Suspect, case: Case) -> bool:
    return covered_share(suspect.box, _place_of(case)) == 0


def _place_of(case: Case) -> Box:
    return grown(turned_box(case.place or (0, 0, 1, 1), case.page.source.rotation), 0.03, 0.02)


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
    save_models(FORESTS, {"damage": replace(forest, value=shifted)})


if __name__ == "__main__":
    main()
