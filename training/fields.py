"""Trains the ranker of fields, and reports its figures on senders that it has not seen.

Usage: fields.py CORPUS CACHE [--made COUNT] [--scans FOLDER] [--out FOLDER] [--text-model URL]

CORPUS has receipts/, mail/ and post/. CACHE keeps their readings. --scans has the bills of mail/ as scans.
--out gets each real document's fields as JSON, from the ranker that was trained without its sender.
With --text-model, it also gets those of post/ as they come out with that llama-server's help.
"""

import argparse
import json
from collections import Counter
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from boosting import fit_choices, fit_logistic
from corpus import Example, real_examples
from figures import report
from made.examples import made_example
from network import fit_network
from scipy import sparse
from text_model import with_text_model

from scanward.daemon.basics.model_files import save_models
from scanward.daemon.basics.network import Network
from scanward.daemon.basics.trees import Forest, Measurements, table_of
from scanward.daemon.fields.candidates import Candidate
from scanward.daemon.fields.choosing import LEAST_TAKEN, choose
from scanward.daemon.fields.describe import describe
from scanward.daemon.fields.household import Household
from scanward.daemon.fields.ranker import CALIBRATION, FORESTS, NETWORKS, Ranker
from scanward.daemon.fields.sorts import general_sort
from scanward.daemon.fields.survey import RANKED, Survey
from scanward.daemon.model.fields import CREDIT_NOTE, Fields

