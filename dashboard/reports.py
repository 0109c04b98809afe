"""What the API says about the store. With the daemon down, the commands ask the same questions here."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from typing import Any, get_args

from scanward.daemon.basics.text import counted, printable
from scanward.daemon.export.json_format import document_data
from scanward.daemon.export.tables import tables_of
from scanward.daemon.records.document import Document, State
from scanward.daemon.records.errors import NotFound, UsageError
from scanward.daemon.records.page import Verdict
from scanward.daemon.store import Store
from scanward.daemon.store.documents import Filter
from scanward.daemon.store.query import day_of

Json = dict[str, Any]
Parameters = Mapping[str, str]

MAX_LIMIT = 1000
STATES, VERDICTS = get_args(State), get_args(Verdict)


def number_in(parameters: Parameters, name: str, default: int) -> int:
    """A parameter as a whole number."""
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


def documents(store: Store, parameters: Parameters, live: Callable[[list[Document]], list[Document]] = list) -> Json:
    """The list of documents. `live` adds what each waits for."""
    found = store.documents.newest(_filter(parameters), _limit(parameters, 50), number_in(parameters, "before", 0))
    return {"documents": [document_data(document) for document in live(found)]}


def search(store: Store, parameters: Parameters) -> Json:
    """The hits for a query."""
    hits = store.search.find(parameters.get("q", ""), _filter(parameters), _limit(parameters, 20))
    return {"hits": [asdict(hit) for hit in hits]}


def tables(store: Store, id: int) -> Json:
    """A document's tables."""
    numbers = range(1, store.documents.get(id).progress.page_count + 1)
    return {"tables": [asdict(table) for table in tables_of(store.pages.view(id, number) for number in numbers)]}


def table_rows(found: Json, number: int) -> list[list[str]]:
    """The rows of one of the tables that `tables` found."""
    if not 1 <= number <= len(found["tables"]):
        raise NotFound(f"there is no table {number}: the document has {counted(len(found['tables']), 'table')}.")
    rows: list[list[str]] = found["tables"][number - 1]["rows"]
    return rows


def review(store: Store, parameters: Parameters) -> Json:
    """The open doubts, worst first."""
    limit, doubts = _limit(parameters, 20), list[Json]()
    for id, number in store.pages.in_doubt(limit):
        if len(doubts) < limit:
            doubts += _doubts(store, id, number)
    return {"doubts": doubts[:limit], "count": store.pages.doubt_count()}


def _doubts(store: Store, id: int, number: int) -> Iterator[Json]:
    page, title = store.pages.view(id, number), store.documents.get(id).heading
    for doubt in page.doubts:
        yield {"document": id, "title": title, "page": number, "version": page.version, **asdict(doubt)}
