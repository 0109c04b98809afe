"""The web view's list of documents, and its page of rules."""

from dataclasses import replace
from urllib.parse import urlencode

from aiohttp import web

from scanward.daemon.export.public_json import Json
from scanward.daemon.model.errors import BadValue
from scanward.daemon.service import household, questions, rules
from scanward.daemon.service.core import Service
from scanward.daemon.service.listing import Listing
from scanward.dashboard import wording
from scanward.dashboard.api.request import service_of
from scanward.dashboard.web.plot import plot_of
from scanward.dashboard.web.views import page_of

routes = web.RouteTableDef()

_DOCUMENTS_A_PAGE, _HITS_A_PAGE, _MATCHES_SHOWN = 30, 50, 10
_CONTROLS = ("q", "sender", "kind", "label", "paper", "state", "verdict", "sort", "since", "until", "addressee")
_CONTROLS_TO_TICK = ("new", "check", "unpaid", "trash")


@routes.get("/documents")
@routes.get("/search")
async def documents(request: web.Request) -> web.Response:
    """A date that cannot be taken keeps the form, and finds nothing."""
    service, names = service_of(request), questions.names(service_of(request))
    filters = [(key, value) for key, value in request.query.items() if value and key not in ("offset", "limit")]
    # A sender from the menu is that one alone, and not every name that holds it.
    listed = {each["name"] for each in names["senders"]}
    exact = [("sender_is" if key == "sender" and value in listed else key, value) for key, value in filters]
    try:
        listing = Listing.parse([*exact, ("offset", request.query.get("offset", ""))], service.date_order)
        found = await _found(service, listing, with_counts="Scanward-Redraw" in request.headers) | {
            "problem": None,
            "offset": listing.offset,
        }
        if listing.filter.values("sender_is") and not questions.match_of(service, listing).query.is_unusable:
            found["plot"] = plot_of(questions.amounts(service, listing))
    except BadValue as problem:
        found = {"problem": problem, "documents": [], "count": 0, "hits": {}, "offset": 0, "limit": 0}
    in_a_control = {(key, request.query.get(key)) for key in (*_CONTROLS, *_CONTROLS_TO_TICK)}
    found |= {"filters": filters, "filters_without_a_control": [each for each in filters if each not in in_a_control]}
    found |= {"whole_list": urlencode(exact), "as_words": wording.query_for(**dict(filters))}
    found |= {"names": names, "addressees": household.names(service), "new_count": questions.new_count(service)}
    return page_of(request, "list.html", 400 if found["problem"] else 200, **found)


async def _found(service: Service, listing: Listing, *, with_counts: bool) -> Json:
    """With words, the hits stand under their documents. Counting many takes time, so it waits for the first redraw."""
    match = questions.match_of(service, listing)
    if not match.query.terms or match.wanted.trash:
        found = await questions.documents(service, replace(listing, limit=_DOCUMENTS_A_PAGE), match)
        return found | {"hits": {}, "limit": _DOCUMENTS_A_PAGE}
    results = questions.search(service, replace(listing, limit=_HITS_A_PAGE), match, counts=False)
    found = {"hit_count": None, "count": None}
    if with_counts or results["count"] < _HITS_A_PAGE:
        found = await questions.documents(service, replace(listing, limit=0), match)
        found["hit_count"] = match.count()
        found["near_count"] = sum(hit["near"] for hit in results["hits"])
    hits: dict[int, list[Json]] = {}
    for hit in results["hits"]:
        hits.setdefault(hit["document"], []).append(hit)
    found |= {"hits": hits, "limit": _HITS_A_PAGE}
    found["documents"] = await questions.as_they_stand(service, map(service.document, hits))
    return found | {"new": questions.new_among(service, list(hits))}


@routes.get("/rules")
async def rules_page(request: web.Request) -> web.Response:
    service, query = service_of(request), request.query.get("query", "")
    listing = Listing.parse([("q", query), ("limit", str(_MATCHES_SHOWN))])
    values: Json = {"found": await questions.documents(service, listing) if query else None}
    values |= {"rules": rules.listed(service), "from_config": service.config.rule, "names": questions.names(service)}
    return page_of(request, "rules.html", **values)
