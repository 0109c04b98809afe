"""The queue and the daemon at a glance, as the API gives it."""

import time
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path
from typing import Any

from scanward.daemon.basics.text import display_name, one_line
from scanward.daemon.db.filters import Filter
from scanward.daemon.db.store import Store
from scanward.daemon.inference.host import Host
from scanward.daemon.inference.programs import missing_programs
from scanward.daemon.inference.server import ModelServer
from scanward.daemon.intake.gate import Candidate
from scanward.daemon.intake.mailbox import MailboxWatcher
from scanward.daemon.intake.watcher import Watcher
from scanward.daemon.ocr.model import formats
from scanward.daemon.pipeline.activity import Activity, PageInHand
from scanward.daemon.pipeline.stages import Pipeline
from scanward.daemon.service import refusals
from scanward.daemon.service.core import Service
from scanward.daemon.service.questions import review_count

Json = dict[str, Any]

_QUEUE_ROWS = 50
_SETTLING_ROWS = 100
_HISTORY_MINUTES = 30
_RECENT_PAGES = 20
_LIVE_CHARACTERS, _LIVE_RAW_CHARACTERS = 3000, 12_000
# A longer gap between two pages of a stage was a pause, and says nothing of its pace.
_PAUSE_SECONDS = {"quick": 30, "model": 600}


def stored_status(service: Service) -> Json:
    """What can be said with the daemon down."""
    config, store = service.config, service.store
    return {
        "running": False,
        "paused": store.queue.paused,
        "archive": display_name(config.archive),
        "documents": store.documents.counts(),
        "files_to_open": store.queue.count_with_task("open"),
        "pages_waiting": store.queue.work_counts(),
        "to_review": review_count(service),
        "doubts": store.pages.doubt_count(),
        "queue": [_queue_row(store, id) for id in store.queue.waiting_documents(_QUEUE_ROWS)],
        "failed": [
            {"id": each.id, "name": each.name, "error": each.status.error}
            for each in store.documents.select(Filter.of(state="failed")).documents(_QUEUE_ROWS)
        ],
        "waiting_for": [],
        "inboxes": [
            {"path": display_name(inbox.path), "mode": inbox.mode, "method": "stopped"}
            for inbox in config.inbox
            if _is_for(service, inbox.owner)
        ],
        "files": refusals.listed(service),
        "files_settling": 0,
        "reading": [],
        "servers": [],
        "notes": missing_programs(config) + _of_earlier_scans(store),
        "second_copy": service.setup.keeping.second_copy,
        "pages_a_minute": 0.0,
        "seconds_left": None,
        "history": [0] * _HISTORY_MINUTES,
    }


def live_status(service: Service, pipeline: Pipeline, watchers: list[Watcher], mailboxes: list[MailboxWatcher]) -> Json:
    """What a running daemon says of itself."""
    status, is_whole = stored_status(service), service.user is None
    watchers = [each for each in watchers if _is_for(service, each.inbox.owner)]
    mailboxes = [each for each in mailboxes if _is_for(service, each.owner)]
    in_hand = [page for page in pipeline.activity.in_hand if service.store.documents.exists(page.job.document)]
    for row, watcher in zip(status["inboxes"], watchers, strict=True):
        row["method"] = watcher.method
    status |= _files(watchers, mailboxes) | _pace(pipeline, status["pages_waiting"], status["files_to_open"])
    status["history"] = _history(pipeline.activity) if is_whole else [0] * _HISTORY_MINUTES
    status["files"] += refusals.listed(service)
    notes = pipeline.host.notes + pipeline.activity.pace.notes + pipeline.activity.streaks.notes
    return status | {
        "running": True,
        "waiting_for": pipeline.waiting_for() if is_whole else pipeline.waits_of_all(),
        "reading": [_reading(page, pipeline.host) for page in in_hand],
        "servers": [_server(role, server) for role, server in pipeline.host.by_role.items()],
        "notes": notes + _of_earlier_scans(service.store),
    }


def _of_earlier_scans(store: Store) -> list[str]:
    count = store.documents.select(Filter(flags=("rejudged",))).count()
    return [f"Of the scans that were safe to shred, {count} may need the paper. The pile lists them."] if count else []


def _is_for(service: Service, owner: str | None) -> bool:
    return service.user is None or owner in (None, service.user)


