"""What the API says about the store. With the daemon down, the commands ask the same questions here."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from difflib import get_close_matches
from typing import Any

from scanward.daemon.archive.folder import Archive
from scanward.daemon.basics.text import capitalized, counted
from scanward.daemon.derive.harm import harm_of
from scanward.daemon.export.json_format import document_data
from scanward.daemon.export.tables import csv_row, tables_of
from scanward.daemon.library.listing import VERDICTS, Listing
from scanward.daemon.library.trash import files_that_stay
from scanward.daemon.records.document import Document
from scanward.daemon.records.errors import NotFound, Unavailable
from scanward.daemon.store import Store
from scanward.daemon.store.documents import Selection
from scanward.daemon.store.matching import Match

Json = dict[str, Any]

_DEFAULT_DOCUMENTS, _DEFAULT_HITS, _DEFAULT_DOUBTS = 50, 20, 20
_CSV_FIELDS = ("id", "date", "sender", "title", "kind", "total", "currency", "labels", "tags", "state", "name")
_LATER_CSV_FIELDS = ("reference", "due_date", "iban")


def match_of(store: Store, listing: Listing) -> Match:
    """What some words and filters find. Reports that share one look the words up once."""
    return store.search.match(listing.words, listing.filter)


def selection(store: Store, listing: Listing, match: Match | None = None) -> Selection:
    """The documents that some words and filters ask for, in their order."""
    match = match or match_of(store, listing)
    return store.documents.select(match.wanted, match.documents(), listing.sort)


def documents(
    store: Store, listing: Listing, live: Callable[[list[Document]], list[Document]] = list, match: Match | None = None
) -> Json:
    """The list of documents, with their count and sums. `live` adds what each waits for."""
    match = match or match_of(store, listing)
    chosen = selection(store, listing, match)
    found = chosen.documents(_limit(listing, _DEFAULT_DOCUMENTS), listing.offset, listing.before)
    count, sums = chosen.count(), chosen.sums()
    return {
        "documents": [document_data(document) for document in live(found)],
        "count": count,
        "sums": sums.by_currency,
        "uncounted": count - sums.counted,
        "hint": None if count else _hint(store, match),
    }


def _limit(listing: Listing, default: int) -> int:
    return default if listing.limit is None else listing.limit


def without_archive(documents: list[Document], archive: Archive, *, lists_paper_to_keep: bool) -> list[Document]:
    """Documents as they stand while the archive is absent: no paper is safe to shred, so no list can say which is."""
    if lists_paper_to_keep:
        raise Unavailable(f"{archive.why_missing} Shred nothing until then.")
    for document in documents:
        document.standing.shred_blockers = [capitalized(archive.why_missing)]
    return documents


def search(store: Store, listing: Listing, match: Match | None = None) -> Json:
    """The hits for a query."""
    match = match or match_of(store, listing)
    found = store.search.hits(match, _limit(listing, _DEFAULT_HITS), listing.offset, listing.sort)
    return asdict(found) | {"offset": listing.offset, "hint": None if found.count else _hint(store, match)}


def _hint(store: Store, match: Match) -> str | None:
    """Why a search may have found nothing."""
    if match.query.mistake:
        return match.query.mistake
    known: dict[str, Callable[[], Iterable[str]]] = {
        "label": store.sources.labels,
        "kind": store.sources.kinds,
        "verdict": lambda: VERDICTS,
    }
    for key, value in match.wanted.conditions:
        options = [name.casefold() for name in known[key]()] if key in known else None
        if options is not None and value.casefold() not in options:
            close = get_close_matches(value.casefold(), options, n=1)
            suggestion = f" Did you mean {close[0]}?" if close else ""
            return f"No document has the {key} {value.casefold()}.{suggestion}"
    return None


def names(store: Store) -> Json:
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


def kept_files(store: Store, id: int) -> list[Json]:
    """The files that hold a deleted document and stay, because other documents need them."""
    return [{"file": name, "documents": ids} for name, ids in files_that_stay(store, id).items()]


def tables(store: Store, id: int) -> Json:
    """A document's tables."""
    return {"tables": [asdict(table) for table in tables_of(store.pages.views(store.documents.get(id).id))]}


def table_rows(found: Json, number: int) -> list[list[str]]:
    """The rows of one of the tables that `tables` found."""
    if not 1 <= number <= len(found["tables"]):
        raise NotFound(f"there is no table {number}: the document has {counted(len(found['tables']), 'table')}.")
    rows: list[list[str]] = found["tables"][number - 1]["rows"]
    return rows


def review(store: Store, listing: Listing) -> Json:
    """The open doubts, worst first."""
    offset, end = listing.offset, listing.offset + _limit(listing, _DEFAULT_DOUBTS)
    # The worst N doubts all lie on the worst N pages, so no more pages need be read.
    doubts = [doubt for id, number in store.pages.in_doubt(end) for doubt in _doubts(store, id, number)]
    doubts.sort(key=lambda doubt: (-doubt["harm"], -doubt["document"], doubt["page"], doubt["start"]))
    return {"doubts": doubts[offset:end], "count": store.pages.doubt_count()}


def _doubts(store: Store, id: int, number: int) -> Iterator[Json]:
    page, title = store.pages.view(id, number), store.documents.get(id).heading
    for doubt in page.doubts:
        place = {"document": id, "title": title, "page": number, "version": page.version}
        yield place | {"harm": harm_of(page, doubt), **asdict(doubt)}
