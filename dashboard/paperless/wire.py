"""How paperless-ngx's API looks on the wire: versions, pages of a list, and refusals."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from aiohttp import web
from pydantic import BaseModel, ValidationError

from scanward.daemon.model.errors import BadValue, NotFound, UsageError
from scanward.daemon.service.listing import number

Item = TypeVar("Item")
Shape = TypeVar("Shape", bound=BaseModel)

ID = "{id:[0-9]{1,18}}"
# Clients choose their requests by these, so they are those of the paperless-ngx that is imitated.
RELEASE = "3.0.0"
HEADERS = {"X-Api-Version": "10", "X-Version": RELEASE}

_USUAL_VERSION, _USUAL_PAGE_SIZE = 9, 25


def is_dialect(request: web.Request) -> bool:
    """Whether a request is for paperless-ngx's API, and not for Scanward's."""
    return request.path.startswith("/api/") and not request.path.startswith("/api/v1/")


def version_of(request: web.Request) -> int:
    """The version of the API that a client asks for."""
    asked = re.search(r"version=(\d{1,3})", request.headers.get("Accept", ""))
    return int(asked[1]) if asked else _USUAL_VERSION


def refusal(status: int, message: str, field: str | None = None) -> web.Response:
    """An error. Clients show a bad request's reasons by field, and any other's `detail`."""
    body = {field or "non_field_errors": [message]} if status == 400 else {"detail": message}
    return web.json_response(body, status=status)


def cannot_keep(field: str) -> BadValue:
    """The refusal of a change that Scanward has no place for."""
    return BadValue(field, f"Scanward cannot keep this {field.replace('_', ' ')}.")


def checked(shape: type[Shape], data: Any) -> Shape:
    """JSON as bytes, or a form's fields, checked against a shape."""
    try:
        return shape.model_validate_json(data) if isinstance(data, bytes) else shape.model_validate(data)
    except ValidationError as error:
        problem = error.errors()[0]
        raise BadValue(str(next(iter(problem["loc"]), "non_field_errors")), problem["msg"]) from error


async def body_of(request: web.Request, shape: type[Shape]) -> Shape:
    """A request's JSON or form."""
    is_form = "form" in request.content_type
    return checked(shape, dict(await request.post()) if is_form else await request.read())


def paged(request: web.Request, items: Sequence[Item], shown: Callable[[Item], Any], **more: Any) -> web.Response:
    """The page of a list that is asked for."""
    page, size = number(request.query.items(), "page", 1), number(request.query.items(), "page_size", _USUAL_PAGE_SIZE)
    if not (page and size):
        raise UsageError("`page` and `page_size` count from 1.")
    if page > 1 and (page - 1) * size >= len(items):
        raise NotFound("Invalid page.")
    url = request.url.with_scheme("https") if request.headers.get("X-Forwarded-Proto") == "https" else request.url
    body = {
        "count": len(items),
        "next": str(url.update_query(page=page + 1)) if page * size < len(items) else None,
        "previous": str(url.update_query(page=page - 1)) if page > 1 else None,
        "results": [shown(each) for each in items[(page - 1) * size : page * size]],
    }
    return web.json_response(body | more)
