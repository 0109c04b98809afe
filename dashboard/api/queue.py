"""The routes by which the daemon and its queue are watched and steered."""

import asyncio
from dataclasses import asdict

from aiohttp import web

from scanward.daemon.inference.programs import cards_for_reading
from scanward.daemon.service import details, questions, refusals, renaming, repair, rereading
from scanward.daemon.service.listing import MAX_LIMIT
from scanward.daemon.system.work_list import all_work
from scanward.dashboard.api.request import (
    Body,
    admins_service,
    body_of,
    daemon_of,
    listing_of,
    service_of,
    status_of,
    takes,
)

routes = web.RouteTableDef()


class _Refiling(Body):
    ids: list[int]
    rename: bool = False


@routes.get("/healthz")
async def health(request: web.Request) -> web.Response:
    if not all(watcher.is_alive for watcher in daemon_of(request).watchers):
        raise web.HTTPServiceUnavailable(text="an inbox has stopped answering.")
    return web.json_response({"ok": True})


@routes.get("/api/v1/status")
async def status(request: web.Request) -> web.Response:
    return web.json_response(status_of(request))


@routes.get("/api/v1/work")
@takes("limit", "offset")
async def work(request: web.Request) -> web.Response:
    store, listing = service_of(request).store, listing_of(request)
    count = sum(store.queue.counts().values()) + store.queue.count_failed()
    rows = all_work(store, daemon_of(request).pipeline, listing.limit or MAX_LIMIT, listing.offset)
    return web.json_response({"work": rows, "count": count})


@routes.get("/api/v1/devices")
async def devices(request: web.Request) -> web.Response:
    cards = await asyncio.to_thread(cards_for_reading, admins_service(request).config)
    return web.json_response({"gpus": [asdict(card) for card in cards]})


@routes.post("/api/v1/servers/{role}/{action:restart|unload}")
async def steer_server(request: web.Request) -> web.Response:
    admins_service(request)
    lane = daemon_of(request).pipeline.lane_of(request.match_info["role"])
    # A server that is half started would be killed again if the client went away.
    await asyncio.shield(lane.restart() if request.match_info["action"] == "restart" else lane.unload())
    return web.json_response(status_of(request))


@routes.post("/api/v1/{action:pause|resume}")
async def pause(request: web.Request) -> web.Response:
    rereading.set_paused(admins_service(request), request.match_info["action"] == "pause")
    daemon_of(request).try_now()
    return web.json_response(status_of(request))


@routes.post("/api/v1/retry")
async def retry_everything(request: web.Request) -> web.Response:
    ids = await rereading.retry_all(service_of(request))
    daemon_of(request).try_now()
    return web.json_response({"retried": ids})


@routes.delete("/api/v1/refused")
async def forget_refused(request: web.Request) -> web.Response:
    refusals.clear(service_of(request))
    return web.json_response(status_of(request))


@routes.post("/api/v1/relook")
async def look_again_at_all(request: web.Request) -> web.Response:
    return web.json_response({"ids": await details.look_again_at_all(service_of(request))})


@routes.get("/api/v1/refile")
async def planned_moves(request: web.Request) -> web.Response:
    service = admins_service(request)
    moves = renaming.planned_moves(service, questions.every_document(service))
    return web.json_response({"moves": [move._asdict() for move in moves]})


@routes.post("/api/v1/refile")
async def refile(request: web.Request) -> web.Response:
    service, body = admins_service(request), await body_of(request, _Refiling)
    await repair.refile(service, body.ids, rename=body.rename)
    daemon_of(request).try_now()
    await daemon_of(request).pipeline.until_filed(body.ids)
    return web.json_response({"refiled": body.ids})
