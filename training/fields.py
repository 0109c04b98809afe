"""Trains the ranker of fields, and reports its figures on senders that it has not seen.

Usage: fields.py CORPUS CACHE [--made COUNT] [--scans FOLDER] [--out FOLDER]

CORPUS has receipts/ and mail/. CACHE keeps their readings. --scans has the bills of mail/ as scans. --out gets each
real document's fields as JSON, from the ranker that was trained without its sender.
"""

import argparse
import json
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from boosting import fit_choices, fit_logistic
from corpus import FOLDS, Example, real_examples
from figures import report
from made.examples import made_example
from scipy import sparse

from scanward.daemon.basics.trees import Forest, Measurements, save_forests, table_of
from scanward.daemon.fields.candidates import Candidate
from scanward.daemon.fields.choosing import LEAST_TAKEN, choose
from scanward.daemon.fields.describe import describe
from scanward.daemon.fields.household import Household
from scanward.daemon.fields.ranker import CALIBRATION, FORESTS, Ranker
from scanward.daemon.fields.survey import RANKED, Survey, agree, key_of

# A real document counts as this many made ones.
_REAL_WEIGHT = 3.0
# A name that only agrees with the label, such as one without its trade, earns this much.
_MERIT_OF_A_PART = 0.3
_ROUNDS = {
    "sender": 260,
    "total": 220,
    "date": 160,
    "reference": 160,
    "recipient": 60,
    "iban": 140,
    "payment_means": 200,
}
_USUAL_ROUNDS = 120
# A measurement that fewer documents have teaches only those documents.
_LEAST_DOCUMENTS = 6
# The threshold is the lowest at which no more than this share of the sure fields is wrong.
_WRONG_AMONG_SURE = 0.025
_LEAST_SURE = 0.8
_STIFFNESS = 4.0


@dataclass
class Case:
    """One field of one document. `fold` is None for a made one."""

    names: list[str]
    table: sparse.csr_matrix
    merit: list[float]
    fold: int | None


def cases_of(example: Example) -> dict[str, Case]:
    """Each labelled field's candidates. Later fields are measured with the right values of the earlier ones."""
    survey, chosen, cases = Survey(example.pages, example.order), dict[str, Candidate](), {}
    for field in RANKED:
        candidates = survey.candidates(field, chosen)
        if candidates and field in example.truth:
            merit = [_merit(field, each.value, example.truth[field]) for each in candidates]
            measured = [each.measurements for each in candidates]
            names = sorted({name for each in measured for name, value in each.items() if value})
            fold = None if example.group == "made" else example.fold
            cases[field] = Case(names, sparse.csr_matrix(table_of(measured, names)), merit, fold)
            if right := [each for each, earned in zip(candidates, merit, strict=True) if earned]:
                chosen[field] = max(right, key=_is_labelled)
    return cases


def _is_labelled(candidate: Candidate) -> bool:
    return any(candidate.measurements.get(f"label.{cue}") for cue in ("total", "payable", "date"))


def _merit(field: str, value: str, fair: list[str]) -> float:
    if any(key_of(field, value) == key_of(field, each) for each in fair):
        return 1
    return _MERIT_OF_A_PART * any(agree(field, value, each) for each in fair)


def _made_cases(seed: int) -> dict[str, Case]:
    return cases_of(made_example(seed))


def train(field: str, cases: list[Case], held_out: list[int | None]) -> list[Forest]:
    """A forest for each fold that is held out. None holds out nothing."""
    counts = Counter(name for case in cases for name in case.names)
    names = sorted(name for name, count in counts.items() if count >= _LEAST_DOCUMENTS)
    columns = {name: at for at, name in enumerate(names)}
    tables = [_widened(case, columns) for case in cases]
    forests = []
    for fold in held_out:
        kept = [at for at, case in enumerate(cases) if fold is None or case.fold != fold]
        owner = np.repeat(np.arange(len(kept)), [len(cases[at].merit) for at in kept])
        merit = np.concatenate([cases[at].merit for at in kept])
        weight = np.array([1 if cases[at].fold is None else _REAL_WEIGHT for at in kept])
        table = sparse.vstack([tables[at] for at in kept], format="csr")
        forests.append(fit_choices(table, names, owner, merit, weight, _ROUNDS.get(field, _USUAL_ROUNDS)))
    return forests


