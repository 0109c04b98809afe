"""The queue and the daemon at a glance, as the API gives it."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path

from scanward.daemon.basics.text import display_name, one_line
from scanward.daemon.db.filters import Filter
from scanward.daemon.db.store import Store
from scanward.daemon.export import answers
from scanward.daemon.export.answers import InboxFile, Status
from scanward.daemon.inference.host import Host
from scanward.daemon.inference.programs import missing_programs
from scanward.daemon.inference.server import ModelServer
from scanward.daemon.intake.gate import Candidate
from scanward.daemon.intake.mailbox import MailboxWatcher
from scanward.daemon.intake.watcher import Watcher
from scanward.daemon.ocr.model import formats
from scanward.daemon.pipeline.activity import Activity, PageInHand
from scanward.daemon.pipeline.pipeline import Pipeline
from scanward.daemon.service import refusals
from scanward.daemon.service.core import Service
from scanward.daemon.service.questions import pages_waiting, review_count
from scanward.daemon.system import last_runs, speed, work_list
from scanward.daemon.system.free_disk import free_bytes

_QUEUE_ROWS = 50
_SETTLING_ROWS = 100
_LIVE_CHARACTERS, _LIVE_RAW_CHARACTERS = 3000, 12_000


def stopped_status(service: Service) -> Status:
    """Give what can be said with the daemon down."""
    status = _stored_status(service)
    status["notes"] = missing_programs(service.config) + status["notes"]
    status["free_disk"] = free_bytes(service.config.archive)
    return status


def live_status(
    service: Service,
    pipeline: Pipeline,
    watchers: list[Watcher],
    mailboxes: list[MailboxWatcher],
    free_disk: int | None,
) -> Status:
    """Give what a running daemon says of itself, as far as the service's user may see it."""
    status = _stored_status(service)
    status["running"], status["free_disk"] = True, free_disk
    watchers = [each for each in watchers if _is_for(service, each.inbox.owner)]
    mailboxes = [each for each in mailboxes if _is_for(service, each.owner)]
    _add_intake(status, watchers, mailboxes)
    _add_activity(status, service, pipeline)
    _add_speed(status, pipeline)
    if service.user is None:
        status["history"] = speed.history(pipeline.activity.finished)
    return status


def _stored_status(service: Service) -> Status:
    config, store = service.config, service.store
    work = store.queue.counts()
    inboxes = [inbox for inbox in config.inbox if _is_for(service, inbox.owner)]
    failed = store.documents.select(Filter.of(state="failed")).documents(_QUEUE_ROWS)
    return {
        "running": False,
        "paused": store.flags.is_paused,
        "archive": display_name(config.archive),
        "documents": store.documents.counts(),
        "files_to_open": work.get("open", 0),
        "pages_waiting": pages_waiting(service),
        "work": work,
        "work_failed": store.queue.count_failed(),
        "running_work": [],
        "failed_work": [work_list.row_of(store, each) for each in store.queue.failed(_QUEUE_ROWS)],
        "to_review": review_count(service),
        "doubts": store.pages.doubt_count(),
        "queue": [_queue_row(store, id) for id in store.queue.waiting_documents(_QUEUE_ROWS)],
        "failed": [{"id": each.id, "name": each.name, "error": each.status.error} for each in failed],
        "filed": [],
        "waiting_for": [],
        "inboxes": [{"path": display_name(inbox.path), "mode": inbox.mode, "method": "stopped"} for inbox in inboxes],
        "mailboxes": [{"name": each.name, "problem": None} for each in config.mailbox if _is_for(service, each.owner)],
        "files": refusals.listed(service),
        "files_settling": 0,
        "reading": [],
        "servers": [],
        "answers_today": {"accepted": 0, "retried": {}, "rejected": {}},
        "notes": _of_earlier_scans(store),
        "second_copy": service.setup.keeping.second_copy,
        "free_disk": None,
        "last_backup": last_runs.last(config.state, "backup"),
        "last_verification": last_runs.last(config.state, "verification"),
        "pages_a_minute": 0.0,
        "seconds_left": None,
        "history": [0] * speed.HISTORY_MINUTES,
    }


def _of_earlier_scans(store: Store) -> list[str]:
    count = store.documents.select(Filter(flags=("rejudged",))).count()
    return [f"Of the scans that were safe to shred, {count} may need the paper. The pile lists them."] if count else []


def _is_for(service: Service, owner: str | None) -> bool:
    return service.user is None or owner in (None, service.user)


def _queue_row(store: Store, id: int) -> answers.QueuedDocument:
    document, waiting = store.documents.get(id), store.queue.page_counts(id)
    pages = document.progress.page_count
    return {
        "id": id,
        "name": document.name,
        "state": document.status.state,
        "pages": pages,
        "searchable": pages - waiting["quick"],
        "finished": pages - sum(waiting.values()),
    }


