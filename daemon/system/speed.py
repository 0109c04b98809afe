"""How fast the queue moves and when it will be empty, from finished work alone."""

import time
from collections.abc import Mapping, Sequence

from scanward.daemon.model.work import Kind
from scanward.daemon.pipeline.activity import FinishedWork

HISTORY_MINUTES = 30
_RECENT = 20
_BY_THE_MODEL: tuple[Kind, ...] = ("model", "fallback", "later")
# Work that is done on documents that have been read. It runs beside the reading of others.
_AFTER_READING: tuple[Kind, ...] = ("fields", "file", "compare", "judge", "update", "copy", "command")


def seconds_for_one(finished: Sequence[FinishedWork], kinds: Sequence[Kind]) -> float | None:
    """Give the time that each of the latest rows of some kinds has cost. Time in which none was in hand is left out."""
    latest: list[FinishedWork] = []
    for work in reversed(finished):
        if work.kind in kinds:
            latest.append(work)
        if len(latest) == _RECENT:
            break
    busy_seconds, counted_until = 0.0, 0.0
    for work in sorted(latest, key=lambda work: work.start):
        busy_seconds += max(work.end - max(work.start, counted_until), 0)
        counted_until = max(counted_until, work.end)
    return busy_seconds / len(latest) if len(latest) > 1 and busy_seconds else None


def pages_a_minute(finished: Sequence[FinishedWork], waiting: Mapping[str, int]) -> float:
    """Give the pace of the first reader that has pages waiting, or 0 if that is not known."""
    for kinds in (("open", "quick"), _BY_THE_MODEL):
        if any(waiting.get(kind) for kind in kinds):
            seconds = seconds_for_one(finished, _BY_THE_MODEL if kinds == _BY_THE_MODEL else ["quick"])
            return round(60 / seconds, 1) if seconds else 0.0
    return 0.0


def seconds_left(finished: Sequence[FinishedWork], waiting: Mapping[str, int], *, has_model: bool) -> int | None:
    """Estimate when all work is done. That is not known until each reader with pages ahead has finished some."""
    unread = waiting.get("open", 0) + waiting.get("quick", 0)  # a file that is not yet opened has a page at least
    for_the_model = unread + waiting.get("layout", 0) + sum(waiting.get(kind, 0) for kind in _BY_THE_MODEL)
    readers: list[tuple[Sequence[Kind], int]] = [(["quick"], unread), (_BY_THE_MODEL, for_the_model * has_model)]
    reading = waiting.get("layout", 0) * (seconds_for_one(finished, ["layout"]) or 0)
    for kinds, pages in readers:
        seconds = seconds_for_one(finished, kinds)
        if pages and seconds is None:
            return None
        reading += pages * (seconds or 0)
    after_reading = 0.0
    for kind in _AFTER_READING:
        if waiting.get(kind):
            after_reading += waiting[kind] * (seconds_for_one(finished, [kind]) or 0)
    return round(max(reading, after_reading)) or None


def history(finished: Sequence[FinishedWork]) -> list[int]:
    """Count the pages that a reader finished in each of the latest minutes, oldest first."""
    counts = [0] * HISTORY_MINUTES
    now = time.time()
    for work in reversed(finished):
        age = max(int(now - work.end) // 60, 0)
        if age >= HISTORY_MINUTES:
            break
        if work.kind == "quick" or work.kind in _BY_THE_MODEL:
            counts[-1 - age] += 1
    return counts
