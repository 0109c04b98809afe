"""The API's routes for one page."""

from aiohttp import web

from scanward.daemon.basics.markup import escape
from scanward.daemon.basics.text import one_line
from scanward.daemon.library import corrections, rereading
from scanward.daemon.library.library import Library
from scanward.daemon.records.errors import UsageError
from scanward.dashboard.web.request import (
    PAGE_PATH,
    Body,
    body_of,
    library_of,
    optional_body,
    parts_of,
    place_of,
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
    await corrections.set_text(_library(request, body), *place_of(request), body.text, body.based_on)
    return _page(request)


@routes.put(PAGE_PATH + "/word")
async def set_word(request: web.Request) -> web.Response:
    body = await body_of(request, _Word)
    page = parts_of(request).store.pages.view(*place_of(request))
    if not 0 <= body.start <= body.end <= len(page.text):
        raise UsageError("`start` and `end` should be a span of the page's text.")
    text = page.text[: body.start] + escape(one_line(body.text)) + page.text[body.end :]
    based_on = page.version if body.based_on is None else body.based_on
    await corrections.set_text(_library(request, body), *place_of(request), text, based_on)
    return _page(request)


@routes.post(PAGE_PATH + "/approve")
async def approve(request: web.Request) -> web.Response:
    body = await optional_body(request, _PageChange)
    await corrections.approve(_library(request, body), *place_of(request), body.based_on)
    return _page(request)


@routes.post(PAGE_PATH + "/settle")
async def settle(request: web.Request) -> web.Response:
    body = await body_of(request, _Settlement)
    await corrections.settle(
        _library(request, body),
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
    await corrections.rotate(_library(request, body), *place_of(request), body.degrees, body.based_on)
    return _page(request)


@routes.post(PAGE_PATH + "/photo")
async def photo(request: web.Request) -> web.Response:
    body = await body_of(request, _Photo)
    await corrections.set_plain(_library(request, body), *place_of(request), body.plain, body.based_on)
    return _page(request)


@routes.post(PAGE_PATH + "/reread")
async def reread(request: web.Request) -> web.Response:
    body = await optional_body(request, _PageChange)
    id, number = place_of(request)
    await rereading.reread(_library(request, body), id, [number])
    return _page(request)


def _library(request: web.Request, body: _PageChange) -> Library:
    return library_of(request, body.based_on_document)


def _page(request: web.Request) -> web.Response:
    return web.json_response(text=parts_of(request).store.pages.record(*place_of(request)))
