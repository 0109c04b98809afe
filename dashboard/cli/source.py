"""Where the reporting commands get their answers: from the daemon, or with it down from the database."""

import asyncio
import json
from collections.abc import Callable, Iterator
from typing import Any

from scanward.daemon.config.settings import Config
from scanward.daemon.export.public_json import Json
from scanward.daemon.service import questions, showing
from scanward.daemon.service.core import Service
from scanward.daemon.service.listing import MAX_LIMIT, Listing
from scanward.daemon.service.pile import pile as sort_the_pile
from scanward.daemon.system.status import stored_status
from scanward.dashboard.client import Client, DaemonDown, query_of

_NO_LIMIT = 2**62


def _ask(config: Config, path: str, stored: Callable[[Service, Listing], Json], **parameters: Any) -> Json:
    try:
        return asyncio.run(Client(config.state).get(path, **parameters))
    except DaemonDown:
        with Service.for_questions(config) as service:
            return stored(service, Listing.parse(query_of(parameters), service.date_order))


def status(config: Config) -> Json:
    """How the daemon and the queue stand."""
    return _ask(config, "status", lambda service, _: stored_status(service))


def search(config: Config, **parameters: Any) -> Json:
    """The hits for a query."""
    return _ask(config, "search", questions.search, **parameters)


def review(config: Config, **parameters: Any) -> Json:
    """The open doubts."""
    return _ask(config, "review", questions.review, **parameters)


def pile(config: Config, **parameters: Any) -> Json:
    """The paper to pull from a batch."""
    return _ask(config, "pile", lambda service, listing: asyncio.run(sort_the_pile(service, listing)), **parameters)


def document(config: Config, id: int) -> Json:
    """A document with its pages."""

    def stored(service: Service, _: Listing) -> Json:
        whole: Json = json.loads("".join(showing.with_pages(service, asyncio.run(showing.document(service, id)))))
        return whole

    return _ask(config, f"documents/{id}", stored)


def tables(config: Config, id: int) -> Json:
    """A document's tables."""
    return _ask(config, f"documents/{id}/tables", lambda service, _: showing.tables(service, id))


def documents(config: Config, limit: int, **filters: Any) -> Iterator[Json]:
    """The documents that pass some filters. A limit of 0 is none."""

    def stored(service: Service, listing: Listing) -> Json:
        return asyncio.run(questions.documents(service, listing))

    seen: set[int] = set()
    for offset in range(0, limit or _NO_LIMIT, MAX_LIMIT):
        wanted = min((limit or _NO_LIMIT) - offset, MAX_LIMIT)
        found = _ask(config, "documents", stored, limit=wanted, offset=offset, **filters)["documents"]
        # One that arrives meanwhile pushes the last of a stretch into the next.
        yield from (each for each in found if each["id"] not in seen)
        seen |= {each["id"] for each in found}
        if len(found) < wanted:
            return
