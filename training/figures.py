"""How well real documents are filed."""

from collections import Counter
from itertools import groupby

from corpus import Example

from scanward.daemon.fields.describe import describe
from scanward.daemon.fields.household import Household, Lesson
from scanward.daemon.fields.ranker import Ranker
from scanward.daemon.fields.survey import agree
from scanward.daemon.model.fields import Fields

_SHARES = {
    "right": "fields",
    "sure and wrong": "sure",
    "all right and unasked": "documents",
    "faulty and unasked": "documents",
}


def report(examples: list[Example], found: list[Fields], rankers: list[Ranker]) -> None:
    """Print the figures of each group, and those of a sender's document after another was confirmed."""
    groups: dict[str, Counter[str]] = {}
    for example, fields in zip(examples, found, strict=True):
        if example.group == "post":
            continue  # it has a scorer of its own, which reads what --out writes
        for group in {example.group, "receipts" if example.group in ("travel", "sroie") else example.group}:
            groups.setdefault(group, Counter()).update(_counts(example, fields))
    for group, counts in sorted(groups.items()):
        shares = (
            f"{name} {counts[name]}/{counts[whole]} {counts[name] / counts[whole]:.1%}"
            for name, whole in _SHARES.items()
        )
        print(f"{group}:", "; ".join(shares))
    taught = _after_a_lesson([each for each in examples if each.group in ("travel", "sroie")], rankers)
    print(f"after one confirmation, right and sure: {taught['right and sure']}/{taught['fields']} fields")


def _scored(example: Example, fields: Fields) -> dict[str, bool]:
    labelled = {field: fair for field, fair in example.truth.items() if fair and field not in ("kind", "title")}
    values = {field: getattr(fields, field) for field in labelled}
    return {
        field: bool(value) and any(agree(field, value, each) for each in labelled[field])
        for field, value in values.items()
    }


def _counts(example: Example, fields: Fields) -> Counter[str]:
    scored = _scored(example, fields)
    sure = [is_right for field, is_right in scored.items() if getattr(fields, field) and field not in fields.to_check]
    is_right = all(scored.values())
    return Counter({
        "documents": 1, "fields": len(scored), "right": sum(scored.values()),
        "sure": len(sure), "sure and wrong": sure.count(False), "right and sure": sure.count(True),
        "all right and unasked": is_right and not fields.to_check,
        "faulty and unasked": not is_right and not fields.to_check,
    })  # fmt: skip


def _after_a_lesson(examples: list[Example], rankers: list[Ranker]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for _, members in groupby(sorted(examples, key=_shop), _shop):
        teacher, *pupils = members
        lesson = Lesson(
            teacher.pages, {field: fair[0] for field, fair in teacher.truth.items() if fair and field != "title"}
        )
        for pupil in pupils:
            fields = describe(pupil.pages, None, None, Household(lesson=lesson), rankers[pupil.fold]).fields
            truth = {field: fair for field, fair in pupil.truth.items() if field != "sender"}
            counts.update(_counts(Example(pupil.name, pupil.group, [], truth), fields))
    return counts


def _shop(example: Example) -> str:
    return example.truth.get("sender", [example.name])[0].casefold()