def _add_intake(status: Status, watchers: list[Watcher], mailboxes: list[MailboxWatcher]) -> None:
    def candidates() -> Iterator[tuple[Path, Candidate]]:
        """A list of a whole backlog would set off the garbage collector at every request."""
        return chain.from_iterable(watcher.gate.candidates.items() for watcher in watchers)

    stuck = [(path, each) for path, each in candidates() if each.state != "settling"]
    settling = islice(((path, each) for path, each in candidates() if each.state == "settling"), _SETTLING_ROWS)
    files: list[InboxFile] = []
    for path, each in (*stuck, *settling):
        files.append({"path": display_name(path), "state": each.state, "reason": each.reason})
    for row, watcher in zip(status["inboxes"], watchers, strict=True):
        row["method"] = watcher.method
        for path, reason in watcher.unreadable.items():
            files.append({"path": display_name(path), "state": "waiting", "reason": f"cannot be listed: {reason}"})
    for listed, mailbox in zip(status["mailboxes"], mailboxes, strict=True):
        if mailbox.problem:
            listed["problem"] = one_line(mailbox.problem)
            files.append({"path": mailbox.name, "state": "waiting", "reason": f"cannot be read: {listed['problem']}"})
        for uid, reason in mailbox.refused.items():
            files.append({"path": f"Message {uid} of {mailbox.name}", "state": "failed", "reason": reason})
    status["files"] = files + status["files"]
    status["files_settling"] = sum(len(watcher.gate.candidates) for watcher in watchers) - len(stuck)


def _add_activity(status: Status, service: Service, pipeline: Pipeline) -> None:
    store, activity, host = service.store, pipeline.activity, pipeline.host
    today = activity.answers_today
    status["waiting_for"] = pipeline.waiting_for() if service.user is None else pipeline.waits_of_all()
    status["running_work"] = work_list.running_work(store, pipeline)
    status["filed"] = _just_filed(store, activity)
    for page in activity.in_hand:
        if store.documents.exists(page.work.document):
            status["reading"].append(_reading(page, host))
    status["servers"] = [_server(role, server) for role, server in host.by_role.items()]
    status["answers_today"] = {"accepted": today.accepted, "retried": {**today.retried}, "rejected": {**today.rejected}}
    status["notes"] = host.notes + activity.pace.notes + activity.streaks.notes + status["notes"]


def _add_speed(status: Status, pipeline: Pipeline) -> None:
    """Nothing moves while reading is paused or held up, so there is no pace then."""
    if pipeline.waits_of_all():
        return
    finished, work = pipeline.activity.finished, status["work"]
    status["pages_a_minute"] = speed.pages_a_minute(finished, work)
    status["seconds_left"] = speed.seconds_left(finished, work, has_model=pipeline.host.ocr is not None)


def _just_filed(store: Store, activity: Activity) -> list[answers.FiledDocument]:
    filed: list[answers.FiledDocument] = []
    for id in dict.fromkeys(reversed(activity.filed)):
        document = store.documents.get(id) if store.documents.exists(id) else None
        if document and document.status.state == "done" and not document.owner.deleted:
            filed.append({"id": id, "name": document.name, "file": document.files.pdf or document.files.json})
    return filed


def _reading(page: PageInHand, host: Host) -> answers.PageInHand:
    text = ""
    if page.text:
        kind = next(server.profile.format for server in host.by_role.values() if server.name == page.reader)
        text = formats.plain(formats.parse(page.text[-_LIVE_RAW_CHARACTERS:], kind))
    last = page.earlier[-1] if page.earlier else None
    retry: answers.Retry | None = None
    if last and last.outcome != "accepted":
        retry = {"outcome": last.outcome, "temperature": last.temperature}
    return {
        "document": page.work.document,
        "name": page.name,
        "page": page.work.page,
        "pages": page.pages,
        "reader": page.reader,
        "step": page.work.kind,
        "attempt": None if page.reader == "quick" else len(page.earlier) + 1,
        "temperature": page.temperature,
        "retry": retry,
        "unchecked_text": text[-_LIVE_CHARACTERS:],
    }


def _server(role: str, server: ModelServer) -> answers.Server:
    plan = server.plan
    return {
        "role": role,
        "model": server.name,
        "server": server.settings.server,
        "managed": server.is_managed,
        "state": server.state,
        "progress": server.progress,
        "slots": server.slots,
        "device": None if plan is None else ("GPU" if plan.gpu else "CPU"),
        "plan": None if plan is None else asdict(plan),
        "tokens_a_second": round(server.tokens_a_second, 1),
        "memory": server.memory_bytes,
    }
