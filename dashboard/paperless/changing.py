"""Changes to documents, as paperless-ngx's clients send them."""

from datetime import datetime
from typing import Any, Literal

from aiohttp import web
from pydantic import BaseModel, ConfigDict

from scanward.daemon.export.public_json import Json
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import BadValue
from scanward.daemon.service import details, many, notes
from scanward.daemon.service.listing import number
from scanward.dashboard import wording
from scanward.dashboard.api.request import daemon_of, service_of
from scanward.dashboard.paperless import reading, wire
from scanward.dashboard.paperless.names import INBOX, NO_PERMISSIONS
from scanward.dashboard.paperless.reading import DOCUMENT, document_of
from scanward.dashboard.paperless.translation import Translation, day_of, local_day

routes = web.RouteTableDef()

# Clients send these back, and paperless-ngx takes no change of them either.
_READ_ONLY = {"id", "added", "modified", "deleted_at", "original_file_name", "archived_file_name", "mime_type", "notes"}
_READ_ONLY |= {"page_count", "permissions", "user_can_change", "is_shared_by_requester", "versions", "search_hit"}
# The fields that an app shows, so that its user can vouch for them.
_SHOWN = {"title", "date", "sender", "kind"}


class Details(BaseModel):
    """What can be set of a document."""

    model_config = ConfigDict(extra="allow")

    title: str | None = None
    created: datetime | None = None
    created_date: datetime | None = None
    correspondent: int | None = None
    document_type: int | None = None
    tags: list[int] = []
    owner: int | None = None

    @property
    def given(self) -> Json:
        """Without what Scanward does not have, as long as that is empty."""
        values = {key: getattr(self, key) for key in self.model_fields_set & Details.model_fields.keys()}
        more = {key: value for key, value in (self.model_extra or {}).items() if key not in _READ_ONLY}
        return values | {key: value for key, value in more.items() if value and value != NO_PERMISSIONS}


class _Parameters(Details):
    tag: int | None = None
    add_tags: list[int] = []
    remove_tags: list[int] = []


class _Bulk(BaseModel):
    documents: list[int]
    method: Literal["delete", "set_correspondent", "set_document_type", "add_tag", "remove_tag", "modify_tags"]
    parameters: _Parameters = _Parameters()


class _Restoring(BaseModel):
    documents: list[int]
    action: Literal["restore"]


class _Note(BaseModel):
    note: str


def _differs(translation: Translation, document: Document, key: str, value: Any) -> bool:
    """Clients send a whole document back. What they left alone stays Scanward's to find."""
    if key == "content":
        return value not in [translation.content(document.id, is_truncated=each) for each in (True, False)]
    if key in ("created", "created_date"):
        return value is not None and local_day(value) != day_of(document)
    present = translation.document(document).get(key)
    return {*value} != set(present or ()) if key == "tags" else bool(value != present)


async def _change(translation: Translation, changes: dict[int, Json]) -> None:
    """All are checked before any is made."""
    service, planned = translation.service, []
    for id, given in changes.items():
        document = service.document(id)
        changed = {key: value for key, value in given.items() if _differs(translation, document, key, value)}
        values = translation.details(changed)
        if "tags" in changed and (INBOX in changed["tags"]) != document.needs_owner:
            values = _as_confirmed(document) | values
        planned.append((id, values))
    for id, values in planned:
        await details.set_details(service, [id], values)


def _as_confirmed(document: Document) -> Json:
    """Taking off the inbox tag confirms what the app shows. It vouches for no amount, account or scan."""
    if not document.needs_owner:
        raise BadValue("tags", "only Scanward gives the inbox tag.")
    fields = document.fields
    reasons = [f"Check its {wording.name_of_field(key)}." for key in fields.to_check if key not in _SHOWN]
    reasons += [each.text for each in document.questions]
    reasons += document.status.shred_blockers if document.status.paper == "rescan" else []
    if reasons:
        raise BadValue("tags", f"it needs a look in Scanward's own web view. {' '.join(reasons)}")
    return {key: getattr(fields, key) for key in fields.to_check}


@routes.put(DOCUMENT)
@routes.patch(DOCUMENT)
async def update(request: web.Request) -> web.Response:
    id, body = document_of(request).id, await wire.body_of(request, Details)
    translation = Translation(request)
    content = translation.content(id)
    await _change(translation, {id: body.given})
    changed = daemon_of(request).service.document(id)  # the user may just have given it away
    return web.json_response(Translation(request).document(changed, content))


@routes.delete(DOCUMENT)
async def delete(request: web.Request) -> web.Response:
    await many.ACTIONS["delete"](service_of(request), [document_of(request).id])
    return web.Response(status=204)


@routes.post("/api/documents/bulk_edit/")
async def bulk_edit(request: web.Request) -> web.Response:
    body = await wire.body_of(request, _Bulk)
    translation, given = Translation(request), body.parameters
    if body.method == "delete":
        await many.ACTIONS["delete"](translation.service, body.documents)
    elif body.method.startswith("set_"):
        await _change(translation, dict.fromkeys(body.documents, given.given))
    else:
        add, remove = {*given.add_tags}, {*given.remove_tags}
        (add if body.method == "add_tag" else remove).update(filter(None, [given.tag]))
        tags = {id: translation.document(translation.service.document(id))["tags"] for id in body.documents}
        await _change(translation, {id: {"tags": sorted({*own, *add} - remove)} for id, own in tags.items()})
    return web.json_response({"result": "OK"})


@routes.post("/api/trash/")
async def restore(request: web.Request) -> web.Response:
    ids = (await wire.body_of(request, _Restoring)).documents
    return web.json_response({"result": "OK", "doc_ids": await many.ACTIONS["undelete"](service_of(request), ids)})


@routes.post(DOCUMENT + "notes/")
async def add_note(request: web.Request) -> web.StreamResponse:
    await notes.add_comment(service_of(request), document_of(request).id, (await wire.body_of(request, _Note)).note)
    return await reading.notes(request)


@routes.delete(DOCUMENT + "notes/")
async def remove_note(request: web.Request) -> web.StreamResponse:
    await notes.remove_comment(service_of(request), document_of(request).id, number(request.query.items(), "id"))
    return await reading.notes(request)
