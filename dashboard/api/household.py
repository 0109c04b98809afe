"""The API's routes for accounts, tokens and links."""

from aiohttp import web
from pydantic import Field

from scanward.daemon.model.errors import UsageError
from scanward.daemon.service import accounts, secrets
from scanward.dashboard.api.request import DOCUMENT_PATH, Body, body_of, id_of, optional_body, service_of

routes = web.RouteTableDef()

_LONGEST_PASSWORD = 1024


class _NewUser(Body):
    name: str
    password: str = Field(max_length=_LONGEST_PASSWORD)
    admin: bool = False


class _Password(Body):
    password: str = Field(max_length=_LONGEST_PASSWORD)
    old: str = Field("", max_length=_LONGEST_PASSWORD)


class _Removal(Body):
    with_settings: bool = False


class _Token(Body):
    name: str = ""
    user: str | None = None


class _Share(Body):
    days: int = 7


@routes.get("/api/v1/users")
async def users(request: web.Request) -> web.StreamResponse:
    service = service_of(request)
    return web.json_response({"users": accounts.listed(service), "me": service.user})


@routes.post("/api/v1/users")
async def add_user(request: web.Request) -> web.StreamResponse:
    body, service = await body_of(request, _NewUser), service_of(request)
    await accounts.add(service, body.name, body.password, admin=body.admin)
    return web.json_response({"users": accounts.listed(service)}, status=201)


@routes.delete("/api/v1/users/{name}")
async def remove_user(request: web.Request) -> web.StreamResponse:
    body = await optional_body(request, _Removal)
    accounts.remove(service_of(request), request.match_info["name"].lower(), with_settings=body.with_settings)
    return await users(request)


@routes.put("/api/v1/users/{name}/password")
async def set_password(request: web.Request) -> web.StreamResponse:
    body = await body_of(request, _Password)
    await accounts.set_password(service_of(request), request.match_info["name"].lower(), body.password, body.old)
    return await users(request)


@routes.get("/api/v1/secrets")
async def list_secrets(request: web.Request) -> web.StreamResponse:
    return web.json_response({"secrets": secrets.listed(service_of(request), "token", "calendar", "share")})


@routes.delete("/api/v1/secrets/{id:[0-9]{1,18}}")
async def revoke(request: web.Request) -> web.StreamResponse:
    secrets.revoke(service_of(request), id_of(request))
    return await list_secrets(request)


@routes.post("/api/v1/tokens")
async def make_token(request: web.Request) -> web.StreamResponse:
    body, service = await optional_body(request, _Token), service_of(request)
    if not (user := body.user or service.user):
        raise UsageError("a token is a user's. Add one with `scanward user add`.")
    return web.json_response(secrets.make_token(service, user.lower(), body.name), status=201)


@routes.post("/api/v1/calendar-links")
async def make_calendar_link(request: web.Request) -> web.StreamResponse:
    return web.json_response(secrets.calendar_link(service_of(request)), status=201)


@routes.get(DOCUMENT_PATH + "/shares")
async def shares(request: web.Request) -> web.StreamResponse:
    service = service_of(request)
    return web.json_response({"shares": secrets.listed(service, "share", document=service.document(id_of(request)).id)})


@routes.post(DOCUMENT_PATH + "/shares")
async def share(request: web.Request) -> web.StreamResponse:
    body = await optional_body(request, _Share)
    return web.json_response(secrets.share(service_of(request), id_of(request), body.days), status=201)
