"""What to ask the model next, given what has been tried. First another temperature, then another image."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from scanward.daemon.basics.text import letters_only
from scanward.daemon.config.profiles import Profile
from scanward.daemon.config.settings import Ocr
from scanward.daemon.model.geometry import bounds, centre, contains, height_of, line_size, line_text, width_of
from scanward.daemon.model.page import Evidence, Page
from scanward.daemon.ocr.layout.order import paragraphs
from scanward.daemon.ocr.model.checks import SKIPPED_SHARE, missing_share
from scanward.daemon.ocr.model.merge import room_in
from scanward.daemon.ocr.model.regions import regions_of
from scanward.daemon.ocr.model.trials import Step, Trial

# Text that is this many times as high as wide, and has this many lines, is cut into strips of the other shape.
_LONG_PAGE, _STRIP_SHAPE = 3.2, 2.0
_LONG_PAGE_HEIGHTS, _LONG_PAGE_LINES = 40, 20
# Less than this share left unread by a failed answer is not worth strips.
_SMALL_GAP = 0.1
_MAX_REGIONS = 24
# A model that left out more lines than this seldom reads them all when shown them alone.
_MAX_LEFT_OUT = 12
# Doubts on less than this share of a page's lines are not worth showing the rest of it.
_FEW_LINES = 0.3
# A page is hard if more than this share of its words are less sure than this.
_DOUBTFUL_SHARE, _DOUBTFUL_WORD = 0.15, 0.8
_REQUESTS_FOR_FALLBACK = 2


@dataclass(frozen=True)
class Ladder:
    """How one model is asked. `is_fallback` makes it the second."""

    temperature: float
    warmer: tuple[float, ...] = (0.5,)
    max_requests: int = 8
    strips: int = 2
    regions_only: bool = False
    doubtful_only: bool = False
    has_fallback: bool = False
    is_fallback: bool = False

    @classmethod
    def of(cls, ocr: Ocr, profile: Profile, has_fallback: bool = False, is_fallback: bool = False) -> "Ladder":
        """The config's ladder for a model."""
        settings = ocr.ladder
        return cls(
            profile.temperature if settings.temperature is None else settings.temperature,
            tuple(settings.warmer),
            settings.max_requests,
            settings.strips,
            regions_only=profile.reads == "regions",
            doubtful_only=ocr.when == "doubtful",
            has_fallback=has_fallback,
            is_fallback=is_fallback,
        )


def is_doubtful(page: Evidence) -> bool:
    """Whether the quick reader found the page hard, or has a doubt on it."""
    return _is_hard(page) or bool(_doubted_lines(page))


def _is_hard(page: Evidence) -> bool:
    confidences = [word.confidence for line in page.lines for word in line.words]
    unsure = sum(confidence < _DOUBTFUL_WORD for confidence in confidences)
    return "illegible" in page.concerns or unsure > _DOUBTFUL_SHARE * len(confidences)


def _doubted_lines(page: Evidence) -> list[int]:
    return [at for at, line in enumerate(page.lines) if line.is_unread or any(word.doubt for word in line.words)]


def _lines_in_question(page: Page) -> list[int]:
    boxes = [bounds(line.quad) for line in page.evidence.lines]
    return [at for at, box in enumerate(boxes) if any(contains(box, centre(place)) for place in page.in_question)]


def has_passed(page: Evidence, trials: list[Trial]) -> bool:
    """Whether an answer was accepted, and the sound answers cover most of what was asked."""
    asked = sorted({index for trial in trials for index in trial.step.lines})
    read = {index for trial in _sound(trials) for index in trial.supported.lines}
    is_accepted = any(trial.attempt.outcome == "accepted" for trial in trials)
    return is_accepted and missing_share(page, asked, read) <= SKIPPED_SHARE


def unchecked_lines(page: Evidence, trials: list[Trial]) -> list[int]:
    """The recognised lines with writing that no sound answer has read."""
    read = {
        index for trial in _sound(trials) for index in trial.supported.lines if index not in trial.supported.skimmed
    }
    lines = enumerate(page.lines)
    written = [index for index, line in lines if line.is_unread or (not line.digital and letters_only(line_text(line)))]
    return [index for index in written if index not in read]


def _sound(trials: list[Trial]) -> list[Trial]:
    return [trial for trial in trials if trial.attempt.outcome not in ("invented", "refusal")]


def next_step(page: Page, trials: list[Trial], ladder: Ladder) -> Step | None:
    """The next request for a page, or None if it has had enough."""
    own = [trial for trial in trials if trial.step.is_fallback == ladder.is_fallback]
    first = _first_views(page, ladder)
    budget = max(ladder.max_requests, 2 * len(first) if len(first) > 1 else 0)
    if ladder.has_fallback and not ladder.is_fallback:
        budget = max(budget - _REQUESTS_FOR_FALLBACK, 1)
    if len(trials) >= budget or any(trial.attempt.outcome == "error" for trial in own):
        return None
    for view in _views(page.evidence, first, own, ladder):
        if step := _sample(view, own, ladder):
            return replace(step, seed=len(trials) + 1, is_fallback=ladder.is_fallback)
    return None


