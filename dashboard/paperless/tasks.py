"""Uploads, and the tasks that clients follow them by. A task is a document, acknowledged once that has been seen."""

from contextlib import suppress
from uuid import UUID

from aiohttp import web
from pydantic import BaseModel

from scanward.daemon.export.public_json import Json
from scanward.daemon.intake.accept import Drop
from scanward.daemon.model.errors import BadValue, NotFound
from scanward.daemon.service import details, many, questions
from scanward.daemon.service.listing import Listing, flag
from scanward.dashboard.api.request import id_of, service_of
from scanward.dashboard.api.uploads import received, take
from scanward.dashboard.paperless import wire
from scanward.dashboard.paperless.changing import Details
from scanward.dashboard.paperless.translation import Translation, title_of

routes = web.RouteTableDef()

# A task's UUID is one of these, plus its document's id.
_NEW, _DUPLICATE = UUID("5ca90000-0000-4000-8000-000000000000").int, UUID("5ca90001-0000-4000-8000-000000000000").int
_ID_MASK = (1 << 48) - 1
_STATUSES = {"queued": "PENDING", "reading": "STARTED", "done": "SUCCESS", "failed": "FAILURE"}
_TASKS_ARE_PAGED = 10
_MOST_LISTED = 100


class _Acknowledgement(BaseModel):
    tasks: list[int]


@routes.post("/api/documents/post_document/")
async def upload(request: web.Request) -> web.Response:
    """As in paperless-ngx, it is the uploader's own, and a duplicate changes nothing."""
    service = service_of(request)
    async with received(request) as form:
        fields = {key: value for key, value in form.fields.items() if value not in ("", "null", "{}", "[]")}
        fields.pop("from_webui", None)
        given = wire.checked(
            Details, fields | {"tags": [each for each in form.fields.getall("tags", []) if each]}
        ).given
        values = Translation(request).details({key: value for key, value in given.items() if value})
        values = {key: details.checked(key, value) for key, value in values.items()}
        documents, problems = await take(service, form.files, Drop("", user=service.user))
    await details.set_details(service, [each["id"] for each in documents if not each["duplicate"]], values)
    if problems:
        raise BadValue("document", " ".join(problems))
    return web.json_response(str(UUID(int=(_DUPLICATE if documents[0]["duplicate"] else _NEW) + documents[0]["id"])))


def _task(request: web.Request, key: int) -> Json:
    service, id = service_of(request), key & _ID_MASK
    document, is_duplicate = service.document(id), key - id == _DUPLICATE
    name, status = document.name, "FAILURE" if is_duplicate else _STATUSES[document.status.state]
    result = document.status.error or (f"Success. New document id {id} created" if status == "SUCCESS" else None)
    if is_duplicate:
        result = f"{name}: Not consuming {name}: It is a duplicate of {title_of(document)} (#{id})."
    task = {"id": id, "task_id": str(UUID(int=key)), "acknowledged": not questions.new_among(service, [id])}
    task |= {"date_created": document.arrival.received, "date_done": document.arrival.received if result else None}
    if wire.version_of(request) < _TASKS_ARE_PAGED:
        task |= {"task_file_name": name, "task_name": "consume_file", "type": "auto_task", "status": status}
        return task | {"result": result, "related_document": str(id) if result else None}
    task |= {"task_type": "consume_file", "trigger_source": "api_upload", "status": status.lower()}
    return task | {"input_data": {"filename": name}, "result_message": result, "related_document_ids": [id]}


@routes.get("/api/tasks/")
async def tasks(request: web.Request) -> web.Response:
    found = []
    if "task_id" in request.query:
        with suppress(ValueError, NotFound):
            key = UUID(request.query["task_id"]).int
            found = [_task(request, key)] if key & ~_ID_MASK in (_NEW, _DUPLICATE) else []
    elif not flag(request.query.items(), "acknowledged"):
        ids = questions.every_id(service_of(request), Listing.parse([("new", "1"), ("limit", str(_MOST_LISTED))]))
        found = [_task(request, _NEW + id) for id in ids]
    return (
        wire.paged(request, found, dict) if wire.version_of(request) >= _TASKS_ARE_PAGED else web.json_response(found)
    )


@routes.get(f"/api/tasks/{wire.ID}/")
async def task(request: web.Request) -> web.Response:
    return web.json_response(_task(request, _NEW + service_of(request).document(id_of(request)).id))


@routes.post("/api/tasks/acknowledge/")
@routes.post("/api/acknowledge_tasks/")
async def acknowledge(request: web.Request) -> web.Response:
    ids = (await wire.body_of(request, _Acknowledgement)).tasks
    return web.json_response({"result": len(await many.ACTIONS["seen"](service_of(request), ids))})
