"""The route for Prometheus."""

from aiohttp import web

from scanward.dashboard.api.request import admins_service, daemon_of

routes = web.RouteTableDef()


@routes.get("/metrics")
async def metrics(request: web.Request) -> web.Response:
    from scanward.dashboard.api import collector  # most daemons are never asked, and need not hold its library

    body = collector.metrics_of(daemon_of(request), admins_service(request))
    return web.Response(body=body, headers={"Content-Type": collector.CONTENT_TYPE})
