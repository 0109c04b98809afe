"""The API's routes for many documents at once."""

from aiohttp import web

from scanward.daemon.service import many, questions, showing, trash
from scanward.daemon.service.listing import PARAMETERS
from scanward.dashboard.api.request import ChangeOfMany, body_of, listing_of, outcome, service_of, takes

routes = web.RouteTableDef()


@routes.get("/api/v1/documents/ids")
@takes(*PARAMETERS)
async def ids(request: web.Request) -> web.Response:
    return web.json_response({"ids": questions.every_id(service_of(request), listing_of(request))})


@routes.post(f"/api/v1/documents/{{action:{'|'.join(many.ACTIONS)}}}")
async def act(request: web.Request) -> web.Response:
    body, action = await body_of(request, ChangeOfMany), request.match_info["action"]
    changed = await many.ACTIONS[action](service_of(request, body.based_on), list(dict.fromkeys(body.ids)))
    kept = showing.shared_files(service_of(request), changed) if action == "delete" else []
    return web.json_response(outcome(request, changed) | {"kept": kept})


@routes.post("/api/v1/documents/purge")
async def purge(request: web.Request) -> web.Response:
    body = await body_of(request, ChangeOfMany)
    service, ids = service_of(request, body.based_on), list(dict.fromkeys(body.ids))
    kept = showing.shared_files(service, ids)
    return web.json_response({"purged": await trash.purge(service, ids), "kept": kept})
