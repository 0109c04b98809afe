"""The API's routes for one page."""

from aiohttp import web

from scanward.daemon.service import corrections, rereading, showing
from scanward.daemon.service.core import Service
from scanward.dashboard.api.request import (
    PAGE_PATH,
    Body,
    body_of,
    optional_body,
    place_of,
    service_of,
)

routes = web.RouteTableDef()


class _PageChange(Body):
    """`based_on` is the page's version, and `based_on_document` its document's."""

    based_on: int | None = None
    based_on_document: int | None = None


class _Text(_PageChange):
    text: str


class _Settlement(_Text):
    start: int
    shown: str | None = None


class _Word(_Text):
    start: int
    end: int


class _Photo(_PageChange):
    plain: bool


class _Turn(_PageChange):
    degrees: int


@routes.get(PAGE_PATH)
async def page(request: web.Request) -> web.Response:
    return _page(request)


@routes.put(PAGE_PATH + "/text")
async def set_text(request: web.Request) -> web.Response:
    body = await body_of(request, _Text)
    await corrections.set_text(_service(request, body), *place_of(request), body.text, body.based_on)
    return _page(request)


@routes.put(PAGE_PATH + "/word")
async def set_word(request: web.Request) -> web.Response:
    body = await body_of(request, _Word)
    await corrections.set_word(
        _service(request, body), *place_of(request), body.start, body.end, body.text, body.based_on
    )
    return _page(request)


@routes.post(PAGE_PATH + "/approve")
async def approve(request: web.Request) -> web.Response:
    body = await optional_body(request, _PageChange)
    await corrections.approve(_service(request, body), *place_of(request), body.based_on)
    return _page(request)


@routes.post(PAGE_PATH + "/settle")
async def settle(request: web.Request) -> web.Response:
    body = await body_of(request, _Settlement)
    await corrections.settle(
        _service(request, body),
        *place_of(request),
        body.start,
        body.shown,
        body.text,
        body.based_on,
    )
    return _page(request)


@routes.post(PAGE_PATH + "/rotate")
async def rotate(request: web.Request) -> web.Response:
    body = await body_of(request, _Turn)
    await corrections.rotate(_service(request, body), *place_of(request), body.degrees, body.based_on)
    return _page(request)


@routes.post(PAGE_PATH + "/photo")
async def photo(request: web.Request) -> web.Response:
    body = await body_of(request, _Photo)
    await corrections.set_plain(_service(request, body), *place_of(request), body.plain, body.based_on)
    return _page(request)


@routes.post(PAGE_PATH + "/reread")
async def reread(request: web.Request) -> web.Response:
    body = await optional_body(request, _PageChange)
    id, number = place_of(request)
    await rereading.reread(_service(request, body), id, [number])
    return _page(request)


def _service(request: web.Request, body: _PageChange) -> Service:
    return service_of(request, body.based_on_document)


def _page(request: web.Request) -> web.Response:
    return web.json_response(showing.page(service_of(request), *place_of(request)))
