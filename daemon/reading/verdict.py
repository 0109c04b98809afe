"""Judging one answer, and concluding a page from all of its answers."""

from dataclasses import replace

from scanward.daemon.reading import checks, formats
from scanward.daemon.reading.compose import compose, merged_lines
from scanward.daemon.reading.merge import merge
from scanward.daemon.reading.settle import Judge
from scanward.daemon.records import Outcome, Page, Reading, Step, Trial, Verdict


def assess(
    page: Page, step: Step, answer: str, finish: str, kind: formats.Format, judge: Judge
) -> tuple[Outcome, str | None, Reading]:
    blocks = formats.parse(answer, kind)
    witness = checks.Witness.of(page, step.lines)
    if finish in ("stop", "length") and checks.is_looping(answer, witness):
        finish = "loop"
    reading = merge(page, step.lines, blocks, judge, keep_unverified=True)
    missing = checks.missing_share(page, step.lines, set(reading.lines))
    outcome, detail = checks.outcome_of(formats.plain(blocks), finish, reading, witness, missing)
    if outcome in ("invented", "refusal"):
        # An answer that invents is not believed where the pixels cannot check it.
        reading = merge(page, step.lines, blocks, judge, keep_unverified=False)
    reading.has_structure = outcome != "refusal"
    return outcome, detail, reading


def _best_readings(trials: list[Trial]) -> list[Reading]:
    """Each line goes to the best answer that read it."""
    readings, taken = [], set[int]()
    for trial in sorted(trials, key=lambda each: (each.attempt.outcome != "accepted", -each.reading.supported_words)):
        lines = {index: line for index, line in trial.reading.lines.items() if index not in taken}
        passages = [
            replace(each, rows=[[[part for part in cell if part.line in lines] for cell in row] for row in each.rows])
            for each in trial.reading.passages
        ]
        if lines:
            readings.append(replace(trial.reading, lines=lines, passages=passages))
            taken |= set(lines)
    return readings


def has_passed(page: Page, trials: list[Trial]) -> bool:
    asked = sorted({index for trial in trials for index in trial.step.lines})
    sound = [trial for trial in trials if trial.attempt.outcome not in ("invented", "refusal")]
    read = {index for trial in sound for index in trial.reading.lines}
    is_accepted = any(trial.attempt.outcome == "accepted" for trial in trials)
    return is_accepted and checks.missing_share(page, asked, read) <= checks.SKIPPED_SHARE


def conclude(page: Page, trials: list[Trial]) -> Page:
    readings = _best_readings(trials)
    rendered = compose(page, readings)
    passed = has_passed(page, trials)
    plain: Verdict = "checked" if passed else "quick"
    return replace(
        page,
        verdict="disputed" if rendered.disputes else "unverified" if rendered.unverified else plain,
        reason=None if passed else "model_rejected",
        text=rendered.text,
        disputes=rendered.disputes,
        unverified=rendered.unverified,
        attempts=[trial.attempt for trial in trials],
        lines=merged_lines(page, readings),
    )
