"""The API's routes for files that could not be filed."""

from aiohttp import web

from scanward.daemon.service import unfiled
from scanward.dashboard.api.files import saved_as
from scanward.dashboard.api.request import id_of, service_of

routes = web.RouteTableDef()

_PATH = "/api/v1/unfiled/{id:[0-9]{1,18}}"


@routes.get("/api/v1/unfiled")
async def listed(request: web.Request) -> web.StreamResponse:
    return web.json_response({"unfiled": unfiled.listed(service_of(request))})


@routes.get(_PATH)
async def download(request: web.Request) -> web.StreamResponse:
    path, name = unfiled.file_of(service_of(request), id_of(request))
    return web.FileResponse(path, headers=saved_as(name) | {"Content-Type": "application/octet-stream"})


@routes.delete(_PATH)
async def remove(request: web.Request) -> web.StreamResponse:
    unfiled.remove(service_of(request), id_of(request))
    return await listed(request)
