"""The API's routes for the daemon and for documents. docs/api.md lists them."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import asdict

from aiohttp import web
from pydantic import Field

from scanward.daemon.export.json_format import document_data
from scanward.daemon.fields.date_order import date_order
from scanward.daemon.inference.programs import cards_for_reading
from scanward.daemon.library import arranging, details, repair, rereading, stacks, trash, undo
from scanward.daemon.library.library import Library
from scanward.daemon.library.listing import PARAMETERS, single
from scanward.daemon.once import until_filed
from scanward.daemon.pipeline import jobs
from scanward.daemon.records.errors import UsageError
from scanward.dashboard import reports, wording
from scanward.dashboard.reports import Json
from scanward.dashboard.web.request import (
    DOCUMENT_PATH,
    Body,
    Change,
    ChangeOfMany,
    body_of,
    document_of,
    library_of,
    listing_of,
    live_document,
    live_standing,
    optional_body,
    parts_of,
    status_of,
    takes,
)

routes = web.RouteTableDef()

_PAGES_AT_ONCE = 20
_ACTIONS: dict[str, Callable[[Library, int], Awaitable[int | None]]] = {
    "retry": rereading.retry,
    "reread": rereading.reread,
    "cancel": rereading.cancel,
    "front": rereading.move_to_front,
    "undelete": trash.undelete,
    "undo": undo.undo,
    "join": stacks.join,
    "keep-blanks": details.keep_blanks,
}


class _Details(Body):
    title: str | None = None
    date: str | None = None
    sender: str | None = None
    kind: str | None = None
    total: str | float | None = None
    currency: str | None = None
    reference: str | None = None
    due_date: str | None = None
    iban: str | None = None
    labels: list[str] | None = None


class _DetailsOfOne(_Details, Change):
    pass


class _DetailsOfMany(_Details, ChangeOfMany):
    add_labels: list[str] = Field(default_factory=list)
    remove_labels: list[str] = Field(default_factory=list)


class _Renaming(Body):
    old: str
    new: str


class _Ids(Body):
    ids: list[int]


class _Merge(ChangeOfMany):
    duplex: bool = False


class _Split(Change):
    before: list[int]


class _Order(Change):
    pages: list[int]


@routes.get("/healthz")
async def health(request: web.Request) -> web.Response:
    if not all(watcher.is_alive for watcher in parts_of(request).watchers):
        raise web.HTTPServiceUnavailable(text="an inbox has stopped answering.")
    return web.json_response({"ok": True})


@routes.get("/api/v1/status")
async def status(request: web.Request) -> web.Response:
    return web.json_response(status_of(request))


@routes.get("/api/v1/devices")
async def devices(request: web.Request) -> web.Response:
    cards = await asyncio.to_thread(cards_for_reading, parts_of(request).config)
    return web.json_response({"gpus": [asdict(card) for card in cards]})


@routes.post("/api/v1/{action:pause|resume}")
async def pause(request: web.Request) -> web.Response:
    parts_of(request).store.ledger.set_paused(request.match_info["action"] == "pause")
    parts_of(request).try_now()
    return web.json_response(status_of(request))


@routes.post("/api/v1/retry")
async def retry_everything(request: web.Request) -> web.Response:
    ids = parts_of(request).store.pages.documents_to_retry()
    for id in ids:
        await rereading.retry(library_of(request), id)
    parts_of(request).try_now()
    return web.json_response({"retried": ids})


@routes.post("/api/v1/refile")
async def refile(request: web.Request) -> web.Response:
    ids = (await body_of(request, _Ids)).ids
    await repair.refile(library_of(request), ids)
    parts_of(request).try_now()
    await until_filed(parts_of(request), ids)
    return web.json_response({"refiled": ids})


@routes.get("/api/v1/search")
@takes(*PARAMETERS)
async def search(request: web.Request) -> web.Response:
    return web.json_response(reports.search(parts_of(request).store, listing_of(request)))


@routes.get("/api/v1/review")
@takes("limit", "offset")
async def review(request: web.Request) -> web.Response:
    return web.json_response(reports.review(parts_of(request).store, listing_of(request)))


@routes.get("/api/v1/documents")
@takes(*PARAMETERS)
async def documents(request: web.Request) -> web.Response:
    live = await live_standing(request)
    return web.json_response(reports.documents(parts_of(request).store, listing_of(request), live))


@routes.patch("/api/v1/documents")
async def set_details_of_many(request: web.Request) -> web.Response:
    body = await body_of(request, _DetailsOfMany)
    given = body.model_dump(exclude_unset=True, include=set(_Details.model_fields))
    await details.set_details(library_of(request, body.based_on), body.ids, given, body.add_labels, body.remove_labels)
    changed = [parts_of(request).store.documents.get(id) for id in body.ids]
    return web.json_response({"documents": [document_data(each) for each in changed]})


@routes.get("/api/v1/{group:senders|labels|kinds|names}")
async def names(request: web.Request) -> web.Response:
    found, group = reports.names(parts_of(request).store), request.match_info["group"]
    return web.json_response(found if group == "names" else {group: found[group]})


@routes.post("/api/v1/{what:sender|label}s/rename")
async def rename(request: web.Request) -> web.Response:
    body = await body_of(request, _Renaming)
    ids = await details.rename(library_of(request), request.match_info["what"], body.old, body.new)
    return web.json_response({"ids": ids})


@routes.get(DOCUMENT_PATH + "/same-source")
async def same_source(request: web.Request) -> web.Response:
    return web.json_response({"ids": details.same_source(parts_of(request).store, document_of(request).id)})


@routes.post(DOCUMENT_PATH + "/same-source")
async def apply_to_source(request: web.Request) -> web.Response:
    library = library_of(request, (await optional_body(request, Change)).based_on)
    return web.json_response({"ids": await details.apply_to_source(library, document_of(request).id)})


@routes.post("/api/v1/documents/merge")
async def merge(request: web.Request) -> web.Response:
    body = await body_of(request, _Merge)
    library = library_of(request, body.based_on)
    return _summary(request, await arranging.merge(library, body.ids, is_duplex=body.duplex))


@routes.get(DOCUMENT_PATH)
@takes("pages")
async def document(request: web.Request) -> web.Response:
    found = await live_document(request)
    if pages := single(request.query.items(), "pages"):
        if pages != "none":
            raise UsageError("`pages` can only be `none`.")
        return web.json_response(document_data(found))
    return web.json_response(text="".join(parts_of(request).store.json_of(found)))


@routes.patch(DOCUMENT_PATH)
async def set_details(request: web.Request) -> web.Response:
    body = await body_of(request, _DetailsOfOne)
    given = body.model_dump(exclude_unset=True, exclude={"based_on"})
    await details.set_details(library_of(request, body.based_on), [document_of(request).id], given)
    return _summary(request)


@routes.delete(DOCUMENT_PATH)
async def delete(request: web.Request) -> web.Response:
    id, body = document_of(request).id, await optional_body(request, Change)
    await trash.delete(library_of(request, body.based_on), id)
    return _summary(request, more={"kept": reports.kept_files(parts_of(request).store, id)})


@routes.post(DOCUMENT_PATH + f"/{{action:{'|'.join(_ACTIONS)}}}")
async def act(request: web.Request) -> web.Response:
    library = library_of(request, (await optional_body(request, Change)).based_on)
    action, document = request.match_info["action"], document_of(request)
    undone = wording.undo_of(document_data(document)) if action == "undo" else None
    other_id = await _ACTIONS[action](library, document.id)
    parts_of(request).try_now()
    return _summary(request, other_id, {"undone": undone} if undone else {})


@routes.post(DOCUMENT_PATH + "/split")
async def split(request: web.Request) -> web.Response:
    document = document_of(request)
    body = await body_of(request, _Split)
    ids = await arranging.split(library_of(request, body.based_on), document.id, body.before)
    found = [document_data(parts_of(request).store.documents.get(id)) for id in ids]
    return web.json_response(found[0] | {"ids": ids, "documents": found})


@routes.get(DOCUMENT_PATH + "/split")
async def propose_splits(request: web.Request) -> web.Response:
    parts, id = parts_of(request), document_of(request).id
    with_text = [page.number for page in parts.store.pages.summaries(id) if page.verdict not in (None, "blank")]
    numbers = with_text[1:]  # the first starts a document anyway
    starts = []
    for at in range(0, len(numbers), _PAGES_AT_ONCE):
        pages = [parts.store.pages.view(id, number) for number in numbers[at : at + _PAGES_AT_ONCE]]
        starts += await parts.preview_pool.run(jobs.first_pages, pages, date_order(parts.config))
    return web.json_response({"before": starts})


@routes.get(DOCUMENT_PATH + "/parts")
async def other_parts(request: web.Request) -> web.Response:
    return web.json_response(reports.other_parts(parts_of(request).store, document_of(request).id))


@routes.put(DOCUMENT_PATH + "/order")
async def reorder(request: web.Request) -> web.Response:
    document = document_of(request)
    body = await body_of(request, _Order)
    await arranging.reorder(library_of(request, body.based_on), document.id, body.pages)
    return _summary(request)


@routes.get(DOCUMENT_PATH + "/tables")
async def tables(request: web.Request) -> web.Response:
    return web.json_response(reports.tables(parts_of(request).store, document_of(request).id))


def _summary(request: web.Request, id: int | None = None, more: Json | None = None) -> web.Response:
    """Answer with a document without its pages: the one with this id, or else the one that the path names."""
    document = parts_of(request).store.documents.get(id) if id else document_of(request)
    return web.json_response(document_data(document) | (more or {}))
