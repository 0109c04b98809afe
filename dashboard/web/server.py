"""One application on two listeners: the web address, which is guarded, and the Unix socket, which file modes guard."""

import asyncio
import logging
import os
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from scanward.daemon.app import Daemon
from scanward.daemon.basics.text import display_name
from scanward.daemon.model.errors import BadFile, BadValue, Forbidden, NotFound, ScanwardError, Stale, UsageError
from scanward.dashboard.api import (
    actions,
    documents,
    due,
    files,
    household,
    many,
    metrics,
    notes,
    pages,
    queue,
    review,
    rules,
    stream,
    unfiled,
    uploads,
)
from scanward.dashboard.api.credentials import Credentials
from scanward.dashboard.api.request import CREDENTIALS, DAEMON, TAIL, refuse_unknown_parameters
from scanward.dashboard.client import SOCKET, socket_path
from scanward.dashboard.logs import Tail
from scanward.dashboard.paperless import about, changing, names, reading, tasks, wire
from scanward.dashboard.web import access, front, lists, reviewing, rules_page, views
from scanward.dashboard.web.sharing import Sharing

log = logging.getLogger(__name__)

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_STATUSES: dict[type, int] = {NotFound: 404, Forbidden: 403, UsageError: 400, BadValue: 400, BadFile: 415, Stale: 409}
# An event stream never ends by itself, so a stop does not wait long for open requests.
_SHUTDOWN_SECONDS = 0.2
_API = (
    queue,
    rules,
    uploads,
    files,
    many,
    documents,
    review,
    pages,
    due,
    notes,
    household,
    actions,
    unfiled,
    stream,
    metrics,
)
_DIALECT = about, names, reading, changing, tasks


@web.middleware
async def _errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    more = {}
    try:
        return await handler(request)
    except web.HTTPError as error:
        status, message = error.status, str(error.text)
    except (ScanwardError, OSError, sqlite3.OperationalError) as error:
        status, message = _STATUSES.get(type(error), 503), str(error)
        more = {"field": error.field} if isinstance(error, BadValue) else {}
    except web.HTTPException:
        raise
    except Exception:
        log.exception("%s %s failed", request.method, request.path)
        status, message = 500, "an internal error. Please report it, with the log."
    if views.is_for_a_person(request):
        return views.render(request, "error.html", status=status, message=message)
    if wire.is_dialect(request):
        return wire.refusal(status, message, more.get("field"))
    return web.json_response({"error": message} | more, status=status)


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    for name, value in (_HEADERS | wire.HEADERS if wire.is_dialect(request) else _HEADERS).items():
        response.headers.setdefault(name, value)


def application(daemon: Daemon, tail: Tail, *, is_guarded: bool) -> web.Application:
    """Every route, behind a guard or not."""
    credentials = Credentials(daemon.service)
    guard = access.Guard(daemon.service, credentials)
    guards = [guard.check] if is_guarded else []
    app = web.Application(middlewares=[_errors, *guards, refuse_unknown_parameters, actions.name_the_action])
    app[DAEMON], app[TAIL], app[CREDENTIALS] = daemon, tail, credentials
    app.on_response_prepare.append(_add_headers)
    for module in (*_API, *_DIALECT, views, front, lists, rules_page, reviewing):
        app.add_routes(module.routes)
    app.add_routes(Sharing().routes)
    app.add_routes(guard.routes if is_guarded else [])
    return app


@asynccontextmanager
async def interfaces(daemon: Daemon) -> AsyncIterator[None]:
    """Serve the web address and the socket while this is entered."""
    config, loop = daemon.config, asyncio.get_running_loop()
    tail = Tail(lambda: loop.call_soon_threadsafe(daemon.service.events.news.fire))
    logging.getLogger("scanward").addHandler(tail)
    public = _runner(application(daemon, tail, is_guarded=True))
    try:
        await public.setup()
        await _listen(public, config.web.host, config.web.port)
        async with on_the_socket(daemon, config.state, tail):
            host, port = public.addresses[0][:2]
            for inbox in config.inbox:
                log.info("drop scans into %s", display_name(inbox.path))
            log.info("the archive is %s", display_name(config.archive))
            log.info("the web view is at http://%s:%d/", f"[{host}]" if ":" in host else host, port)
            yield
    finally:
        await public.cleanup()
        logging.getLogger("scanward").removeHandler(tail)


@asynccontextmanager
async def on_the_socket(daemon: Daemon, state: Path, tail: Tail | None = None) -> AsyncIterator[None]:
    """Serve the socket in a folder while this is entered."""
    runner = _runner(application(daemon, tail or Tail(lambda: None), is_guarded=False))
    try:
        await runner.setup()
        with socket_path(state) as path:
            await web.UnixSite(runner, path).start()
        os.chmod(state / SOCKET, 0o660)
        yield
    finally:
        (state / SOCKET).unlink(missing_ok=True)
        await runner.cleanup()


def _runner(app: web.Application) -> web.AppRunner:
    return web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=_SHUTDOWN_SECONDS)


async def _listen(runner: web.AppRunner, host: str, port: int) -> None:
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise ScanwardError(
            f"cannot listen on {host}:{port}: {reason}. Change `host` or `port` under [web]."
        ) from error
