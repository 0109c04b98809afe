"""What the API says about the store. With the daemon down, the commands ask the same questions here."""

import datetime
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict
from difflib import get_close_matches
from typing import Any, get_args

from scanward.daemon.archive.folder import Archive
from scanward.daemon.basics.text import capitalized, counted, printable
from scanward.daemon.derive.harm import harm_of
from scanward.daemon.export.json_format import document_data
from scanward.daemon.export.tables import csv_row, tables_of
from scanward.daemon.records.document import Document, State
from scanward.daemon.records.errors import NotFound, Unavailable, UsageError
from scanward.daemon.records.page import Verdict
from scanward.daemon.store import Store
from scanward.daemon.store.documents import Selection
from scanward.daemon.store.filters import ORDERS, Filter
from scanward.daemon.store.matching import Match
from scanward.daemon.store.query import Query, day_of

Json = dict[str, Any]
Parameters = Mapping[str, str]

MAX_LIMIT = 1000
STATES, VERDICTS, SORTS = get_args(State), get_args(Verdict), tuple(ORDERS)
_DEFAULT_DOCUMENTS, _DEFAULT_HITS, _DEFAULT_DOUBTS = 50, 20, 20
# In digits. A longer number may not fit SQLite's integers.
_LONGEST_NUMBER = 18
_CSV_FIELDS = ("id", "date", "sender", "title", "kind", "total", "currency", "labels", "tags", "state", "name")
_LATER_CSV_FIELDS = ("reference", "due_date", "iban")


def number_in(parameters: Parameters, name: str, default: int) -> int:
    """A parameter as a whole number."""
    value = parameters.get(name) or str(default)
    if not (value.isascii() and value.isdigit() and len(value) <= _LONGEST_NUMBER):
        raise UsageError(f"`{name}` should be a whole number.")
    return int(value)


def _limit(parameters: Parameters, default: int) -> int:
    return min(number_in(parameters, "limit", default), MAX_LIMIT)


def _choice(parameters: Parameters, key: str, known: tuple[str, ...]) -> str | None:
    value = parameters.get(key) or None
    if value and value not in known:
        raise UsageError(f"`{key}` should be one of: {', '.join(known)}.")
    return value


def _day(parameters: Parameters, key: str) -> str | None:
    given = parameters.get(key)
    if not given:
        return None
    day = day_of(datetime.date.today().isoformat() if given == "today" else given)
    if not day:
        raise UsageError(f"`{key}` should look like 2026, 2026-03 or 2026-03-12.")
    return day


def _start_in_utc(day: str | None) -> str | None:
    """When a local day, month or year began."""
    if day is None:
        return None
    first_day = f"{day}-01-01"[: len("2026-01-01")]
    try:
        start = datetime.datetime.fromisoformat(first_day).astimezone(datetime.UTC)
        return start.isoformat()[: len("2026-01-01T00:00:00")]
    except (ValueError, OverflowError):
        raise UsageError(f"there is no day {day}.") from None


def _filter(parameters: Parameters) -> Filter:
    label, sender, kind = (printable(parameters.get(key, "")).strip() or None for key in ("label", "sender", "kind"))
    return Filter(
        state=_choice(parameters, "state", STATES),
        verdict=_choice(parameters, "verdict", VERDICTS),
        label=label,
        since=_day(parameters, "since"),
        until=_day(parameters, "until"),
        sender=sender,
        kind=kind,
        arrived=_start_in_utc(_day(parameters, "arrived")),
        keep=parameters.get("keep") in ("1", "true"),
        trash=parameters.get("trash") in ("1", "true"),
    )


def match_of(store: Store, parameters: Parameters) -> Match:
    """What some words and filters find. Reports that share one look the words up once."""
    return store.search.match(parameters.get("q", ""), _filter(parameters))


def selection(store: Store, parameters: Parameters, match: Match | None = None) -> Selection:
    """The documents that some words and filters ask for, in their order."""
    match = match or match_of(store, parameters)
    return store.documents.select(match.wanted, match.documents(), _choice(parameters, "sort", SORTS))


def documents(
    store: Store,
    parameters: Parameters,
    live: Callable[[list[Document]], list[Document]] = list,
    match: Match | None = None,
) -> Json:
    """The list of documents, with their count and sums. `live` adds what each waits for."""
    chosen = selection(store, parameters, match)
    offset = number_in(parameters, "offset", 0)
    found = chosen.documents(_limit(parameters, _DEFAULT_DOCUMENTS), offset, number_in(parameters, "before", 0))
    count = chosen.count()
    listed = [document_data(document) for document in live(found)]
    return {
        "documents": listed,
        "count": count,
        "sums": chosen.sums(),
        "hint": None if count else _hint(store, parameters),
    }


