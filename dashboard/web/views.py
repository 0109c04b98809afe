"""The pages of the web view. They only show; every change goes through the API."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2
from aiohttp import web

from scanward.daemon.basics.text import counted
from scanward.daemon.derive.view import draft_of
from scanward.daemon.export.json_format import document_data
from scanward.daemon.library.details import same_source
from scanward.daemon.library.listing import SORTS, STATES, VERDICTS, Listing, number
from scanward.daemon.records.geometry import surroundings
from scanward.daemon.store.query import Query
from scanward.dashboard import reports, wording
from scanward.dashboard.reports import Json
from scanward.dashboard.web import html
from scanward.dashboard.web.request import document_of, listing_of, live_document, live_standing, parts_of, status_of

routes = web.RouteTableDef()
routes.static("/static", Path(__file__).with_name("static"))

HAS_SESSION = "has_session"
_DOCUMENT = "/documents/{id:[0-9]{1,30}}"
_DOCUMENTS_A_PAGE, _HITS_A_PAGE, _DOUBTS_A_PAGE = 30, 50, 10
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__ or ""), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.globals |= {"wording": wording, "html": html, "counted": counted, "surroundings": surroundings}
_TEMPLATES.globals |= {"states": STATES, "verdicts": VERDICTS, "sorts": SORTS}


def is_for_a_person(request: web.Request) -> bool:
    """Whether a request wants HTML, and not JSON."""
    return not request.path.startswith(("/api/", "/healthz", "/metrics"))


def render(request: web.Request, template: str, status: int = 200, **values: Any) -> web.Response:
    """A page from its template."""
    text = _TEMPLATES.get_template(template).render(values, query=request.query, url=request.rel_url)
    return web.Response(body=text.encode(errors="replace"), status=status, content_type="text/html", charset="utf-8")


def _page(request: web.Request, template: str, **values: Any) -> web.Response:
    parts = parts_of(request)
    values |= {"inside": True, "has_session": request.get(HAS_SESSION), "doubt_count": parts.store.pages.doubt_count()}
    return render(request, template, **values)


@routes.get("/")
@routes.get("/search")
async def documents(request: web.Request) -> web.Response:
    """One list: with words it shows the hits under their documents."""
    store, live = parts_of(request).store, await live_standing(request)
    names = reports.names(store)
    parameters = _with_exact_senders(request, {each["name"] for each in names["senders"]})
    listing = Listing.parse(parameters)
    match = reports.match_of(store, listing)
    has_words = bool(match.query.terms) and not match.wanted.trash
    limit = _HITS_A_PAGE if has_words else _DOCUMENTS_A_PAGE
    found = reports.documents(store, replace(listing, limit=0 if has_words else limit), live, match)
    hits: dict[int, list[Json]] = {}
    if has_words:
        results = reports.search(store, replace(listing, limit=limit), match)
        for hit in results["hits"]:
            hits.setdefault(hit["document"], []).append(hit)
        found["hit_count"] = results["count"]
        found["documents"] = [document_data(each) for each in live([store.documents.get(id) for id in hits])]
    found |= {"offset": listing.offset, "limit": limit}
    found["whole_list"] = urlencode([(key, value) for key, value in parameters if key not in ("offset", "limit")])
    return _page(request, "home.html", state=status_of(request), hits=hits, names=names, **found)


def _with_exact_senders(request: web.Request, listed: set[str]) -> list[tuple[str, str]]:
    """A sender from the list is that one alone, and not every name that holds it."""
    given = request.query.items()
    return [("sender_is" if key == "sender" and value in listed else key, value) for key, value in given]


@routes.get("/review")
async def review(request: web.Request) -> web.Response:
    listing = replace(listing_of(request), limit=_DOUBTS_A_PAGE)
    return _page(request, "review.html", offset=listing.offset, **reports.review(parts_of(request).store, listing))


@routes.get(_DOCUMENT)
async def document(request: web.Request) -> web.Response:
    store, found = parts_of(request).store, await live_document(request)
    values: dict[str, Any] = {"document": document_data(found), "summaries": store.pages.summaries(found.id)}
    values |= {"names": reports.names(store), "same_source": same_source(store, found.id)}
    values["kept"] = reports.kept_files(store, found.id) if found.owner.deleted else []
    values["other_parts"] = reports.other_parts(store, found.id)["documents"]
    if found.progress.page_count:
        values |= _page_values(request, found.id, number(request.query.items(), "page", 1))
    return _page(request, "document.html", **values)


def _page_values(request: web.Request, id: int, number: int) -> dict[str, Any]:
    store = parts_of(request).store
    page = json.loads(store.pages.record(id, number))
    placed = draft_of(store.pages.get(id, number)).placed
    hits = Query.parse(request.query.get("q", "")).place_in([each.word.text for each in placed])
    has_table = any(block["kind"] == "table" for block in page["blocks"])
    tables = [each for each in reports.tables(store, id)["tables"] if number in each["pages"]] if has_table else []
    return {"page": page, "placed": placed, "hits": set(hits), "tables": tables}


@routes.get(_DOCUMENT + "/arrange")
async def arrange(request: web.Request) -> web.Response:
    found = document_of(request)
    return _page(request, "arrange.html", document=document_data(found))
