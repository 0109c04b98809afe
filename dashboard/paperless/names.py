"""Correspondents, document types and tags, which are senders, kinds and labels."""

import re
from collections.abc import Callable
from typing import Any

from aiohttp import web
from pydantic import BaseModel, ConfigDict, Field

from scanward.daemon.export.public_json import Json
from scanward.daemon.model.errors import UsageError
from scanward.daemon.service import questions
from scanward.daemon.service.listing import require_known
from scanward.daemon.service.vocabulary import Group, Term, Vocabulary
from scanward.dashboard.api.request import id_of, service_of
from scanward.dashboard.paperless import wire

routes = web.RouteTableDef()

GROUPS: dict[str, Group] = {"correspondents": "senders", "document_types": "kinds", "tags": "labels"}
# The tag of what needs a look. No label's id comes near it.
INBOX = 1_000_000_000
NO_PERMISSIONS: Json = {"view": {"users": [], "groups": []}, "change": {"users": [], "groups": []}}

_PATH = f"/api/{{group:{'|'.join(GROUPS)}}}/"
_USUAL_COLOUR, _INBOX_COLOUR = "#a6cee3", "#f0bd62"
_FILTERS: dict[str, Callable[[Term, str], bool]] = {
    "id": lambda term, given: str(term.id) == given,
    "id__in": lambda term, given: str(term.id) in given.split(","),
    "name__iexact": lambda term, given: term.name.casefold() == given,
    "name__icontains": lambda term, given: given in term.name.casefold(),
    "name__istartswith": lambda term, given: term.name.casefold().startswith(given),
    "name__iendswith": lambda term, given: term.name.casefold().endswith(given),
}
_WITHOUT_EFFECT = ("page", "page_size", "full_perms", "format", "ordering", "last_correspondence")


class _Name(BaseModel):
    """What else comes is only read by paperless-ngx too, or has no effect without a `match`."""

    model_config = ConfigDict(extra="ignore")

    name: str | None = None
    color: str | None = Field(None, pattern="^#[0-9a-fA-F]{6}$")
    match: str | None = None
    parent: int | None = None
    is_inbox_tag: bool | None = None
    set_permissions: Any = None


def _vocabulary(request: web.Request) -> Vocabulary:
    return Vocabulary(service_of(request), GROUPS[request.match_info["group"]])


def _inbox(request: web.Request) -> list[Term]:
    is_tag = request.match_info["group"] == "tags"
    return [Term(INBOX, "Needs a look", questions.review_count(service_of(request)), _INBOX_COLOUR)] if is_tag else []


def _shown(term: Term) -> Json:
    own = {
        "id": term.id,
        "name": term.name,
        "slug": re.sub(r"\W+", "-", term.name.lower()),
        "document_count": term.count,
    }
    own |= {"color": term.colour or _USUAL_COLOUR, "text_color": "#000000", "is_inbox_tag": term.id == INBOX}
    matching = {"match": "", "matching_algorithm": 0, "is_insensitive": True}
    return own | matching | {"owner": None, "user_can_change": term.id != INBOX, "permissions": NO_PERMISSIONS}


async def _body(request: web.Request) -> _Name:
    body = await wire.body_of(request, _Name)
    for key in ("match", "parent", "is_inbox_tag"):
        if getattr(body, key):
            raise wire.cannot_keep(key)
    if body.set_permissions not in (None, {}, NO_PERMISSIONS):
        raise wire.cannot_keep("set_permissions")
    return body


def _changeable_id(request: web.Request) -> int:
    if id_of(request) == INBOX:
        raise UsageError("the inbox tag is Scanward's own.")
    return id_of(request)


@routes.get(_PATH)
async def listed(request: web.Request) -> web.Response:
    require_known(list(request.query), (*_FILTERS, *_WITHOUT_EFFECT))
    tests = [(_FILTERS[key], given.casefold()) for key, given in request.query.items() if key in _FILTERS and given]
    terms = _inbox(request) + _vocabulary(request).terms
    found = [term for term in terms if all(test(term, given) for test, given in tests)]
    return wire.paged(request, found, _shown, all=[each.id for each in found])


@routes.get(f"{_PATH}{wire.ID}/")
async def one(request: web.Request) -> web.Response:
    inbox = _inbox(request) if id_of(request) == INBOX else []
    return web.json_response(_shown(inbox[0] if inbox else _vocabulary(request).get(id_of(request))))


@routes.post(_PATH)
async def make(request: web.Request) -> web.Response:
    body = await _body(request)
    id = _vocabulary(request).make(body.name or "", body.color)
    return web.json_response(_shown(_vocabulary(request).get(id)), status=201)


@routes.put(f"{_PATH}{wire.ID}/")
@routes.patch(f"{_PATH}{wire.ID}/")
async def change(request: web.Request) -> web.Response:
    term, body = _vocabulary(request).get(_changeable_id(request)), await _body(request)
    id = await _vocabulary(request).change(term.id, body.name or term.name, body.color or term.colour)
    return web.json_response(_shown(_vocabulary(request).get(id)))


@routes.delete(f"{_PATH}{wire.ID}/")
async def remove(request: web.Request) -> web.Response:
    await _vocabulary(request).remove(_changeable_id(request))
    return web.Response(status=204)
