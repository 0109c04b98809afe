"""The API's routes for what the owner adds in their own words, and for a document's relatives and history."""

from aiohttp import web

from scanward.daemon.model.settings import FieldType, OwnField
from scanward.daemon.service import household, notes, own_fields, preferences, questions, showing
from scanward.dashboard.api.request import (
    DOCUMENT_PATH,
    Body,
    Change,
    body_of,
    id_of,
    optional_body,
    outcome,
    place_of,
    service_of,
)

routes = web.RouteTableDef()


class _Comment(Change):
    text: str


class _Dismissal(Change):
    code: str | None = None


class _Search(Body):
    name: str
    query: str


class _Household(Body):
    names: list[str]


class _NewName(Body):
    name: str


class _Field(Body):
    name: str
    type: FieldType = "text"
    reminds: bool = False


@routes.post(DOCUMENT_PATH + "/comments")
async def add_comment(request: web.Request) -> web.StreamResponse:
    """A comment overwrites nothing, so it is taken whatever version it is based on."""
    await notes.add_comment(service_of(request), id_of(request), (await body_of(request, _Comment)).text)
    return await _document(request, 201)


@routes.delete(DOCUMENT_PATH + "/comments/{number:[0-9]{1,9}}")
async def remove_comment(request: web.Request) -> web.StreamResponse:
    body = await optional_body(request, Change)
    await notes.remove_comment(service_of(request, body.based_on), *place_of(request))
    return await _document(request)


@routes.post(DOCUMENT_PATH + "/dismiss")
async def dismiss(request: web.Request) -> web.StreamResponse:
    body = await optional_body(request, _Dismissal)
    await notes.dismiss(service_of(request, body.based_on), id_of(request), body.code)
    return await _document(request)


@routes.get(DOCUMENT_PATH + "/history")
async def history(request: web.Request) -> web.StreamResponse:
    return web.json_response({"history": notes.history(service_of(request), id_of(request))})


@routes.get(DOCUMENT_PATH + "/similar")
async def similar(request: web.Request) -> web.StreamResponse:
    return web.json_response({"documents": await questions.similar(service_of(request), id_of(request))})


@routes.get("/api/v1/searches")
async def searches(request: web.Request) -> web.StreamResponse:
    return web.json_response({"searches": preferences.searches(service_of(request))})


@routes.post("/api/v1/searches")
async def save_search(request: web.Request) -> web.StreamResponse:
    body = await body_of(request, _Search)
    preferences.save_search(service_of(request), body.name, body.query)
    return await searches(request)


@routes.delete("/api/v1/searches/{id:[0-9]{1,18}}")
async def remove_search(request: web.Request) -> web.StreamResponse:
    preferences.remove_search(service_of(request), id_of(request))
    return await searches(request)


@routes.get("/api/v1/household")
async def household_names(request: web.Request) -> web.StreamResponse:
    return web.json_response({"names": household.names(service_of(request))})


@routes.put("/api/v1/household")
async def set_household_names(request: web.Request) -> web.StreamResponse:
    household.set_names(service_of(request), (await body_of(request, _Household)).names)
    return await household_names(request)


@routes.get("/api/v1/fields")
async def fields(request: web.Request) -> web.StreamResponse:
    return web.json_response({"fields": preferences.fields(service_of(request))})


@routes.post("/api/v1/fields")
async def define_field(request: web.Request) -> web.StreamResponse:
    body = await body_of(request, _Field)
    preferences.define_field(service_of(request), OwnField(body.name, body.type, body.reminds))
    return await fields(request)


@routes.patch("/api/v1/fields/{name}")
async def rename_field(request: web.Request) -> web.StreamResponse:
    new = (await body_of(request, _NewName)).name
    return web.json_response(
        outcome(request, await own_fields.rename(service_of(request), request.match_info["name"], new))
    )


@routes.delete("/api/v1/fields/{name}")
async def remove_field(request: web.Request) -> web.StreamResponse:
    return web.json_response(outcome(request, await own_fields.remove(service_of(request), request.match_info["name"])))


async def _document(request: web.Request, status: int = 200) -> web.StreamResponse:
    return web.json_response(await showing.document(service_of(request), id_of(request)), status=status)
