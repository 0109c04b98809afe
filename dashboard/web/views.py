"""The pages of the web view. They only show; every change goes through the API."""

from pathlib import Path
from typing import Any

import jinja2
from aiohttp import web

from scanward.daemon.basics.text import counted
from scanward.daemon.model.fields import KINDS, PAYMENT_MEANS
from scanward.daemon.model.geometry import surroundings, wide_surroundings
from scanward.daemon.service import (
    accounts,
    better_scans,
    looks,
    notes,
    own_fields,
    payment,
    preferences,
    questions,
    secrets,
    showing,
)
from scanward.daemon.service.details import same_source
from scanward.daemon.service.listing import PAPERS, SORTS, STATES, VERDICTS, number
from scanward.dashboard import status_wording, wording
from scanward.dashboard.api.request import id_of, service_of
from scanward.dashboard.typed_lists import as_typed
from scanward.dashboard.web import html

routes = web.RouteTableDef()
routes.static("/static", Path(__file__).with_name("static"))

HAS_SESSION = web.RequestKey("has_session", bool)
_DOCUMENT = "/documents/{id:[0-9]{1,30}}"
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__ or ""), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.globals |= {"wording": wording, "html": html, "counted": counted, "surroundings": surroundings}
_TEMPLATES.globals |= {"status_wording": status_wording, "kinds": KINDS, "payment_means": PAYMENT_MEANS}
_TEMPLATES.globals |= {"states": STATES, "verdicts": VERDICTS, "sorts": SORTS, "papers": PAPERS}
_TEMPLATES.globals["wide_surroundings"] = wide_surroundings
_TEMPLATES.filters["for_screen"] = wording.for_screen
_TEMPLATES.filters["as_typed"] = as_typed


def is_for_a_person(request: web.Request) -> bool:
    """Whether a request wants HTML, and not JSON."""
    is_a_link = request.method == "GET" and request.headers.get("Accept", "").startswith("text/html")
    return is_a_link or not request.path.startswith(("/api/", "/healthz", "/metrics"))


def render(request: web.Request, template: str, status: int = 200, **values: Any) -> web.Response:
    """A page from its template."""
    text = _TEMPLATES.get_template(template).render(values, query=request.query, url=request.rel_url)
    return web.Response(body=text.encode(errors="replace"), status=status, content_type="text/html", charset="utf-8")


def page_of(request: web.Request, template: str, status: int = 200, **values: Any) -> web.Response:
    """A page for someone who has signed in."""
    service = service_of(request)
    values |= {"inside": True, "has_session": request.get(HAS_SESSION), "review_count": questions.review_count(service)}
    values |= {"me": service.user, "is_admin": accounts.is_admin(service), "searches": preferences.searches(service)}
    return render(request, template, status, **values)


@routes.get(_DOCUMENT)
async def document(request: web.Request) -> web.Response:
    service, id = service_of(request), id_of(request)
    found = await showing.document(service, id)
    values: dict[str, Any] = {"document": found, "summaries": showing.page_summaries(service, id)}
    values |= {"names": questions.names(service), "purged_on": questions.purge_day(service, service.document(id))}
    values["same_source"] = [service.document(each) for each in same_source(service, id)]
    values["kept"] = showing.shared_files(service, [id]) if found["deleted"] else []
    values["poorer"] = [service.document(each) for each in better_scans.poorer_than(service, id)]
    values["better"] = [service.document(each) for each in better_scans.better_than(service, id)]
    values["looks"] = looks.of_documents(service, [service.document(id)])
    values["other_parts"] = showing.other_parts(service, id)
    values |= {"originals": showing.originals(service, id), "set_aside": showing.set_aside(service, id)}
    values |= {"similar": await questions.similar(service, id), "history": notes.history(service, id)}
    values |= {"shares": secrets.listed(service, "share", document=id), "users": accounts.listed(service)}
    values |= {
        "own_fields": own_fields.names(service),
        "scan": better_scans.early_verdict(service, id),
    }
    values["why_no_code"] = payment.why_no_code(service, service.document(id))
    if found["page_count"]:  # an undo may have taken away the page that the address names
        values |= _page_values(request, min(number(request.query.items(), "page", 1), found["page_count"]))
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
