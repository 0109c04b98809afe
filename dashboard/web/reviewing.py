"""The web view's pages for what needs the owner."""

from dataclasses import replace
from typing import Any

from aiohttp import web

from scanward.daemon.model.fields import DETAILS
from scanward.daemon.service import better_scans, pile, questions, showing
from scanward.daemon.service.listing import Listing, number
from scanward.dashboard.api.request import listing_of, service_of
from scanward.dashboard.api.review import PLACED, values_on
from scanward.dashboard.web.views import page_of

routes = web.RouteTableDef()

_DOUBTS_A_PAGE = 10


@routes.get("/review")
async def review(request: web.Request) -> web.Response:
    """One document at a time, in the order of feeding."""
    service, offset = service_of(request), number(request.query.items(), "offset")
    listing = Listing.parse([("review", "1"), ("sort", "fed"), ("limit", "1"), ("offset", str(offset))])
    found = await questions.documents(service, listing)
    values: dict[str, Any] = {"count": found["count"], "offset": offset, "doubts": questions.doubt_count(service)}
    for document in found["documents"]:
        id = document["id"]
        chosen = dict(request.query) if request.query.get("document") == str(id) else {}
        field = chosen["field"] if chosen.get("field") in DETAILS else next(iter(document["to_check"]), None)
        values |= {"document": document, "field": field, "placed_fields": PLACED, "names": questions.names(service)}
        values["better"] = [service.document(each) for each in better_scans.better_than(service, id)]
        if document["page_count"]:
            wanted = number(chosen.items(), "page") or showing.page_in_question(service, id, field)
            page = values["page"] = showing.page(service, id, min(wanted, document["page_count"]))
            values["summaries"] = showing.page_summaries(service, id)
            values["places"] = await values_on(request, id, page["number"], field) if field in PLACED else []
    return page_of(request, "review.html", **values)


@routes.get("/review/words")
async def words(request: web.Request) -> web.Response:
    listing = replace(listing_of(request), limit=_DOUBTS_A_PAGE)
    return page_of(request, "words.html", offset=listing.offset, **questions.review(service_of(request), listing))


@routes.get("/pile")
async def sort_the_pile(request: web.Request) -> web.Response:
    listing = Listing.parse([("arrived", request.query.get("arrived", ""))], service_of(request).date_order)
    return page_of(request, "pile.html", pile=await pile.pile(service_of(request), listing))
