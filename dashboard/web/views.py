"""The pages of the web view. They only show; every change goes through the API."""

import json
from pathlib import Path
from typing import Any

import jinja2
from aiohttp import web

from scanward.daemon.basics.text import counted
from scanward.daemon.export.json_format import document_data
from scanward.daemon.records.geometry import surroundings
from scanward.daemon.store.query import Query
from scanward.dashboard import reports, wording
from scanward.dashboard.web import html
from scanward.dashboard.web.request import document_of, parts_of, status_of

routes = web.RouteTableDef()
routes.static("/static", Path(__file__).with_name("static"))

_DOCUMENTS_A_PAGE = 30
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__ or ""), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.globals |= {"wording": wording, "html": html, "counted": counted, "surroundings": surroundings}
_TEMPLATES.globals |= {"states": reports.STATES, "verdicts": reports.VERDICTS}


def is_for_a_person(request: web.Request) -> bool:
    """Whether a request wants HTML, and not JSON."""
    return not request.path.startswith(("/api/", "/healthz", "/metrics"))


def render(request: web.Request, template: str, status: int = 200, **values: Any) -> web.Response:
    """A page from its template."""
    text = _TEMPLATES.get_template(template).render(values, query=request.query, url=request.rel_url)
    return web.Response(body=text.encode(errors="replace"), status=status, content_type="text/html", charset="utf-8")


def _page(request: web.Request, template: str, **values: Any) -> web.Response:
    return render(request, template, inside=True, doubt_count=parts_of(request).store.pages.doubt_count(), **values)


@routes.get("/")
async def home(request: web.Request) -> web.Response:
    parts, parameters = parts_of(request), {**request.query, "limit": str(_DOCUMENTS_A_PAGE + 1)}
    found = reports.documents(parts.store, parameters, parts.pipeline.with_waiting)["documents"]
    shown, has_older = found[:_DOCUMENTS_A_PAGE], len(found) > _DOCUMENTS_A_PAGE
    return _page(request, "home.html", state=status_of(request), documents=shown, has_older=has_older)


@routes.get("/search")
async def search(request: web.Request) -> web.Response:
    return _page(request, "search.html", **reports.search(parts_of(request).store, {"limit": "50", **request.query}))


@routes.get("/review")
async def review(request: web.Request) -> web.Response:
    return _page(request, "review.html", **reports.review(parts_of(request).store, {"limit": "10"}))


@routes.get("/documents/{id:[0-9]{1,30}}")
async def document(request: web.Request) -> web.Response:
    store, found = parts_of(request).store, document_of(request)
    values: dict[str, Any] = {"document": document_data(found), "summaries": store.pages.summaries(found.id)}
    if found.progress.page_count:
        page = json.loads(store.pages.record(found.id, reports.number_in(request.query, "page", 1)))
        words = [word for line in page["lines"] for word in line["words"]]
        hits = Query.parse(request.query.get("q", "")).place_in([word["text"] for word in words])
        values |= {"page": page, "hits": [words[at]["box"] for at in hits]}
        if any(block["kind"] == "table" for block in page["blocks"]):
            values["tables"] = [
                each for each in reports.tables(store, found.id)["tables"] if page["number"] in each["pages"]
            ]
    return _page(request, "document.html", **values)
