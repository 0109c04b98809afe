"""The queue and the daemon at a glance, as the API gives it."""

import time
from dataclasses import asdict
from itertools import islice
from typing import Any

from scanward.daemon.config import Config
from scanward.daemon.core import Core
from scanward.daemon.engine import Engine
from scanward.daemon.inference.server import ModelServer
from scanward.daemon.reading import formats
from scanward.daemon.store import Store
from scanward.daemon.store.documents import Filter
from scanward.daemon.text import display_name

Status = dict[str, Any]

_QUEUE_ROWS = 50
_SETTLING_ROWS = 100
_HISTORY_MINUTES = 30
_RECENT_PAGES = 20
_LIVE_CHARACTERS = 3000


def stored_status(config: Config, store: Store) -> Status:
    """What can be said with the daemon down."""
    return {
        "running": False,
        "paused": store.ledger.paused,
        "archive": display_name(config.archive),
        "documents": store.documents.counts(),
        "pages_waiting": store.queue.stage_counts(),
        "doubts": store.pages.doubt_count(),
        "queue": [_queue_row(store, id) for id in store.queue.waiting_documents(_QUEUE_ROWS)],
        "failed": [
            {"id": each.id, "name": each.name, "error": each.error}
            for each in store.documents.newest(Filter(state="failed"), _QUEUE_ROWS)
        ],
        "waiting_for": [],
        "inboxes": [
            {"path": display_name(inbox.path), "mode": inbox.mode, "method": "stopped"} for inbox in config.inbox
        ],
        "files": [],
        "files_settling": 0,
        "reading": [],
        "servers": [],
        "notes": [],
        "pages_a_minute": 0.0,
        "seconds_left": None,
        "history": [0] * _HISTORY_MINUTES,
    }


def live_status(engine: Engine) -> Status:
    core = engine.core
    status = stored_status(core.config, core.store)
    for row, watcher in zip(status["inboxes"], engine.watchers, strict=True):
        row["method"] = watcher.method
    return (
        status
        | _files(engine)
        | _pace(engine, status["pages_waiting"])
        | {
            "running": True,
            "waiting_for": engine.waiting_for(),
            "reading": _reading(engine),
            "servers": [_server(role, server) for role, server in engine.host.by_role.items()],
            "notes": engine.host.notes,
        }
    )


def _queue_row(store: Store, id: int) -> Status:
    document, waiting = store.documents.get(id), store.queue.stage_counts(id)
    row = {"id": id, "name": document.name, "state": document.state, "pages": document.page_count}
    return row | {
        "searchable": document.page_count - waiting["quick"],
        "finished": document.page_count - sum(waiting.values()),
    }


def _files(engine: Engine) -> Status:
    candidates = [item for watcher in engine.watchers for item in watcher.gate.candidates.items()]
    stuck = [item for item in candidates if item[1].state != "settling"]
    settling = islice((item for item in candidates if item[1].state == "settling"), _SETTLING_ROWS)
    files = [
        {"path": display_name(path), "state": each.state, "reason": each.reason} for path, each in (*stuck, *settling)
    ]
    for watcher in engine.watchers:
        for path, reason in watcher.unreadable.items():
            files.append({"path": display_name(path), "state": "waiting", "reason": f"cannot be listed: {reason}"})
    return {"files": files, "files_settling": len(candidates) - len(stuck)}


def _reading(engine: Engine) -> list[Status]:
    kinds = {server.name: server.profile.format for server in engine.host.by_role.values()}
    rows = []
    for each in engine.core.activities:
        text = formats.plain(formats.parse(each.text[-4 * _LIVE_CHARACTERS :], kinds[each.reader])) if each.text else ""
        row = {
            "document": each.document,
            "name": each.name,
            "page": each.page,
            "pages": each.pages,
            "reader": each.reader,
        }
        rows.append(row | {"unchecked_text": text[-_LIVE_CHARACTERS:]})
    return rows


def _server(role: str, server: ModelServer) -> Status:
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


def _seconds_a_page(core: Core, stage: str) -> float | None:
    """Over the latest pages, going back no further than the last long pause."""
    times: list[float] = []
    for moment, kind in reversed(core.finished):
        if len(times) > _RECENT_PAGES or (times and times[-1] - moment > (600 if stage == "model" else 30)):
            break
        times += [moment] * (kind == stage)
    return (times[0] - times[-1]) / (len(times) - 1) if len(times) > 1 and times[0] > times[-1] else None


def _pace(engine: Engine, waiting: dict[str, int]) -> Status:
    core, history = engine.core, [0] * _HISTORY_MINUTES
    for moment, _ in core.finished:
        if 0 <= (age := int(time.time() - moment) // 60) < _HISTORY_MINUTES:
            history[-1 - age] += 1
    left = {"quick": waiting["quick"], "model": sum(waiting.values()) if engine.host.ocr else 0}
    paces = {stage: _seconds_a_page(core, stage) for stage, count in left.items() if count}
    known = {stage: pace for stage, pace in paces.items() if pace}
    current = next(iter(paces.values()), None)
    return {
        "pages_a_minute": round(60 / current, 1) if current else 0.0,
        "seconds_left": round(sum(left[stage] * known[stage] for stage in known)) if known and known == paces else None,
        "history": history,
    }
