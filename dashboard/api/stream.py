"""Server-sent events. A quiet daemon sends nothing but a rare comment, which keeps proxies from hanging up."""

import asyncio
import json
import time
from contextlib import suppress
from datetime import date

from aiohttp import web

from scanward.daemon.service import questions
from scanward.dashboard.api.request import (
    CREDENTIALS,
    IDENTITY,
    TAIL,
    daemon_of,
    service_of,
    status_of,
    takes,
)

routes = web.RouteTableDef()

_SHORTEST_GAP_SECONDS = 0.25
# After each message the stream rests this many times as long as that took, so it cannot crowd out the work.
_REST_FACTOR = 20
_LONGEST_GAP_SECONDS = 2.0
_KEEP_ALIVE_SECONDS = 50


def _event(kind: str, data: object) -> str:
    return f"event: {kind}\ndata: {json.dumps(data)}\n\n"


@routes.get("/api/v1/events", allow_head=False)
@takes("logs")
async def events(request: web.Request) -> web.StreamResponse:
    daemon, service, identity = daemon_of(request), service_of(request), request.get(IDENTITY)
    has_logs = "logs" in request.query and service.user is None  # the log names everyone's files
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"})
    await response.prepare(request)
    news = daemon.service.events.news
    last_status = None
    last_log_line = 0
    day = date.today()
    with daemon.service.events.subscription() as subscription, suppress(ConnectionError):
        while identity is None or request.app[CREDENTIALS].is_current(identity):
            seen = news.version
            started = time.monotonic()
            message = ""
            status = status_of(request)
            if status != last_status:
                message += _event("status", status)
                last_status = status
            changed = questions.visible_among(service, subscription.documents)
            # On a new day no document has changed, but "in 1 day" has.
            if changed or day != date.today():
                day = date.today()
                message += _event("documents", {"changed": changed})
            subscription.documents.clear()
            if has_logs and (lines := request.app[TAIL].after(last_log_line)):
                message += _event("log", {"lines": lines})
                last_log_line = lines[-1]["number"]
            await response.write((message or ":\n\n").encode())
            rest = min(_REST_FACTOR * (time.monotonic() - started), _LONGEST_GAP_SECONDS)
            await asyncio.sleep(max(_SHORTEST_GAP_SECONDS, rest))
            await news.wait(seen, _KEEP_ALIVE_SECONDS)
    return response