def _widened(case: Case, columns: dict[str, int]) -> sparse.csr_matrix:
    known = [at for at, name in enumerate(case.names) if name in columns]
    places = np.array([columns[case.names[at]] for at in known], np.int32)
    table = case.table[:, known]
    return sparse.csr_matrix((table.data, places[table.indices], table.indptr), (table.shape[0], len(columns)))


Outcome = tuple[Measurements, bool]


def outcomes_of(example: Example, forests: dict[str, Forest]) -> list[Outcome]:
    """The signs of each labelled field's best value, and whether that is right."""
    choices = choose(Survey(example.pages, example.order), Ranker(forests, {}, 1), Household())
    return [
        (best.signs(field), any(agree(field, best.value, each) for each in fair))
        for field, fair in example.truth.items()
        for best in choices[field][:1]
        if fair and field != "kind" and best.share >= LEAST_TAKEN
    ]


def calibrated(forests: dict[str, Forest], outcomes: list[Outcome]) -> Ranker:
    """A ranker whose confidence and threshold fit some outcomes."""
    names = sorted({name for signs, _ in outcomes for name in signs})
    table = table_of([signs for signs, _ in outcomes], names).astype(np.float64)
    is_right = np.array([is_right for _, is_right in outcomes], np.float64)
    weights = fit_logistic(table, is_right, np.array([float(name == "odds") for name in names]), _STIFFNESS)
    confidence = 1 / (1 + np.exp(-table @ weights))
    steps = np.arange(_LEAST_SURE, 0.985, 0.01)
    sure = next((step for step in steps if 1 - is_right[confidence >= step].mean() <= _WRONG_AMONG_SURE), steps[-1])
    return Ranker(forests, dict(zip(names, weights.round(4).tolist(), strict=True)), round(float(sure), 2))


def labelled_examples(corpus: Path, cache: Path, scans: Path | None) -> list[Example]:
    """The real documents, with what their labels leave unsaid."""
    receipts = real_examples(corpus / "receipts", cache)
    for receipt in receipts:
        receipt.truth = {"kind": ["receipt"], "due_date": [], "iban": []} | receipt.truth
    bills = real_examples(corpus / "mail", cache)
    if scans:
        bills += [replace(each, group="scans") for each in real_examples(corpus / "mail", cache, scans)]
    return receipts + [replace(each, order="DMY") for each in bills]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--made", type=int, default=6000)
    parser.add_argument("--scans", type=Path)
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    real = labelled_examples(options.corpus, options.cache, options.scans)
    with ProcessPoolExecutor() as workers:
        documents = [
            *workers.map(cases_of, real, chunksize=20),
            *workers.map(_made_cases, range(options.made), chunksize=50),
        ]
        cases = [[each[field] for each in documents if field in each] for field in RANKED]
        trained = list(workers.map(partial(train, held_out=[*range(FOLDS), None]), RANKED, cases))
    *by_fold, whole = (dict(zip(RANKED, forests, strict=True)) for forests in zip(*trained, strict=True))
    outcomes = [(each.fold, outcome) for each in real for outcome in outcomes_of(each, by_fold[each.fold])]
    rankers = [calibrated(by_fold[fold], [each for other, each in outcomes if other != fold]) for fold in range(FOLDS)]
    found = [describe(each.pages, each.order, ranker=rankers[each.fold]).fields.overruled({}) for each in real]
    report(real, found, rankers)
    for example, fields in zip(real, found, strict=True) if options.out else ():
        (folder := options.out / example.group).mkdir(parents=True, exist_ok=True)
        (folder / f"{example.name}.json").write_text(json.dumps(asdict(fields)), encoding="utf-8")
    ranker = calibrated(whole, [each for _, each in outcomes])
    save_forests(FORESTS, ranker.forests)
    CALIBRATION.write_text(
        json.dumps({"sure": ranker.sure, "weights": ranker.weights}, indent=1) + "\n", encoding="utf-8"
    )


if __name__ == "__main__":
    main()
