"""Questions about many documents: lists, search, names and doubts. The answers are the API's JSON."""

import asyncio
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from datetime import datetime, timedelta
from difflib import get_close_matches
from statistics import mode

from scanward.daemon.basics.terms import Term, groups_in, written
from scanward.daemon.basics.text import capitalized
from scanward.daemon.db.filters import Filter
from scanward.daemon.db.matching import Match
from scanward.daemon.db.names import KEYS
from scanward.daemon.db.search import Results
from scanward.daemon.db.selection import Selection
from scanward.daemon.export.public_json import Json, document_data
from scanward.daemon.model.amount import Amount
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import Unavailable, UsageError
from scanward.daemon.service.core import Service
from scanward.daemon.service.listing import VERDICTS, Listing
from scanward.daemon.text.harm import harm_of

_DEFAULT_DOCUMENTS = 50
_DEFAULT_HITS = 20
_DEFAULT_DOUBTS = 20
# A search with fewer hits is filled up to this number with near ones.
_FEW_HITS = 20
_HITS_BY_MEANING = 10
_SIMILAR_DOCUMENTS_SHOWN = 5
_AMOUNTS_SHOWN = 60


async def as_they_stand(service: Service, documents: Iterable[Document]) -> list[Json]:
    """Documents, each with what it waits for. While the archive is absent, no paper is safe to shred."""
    is_absent = await _is_archive_absent(service)  # first, so that the documents are as fresh as what is read next
    answers = [document_data(each) | {"waiting_for": service.waiting_for(each)} for each in documents]
    if is_absent:
        return [
            each | {"paper": "wait", "shred_blockers": [capitalized(service.archive.why_missing)]} for each in answers
        ]
    return answers


async def require_archive(service: Service) -> None:
    """Refuse to say which paper may go while the archive is not there."""
    if await _is_archive_absent(service):
        raise Unavailable(f"{service.archive.why_missing} Shred nothing until then.")


async def _is_archive_absent(service: Service) -> bool:
    return service.config.database.exists() and not await asyncio.to_thread(service.archive.is_present)


def match_of(service: Service, listing: Listing) -> Match:
    """What some words and filters find. Questions that share one look the words up once."""
    return service.store.search.match(listing.words, listing.filter, service.date_order)


def _selection(service: Service, listing: Listing, match: Match) -> Selection:
    return service.store.documents.select(match.wanted, match.documents(), listing.sort)


def _limit(listing: Listing, default: int) -> int:
    return default if listing.limit is None else listing.limit


async def documents(service: Service, listing: Listing, match: Match | None = None) -> Json:
    """A stretch of the list of documents, with the count and the sums of the whole."""
    match = match or match_of(service, listing)
    if "keep" in match.wanted.flags or match.wanted.values("paper"):
        await require_archive(service)
    chosen = _selection(service, listing, match)
    found = chosen.documents(_limit(listing, _DEFAULT_DOCUMENTS), listing.offset)
    count, sums = chosen.count(), chosen.sums()
    counted = chosen.counted([each.id for each in found])
    return {
        "documents": [
            _with_counted(data, counted) | {"purged_on": purge_day(service, document)}
            for data, document in zip(await as_they_stand(service, found), found, strict=True)
        ],
        "count": count,
        "new": new_among(service, [each.id for each in found]),
        "sums": sums.by_currency,
        "uncounted": count - sums.counted,
        "hint": None if count else _hint(service, match),
    }


def _with_counted(document: Json, counted: dict[int, Amount]) -> Json:
    """Add what a document adds to the sums of its list."""
    amount = counted.get(document["id"])
    return document | {"counted": amount.decimal if amount else None}


def _understood(service: Service, listing: Listing) -> Selection:
    match = match_of(service, listing)
    if match.query.is_unusable:
        raise UsageError(str(match.query.mistake))
    return _selection(service, listing, match)


def every_id(service: Service, listing: Listing) -> list[int]:
    """The ids of all that a listing asks for. A query that is not understood is refused."""
    return _understood(service, listing).ids(_limit(listing, -1), listing.offset)


def every_listed(service: Service, listing: Listing) -> Iterator[Json]:
    """All that a listing asks for, one at a time."""
    chosen = _understood(service, listing)
    ids = chosen.ids(_limit(listing, -1), listing.offset)
    counted = chosen.counted(ids)
    return (_with_counted(document_data(service.document(id)), counted) for id in ids)


def search(service: Service, listing: Listing, match: Match | None = None, *, counts: bool = True) -> Json:
    """The hits for a query. Where they are few, near ones follow. Without `counts`, only these are counted."""
    match = match or match_of(service, listing)
    found = service.store.search.hits(
        match, _limit(listing, _DEFAULT_HITS), listing.offset, listing.sort, counts=counts
    )
    room = min(_limit(listing, _DEFAULT_HITS), _FEW_HITS)
    if listing.offset == 0 and len(found.hits) < room:
        near = service.store.search.near_hits(match, room - len(found.hits))
        known = {hit.document for hit in found.hits + near}
        if left := min(room - len(found.hits) - len(near), _HITS_BY_MEANING):
            near += service.store.search.hits_by_meaning(match, known, left)
        found = Results(found.hits + near, found.count + len(near))
    return asdict(found) | {"offset": listing.offset, "hint": None if found.count else _hint(service, match)}


