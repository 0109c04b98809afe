"""The pages of the web view. They only show; every change goes through the API."""

from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2
from aiohttp import web

from scanward.daemon.basics.text import counted
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.geometry import surroundings
from scanward.daemon.service import paper, questions, showing
from scanward.daemon.service.details import same_source
from scanward.daemon.service.listing import PAPERS, SORTS, STATES, VERDICTS, Listing, number
from scanward.dashboard import wording
from scanward.dashboard.api.request import daemon_of, id_of, service_of
from scanward.dashboard.web import html

routes = web.RouteTableDef()
routes.static("/static", Path(__file__).with_name("static"))

HAS_SESSION = web.RequestKey("has_session", bool)
_DOCUMENT = "/documents/{id:[0-9]{1,30}}"
_DOCUMENTS_A_PAGE, _HITS_A_PAGE = 30, 50
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__ or ""), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.globals |= {"wording": wording, "html": html, "counted": counted, "surroundings": surroundings}
_TEMPLATES.globals |= {"states": STATES, "verdicts": VERDICTS, "sorts": SORTS, "papers": PAPERS}


def is_for_a_person(request: web.Request) -> bool:
    """Whether a request wants HTML, and not JSON."""
    return not request.path.startswith(("/api/", "/healthz", "/metrics"))


def render(request: web.Request, template: str, status: int = 200, **values: Any) -> web.Response:
    """A page from its template."""
    text = _TEMPLATES.get_template(template).render(values, query=request.query, url=request.rel_url)
    return web.Response(body=text.encode(errors="replace"), status=status, content_type="text/html", charset="utf-8")


def page_of(request: web.Request, template: str, **values: Any) -> web.Response:
    """A page for someone who has signed in."""
    review_count = questions.review_count(service_of(request))
    values |= {"inside": True, "has_session": request.get(HAS_SESSION), "review_count": review_count}
    return render(request, template, **values)


@routes.get("/")
@routes.get("/search")
async def documents(request: web.Request) -> web.Response:
    """One list: with words it shows the hits under their documents."""
    service = service_of(request)
    names = questions.names(service)
    parameters = _with_exact_senders(request, {each["name"] for each in names["senders"]})
    listing = Listing.parse(parameters)
    match = questions.match_of(service, listing)
    has_words = bool(match.query.terms) and not match.wanted.trash
    limit = _HITS_A_PAGE if has_words else _DOCUMENTS_A_PAGE
    found = await questions.documents(service, replace(listing, limit=0 if has_words else limit), match)
    hits: dict[int, list[Json]] = {}
    if has_words:
        results = questions.search(service, replace(listing, limit=limit), match)
        for hit in results["hits"]:
            hits.setdefault(hit["document"], []).append(hit)
        found["hit_count"] = results["count"]
        found["documents"] = await questions.as_they_stand(service, map(service.document, hits))
    found |= {"offset": listing.offset, "limit": limit, "addressees": service.config.owner.names}
    found["whole_list"] = urlencode([(key, value) for key, value in parameters if key not in ("offset", "limit")])
    return page_of(request, "home.html", state=daemon_of(request).status(), hits=hits, names=names, **found)


def _with_exact_senders(request: web.Request, listed: set[str]) -> list[tuple[str, str]]:
    """A sender from the list is that one alone, and not every name that holds it."""
    given = request.query.items()
    return [("sender_is" if key == "sender" and value in listed else key, value) for key, value in given]


@routes.get(_DOCUMENT)
async def document(request: web.Request) -> web.Response:
    service, id = service_of(request), id_of(request)
    found = await showing.document(service, id)
    values: dict[str, Any] = {"document": found, "summaries": showing.page_summaries(service, id)}
    values |= {"names": questions.names(service), "same_source": same_source(service, id)}
    values["kept"] = showing.shared_files(service, id) if found["deleted"] else []
    values["poorer"] = [service.document(each) for each in paper.replaces(service, id)]
    values["better"] = [service.document(each) for each in paper.better_scans(service, id)]
    values["other_parts"] = showing.other_parts(service, id)
    if found["page_count"]:
        values |= _page_values(request, number(request.query.items(), "page", 1))
    return page_of(request, "document.html", **values)


def _page_values(request: web.Request, number: int) -> dict[str, Any]:
    service, id = service_of(request), id_of(request)
    page = showing.page(service, id, number)
    placed, hits = showing.words(service, id, number, request.query.get("q", ""))
    has_table = any(block["kind"] == "table" for block in page["blocks"])
    tables = [each for each in showing.tables(service, id)["tables"] if number in each["pages"]] if has_table else []
    return {"page": page, "placed": placed, "hits": hits, "tables": tables}


@routes.get(_DOCUMENT + "/arrange")
async def arrange(request: web.Request) -> web.Response:
    return page_of(request, "arrange.html", document=await showing.document(service_of(request), id_of(request)))
