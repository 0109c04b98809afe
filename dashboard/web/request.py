"""What a handler takes from its request."""

from typing import TypeVar

from aiohttp import web
from pydantic import BaseModel, ConfigDict, ValidationError

from scanward.daemon.core import Core
from scanward.daemon.engine import Engine
from scanward.daemon.errors import UsageError
from scanward.daemon.records import Document
from scanward.dashboard.logs import Tail

ENGINE = web.AppKey("engine", Engine)
TAIL = web.AppKey("tail", Tail)

DOCUMENT_PATH = "/api/v1/documents/{id:[0-9]{1,30}}"
PAGE_PATH = DOCUMENT_PATH + "/pages/{number:[0-9]{1,30}}"


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


Shape = TypeVar("Shape", bound=Body)


def core_of(request: web.Request) -> Core:
    return request.app[ENGINE].core


def document_of(request: web.Request) -> Document:
    document = core_of(request).store.documents.get(int(request.match_info["id"]))
    return request.app[ENGINE].with_waiting([document])[0]


def place_of(request: web.Request) -> tuple[int, int]:
    """A document's id and a page's number."""
    return document_of(request).id, int(request.match_info["number"])


async def body_of(request: web.Request, shape: type[Shape]) -> Shape:
    try:
        return shape.model_validate_json(await request.read())
    except ValidationError as error:
        problem = error.errors()[0]
        raise UsageError(f"{'.'.join(map(str, problem['loc'])) or 'the body'}: {problem['msg']}") from error