def _views(page: Evidence, first: list[Step], trials: list[Trial], ladder: Ladder) -> Iterator[Step]:
    """The whole page, then strips of what failed, and last, once, the few lines that a good answer left out."""
    yield from first
    yield from _strips(page, first, trials, ladder)
    left_out = unchecked_lines(page, trials)
    is_new = all(trial.step.view != "lines" and trial.step.lines != left_out for trial in trials)
    if 0 < len(left_out) <= _MAX_LEFT_OUT and is_new and has_passed(page, trials):
        yield Step(left_out, ladder.temperature, 0, "lines")


def _trials_of(view: Step, trials: list[Trial]) -> list[Trial]:
    return [trial for trial in trials if (trial.step.lines, trial.step.view) == (view.lines, view.view)]


def _sample(view: Step, trials: list[Trial], ladder: Ladder) -> Step | None:
    """The next temperature for one image. None is tried twice."""
    tried = _trials_of(view, trials)
    if not tried:
        return view
    another = (0.0,) if ladder.temperature else ladder.warmer[:1]
    options = {"loop": ladder.warmer, "invented": (0.0,), "refusal": another, "empty": another}
    used = {trial.step.temperature for trial in tried}
    unused = [option for option in options.get(tried[-1].attempt.outcome, ()) if option not in used]
    return replace(view, temperature=unused[0]) if unused else None


def _first_views(page: Page, ladder: Ladder) -> list[Step]:
    evidence, wanted = page.evidence, list(range(len(page.evidence.lines)))
    doubted = sorted({*_doubted_lines(evidence), *_lines_in_question(page)})
    if not wanted or (ladder.doubtful_only and not doubted and not _is_hard(evidence)):
        return []
    if ladder.doubtful_only and not _is_hard(evidence) and len(doubted) < _FEW_LINES * len(wanted):
        return [Step(doubted, ladder.temperature, 0, "lines")]
    regions = regions_of(page) if ladder.regions_only else []
    if len(regions) > _MAX_REGIONS:
        return _regions(_cut(evidence, wanted, _MAX_REGIONS), ladder)
    if len(regions) > 1 or (regions and regions[0].kind != "text"):
        return [Step(sorted(each.lines), ladder.temperature, 0, "region", kind=each.kind) for each in regions]
    if strips := _strips_for_length(evidence):
        return _regions(_cut(evidence, wanted, strips), ladder)
    return [Step(wanted, ladder.temperature, 0)]


def _strips_for_length(page: Evidence) -> int:
    """How many strips a long page, such as a receipt, is cut into. It is 0 for any other."""
    box = bounds(point for line in page.lines for point in line.quad)
    height = height_of(box) * page.height
    shape = height / max(width_of(box) * page.width, 1)
    height_in_lines = height / min(line_size(page, line.quad)[1] for line in page.lines)
    is_long = shape > _LONG_PAGE and height_in_lines > _LONG_PAGE_HEIGHTS and len(page.lines) > _LONG_PAGE_LINES
    return min(math.ceil(shape / _STRIP_SHAPE), _MAX_REGIONS) if is_long else 0


def _strips(page: Evidence, first: list[Step], trials: list[Trial], ladder: Ladder) -> list[Step]:
    """Strips of what each failed view left unread, or of all of it if the answer was invented."""
    views = []
    for view in first:
        tried = _trials_of(view, trials)
        if view.view == "lines" or not ladder.strips or any(each.attempt.outcome == "accepted" for each in tried):
            continue
        partial = [each.supported for each in tried if each.attempt.outcome in ("loop", "cut_off", "skipped")]
        read = {index for supported in partial for index in supported.lines}
        share = missing_share(page, view.lines, read) if read else 1
        if share > _SMALL_GAP:
            groups = _cut(page, [index for index in view.lines if index not in read], math.ceil(share * ladder.strips))
            views += _regions([group for group in groups if group != view.lines], ladder)
    return views


def _regions(groups: list[list[int]], ladder: Ladder) -> list[Step]:
    return [Step(sorted(group), ladder.temperature, 0, "region") for group in groups if group]


def _cut(page: Evidence, lines: list[int], count: int) -> list[list[int]]:
    """About equal runs in reading order. A row is never parted."""
    wanted = set(lines)
    total = sum(room_in(page, page.lines[index]) for index in lines) or 1
    groups: list[list[int]] = [[] for _ in range(count)]
    done = 0.0
    for row in (row for rows in paragraphs(page) for row in rows):
        kept = [index for index in row.lines if index in wanted]
        size = sum(room_in(page, page.lines[index]) for index in kept)
        groups[min(int((done + size / 2) / total * count), count - 1)] += kept
        done += size
    return [sorted(group) for group in groups]
