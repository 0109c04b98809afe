"""Server-sent events. A quiet daemon sends nothing but a rare comment, which keeps proxies from hanging up."""

import asyncio
import json
import time
from contextlib import suppress

from aiohttp import web

from scanward.dashboard.web.request import TAIL, parts_of, status_of

routes = web.RouteTableDef()

_SHORTEST_GAP_SECONDS = 0.25
_KEEP_ALIVE_SECONDS = 50


def _event(kind: str, data: object) -> str:
    return f"event: {kind}\ndata: {json.dumps(data)}\n\n"


@routes.get("/api/v1/events", allow_head=False)
async def events(request: web.Request) -> web.StreamResponse:
    parts = parts_of(request)
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"})
    await response.prepare(request)
    news, said, logged = parts.events.news, None, 0
    with parts.events.subscription() as subscription, suppress(ConnectionError):
        while True:
            seen, started, message = news.version, time.monotonic(), ""
            if (status := status_of(request)) != said:
                message, said = _event("status", status), status
            if subscription.documents:
                message += _event("documents", {"changed": sorted(subscription.documents)})
                subscription.documents.clear()
            if "logs" in request.query and (lines := request.app[TAIL].after(logged)):
                message, logged = message + _event("log", {"lines": lines}), lines[-1]["number"]
            await response.write((message or ":\n\n").encode())
            await asyncio.sleep(max(_SHORTEST_GAP_SECONDS, 20 * min(time.monotonic() - started, 0.1)))
            await news.wait(seen, _KEEP_ALIVE_SECONDS)
    return response
