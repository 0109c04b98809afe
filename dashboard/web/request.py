"""What a handler takes from its request."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from aiohttp import web
from pydantic import BaseModel, ConfigDict, ValidationError

from scanward.daemon.library.library import Library
from scanward.daemon.parts import Parts
from scanward.daemon.records.document import Document
from scanward.daemon.records.errors import UsageError
from scanward.daemon.system.status import Status, live_status
from scanward.dashboard import reports
from scanward.dashboard.logs import Tail

PARTS = web.AppKey("parts", Parts)
TAIL = web.AppKey("tail", Tail)

DOCUMENT_PATH = "/api/v1/documents/{id:[0-9]{1,30}}"
PAGE_PATH = DOCUMENT_PATH + "/pages/{number:[0-9]{1,30}}"


class Body(BaseModel):
    """A request's JSON, in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid")


Shape = TypeVar("Shape", bound=Body)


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


def library_of(request: web.Request) -> Library:
    """What carries out the owner's changes."""
    return parts_of(request).library


async def live_standing(request: web.Request) -> Callable[[list[Document]], list[Document]]:
    """A function that gives documents their present standing. With the archive absent, no paper is safe to shred."""
    parts = parts_of(request)
    is_present = await asyncio.to_thread(parts.archive.is_present)

    def live(documents: list[Document]) -> list[Document]:
        if not is_present:
            documents = reports.without_archive(documents, parts.archive, request.query)
        return parts.pipeline.with_waiting(documents)

    return live


async def live_document(request: web.Request) -> Document:
    """The document that the path names, as it stands at this moment."""
    live = await live_standing(request)
    return live([document_of(request)])[0]
