"""Judging one answer, and concluding a page's reading from all of its answers."""

from dataclasses import replace

from scanward.daemon.config.profiles import Format
from scanward.daemon.model.page import Block, Evidence, Line, Outcome, Page, Reading, Reason
from scanward.daemon.ocr.model import checks, formats
from scanward.daemon.ocr.model.compose import compose
from scanward.daemon.ocr.model.ladder import has_passed, unchecked_lines
from scanward.daemon.ocr.model.merge import merge
from scanward.daemon.ocr.model.settle import Judge
from scanward.daemon.ocr.model.trials import Step, Supported, Trial

# The first pass of an answer that then repeats itself stands alone if it leaves out no more of the text than this.
_NEARLY_NONE = 0.05
# A page may end with the line that it began with. An answer repeats itself only if much follows that line.
_SHARE_OF_A_PASS = 0.6


def assess(
    page: Evidence, step: Step, answer: str, finish: str, kind: Format, judge: Judge
) -> tuple[Outcome, str | None, Supported]:
    """What is wrong with an answer, in a word and in detail, and what the page supports of it."""
    expected = checks.Expected.of(page, step.lines)
    if finish in ("stop", "length") and checks.is_looping(answer, expected):
        finish = "loop"
    whole = formats.unwrap(answer)
    first = checks.first_pass(whole, expected)
    if (finish == "loop" or len(first) < _SHARE_OF_A_PASS * len(whole)) and not checks.is_looping(first, expected):
        outcome, detail, supported = _assess(page, step, first, "stop", kind, judge)
        if outcome == "accepted" and checks.missing_share(page, step.lines, set(supported.lines)) <= _NEARLY_NONE:
            return outcome, detail, supported
    return _assess(page, step, answer, finish, kind, judge)


def _assess(
    page: Evidence, step: Step, answer: str, finish: str, kind: Format, judge: Judge
) -> tuple[Outcome, str | None, Supported]:
    blocks = formats.parse_formula(answer, kind) if step.kind == "formula" else formats.parse(answer, kind)
    supported = merge(page, step.lines, blocks, judge, keep_unverified=True)
    missing = checks.missing_share(page, step.lines, set(supported.lines))
    expected = checks.Expected.of(page, step.lines)
    outcome, detail = checks.outcome_of(formats.plain(blocks), finish, supported, expected, missing)
    if outcome in ("invented", "refusal", "loop"):
        # An answer that invents or repeats itself is not believed where the pixels cannot check it.
        supported = merge(page, step.lines, blocks, judge, keep_unverified=False)
    if outcome == "refusal" or step.view == "lines":
        supported.blocks = [block for block in supported.blocks if block.kind == "formula"]
    return outcome, detail, supported


def conclude(page: Page, trials: list[Trial]) -> tuple[Reading, Reason | None]:
    """The page's reading with the answers merged in, and why it is not checked if it is not."""
    evidence = page.evidence
    lines, proposed = _best_of(trials)
    reason: Reason | None = None
    if not has_passed(evidence, trials):
        reason = "model_rejected"
    elif unchecked_lines(evidence, trials):
        reason = "partly_checked"
    reading = Reading(
        blocks=compose(page, lines, proposed),
        lines={index: line for index, line in lines.items() if line != evidence.lines[index]},
        is_checked=reason is None,
        attempts=[trial.attempt for trial in trials],
    )
    return reading, reason


def _best_of(trials: list[Trial]) -> tuple[dict[int, Line], list[Block]]:
    """Each line goes to the best answer that read it, with that answer's blocks."""

    def rank(trial: Trial) -> tuple[bool, int]:
        return trial.attempt.outcome != "accepted", -trial.supported.supported_words

    ranked = [trial.supported for trial in sorted(trials, key=rank)]
    readers = {index: each for each in reversed(ranked) for index in each.lines}
    readers |= {index: each for each in reversed(ranked) for index in each.lines if index not in each.skimmed}
    blocks = []
    for supported in ranked:
        for block in supported.blocks:
            rows = [[[run for run in cell if readers[run.line] is supported] for cell in row] for row in block.rows]
            blocks.append(replace(block, rows=rows))
    return {index: each.lines[index] for index, each in readers.items()}, blocks
