"""The front page, which answers "does anything need me?", and the page of one's own settings."""

from aiohttp import web

from scanward.daemon.export.public_json import Json
from scanward.daemon.service import accounts, due, household, own_fields, pile, preferences, questions, secrets, unfiled
from scanward.daemon.service.listing import Listing
from scanward.dashboard.api.request import service_of, status_of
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
    return page_of(
        request,
        "front.html",
        200,
        members=household.names(service),
        paper=pile.waiting_counts(service),
        state=status_of(request),
        agenda=due.agenda(service),
        **values,
    )


@routes.get("/unfiled")
async def unfiled_files(request: web.Request) -> web.StreamResponse:
    return page_of(request, "unfiled.html", 200, files=unfiled.listed(service_of(request)))


@routes.get("/settings")
async def settings(request: web.Request) -> web.StreamResponse:
    service = service_of(request)
    values: Json = {
        "secrets": secrets.listed(service, "token", "calendar", "share"),
        "types": {each["name"]: each for each in preferences.fields(service)},
        "fields": own_fields.names(service),
    }
    values["members"] = household.names(service)
    values["second_copy"] = service.setup.keeping.second_copy
    users = accounts.listed(service)
    if accounts.is_admin(service):
        users = [each | {"settings": accounts.settings_of(service, each["name"])} for each in users]
    return page_of(request, "settings.html", 200, users=users, **values)