_FOLDS = 3
# A real document counts as so many made ones. Mixed post is scarce, and most unlike them.
_WEIGHTS = {"made": 1.0, "post": 8.0}
_USUAL_WEIGHT = 3.0
# Only a few documents say how they are paid, so that field learns from this many times as many.
_MORE_FOR_MEANS = 3
# `payment_means` has no real labels to calibrate it, and a network that is trained with dropout is too unsure.
_WITHOUT_A_NETWORK = ("recipient", "currency", "payment_means")
_ROUNDS = {
    "sender": 260,
    "total": 220,
    "date": 160,
    "reference": 160,
    "recipient": 60,
    "iban": 140,
    "payment_means": 200,
    "kind": 200,
    "title": 200,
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
    weight: float


def cases_of(example: Example, wanted: tuple[str, ...] = RANKED) -> dict[str, Case]:
    """Each labelled field's candidates. Later fields are measured with the right values of the earlier ones."""
    survey, chosen, cases = Survey(example.pages, example.order), dict[str, Candidate](), {}
    for field in wanted:
        candidates = survey.candidates(field, chosen)
        if candidates and field in example.truth:
            merit = [example.merit(field, each.value) for each in candidates]
            measured = [each.measurements for each in candidates]
            names = sorted({name for each in measured for name, value in each.items() if value})
            fold = None if example.group == "made" else example.fold
            weight = _WEIGHTS.get(example.group, _USUAL_WEIGHT)
            cases[field] = Case(names, sparse.csr_matrix(table_of(measured, names)), merit, fold, weight)
            if any(merit):
                right = [each for each, earned in zip(candidates, merit, strict=True) if earned == max(merit)]
                chosen[field] = max(right, key=_is_labelled)
    return cases


def _is_labelled(candidate: Candidate) -> bool:
    return any(candidate.measurements.get(f"label.{cue}") for cue in ("total", "payable", "date"))


def _made_cases(seed: int) -> dict[str, Case]:
    return cases_of(made_example(seed))


def _made_means(seed: int) -> dict[str, Case]:
    """Give a made document's case for `payment_means` alone, which is quick."""
    example = made_example(seed)
    if "payment_means" not in example.truth:
        return {}
    cases = cases_of(example, ("kind", "total", "payment_means"))
    return {field: case for field, case in cases.items() if field == "payment_means"}


def train(field: str, cases: list[Case], held_out: int | None) -> tuple[Forest, Network | None]:
    """Train a field's models on all cases but those of a fold. None holds out nothing."""
    kept = [case for case in cases if held_out is None or case.fold != held_out]
    counts = Counter(name for case in kept for name in case.names)
    names = sorted(name for name, count in counts.items() if count >= _LEAST_DOCUMENTS)
    columns = {name: at for at, name in enumerate(names)}
    table = sparse.vstack([_widened(case, columns) for case in kept], format="csr")
    owner = np.repeat(np.arange(len(kept)), [len(case.merit) for case in kept])
    merit = np.concatenate([case.merit for case in kept])
    weight = np.array([case.weight for case in kept])
    forest = fit_choices(table, names, owner, merit, weight, _ROUNDS.get(field, _USUAL_ROUNDS))
    return forest, None if field in _WITHOUT_A_NETWORK else fit_network(table, names, owner, merit, weight)


def train_rankers(documents: list[dict[str, Case]], workers: Executor) -> list[Ranker]:
    """Train a ranker without each fold, and a last one on everything. None of them is calibrated."""
    folds = [*range(_FOLDS), None]
    jobs = {}
    for field in RANKED:
        cases = [each[field] for each in documents if field in each]
        jobs |= {(field, fold): workers.submit(train, field, cases, fold) for fold in folds}
    rankers = []
    for fold in folds:
        models = {field: jobs[field, fold].result() for field in RANKED}
        forests = {field: forest for field, (forest, _) in models.items()}
        networks = {field: network for field, (_, network) in models.items() if network}
        rankers.append(Ranker(forests, networks, {}, 1))
    return rankers


def _widened(case: Case, columns: dict[str, int]) -> sparse.csr_matrix:
    known = [at for at, name in enumerate(case.names) if name in columns]
    places = np.array([columns[case.names[at]] for at in known], np.int32)
    table = case.table[:, known]
    return sparse.csr_matrix((table.data, places[table.indices], table.indptr), (table.shape[0], len(columns)))


Outcome = tuple[Measurements, bool]


def outcomes_of(example: Example, ranker: Ranker) -> list[Outcome]:
    """The signs of each labelled field's best value, and whether that is right."""
    choices = choose(Survey(example.pages, example.order), ranker, Household())
    return [
        (best.signs(field), example.merit(field, best.value) > 0)
        for field in example.truth
        for best in choices[field][:1]
        if best.share >= LEAST_TAKEN and field != "period"
    ]


def calibrated(ranker: Ranker, outcomes: list[Outcome]) -> Ranker:
    """Give a ranker the confidence and the threshold that fit some outcomes."""
    names = sorted({name for signs, _ in outcomes for name in signs})
    table = table_of([signs for signs, _ in outcomes], names).astype(np.float64)
    is_right = np.array([is_right for _, is_right in outcomes], np.float64)
    weights = fit_logistic(table, is_right, np.array([float(name == "odds") for name in names]), _STIFFNESS)
    confidence = 1 / (1 + np.exp(-table @ weights))
    steps = np.arange(_LEAST_SURE, 0.985, 0.01)
    sure = next((step for step in steps if 1 - is_right[confidence >= step].mean() <= _WRONG_AMONG_SURE), steps[-1])
    return replace(ranker, weights=dict(zip(names, weights.round(4).tolist(), strict=True)), sure=round(float(sure), 2))


def labelled_examples(corpus: Path, cache: Path, scans: Path | None) -> list[Example]:
    """The real documents, with what their labels leave unsaid."""
    receipts = real_examples(corpus / "receipts", cache)
    for receipt in receipts:
        unsaid = {"kind": ["receipt"], "due_date": [], "iban": [], "period": [], "title": _names_of("receipt")}
        receipt.truth = unsaid | receipt.truth
    bills = real_examples(corpus / "mail", cache)
    if scans:
        bills += [replace(each, group="scans") for each in real_examples(corpus / "mail", cache, scans)]
    for bill in bills:
        bill.order = "DMY"
        bill.truth["kind"] = ["invoice", "receipt", CREDIT_NOTE]
        bill.truth["title"] = bill.title_words = [name for kind in bill.truth["kind"] for name in _names_of(kind)]
    return [replace(each, folds=_FOLDS) for each in receipts + bills + real_examples(corpus / "post", cache)]


def _names_of(kind: str) -> list[str]:
    return [name for names in general_sort(kind).names.values() for name in names]


def _write(folder: Path, example: Example, fields: Fields) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{example.name}.json").write_text(json.dumps(asdict(fields)), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--made", type=int, default=5500)
    parser.add_argument("--scans", type=Path)
    parser.add_argument("--out", type=Path)
    parser.add_argument("--text-model")
    options = parser.parse_args()
    real = labelled_examples(options.corpus, options.cache, options.scans)
    with ProcessPoolExecutor() as workers:
        documents = [
            *workers.map(cases_of, real, chunksize=20),
            *workers.map(_made_cases, range(options.made), chunksize=50),
            *workers.map(_made_means, range(options.made, _MORE_FOR_MEANS * options.made), chunksize=50),
        ]
        *by_fold, whole = train_rankers(documents, workers)
    outcomes = [(each.fold, outcome) for each in real for outcome in outcomes_of(each, by_fold[each.fold])]
    rankers = [calibrated(by_fold[fold], [each for other, each in outcomes if other != fold]) for fold in range(_FOLDS)]
    found = [describe(each.pages, each.order, ranker=rankers[each.fold]).fields.overruled({}) for each in real]
    report(real, found, rankers)
    for example, fields in zip(real, found, strict=True) if options.out else ():
        _write(options.out / example.group, example, fields)
        if options.text_model and example.group == "post":
            helped = with_text_model(example, rankers[example.fold], options.text_model)
            _write(options.out / "post-with-model", example, helped)
    ranker = calibrated(whole, [each for _, each in outcomes])
    save_models(FORESTS, ranker.forests)
    save_models(NETWORKS, ranker.networks)
    CALIBRATION.write_text(
        json.dumps({"sure": ranker.sure, "weights": ranker.weights}, indent=1) + "\n", encoding="utf-8"
    )


if __name__ == "__main__":
    main()
