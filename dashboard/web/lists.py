"""The web view's list of documents. What it shows is one query, which is also what is saved, exported and selected."""

from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urlencode

from aiohttp import web

from scanward.daemon.basics.terms import Term, groups_in, joined, written
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.errors import BadValue
from scanward.daemon.service import household, own_fields, questions
from scanward.daemon.service.core import Service
from scanward.daemon.service.listing import FLAGS, PARAMETERS, Listing, flag, require_known
from scanward.dashboard import wording
from scanward.dashboard.api.request import service_of
from scanward.dashboard.web.plot import plot_of
from scanward.dashboard.web.views import page_of

routes = web.RouteTableDef()

_DOCUMENTS_A_PAGE = 30
_HITS_A_PAGE = 50
_NOT_OF_THE_QUERY = ("sort", "offset", "limit")


class Chip(NamedTuple):
    """One filter of a query as it is `written`, and the address of the list without it."""

    written: str
    without: str


@routes.get("/documents")
@routes.get("/search")
async def documents(request: web.Request) -> web.Response:
    """Show the list for a query. One that is not understood keeps its form, and finds nothing."""
    service, sort = service_of(request), request.query.get("sort", "")
    names = questions.names(service)
    values: Json = {"problem": None, "documents": [], "count": 0, "hits": {}, "offset": 0, "limit": 0}
    q = " ".join(request.query.getall("q", []))
    try:
        q = _query_of(request, service, {each["name"] for each in names["senders"]})
        listing = Listing.parse([("q", q), ("sort", sort), ("offset", request.query.get("offset", ""))])
        if respelled := questions.respelled(service, listing):
            values["misspelt"] = _words_of(q)
            q = respelled
            listing = replace(listing, words=respelled)
        values |= await _found(service, listing, with_counts="Scanward-Redraw" in request.headers)
    except BadValue as problem:
        values["problem"] = problem
    values |= {"q": q, "sort": sort, "words": _words_of(q), "chips": _chips_of(q, sort)}
    values |= {"whole_list": _parameters(q, sort), "names": names, "field_names": own_fields.names(service)}
    values |= {"addressees": household.names(service), "new_count": questions.new_count(service)}
    return page_of(request, "list.html", 400 if values["problem"] else 200, **values)


def _query_of(request: web.Request, service: Service, senders: set[str]) -> str:
    """Make one query of the search box and of what the menu or a link gives as parameters."""
    given = [(name, value) for name, value in request.query.items() if value]
    require_known([name for name, _ in given], [name for name in (*PARAMETERS, "has") if name != "ids"])
    Listing.parse([each for each in given if each[0] != "has"], service.date_order)
    parts = []
    for name, value in given:
        if name in (*FLAGS, "trash"):
            parts.append(wording.query_for(**{name: flag(given, name)}))
        elif name == "sender" and value in senders:  # from the menu: that one, and not every name that holds it
            parts.append(wording.query_for(sender_is=value))
        elif name not in _NOT_OF_THE_QUERY:
            parts.append(wording.query_for(**{name: value}))
    return joined(parts)


def _is_a_filter(group: list[Term]) -> bool:
    return any(term.key for term in group)


def _words_of(query: str) -> str:
    """Give what stays in the search box."""
    return written([group for group in groups_in(query) if not _is_a_filter(group)])


def _chips_of(query: str, sort: str) -> list[Chip]:
    groups = groups_in(query)
    chips = []
    for group in filter(_is_a_filter, groups):
        rest = written([other for other in groups if other != group])
        chips.append(Chip(written([group]), f"/documents?{_parameters(rest, sort)}"))
    return chips


def _parameters(query: str, sort: str) -> str:
    return urlencode({name: value for name, value in (("q", query), ("sort", sort)) if value})


async def _found(service: Service, listing: Listing, *, with_counts: bool) -> Json:
    """Give what the page shows for a listing. With words, the hits stand under their documents.

    Counting many hits takes time, so without `with_counts` that is left to the first redraw.
    """
    match = questions.match_of(service, listing)
    wanted = match.wanted
    found: Json = {"offset": listing.offset, "is_trash": wanted.trash, "is_to_keep": "keep" in wanted.flags}
    found["named"] = _named_in(listing.words)
    if wanted.values("sender_is") and not match.query.is_unusable:
        found["plot"] = plot_of(questions.amounts(service, listing))
    if not match.query.terms or wanted.trash:
        found |= await questions.documents(service, replace(listing, limit=_DOCUMENTS_A_PAGE), match)
        return found | {"limit": _DOCUMENTS_A_PAGE}
    results = questions.search(service, replace(listing, limit=_HITS_A_PAGE), match, counts=False)
    found |= {"hit_count": None, "count": None}
    if with_counts or results["count"] < _HITS_A_PAGE:
        found |= await questions.documents(service, replace(listing, limit=0), match)
        found["hit_count"] = match.count()
    hits: dict[int, list[Json]] = {}
    for hit in results["hits"]:
        hits.setdefault(hit["document"], []).append(hit)
    shown = await questions.as_they_stand(service, map(service.document, hits))
    found["documents"] = [each for each in shown if not hits[each["id"]][0]["near"]]
    found["similar"] = [each for each in shown if hits[each["id"]][0]["near"]]
    return found | {"hits": hits, "limit": _HITS_A_PAGE, "new": questions.new_among(service, list(hits))}


def _named_in(query: str) -> dict[str, str]:
    """Give the one sender and the one label that a query is about, which the list offers to rename."""
    named = {}
    for term, *others in groups_in(query):
        is_one_name = (term.key == "label" and term.value != "*") or (term.key == "sender" and term.is_whole)
        if is_one_name and not (others or term.is_negated):
            named[term.key] = term.value
    return named
