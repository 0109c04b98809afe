"""Naming the action in the answer to each change, and the route that takes an action back."""

import json

from aiohttp import web
from aiohttp.typedefs import Handler

from scanward.daemon.service import undo
from scanward.daemon.service.core import ActionInHand
from scanward.dashboard.api.request import ACTION, daemon_of, id_of, service_of

routes = web.RouteTableDef()


@web.middleware
async def name_the_action(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Make one action of all that a request changes. `action` is null in an answer if there is nothing to undo."""
    if request.method in ("GET", "HEAD"):
        return await handler(request)
    action = request[ACTION] = ActionInHand()
    response = await handler(request)
    is_the_apis = request.path.startswith("/api/v1/") and response.content_type == "application/json"
    if is_the_apis and isinstance(response, web.Response) and response.text:
        response.text = json.dumps(json.loads(response.text) | {"action": action.id})
    return response


@routes.post("/api/v1/actions/{id:[0-9]{1,18}}/undo")
async def undo_action(request: web.Request) -> web.Response:
    undone, ids = await undo.undo_action(service_of(request), id_of(request))
    daemon_of(request).try_now()
    return web.json_response({"undone": undone, "changed": ids})