def respelled(service: Service, listing: Listing) -> str | None:
    """Give a search in which each word that finds nothing gives way to the similar ones that do, if there are any."""
    before, in_trash = groups_in(listing.words), match_of(service, listing).wanted.trash
    after = []
    for group in before:
        term = group[0]
        is_a_word = len(group) == 1 and not (term.key or term.is_negated or term.is_quoted)
        similar = service.store.search.similar_words(term.value, in_trash=in_trash) if is_a_word else []
        after.append([Term(word) for word in similar] or group)
    return None if after == before else written(after)


def _hint(service: Service, match: Match) -> str | None:
    """Why a search may have found nothing."""
    for hit in service.store.search.near_hits(match, 1):
        return f"Did you mean {' '.join(hit.snippet[start:end] for start, end in hit.marks[:1]) or 'a word like it'}?"
    if match.query.mistake or not match.wanted.conditions:
        return match.query.mistake
    in_use = names(service)
    known = {key: [each["name"].casefold() for each in in_use[f"{key}s"]] for key in ("label", "kind")}
    known["verdict"] = list(VERDICTS)
    for key, value in match.wanted.conditions:
        if key in known and value.casefold() not in known[key]:
            close = get_close_matches(value.casefold(), known[key], n=1)
            suggestion = f" Did you mean {close[0]}?" if close else ""
            return f"No document has the {key} {value.casefold()}.{suggestion}"
    return None


async def similar(service: Service, id: int) -> list[Json]:
    """The documents that are most like one, the likeliest first."""
    ids = service.store.search.like(service.document(id), _SIMILAR_DOCUMENTS_SHOWN)
    return await as_they_stand(service, map(service.document, ids))


def amounts(service: Service, listing: Listing) -> Json:
    """Give what the latest documents of a listing add to its sum in their usual `currency`, oldest first."""
    chosen = _understood(service, replace(listing, sort="date"))
    ids = chosen.ids()
    counted = chosen.counted(ids)
    counted_ids = [id for id in ids if id in counted]
    latest = [service.document(id) for id in counted_ids[:_AMOUNTS_SHOWN]]
    dated = [each for each in reversed(latest) if each.fields.date]
    currency = mode([each.fields.currency for each in reversed(dated)] or [None])
    points = [
        {"document": each.id, "date": each.fields.date, "total": counted[each.id].decimal}
        for each in dated
        if each.fields.currency == currency
    ]
    return {"currency": currency, "amounts": points}


def names(service: Service) -> Json:
    """The senders, labels and kinds in use, each with its id and its number of documents."""
    return {
        group: [{"id": id, "name": name, "count": count} for id, name, count in service.store.names.in_use(group)]
        for group in KEYS
    }


def review(service: Service, listing: Listing) -> Json:
    """The open doubts, worst first."""
    offset, end = listing.offset, listing.offset + _limit(listing, _DEFAULT_DOUBTS)
    # The worst N doubts all lie on the worst N pages, so no more pages need be read.
    doubts = [doubt for id, number in service.store.pages.in_doubt(end) for doubt in _doubts(service, id, number)]
    doubts.sort(key=lambda doubt: (-doubt["harm"], -doubt["document"], doubt["page"], doubt["start"]))
    return {"doubts": doubts[offset:end], "count": doubt_count(service)}


def review_count(service: Service) -> int:
    """How many documents need the owner."""
    return service.store.documents.select(Filter(flags=("review",))).count()


def new_count(service: Service) -> int:
    """How many documents the owner has not looked at."""
    return service.store.documents.select(Filter(flags=("new",))).count()


def new_among(service: Service, ids: list[int]) -> list[int]:
    """Those of some documents that the owner has not looked at."""
    return service.store.documents.select(Filter(flags=("new",)).among(ids)).ids()


def visible_among(service: Service, ids: Iterable[int]) -> list[int]:
    """Those of some ids that the user may hear of."""
    return sorted(id for id in ids if service.user is None or service.store.documents.exists(id))


def doubt_count(service: Service) -> int:
    """How many doubts wait for review."""
    return service.store.pages.doubt_count()


def _doubts(service: Service, id: int, number: int) -> Iterator[Json]:
    page, title = service.store.pages.view(id, number), service.document(id).heading
    for doubt in page.doubts:
        place = {"document": id, "title": title, "page": number, "version": page.version}
        yield place | {"harm": harm_of(page, doubt), **asdict(doubt)}


def pages_waiting(service: Service) -> dict[str, int]:
    """Count the pages that wait for each reader. Those for "later" count even while there is no model for them."""
    return service.store.queue.page_counts() | {"later": service.store.pages.count_read_without_the_model()}


def counts(service: Service) -> Json:
    """Documents by state, pages by verdict and by the work that they wait for, and the doubts."""
    store = service.store
    pages = {"pages": store.pages.verdict_counts(), "pages_waiting": pages_waiting(service)}
    return pages | {
        "documents": store.documents.counts(),
        "doubts": doubt_count(service),
        "paused": store.flags.is_paused,
    }


def next_id(service: Service) -> int:
    """Every document with a lower id is here already."""
    return service.store.documents.next_id()


def every_document(service: Service) -> Iterator[Document]:
    """All documents, the trash included, oldest first."""
    return service.store.documents.every()


def vouched_for(service: Service) -> list[tuple[int, int]]:
    """The document and number of the pages that the owner corrected or approved, and left no doubt on."""
    return service.store.pages.vouched_for()


def purge_day(service: Service, document: Document) -> str | None:
    """Tell from which day on a document in the trash is destroyed."""
    if document.owner.deleted is None:
        return None
    end = datetime.fromisoformat(document.owner.deleted) + timedelta(days=service.config.upkeep.trash_days)
    return end.astimezone().date().isoformat()
