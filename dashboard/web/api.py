"""The JSON API. docs/api.md lists its routes."""

from collections.abc import Awaitable, Callable

from aiohttp import web

from scanward.daemon import corrections, editing
from scanward.daemon.core import Core
from scanward.daemon.filing import stacks
from scanward.daemon.serial import PAGE, document_json
from scanward.daemon.status import live_status
from scanward.daemon.upkeep.notify_socket import is_alive
from scanward.dashboard import reports
from scanward.dashboard.web.request import (
    DOCUMENT_PATH,
    ENGINE,
    PAGE_PATH,
    Body,
    body_of,
    core_of,
    document_of,
    place_of,
)

routes = web.RouteTableDef()

_ACTIONS: dict[str, Callable[[Core, int], Awaitable[int | None]]] = {
    "retry": editing.retry,
    "reread": editing.reread,
    "cancel": editing.cancel,
    "front": editing.move_to_front,
    "undelete": editing.undelete,
    "undo": corrections.undo,
    "join": stacks.join,
    "keep-blanks": editing.keep_blanks,
}


class _Fields(Body):
    title: str | None = None
    date: str | None = None
    sender: str | None = None


class _Text(Body):
    text: str


class _Settlement(_Text):
    start: int
    shown: str | None = None


class _Turn(Body):
    degrees: int


@routes.get("/healthz")
async def health(request: web.Request) -> web.Response:
    if not is_alive(request.app[ENGINE]):
        raise web.HTTPServiceUnavailable(text="an inbox has stopped answering.")
    return web.json_response({"ok": True})


@routes.get("/api/v1/status")
async def status(request: web.Request) -> web.Response:
    return web.json_response(live_status(request.app[ENGINE]))


@routes.post("/api/v1/{action:pause|resume}")
async def pause(request: web.Request) -> web.Response:
    core_of(request).store.ledger.set_paused(request.match_info["action"] == "pause")
    request.app[ENGINE].try_now()
    return web.json_response(live_status(request.app[ENGINE]))


@routes.post("/api/v1/retry")
async def retry_everything(request: web.Request) -> web.Response:
    core = core_of(request)
    for id in (ids := core.store.pages.documents_to_retry()):
        await editing.retry(core, id)
    request.app[ENGINE].try_now()
    return web.json_response({"retried": ids})


@routes.get("/api/v1/search")
async def search(request: web.Request) -> web.Response:
    return web.json_response(reports.search(core_of(request).store, request.query))


@routes.get("/api/v1/review")
async def review(request: web.Request) -> web.Response:
    return web.json_response(reports.review(core_of(request).store, request.query))


@routes.get("/api/v1/documents")
async def documents(request: web.Request) -> web.Response:
    return web.json_response(reports.documents(core_of(request).store, request.query, request.app[ENGINE].with_waiting))


@routes.get(DOCUMENT_PATH)
async def document(request: web.Request) -> web.Response:
    if request.query.get("pages") == "none":
        return _summary(request)
    found = document_of(request)
    return web.json_response(text="".join(document_json(found, core_of(request).store.pages.records(found.id))))


@routes.patch(DOCUMENT_PATH)
async def set_fields(request: web.Request) -> web.Response:
    fields = (await body_of(request, _Fields)).model_dump(exclude_unset=True)
    await corrections.set_fields(core_of(request), document_of(request).id, fields)
    return _summary(request)


@routes.delete(DOCUMENT_PATH)
async def delete(request: web.Request) -> web.Response:
    await editing.delete(core_of(request), document_of(request).id)
    return _summary(request)


@routes.post(DOCUMENT_PATH + f"/{{action:{'|'.join(_ACTIONS)}}}")
async def act(request: web.Request) -> web.Response:
    core, id = core_of(request), document_of(request).id
    id = await _ACTIONS[request.match_info["action"]](core, id) or id
    request.app[ENGINE].try_now()
    return web.json_response(reports.without_pages(core.store.documents.get(id)))


@routes.get(PAGE_PATH)
async def page(request: web.Request) -> web.Response:
    return _page(request)


@routes.put(PAGE_PATH + "/text")
async def set_text(request: web.Request) -> web.Response:
    await corrections.set_text(core_of(request), *place_of(request), (await body_of(request, _Text)).text)
    return _page(request)


@routes.post(PAGE_PATH + "/approve")
async def approve(request: web.Request) -> web.Response:
    await corrections.set_text(core_of(request), *place_of(request), None)
    return _page(request)


@routes.post(PAGE_PATH + "/settle")
async def settle(request: web.Request) -> web.Response:
    body = await body_of(request, _Settlement)
    await corrections.settle(core_of(request), *place_of(request), body.start, body.shown, body.text)
    return _page(request)


@routes.post(PAGE_PATH + "/rotate")
async def rotate(request: web.Request) -> web.Response:
    await corrections.rotate(core_of(request), *place_of(request), (await body_of(request, _Turn)).degrees)
    return _page(request)


@routes.post(PAGE_PATH + "/reread")
async def reread(request: web.Request) -> web.Response:
    id, number = place_of(request)
    await editing.reread(core_of(request), id, [number])
    return _page(request)


def _summary(request: web.Request) -> web.Response:
    return web.json_response(reports.without_pages(document_of(request)))


def _page(request: web.Request) -> web.Response:
    return web.json_response(body=PAGE.dump_json(core_of(request).store.pages.get(*place_of(request))))
