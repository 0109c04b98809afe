"""Where the reporting commands get their answers: from the daemon, or with it down from the database."""

import asyncio
import json
from collections.abc import Callable, Iterator
from typing import Any

from scanward.daemon.config.settings import Config
from scanward.daemon.store import Store
from scanward.daemon.system.status import stored_status
from scanward.dashboard import reports
from scanward.dashboard.client import Client, DaemonDown
from scanward.dashboard.reports import Json


def _ask(config: Config, path: str, stored: Callable[[Store, dict[str, str]], Json], **parameters: Any) -> Json:
    try:
        return asyncio.run(Client(config.state).get(path, **parameters))
    except DaemonDown:
        with Store(config.database) as store:
            return stored(store, {key: str(value) for key, value in parameters.items() if value})


def status(config: Config) -> Json:
    return _ask(config, "status", lambda store, _: stored_status(config, store))


def search(config: Config, **parameters: Any) -> Json:
    return _ask(config, "search", reports.search, **parameters)


def document(config: Config, id: int) -> Json:
    def stored(store: Store, _: object) -> Json:
        whole: Json = json.loads("".join(store.json_of(store.documents.get(id))))
        return whole

    return _ask(config, f"documents/{id}", stored)


def tables(config: Config, id: int) -> Json:
    return _ask(config, f"documents/{id}/tables", lambda store, _: reports.tables(store, id))


def documents(config: Config, limit: int, **filters: Any) -> Iterator[Json]:
    """A limit of 0 is none."""
    left, before = limit or 2**62, 0
    while left > 0:
        wanted = min(left, reports.MAX_LIMIT)
        found = _ask(config, "documents", reports.documents, limit=wanted, before=before, **filters)["documents"]
        yield from found
        if len(found) < wanted:
            return
        left, before = left - wanted, found[-1]["id"]
