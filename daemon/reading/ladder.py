"""What to ask the model next, given what has been tried. Cold for invention, warm for a loop, then other input."""

import math
from dataclasses import dataclass, replace

from scanward.daemon.geometry import bounds, line_size
from scanward.daemon.reading import layout
from scanward.daemon.reading.checks import missing_share
from scanward.daemon.reading.merge import room_in
from scanward.daemon.records import Page, Step, Trial

_LONG_PAGE = 3.2
_STRIP_SHAPE = 2.0
_SMALL_GAP = 0.1
_MAX_REGIONS = 24
_DOUBTFUL_WORD = 0.8
_DOUBTFUL_SHARE = 0.15
_REQUESTS_FOR_FALLBACK = 2


@dataclass(frozen=True)
class Ladder:
    temperature: float
    warmer: tuple[float, ...] = (0.5,)
    max_requests: int = 8
    strips: int = 2
    regions_only: bool = False
    doubtful_only: bool = False
    has_fallback: bool = False


def first_temperature(configured: float, makers: float) -> float:
    """Greedy decoding loops most, so a maker's zero is kept for the retry."""
    return makers if 0 < makers < configured else configured


def is_doubtful(page: Page) -> bool:
    confidences = [word.confidence for line in page.lines for word in line.words]
    return not page.legible or sum(each < _DOUBTFUL_WORD for each in confidences) > _DOUBTFUL_SHARE * len(confidences)


def next_step(page: Page, trials: list[Trial], ladder: Ladder, *, as_fallback: bool = False) -> Step | None:
    own = [trial for trial in trials if trial.step.is_fallback == as_fallback]
    first = _first_views(page, ladder)
    budget = max(ladder.max_requests, 2 * len(first) if len(first) > 1 else 0)
    if ladder.has_fallback and not as_fallback:
        budget = max(budget - _REQUESTS_FOR_FALLBACK, 1)
    if len(trials) >= budget or any(trial.attempt.outcome == "error" for trial in own):
        return None
    for view in first:
        if step := _sample(view, own, ladder):
            return replace(step, seed=len(trials) + 1, is_fallback=as_fallback)
    for view in _second_views(page, first, own, ladder):
        if step := _sample(view, own, ladder):
            return replace(step, seed=len(trials) + 1, is_fallback=as_fallback)
    return None


def _trials_of(view: Step, trials: list[Trial]) -> list[Trial]:
    return [trial for trial in trials if (trial.step.lines, trial.step.view) == (view.lines, view.view)]


def _sample(view: Step, trials: list[Trial], ladder: Ladder) -> Step | None:
    """The next temperature for one image. None is tried twice."""
    tried = _trials_of(view, trials)
    if not tried:
        return view
    outcome = tried[-1].attempt.outcome
    options = ladder.warmer if outcome == "loop" else (0.0,) if outcome in ("invented", "refusal", "empty") else ()
    used = {trial.step.temperature for trial in tried}
    return next((replace(view, temperature=option) for option in options if option not in used), None)


def _first_views(page: Page, ladder: Ladder) -> list[Step]:
    wanted = list(range(len(page.lines)))
    if not wanted or (ladder.doubtful_only and not is_doubtful(page)):
        return []
    if ladder.regions_only:
        groups = [[index for row in rows for index in row.lines] for rows in layout.paragraphs(page, page.lines)]
        return _regions(groups if len(groups) <= _MAX_REGIONS else _cut(page, wanted, _MAX_REGIONS), ladder)
    left, top, right, bottom = bounds(point for line in page.lines for point in line.quad)
    shape = (bottom - top) * page.height / max((right - left) * page.width, 1)
    tall_in_lines = (bottom - top) * page.height / min(line_size(page, line.quad)[1] for line in page.lines)
    if shape > _LONG_PAGE and tall_in_lines > 40 and len(wanted) > 20:
        return _regions(_cut(page, wanted, min(math.ceil(shape / _STRIP_SHAPE), _MAX_REGIONS)), ladder)
    return [Step(wanted, ladder.temperature, 0)]


def _second_views(page: Page, first: list[Step], trials: list[Trial], ladder: Ladder) -> list[Step]:
    """Strips of what each failed view left unread, or of all of it if the answer was invented."""
    views = []
    for view in first:
        tried = _trials_of(view, trials)
        if not ladder.strips or any(each.attempt.outcome == "accepted" for each in tried):
            continue
        sound = [each.reading for each in tried if each.attempt.outcome in ("loop", "cut_off", "skipped")]
        read = {index for reading in sound for index in reading.lines}
        share = missing_share(page, view.lines, read) if read else 1
        if share > _SMALL_GAP:
            groups = _cut(page, [index for index in view.lines if index not in read], math.ceil(share * ladder.strips))
            views += _regions([group for group in groups if group != view.lines], ladder)
    return views


def _regions(groups: list[list[int]], ladder: Ladder) -> list[Step]:
    return [Step(sorted(group), ladder.temperature, 0, "region") for group in groups if group]


def _cut(page: Page, lines: list[int], count: int) -> list[list[int]]:
    """About equal runs in reading order. A row is never parted."""
    wanted = set(lines)
    total = sum(room_in(page, page.lines[index]) for index in lines) or 1
    groups: list[list[int]] = [[] for _ in range(count)]
    done = 0.0
    for row in (row for rows in layout.paragraphs(page, page.lines) for row in rows):
        kept = [index for index in row.lines if index in wanted]
        size = sum(room_in(page, page.lines[index]) for index in kept)
        groups[min(int((done + size / 2) / total * count), count - 1)] += kept
        done += size
    return [sorted(group) for group in groups]