def without_archive(documents: list[Document], archive: Archive, parameters: Parameters) -> list[Document]:
    """Documents as they stand while the archive is absent: no paper is safe to shred, so no list can say which is."""
    if _filter(parameters).keep:
        raise Unavailable(f"{archive.why_missing} Shred nothing until then.")
    for document in documents:
        document.standing.shred_blockers = [capitalized(archive.why_missing)]
    return documents


def search(store: Store, parameters: Parameters, match: Match | None = None) -> Json:
    """The hits for a query, outside the trash."""
    limit = _limit(parameters, _DEFAULT_HITS)
    offset = number_in(parameters, "offset", 0)
    match = match or match_of(store, {**parameters, "trash": ""})
    found = store.search.hits(match, limit, offset, _choice(parameters, "sort", SORTS))
    return asdict(found) | {"offset": offset, "hint": None if found.count else _hint(store, parameters)}


def _hint(store: Store, parameters: Parameters) -> str | None:
    """Why a search may have found nothing."""
    query = Query.parse(parameters.get("q", ""))
    if query.mistake:
        return query.mistake
    known: dict[str, Callable[[], Iterable[str]]] = {
        "label": store.sources.labels,
        "kind": store.sources.kinds,
        "verdict": lambda: VERDICTS,
    }
    for key, names in known.items():
        given = query.filters.get(key) or parameters.get(key, "").casefold()
        if not given:
            continue
        options = [name.casefold() for name in names()]
        if given not in options:
            close = get_close_matches(given, options, n=1)
            suggestion = f" Did you mean {close[0]}?" if close else ""
            return f"No document has the {key} {printable(given)}.{suggestion}"
    return None


def names(store: Store, _: Parameters) -> Json:
    """The senders, labels and kinds in use, each with its number of documents."""
    sources = store.sources
    groups = {"senders": sources.senders(), "labels": sources.labels(), "kinds": sources.kinds()}
    return {key: [{"name": name, "count": count} for name, count in group.items()] for key, group in groups.items()}


def csv_of(found: Iterable[Json]) -> Iterator[str]:
    """Documents' fields as lines of CSV."""
    yield csv_row([*_CSV_FIELDS, "pdf", *_LATER_CSV_FIELDS])
    for document in found:
        values = [*map(document.get, _CSV_FIELDS), document["files"]["pdf"], *map(document.get, _LATER_CSV_FIELDS)]
        yield csv_row(", ".join(value) if isinstance(value, list) else str(value or "") for value in values)


def other_parts(store: Store, id: int) -> Json:
    """The other documents that have pages of the same files."""
    others = {each.id: each for sha256 in store.holdings.originals(id) for each in store.documents.with_hash(sha256)}
    return {"documents": [document_data(each) for each in others.values() if each.id != id and not each.owner.deleted]}


def tables(store: Store, id: int) -> Json:
    """A document's tables."""
    return {"tables": [asdict(table) for table in tables_of(store.pages.views(store.documents.get(id).id))]}


def table_rows(found: Json, number: int) -> list[list[str]]:
    """The rows of one of the tables that `tables` found."""
    if not 1 <= number <= len(found["tables"]):
        raise NotFound(f"there is no table {number}: the document has {counted(len(found['tables']), 'table')}.")
    rows: list[list[str]] = found["tables"][number - 1]["rows"]
    return rows


def review(store: Store, parameters: Parameters) -> Json:
    """The open doubts, worst first."""
    offset = number_in(parameters, "offset", 0)
    end = offset + _limit(parameters, _DEFAULT_DOUBTS)
    # The worst N doubts all lie on the worst N pages, so no more pages need be read.
    doubts = [doubt for id, number in store.pages.in_doubt(end) for doubt in _doubts(store, id, number)]
    doubts.sort(key=lambda doubt: (-doubt["harm"], -doubt["document"], doubt["page"], doubt["start"]))
    return {"doubts": doubts[offset:end], "count": store.pages.doubt_count()}


def _doubts(store: Store, id: int, number: int) -> Iterator[Json]:
    page, title = store.pages.view(id, number), store.documents.get(id).heading
    for doubt in page.doubts:
        place = {"document": id, "title": title, "page": number, "version": page.version}
        yield place | {"harm": harm_of(page, doubt), **asdict(doubt)}
