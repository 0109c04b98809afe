"""What a handler takes from its request."""

from collections.abc import Callable
from typing import TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from scanward.daemon.app import Daemon
from scanward.daemon.basics.text import one_line
from scanward.daemon.export.answers import Status
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.errors import BadValue, UsageError
from scanward.daemon.service import accounts
from scanward.daemon.service.core import ActionInHand, Service
from scanward.daemon.service.listing import Listing, require_known
from scanward.dashboard.api.credentials import Credentials, Identity
from scanward.dashboard.logs import Tail

DAEMON = web.AppKey("daemon", Daemon)
# The key of a request under which a guard says who has signed in.
IDENTITY = web.RequestKey("identity", Identity)
ACTION = web.RequestKey("action", ActionInHand)
CREDENTIALS = web.AppKey("credentials", Credentials)
TAIL = web.AppKey("tail", Tail)
_PARAMETERS: dict[Handler, tuple[str, ...]] = {}

# By the start of the name of pydantic's error.
_COMPLAINTS = {
    "missing": "is missing",
    "extra_forbidden": "is no key that this takes",
    "int": "should be a whole number",
    "float": "should be a number",
    "bool": "should be yes or no",
    "string_too_long": "may have {max_length} characters at most",
    "string_type": "should be a text",
    "list_type": "should be a list",
    "literal": "should be {expected}",
    "greater_than_equal": "should be {ge} or more",
    "greater_than": "should be more than {gt}",
    "less_than_equal": "should be {le} or less",
    "json": "should be JSON",
    "dict_type": "should be a JSON object",
    "model": "should be a JSON object",
}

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
    if request.path.startswith("/api/v1/") and not request.match_info.http_exception:
        require_known(list(request.query), _PARAMETERS.get(request.match_info.handler, ()))
    return await handler(request)


def listing_of(request: web.Request) -> Listing:
    """What the query string asks for."""
    return Listing.parse(request.query.items(), daemon_of(request).service.date_order)


def daemon_of(request: web.Request) -> Daemon:
    """The running daemon."""
    return request.app[DAEMON]


def id_of(request: web.Request) -> int:
    """The id of the document that the path names."""
    return int(request.match_info["id"])


def place_of(request: web.Request) -> tuple[int, int]:
    """A document's id and a page's number."""
    return id_of(request), int(request.match_info["number"])


async def body_of(request: web.Request, shape: type[Shape]) -> Shape:
    """The request's JSON, checked against a shape."""
    try:
        return shape.model_validate_json(await request.read())
    except ValidationError as error:
        problem = error.errors()[0]
        wrong = _what_is_wrong(problem)
        if not problem["loc"]:
            raise UsageError(f"the body {wrong}.") from error
        raise BadValue(str(problem["loc"][0]), f"`{one_line(str(problem['loc'][0]))}` {wrong}.") from error


def _what_is_wrong(problem: ErrorDetails) -> str:
    """Put one of pydantic's complaints in the owner's words."""
    context = problem.get("ctx", {})
    for start, words in _COMPLAINTS.items():
        if problem["type"].startswith(start):
            return words.format_map(context)
    return "cannot have that value"


async def optional_body(request: web.Request, shape: type[Shape]) -> Shape:
    """Read the body of a change that needs none. One that is sent is checked, since it may name a version."""
    return await body_of(request, shape) if (await request.read()).strip() else shape()


def service_of(request: web.Request, based_on: int | dict[int, int] | None = None) -> Service:
    """The service, for whoever asks. A single version is that of the document that the path names."""
    if isinstance(based_on, int):
        based_on = {id_of(request): based_on}
    user = request.get(IDENTITY, Identity(None)).user
    return daemon_of(request).service.asked_by(user, based_on or {}, request.get(ACTION))


def admins_service(request: web.Request) -> Service:
    """The service, for an administrator only."""
    accounts.require_admin(service := service_of(request))
    return service


def status_of(request: web.Request) -> Status:
    """The daemon's status, as far as whoever asks may see it."""
    return daemon_of(request).status(service_of(request))


def outcome(request: web.Request, changed: list[int]) -> Json:
    """The ids that an action changed, and their versions, on which an undo of it can be based."""
    service = daemon_of(request).service  # the user may just have given them away
    return {"changed": changed, "versions": {id: service.document(id).version for id in changed}}