def _queue_row(store: Store, id: int) -> Json:
    document, waiting = store.documents.get(id), store.queue.work_counts(id)
    pages = document.progress.page_count
    return {
        "id": id,
        "name": document.name,
        "state": document.status.state,
        "pages": pages,
        "searchable": pages - waiting["quick"],
        "finished": pages - sum(waiting.values()),
    }


def _files(watchers: list[Watcher], mailboxes: list[MailboxWatcher]) -> Json:
    def candidates() -> Iterator[tuple[Path, Candidate]]:
        """A list of a whole backlog would set off the garbage collector at every request."""
        return chain.from_iterable(watcher.gate.candidates.items() for watcher in watchers)

    stuck = [(path, each) for path, each in candidates() if each.state != "settling"]
    settling = islice(((path, each) for path, each in candidates() if each.state == "settling"), _SETTLING_ROWS)
    files = [
        {"path": display_name(path), "state": each.state, "reason": each.reason} for path, each in (*stuck, *settling)
    ]
    for watcher in watchers:
        for path, reason in watcher.unreadable.items():
            files.append({"path": display_name(path), "state": "waiting", "reason": f"cannot be listed: {reason}"})
    for mailbox in mailboxes:
        if mailbox.problem:
            files.append(
                {"path": mailbox.name, "state": "waiting", "reason": f"cannot be read: {one_line(mailbox.problem)}"}
            )
        for uid, reason in mailbox.refused.items():
            files.append({"path": f"Message {uid} of {mailbox.name}", "state": "failed", "reason": reason})
    count = sum(len(watcher.gate.candidates) for watcher in watchers)
    return {"files": files, "files_settling": count - len(stuck)}


def _reading(page: PageInHand, host: Host) -> Json:
    text = ""
    if page.text:
        kind = next(server.profile.format for server in host.by_role.values() if server.name == page.reader)
        text = formats.plain(formats.parse(page.text[-_LIVE_RAW_CHARACTERS:], kind))
    return {
        "document": page.job.document,
        "name": page.name,
        "page": page.job.number,
        "pages": page.pages,
        "reader": page.reader,
        "unchecked_text": text[-_LIVE_CHARACTERS:],
    }


def _server(role: str, server: ModelServer) -> Json:
    return {
        "role": role,
        "model": server.name,
        "server": server.settings.server,
        "managed": server.is_managed,
        "state": server.state,
        "progress": server.progress,
        "slots": server.slots,
        "device": server.plan and ("GPU" if server.plan.gpu else "CPU"),
        "plan": server.plan and asdict(server.plan),
        "tokens_a_second": round(server.tokens_a_second, 1),
    }


def _seconds_a_page(activity: Activity, stage: str) -> float | None:
    """Over the latest pages, going back no further than the last long pause."""
    times: list[float] = []
    for moment, kind in reversed(activity.finished):
        if len(times) > _RECENT_PAGES or (times and times[-1] - moment > _PAUSE_SECONDS[stage]):
            break
        if kind == stage:
            times.append(moment)
    return (times[0] - times[-1]) / (len(times) - 1) if len(times) > 1 and times[0] > times[-1] else None


def _history(activity: Activity) -> list[int]:
    """How many pages were finished in each of the latest minutes, oldest first."""
    history = [0] * _HISTORY_MINUTES
    for moment, _ in activity.finished:
        age = int(time.time() - moment) // 60
        if 0 <= age < _HISTORY_MINUTES:
            history[-1 - age] += 1
    return history


def _pace(pipeline: Pipeline, waiting: dict[str, int], unopened: int) -> Json:
    """A file that is not yet opened has a page at least."""
    activity, waiting = pipeline.activity, waiting | {"quick": waiting["quick"] + unopened}
    left = {"quick": waiting["quick"], "model": sum(waiting.values()) if pipeline.host.ocr else 0}
    paces = {stage: _seconds_a_page(activity, stage) for stage, count in left.items() if count}
    known = {stage: pace for stage, pace in paces.items() if pace}
    current = next(iter(paces.values()), None)
    is_known = known and known == paces and not any(stage.waiting_for() for stage in pipeline.stages)
    return {
        "pages_a_minute": round(60 / current, 1) if current else 0.0,
        "seconds_left": round(sum(left[stage] * known[stage] for stage in known)) if is_known else None,
    }
