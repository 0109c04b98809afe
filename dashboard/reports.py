"""What the API says about the store. With the daemon down, the commands ask the same questions here."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from typing import Any, get_args

from scanward.daemon.errors import UsageError
from scanward.daemon.query import day_of
from scanward.daemon.records import Document, State, Verdict
from scanward.daemon.serial import DOCUMENT
from scanward.daemon.store import Store
from scanward.daemon.store.documents import Filter
from scanward.daemon.text import printable

Json = dict[str, Any]
Parameters = Mapping[str, str]

MAX_LIMIT = 1000
STATES, VERDICTS = get_args(State), get_args(Verdict)


def number_in(parameters: Parameters, name: str, default: int) -> int:
    value = parameters.get(name) or str(default)
    if not (value.isascii() and value.isdigit() and len(value) < 19):
        raise UsageError(f"`{name}` should be a whole number.")
    return int(value)


def _limit(parameters: Parameters, default: int) -> int:
    return min(number_in(parameters, "limit", default), MAX_LIMIT)


def _filter(parameters: Parameters) -> Filter:
    given = {key: printable(parameters.get(key, "")) for key in ("state", "verdict", "label", "since", "until")}
    for key, known in (("state", STATES), ("verdict", VERDICTS)):
        if given[key] and given[key] not in known:
            raise UsageError(f"`{key}` should be one of: {', '.join(known)}.")
    for key in filter(given.get, ("since", "until")):
        if not (day := day_of(given[key])):
            raise UsageError(f"`{key}` should look like 2026, 2026-03 or 2026-03-12.")
        given[key] = day
    return Filter(**given, trash=parameters.get("trash") in ("1", "true"))


def without_pages(document: Document) -> Json:
    fields: Json = DOCUMENT.dump_python(document, mode="json")
    return fields


def documents(store: Store, parameters: Parameters, live: Callable[[list[Document]], list[Document]] = list) -> Json:
    found = store.documents.newest(_filter(parameters), _limit(parameters, 50), number_in(parameters, "before", 0))
    return {"documents": [without_pages(document) for document in live(found)]}


def search(store: Store, parameters: Parameters) -> Json:
    hits = store.search.find(parameters.get("q", ""), _filter(parameters), _limit(parameters, 20))
    return {"hits": [asdict(hit) for hit in hits]}


def review(store: Store, parameters: Parameters) -> Json:
    limit, doubts = _limit(parameters, 20), list[Json]()
    for id, number in store.pages.in_doubt(limit):
        if len(doubts) < limit:
            doubts += _doubts(store, id, number)
    return {"doubts": doubts[:limit], "count": store.pages.doubt_count()}


def _doubts(store: Store, id: int, number: int) -> Iterator[Json]:
    page, title = store.pages.get(id, number), store.documents.get(id).heading
    for kind, doubts in (("disputed", page.disputes), ("unverified", page.unverified)):
        for doubt in doubts:
            yield {"document": id, "title": title, "page": number, "kind": kind, **asdict(doubt)}
