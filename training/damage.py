"""Sets the thresholds for `look` and `rescan`, and reports the verdicts on senders that had no part in them.

Usage: damage.py CORPUS CACHE SCANS

It uses only the senders that `lost_print.py` holds back. CACHE keeps the copies and their readings.
"""

import json
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
from boosting import fit_logistic
from corpus import Example, all_examples, fold_of, parser_with_folders
from reading import pages_of
from spoiling.copies import GROUPS, write_copy
from spoiling.pages import real_page

from scanward.daemon.basics.trees import Measurements, table_of
from scanward.daemon.model.page import Evidence, Original, Page
from scanward.daemon.ocr.quality.damage import WEIGHTS, Scale, losses_on, measure, weigh
from scanward.daemon.ocr.quality.lost_print import LossMap
from scanward.daemon.sources import sheets

_FOLDS = 5
# Of so many pages, one gets a copy in each group.
_ONE_IN = {"small losses": 1, "plain damage": 2, "damage left out of training": 2, "worn copies": 2, "blank backs": 7}
_SMALL_LOSSES_A_PAGE = 2
_SOUND = ("sound receipts", "sound post")
_RUINED = ("small losses", "plain damage", "real damaged receipts")
# `shred` is said below the score that lets this share of the small losses pass.
_SMALL_LOSSES_PASSING = 0.05
# `rescan` is said above the score of all but this share of the sound scans.
_SOUND_SENT_BACK = 0.02
# A place is worn if this share of the sound scans has a place that is as bad.
_SOUND_WORN = 0.5
_STIFFNESS = 0.3


@dataclass(frozen=True)
class Case:
    """A scan as it was read and mapped, who sent its original, and what was done to it."""

    group: str
    kind: str
    sender: str
    evidence: Evidence
    losses: LossMap

    @property
    def measured(self) -> Measurements:
        return measure(self.losses, self.evidence.lines)

    def verdict(self, scale: Scale) -> str:
        evidence = replace(self.evidence, concerns=[])
        weigh(evidence, self.losses, scale)
        if not evidence.concerns:
            return "shred"
        return "look" if evidence.is_loss_in_doubt else "rescan"


def files_of(folder: Path, number: int, example: Example) -> list[tuple[str, Path]]:
    """Give a document's own file and its copies, each with its group."""
    if example.scan != "good":
        return [] if example.scan == "unsure" else [("real damaged receipts", example.file)]
    files = [("sound receipts" if example.is_a_receipt else "sound post", example.file)]
    page = real_page(example.file, example.pages[0], Random(example.name))
    for group in GROUPS:
        count = _SMALL_LOSSES_A_PAGE if group == "small losses" else 1
        if number % _ONE_IN[group] == 0:
            first = count * number // _ONE_IN[group]
            copies = [write_copy(page, group, first + at, folder, example.name) for at in range(count)]
            files += [(group, copy) for copy in copies if copy]
    return files


def losses_of(file: Path, page: Page) -> LossMap:
    grey = np.asarray(sheets.upright(Original(file), page.source, is_grey=True))
    return losses_on(grey, page.evidence.lines, is_cut_out=bool(page.source.flattening))


def cases_of(examples: list[Example], cache: Path) -> list[Case]:
    """Make, read and map the scans."""
    (folder := cache / "copies").mkdir(exist_ok=True)
    with ProcessPoolExecutor() as workers:
        by_example = list(workers.map(partial(files_of, folder), range(len(examples)), examples))
        labels, files = [], []
        for example, own in zip(examples, by_example, strict=True):
            labels += [(group, file.name.partition("-")[0], example.sender) for group, file in own]
            files += [file for _, file in own]
        pages = [own[0] for own in pages_of(files, cache)]
        maps = workers.map(losses_of, files, pages, chunksize=10)
        return [Case(*label, page.evidence, losses) for label, page, losses in zip(labels, pages, maps, strict=True)]


def fitted(cases: list[Case]) -> Scale:
    """Weigh the measurements, and choose the thresholds."""
    taught = [each for each in cases if each.group in (*_SOUND, *_RUINED, "worn copies")]
    measured = [each.measured for each in taught]
    names = list(measured[0])
    table, groups = table_of(measured, names).astype(float), np.array([each.group for each in taught])
    weights = fit_logistic(table, np.isin(groups, _RUINED).astype(float), np.zeros(len(names)), _STIFFNESS)
    scores, is_sound = table @ weights, np.isin(groups, _SOUND)
    look = np.quantile(scores[groups == "small losses"], _SMALL_LOSSES_PASSING)
    rescan = max(np.quantile(scores[is_sound], 1 - _SOUND_SENT_BACK), look)
    worn = np.quantile(table[is_sound, names.index("peak")], 1 - _SOUND_WORN)
    thresholds = (round(float(each), 3) for each in (look, rescan, worn))
    return Scale(dict(zip(names, weights.round(4).tolist(), strict=True)), *thresholds)


def report(cases: list[Case]) -> None:
    """Print the verdicts on each group and each kind of damage, each fold under the scale that the others give."""
    verdicts: dict[tuple[str, str], Counter[str]] = {}
    for fold in range(_FOLDS):
        scale = fitted([each for each in cases if fold_of(each.sender, _FOLDS) != fold])
        unseen = [each for each in cases if fold_of(each.sender, _FOLDS) == fold]
        for case in unseen:
            for kind in ("", case.kind) if GROUPS.get(case.group) else ("",):
                verdicts.setdefault((case.group, kind), Counter())[case.verdict(scale)] += 1
    for (group, kind), counts in sorted(verdicts.items()):
        shares = ", ".join(f"{counts[verdict]} {verdict}" for verdict in ("shred", "look", "rescan"))
        print(f"{f'    {kind}' if kind else group}: of {counts.total()}, {shares}")


def main() -> None:
    parser = parser_with_folders(__doc__)
    options = parser.parse_args()
    examples = all_examples(options.corpus, options.cache, options.scans)
    # The network learns from no damaged receipt, so all of those are new to it.
    cases = cases_of([each for each in examples if each.is_held_back or each.scan != "good"], options.cache)
    report(cases)
    WEIGHTS.write_text(json.dumps(asdict(fitted(cases)), indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
