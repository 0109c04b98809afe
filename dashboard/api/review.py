"""The API's routes for what needs the owner: unsure fields, poor scans, and the pile of paper."""

from dataclasses import asdict
from pathlib import Path

from aiohttp import web
from pydantic import Field

from scanward.daemon.export.public_json import Json
from scanward.daemon.fields.date_order import date_order
from scanward.daemon.model.errors import UsageError
from scanward.daemon.pipeline import jobs
from scanward.daemon.service import arranging, better_scans, details, looks, pile, second_copy, showing
from scanward.daemon.service.listing import single
from scanward.daemon.text.view import view_of
from scanward.dashboard.api.request import (
    DOCUMENT_PATH,
    PAGE_PATH,
    Body,
    Change,
    admins_service,
    body_of,
    daemon_of,
    id_of,
    listing_of,
    optional_body,
    place_of,
    service_of,
    status_of,
    takes,
)

routes = web.RouteTableDef()

# The fields whose values stand at a place on the page.
PLACED = ("sender", "date", "due_date", "total", "amount_due", "reference", "iban")


class _Confirmation(Change):
    fields: list[str] | None = None


class _Replacement(Change):
    better: int


class _Look(Body):
    legible: bool
    based_on: int | None = None


class _Closing(Body):
    until: str | None = None
    judged_again: list[int] = Field(default_factory=list)


class _Backup(Body):
    folder: Path | None = None


class _OwnBackup(Body):
    own_backup: bool


@routes.post(DOCUMENT_PATH + "/confirm")
async def confirm(request: web.Request) -> web.Response:
    body = await optional_body(request, _Confirmation)
    await details.confirm(service_of(request, body.based_on), id_of(request), body.fields)
    return web.json_response(await showing.document(service_of(request), id_of(request)))


@routes.get(PAGE_PATH + "/values")
@takes("field")
async def values(request: web.Request) -> web.Response:
    field = single(request.query.items(), "field")
    if field is None or field not in PLACED:
        raise UsageError(f"`field` should be one of: {', '.join(PLACED)}.")
    return web.json_response({"values": await values_on(request, *place_of(request), field)})


async def values_on(request: web.Request, id: int, number: int, field: str) -> list[Json]:
    """Every value on a page that a field could have, each with its place."""
    daemon, page = daemon_of(request), view_of(showing.layers(service_of(request), id, number))
    return list(map(asdict, await daemon.preview_pool.run(jobs.values_on, page, field, date_order(daemon.config))))


@routes.get(DOCUMENT_PATH + "/replace")
async def offers(request: web.Request) -> web.Response:
    service, id = service_of(request), id_of(request)
    better, poorer = better_scans.better_than(service, id), better_scans.poorer_than(service, id)
    return web.json_response({"better": better, "poorer": poorer})


@routes.post(DOCUMENT_PATH + "/replace")
async def replace_scan(request: web.Request) -> web.Response:
    body = await body_of(request, _Replacement)
    await arranging.replace_scan(service_of(request, body.based_on), id_of(request), body.better)
    return web.json_response(await showing.document(service_of(request), id_of(request)))


@routes.get(DOCUMENT_PATH + "/scan")
async def early_verdict(request: web.Request) -> web.Response:
    return web.json_response(better_scans.early_verdict(service_of(request), id_of(request)))


@routes.post(PAGE_PATH + "/look")
async def answer_look(request: web.Request) -> web.Response:
    body, service = await body_of(request, _Look), service_of(request)
    await looks.answer(service, *place_of(request), body.based_on, is_legible=body.legible)
    return web.json_response(showing.page(service, *place_of(request)))


@routes.get("/api/v1/pile")
@takes("arrived", "since", "until", "label")
async def sort_the_pile(request: web.Request) -> web.Response:
    return web.json_response(await pile.pile(service_of(request), listing_of(request)))


@routes.post("/api/v1/pile/close")
async def close_batch(request: web.Request) -> web.StreamResponse:
    body = await optional_body(request, _Closing)
    pile.close_batch(service_of(request), body.until, body.judged_again)
    return await sort_the_pile(request)


@routes.post("/api/v1/backed-up")
async def notice_backup(request: web.Request) -> web.Response:
    admins_service(request)
    await second_copy.notice_backup(daemon_of(request).service, (await optional_body(request, _Backup)).folder)
    return web.json_response(status_of(request))


@routes.put("/api/v1/own-backup")
async def set_own_backup(request: web.Request) -> web.Response:
    await second_copy.set_own_backup(admins_service(request), (await body_of(request, _OwnBackup)).own_backup)
    return web.json_response(status_of(request))
