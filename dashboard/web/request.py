"""What a handler takes from its request."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from scanward.daemon.library.library import Library
from scanward.daemon.library.listing import Listing, flag, require_known
from scanward.daemon.parts import Parts
from scanward.daemon.records.document import Document
from scanward.daemon.records.errors import UsageError
from scanward.daemon.system.status import Status, live_status
from scanward.dashboard import reports
from scanward.dashboard.logs import Tail

PARTS = web.AppKey("parts", Parts)
TAIL = web.AppKey("tail", Tail)
_PARAMETERS: dict[Handler, tuple[str, ...]] = {}

DOCUMENT_PATH = "/api/v1/documents/{id:[0-9]{1,30}}"
PAGE_PATH = DOCUMENT_PATH + "/pages/{number:[0-9]{1,30}}"


class Body(BaseModel):
    """A request's JSON, in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid")


class Change(Body):
    """`based_on` is the version of the document that the sender saw."""

    based_on: int | None = None


class ChangeOfMany(Body):
    """`based_on` has the versions that the sender saw, by id."""

    ids: list[int]
    based_on: dict[int, int] = Field(default_factory=dict)


Shape = TypeVar("Shape", bound=Body)


def takes(*names: str) -> Callable[[Handler], Handler]:
    """Name the query parameters of one of the API's routes. Any other is refused."""

    def note(handler: Handler) -> Handler:
        _PARAMETERS[handler] = names
        return handler

    return note


@web.middleware
async def refuse_unknown_parameters(request: web.Request, handler: Handler) -> web.StreamResponse:
    """A filter that was ignored would widen the answer."""
    if request.path.startswith("/api/") and not request.match_info.http_exception:
        require_known(list(request.query), _PARAMETERS.get(request.match_info.handler, ()))
    return await handler(request)


def listing_of(request: web.Request) -> Listing:
    """What the query string asks for."""
    return Listing.parse(request.query.items())


def parts_of(request: web.Request) -> Parts:
    """The running daemon."""
    return request.app[PARTS]


def status_of(request: web.Request) -> Status:
    """How the daemon and the queue stand at this moment."""
    parts = parts_of(request)
    return live_status(parts.config, parts.store, parts.pipeline, parts.watchers, parts.mailboxes)


def document_of(request: web.Request) -> Document:
    """The document that the path names."""
    parts = parts_of(request)
    document = parts.store.documents.get(int(request.match_info["id"]))
    return parts.pipeline.with_waiting([document])[0]


def place_of(request: web.Request) -> tuple[int, int]:
    """A document's id and a page's number."""
    return document_of(request).id, int(request.match_info["number"])


async def body_of(request: web.Request, shape: type[Shape]) -> Shape:
    """The request's JSON, checked against a shape."""
    try:
        return shape.model_validate_json(await request.read())
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "the body"
        raise UsageError(f"{place}: {problem['msg']}") from error


async def optional_body(request: web.Request, shape: type[Shape]) -> Shape:
    """For a change that needs no body, and ignores one that names no version."""
    return await body_of(request, shape) if b'"based_on' in await request.read() else shape()


def library_of(request: web.Request, based_on: int | dict[int, int] | None = None) -> Library:
    """What carries out the owner's changes. A single version is that of the document that the path names."""
    if isinstance(based_on, int):
        based_on = {int(request.match_info["id"]): based_on}
    return parts_of(request).library.based_on(based_on or {})


async def live_standing(request: web.Request) -> Callable[[list[Document]], list[Document]]:
    """A function that gives documents their present standing. With the archive absent, no paper is safe to shred."""
    parts = parts_of(request)
    is_present = await asyncio.to_thread(parts.archive.is_present)

    def live(documents: list[Document]) -> list[Document]:
        if not is_present:
            is_keep = flag(request.query.items(), "keep")
            documents = reports.without_archive(documents, parts.archive, lists_paper_to_keep=is_keep)
        return parts.pipeline.with_waiting(documents)

    return live


async def live_document(request: web.Request) -> Document:
    """The document that the path names, as it stands at this moment."""
    live = await live_standing(request)
    return live([document_of(request)])[0]
