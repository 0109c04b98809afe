"""The API's routes for the daemon and for documents. docs/api.md lists them."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from aiohttp import web
from pydantic import Field

from scanward.daemon.export.public_json import Json, describe_change
from scanward.daemon.model.errors import BadFile, BadValue, UsageError
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.splitting import heads_in
from scanward.daemon.service import (
    arranging,
    corrections,
    details,
    questions,
    rereading,
    showing,
    stacks,
    trash,
    undo,
)
from scanward.daemon.service.core import Service
from scanward.daemon.service.listing import PARAMETERS, single
from scanward.dashboard.api.request import (
    DOCUMENT_PATH,
    Body,
    Change,
    ChangeOfMany,
    body_of,
    daemon_of,
    id_of,
    listing_of,
    optional_body,
    outcome,
    service_of,
    takes,
)

routes = web.RouteTableDef()

_ACTIONS: dict[str, Callable[[Service, int], Awaitable[int | None]]] = {
    "retry": rereading.retry,
    "reread": rereading.reread,
    "cancel": rereading.cancel,
    "front": rereading.move_to_front,
    "undelete": trash.undelete,
    "join": stacks.join,
    "accept": corrections.accept_scan,
    "relook": details.look_again,
    "keep-blanks": details.keep_blanks,
}


class _Details(Body):
    title: str | None = None
    date: str | None = None
    sender: str | None = None
    kind: str | None = None
    total: str | float | None = None
    amount_due: str | float | None = None
    payment_means: str | None = None
    payment_reference: str | None = None
    payee: str | None = None
    currency: str | None = None
    reference: str | None = None
    due_date: str | None = None
    iban: str | None = None
    addressee: str | None = None
    period_start: str | None = None
    period_end: str | None = None
    keep: bool | None = None
    labels: list[str] | None = None
    paid: bool | None = None
    owner: str | None = None
    custom: dict[str, str | int | float | None] | None = None


class _DetailsOfOne(_Details, Change):
    pass


class _DetailsOfMany(_Details, ChangeOfMany):
    add_labels: list[str] = Field(default_factory=list)
    remove_labels: list[str] = Field(default_factory=list)


class _Password(Change):
    password: str = Field(max_length=1024)


class _Renaming(Body):
    old: str
    new: str


class _Merge(ChangeOfMany):
    duplex: bool = False
    one_paper: bool = False


class _Split(Change):
    before: list[int]


class _Order(Change):
    pages: list[int]


@routes.get("/api/v1/search")
@takes(*PARAMETERS)
async def search(request: web.Request) -> web.Response:
    return web.json_response(questions.search(service_of(request), listing_of(request)))


@routes.get("/api/v1/review")
@takes("limit", "offset")
async def review(request: web.Request) -> web.Response:
    return web.json_response(questions.review(service_of(request), listing_of(request)))


@routes.get("/api/v1/documents")
@takes(*PARAMETERS)
async def documents(request: web.Request) -> web.Response:
    return web.json_response(await questions.documents(service_of(request), listing_of(request)))


@routes.patch("/api/v1/documents")
async def set_details_of_many(request: web.Request) -> web.Response:
    body = await body_of(request, _DetailsOfMany)
    given = body.model_dump(exclude_unset=True, include=set(_Details.model_fields))
    service = service_of(request, body.based_on)
    changed = await details.set_details(service, body.ids, given, body.add_labels, body.remove_labels)
    return web.json_response({"documents": await _as_changed(request, body.ids)} | outcome(request, changed))


@routes.get("/api/v1/{group:senders|labels|kinds|names}")
async def names(request: web.Request) -> web.Response:
    found, group = questions.names(service_of(request)), request.match_info["group"]
    return web.json_response(found if group == "names" else {group: found[group]})


@routes.post("/api/v1/{what:sender|label}s/rename")
async def rename(request: web.Request) -> web.Response:
    body = await body_of(request, _Renaming)
    ids = await details.rename(service_of(request), request.match_info["what"], body.old, body.new)
    return web.json_response({"ids": ids} | outcome(request, ids))


@routes.get(DOCUMENT_PATH + "/same-source")
async def same_source(request: web.Request) -> web.Response:
    service = service_of(request)
    ids = details.same_source(service, id_of(request))
    return web.json_response({"ids": ids, "headings": [service.document(id).heading for id in ids]})


@routes.post(DOCUMENT_PATH + "/same-source")
async def apply_to_source(request: web.Request) -> web.Response:
    service = service_of(request, (await optional_body(request, Change)).based_on)
    return web.json_response({"ids": await details.apply_to_source(service, id_of(request))})


@routes.post("/api/v1/documents/merge")
async def merge(request: web.Request) -> web.Response:
    body = await body_of(request, _Merge)
    service = service_of(request, body.based_on)
    id = await arranging.merge(service, body.ids, is_duplex=body.duplex, is_one_paper=body.one_paper)
    return await _summary(request, id)


@routes.get(DOCUMENT_PATH)
@takes("pages")
async def document(request: web.Request) -> web.Response:
    found = await showing.document(service_of(request), id_of(request))
    if pages := single(request.query.items(), "pages"):
        if pages != "none":
            raise UsageError("`pages` can only be `none`.")
        return web.json_response(found)
    return web.json_response(text="".join(showing.with_pages(service_of(request), found)))


@routes.patch(DOCUMENT_PATH)
async def set_details(request: web.Request) -> web.Response:
    body = await body_of(request, _DetailsOfOne)
    given = body.model_dump(exclude_unset=True, exclude={"based_on"})
    await details.set_details(service_of(request, body.based_on), [id_of(request)], given)
    if "kind" in given:
        await daemon_of(request).until_fields_are_found(id_of(request))
    return web.json_response((await _as_changed(request, [id_of(request)]))[0])


@routes.delete(DOCUMENT_PATH)
async def delete(request: web.Request) -> web.Response:
    id, body = id_of(request), await optional_body(request, Change)
    await trash.delete(service_of(request, body.based_on), id)
    return await _summary(request, more={"kept": showing.shared_files(service_of(request), [id])})


@routes.post(DOCUMENT_PATH + f"/{{action:{'|'.join(_ACTIONS)}}}")
async def act(request: web.Request) -> web.Response:
    service = service_of(request, (await optional_body(request, Change)).based_on)
    other_id = await _ACTIONS[request.match_info["action"]](service, id_of(request))
    daemon_of(request).try_now()
    return await _summary(request, other_id)


@routes.post(DOCUMENT_PATH + "/unlock")
async def unlock(request: web.Request) -> web.Response:
    body = await body_of(request, _Password)
    service = service_of(request, body.based_on)
    original = await service.original(id_of(request), service.document(id_of(request)).files.original)
    try:
        await daemon_of(request).preview_pool.run(jobs.survey, replace(original, passwords=(body.password,)))
    except BadFile:
        raise BadValue("password", "that password does not open it.") from None
    await rereading.retry_with_password(service, id_of(request), body.password)
    return await _summary(request)


@routes.post(DOCUMENT_PATH + "/undo")
async def take_back(request: web.Request) -> web.Response:
    service = service_of(request, (await optional_body(request, Change)).based_on)
    undone = await undo.undo(service, id_of(request))
    return await _summary(request, more={"undone": describe_change(undone)})


@routes.post(DOCUMENT_PATH + "/split")
async def split(request: web.Request) -> web.Response:
    body = await body_of(request, _Split)
    ids = await arranging.split(service_of(request, body.based_on), id_of(request), body.before)
    found = await _as_changed(request, ids)
    return web.json_response(found[0] | {"ids": ids, "documents": found})


@routes.get(DOCUMENT_PATH + "/split")
async def propose_splits(request: web.Request) -> web.Response:
    service = service_of(request)
    heads = await heads_in(service, daemon_of(request).preview_pool, service.document(id_of(request)).id)
    return web.json_response({"before": [each.page for each in heads[1:] if each.may_begin]})


@routes.get(DOCUMENT_PATH + "/parts")
async def other_parts(request: web.Request) -> web.Response:
    return web.json_response({"documents": showing.other_parts(service_of(request), id_of(request))})


@routes.get(DOCUMENT_PATH + "/originals")
async def originals(request: web.Request) -> web.Response:
    service, id = service_of(request), id_of(request)
    return web.json_response({"originals": showing.originals(service, id), "set_aside": showing.set_aside(service, id)})


@routes.put(DOCUMENT_PATH + "/order")
async def reorder(request: web.Request) -> web.Response:
    body = await body_of(request, _Order)
    await arranging.reorder(service_of(request, body.based_on), id_of(request), body.pages)
    return await _summary(request)


@routes.get(DOCUMENT_PATH + "/tables")
async def tables(request: web.Request) -> web.Response:
    return web.json_response(showing.tables(service_of(request), id_of(request)))


async def _as_changed(request: web.Request, ids: list[int]) -> list[Json]:
    """Documents that the user has just changed, and may have given away by that."""
    service = daemon_of(request).service
    return await questions.as_they_stand(service, map(service.document, ids))


async def _summary(request: web.Request, id: int | None = None, more: Json | None = None) -> web.Response:
    """Answer with a document without its pages: the one with this id, or else the one that the path names."""
    return web.json_response(await showing.document(service_of(request), id or id_of(request)) | (more or {}))
