"""Where the reporting commands get their answers: from the daemon, or with it down from the database."""

import asyncio
import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from scanward.daemon.archive.folder import Archive
from scanward.daemon.config.settings import Config
from scanward.daemon.library.listing import MAX_LIMIT, Listing
from scanward.daemon.records.document import Document
from scanward.daemon.store import Store
from scanward.daemon.system.status import stored_status
from scanward.dashboard import reports
from scanward.dashboard.client import Client, DaemonDown, query_of
from scanward.dashboard.reports import Json

_NO_LIMIT = 2**62


def _ask(config: Config, path: str, stored: Callable[[Store, Listing], Json], **parameters: Any) -> Json:
    try:
        return asyncio.run(Client(config.state).get(path, **parameters))
    except DaemonDown:
        with Store(config.database) as store:
            return stored(store, Listing.parse(query_of(parameters)))


def _standing_now(config: Config, is_keep: bool, found: list[Document]) -> list[Document]:
    archive = Archive(config.archive)
    is_absent = config.database.exists() and not archive.is_present()
    return reports.without_archive(found, archive, lists_paper_to_keep=is_keep) if is_absent else found


def status(config: Config) -> Json:
    """How the daemon and the queue stand."""
    return _ask(config, "status", lambda store, _: stored_status(config, store))


def search(config: Config, **parameters: Any) -> Json:
    """The hits for a query."""
    return _ask(config, "search", reports.search, **parameters)


def review(config: Config, **parameters: Any) -> Json:
    """The open doubts."""
    return _ask(config, "review", reports.review, **parameters)


def document(config: Config, id: int) -> Json:
    """A document with its pages."""

    def stored(store: Store, _: object) -> Json:
        [found] = _standing_now(config, False, [store.documents.get(id)])
        whole: Json = json.loads("".join(store.json_of(found)))
        return whole

    return _ask(config, f"documents/{id}", stored)


def tables(config: Config, id: int) -> Json:
    """A document's tables."""
    return _ask(config, f"documents/{id}/tables", lambda store, _: reports.tables(store, id))


def documents(config: Config, limit: int, **filters: Any) -> Iterator[Json]:
    """The documents that pass some filters. A limit of 0 is none."""

    def stored(store: Store, listing: Listing) -> Json:
        return reports.documents(store, listing, partial(_standing_now, config, listing.filter.keep))

    left = limit or _NO_LIMIT
    place = {"offset": 0}
    while left > 0:
        wanted = min(left, MAX_LIMIT)
        found = _ask(config, "documents", stored, limit=wanted, **place, **filters)["documents"]
        yield from found
        if len(found) < wanted:
            return
        left -= wanted
        place = {"offset": place["offset"] + wanted} if filters.get("sort") else {"before": found[-1]["id"]}
