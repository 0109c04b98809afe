"""The front page, which answers "does anything need me?", and the page of one's own settings."""

import mimetypes
from pathlib import Path

from aiohttp import web

from scanward.daemon.intake.accept import Drop
from scanward.daemon.model.errors import BadFile
from scanward.daemon.service import accounts, due, preferences, questions, secrets
from scanward.daemon.service.listing import Listing
from scanward.dashboard.api.request import service_of, status_of
from scanward.dashboard.api.uploads import one_document, received, take
from scanward.dashboard.web import lists
from scanward.dashboard.web.views import page_of

routes = web.RouteTableDef()

_TO_REVIEW_SHOWN, _NEW_SHOWN = "4", "6"


@routes.get("/")
async def front_page(request: web.Request) -> web.StreamResponse:
    if request.query:
        return await lists.documents(request)
    service = service_of(request)
    review = Listing.parse([("review", "1"), ("sort", "fed"), ("limit", _TO_REVIEW_SHOWN)])
    new = Listing.parse([("new", "1"), ("limit", _NEW_SHOWN)])
    values = {"review": await questions.documents(service, review), "new": await questions.documents(service, new)}
    return page_of(request, "front.html", 200, state=status_of(request), agenda=due.agenda(service), **values)


@routes.post("/shared")
async def shared(request: web.Request) -> web.StreamResponse:
    """What a phone's share sheet sends. Several photos are one document."""
    async with received(request) as form:
        gather = one_document() if len(form.files) > 1 and all(map(_is_a_photo, form.files)) else None
        documents, problems = await take(service_of(request), form.files, Drop("", gather=gather))
    if problems:
        raise BadFile(" ".join(problems))
    raise web.HTTPSeeOther(f"/documents/{documents[0]['id']}" if gather or len(documents) == 1 else "/")


def _is_a_photo(file: tuple[str, Path]) -> bool:
    return (mimetypes.guess_type(file[0])[0] or "").startswith("image/")


@routes.get("/settings")
async def settings(request: web.Request) -> web.StreamResponse:
    service = service_of(request)
    values = {"secrets": secrets.listed(service, "token", "calendar", "share"), "fields": preferences.fields(service)}
    return page_of(request, "settings.html", 200, users=accounts.listed(service), **values)
