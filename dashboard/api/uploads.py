"""Files that come in through the API."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath

from aiohttp import BodyPartReader, MultipartReader, web
from aiohttp.http import HttpProcessingError

from scanward.daemon.basics.files import scratch_file
from scanward.daemon.basics.text import display_name
from scanward.daemon.export.public_json import document_data
from scanward.daemon.intake.accept import Drop
from scanward.daemon.intake.imports import About, import_file
from scanward.daemon.intake.mail import accept_whole
from scanward.daemon.model.document import Gather
from scanward.daemon.model.errors import BadFile, UsageError
from scanward.daemon.service import questions, refusals
from scanward.daemon.service.details import checked
from scanward.daemon.service.listing import flag
from scanward.dashboard.api.request import daemon_of, service_of, takes

routes = web.RouteTableDef()

Reader = Callable[[], Awaitable[bytes]]

_CHUNK = 1 << 18
# The files of one upload are all accepted within this time of each other.
_JOIN_SECONDS = 2
_LONGEST_NAME = 255


@routes.post("/api/v1/documents")
@takes("name", "label", "join")
async def upload(request: web.Request) -> web.Response:
    """One bad file does not keep the others of its request out."""
    daemon = daemon_of(request)
    documents, problems = [], []
    labels = checked("labels", request.query.getall("label", []))
    gather = Gather("upload", uuid.uuid4().hex, _JOIN_SECONDS) if flag(request.query.items(), "join") else None
    _check_size(request, request.content_length or 0)
    await daemon.service.archive.require()
    with ExitStack() as scratches:
        for name, scratch in await _receive_all(request, scratches):
            first_new_id = questions.next_id(daemon.service)
            try:
                for each in await accept_whole(service_of(request), scratch, Drop(name, labels, gather=gather)):
                    documents.append(document_data(each) | {"uploaded_as": name, "duplicate": each.id < first_new_id})
            except BadFile as error:
                problems.append(f"{name} {error}")
                refusals.add(service_of(request), name, str(error))
    if problems:
        return web.json_response({"error": " ".join(problems), "documents": documents}, status=415)
    if not documents:
        raise UsageError("the upload holds no file.")
    return web.json_response({"id": documents[0]["id"], "documents": documents}, status=201)


async def _receive_all(request: web.Request, scratches: ExitStack) -> list[tuple[str, Path]]:
    """Each file's name, and a scratch file with its content that lasts as long as `scratches`."""
    received = []
    try:
        async for name, read in _files_in(request):
            scratch = scratches.enter_context(scratch_file(service_of(request).archive.scratch))
            await _receive(request, read, scratch)
            received.append((name, scratch))
    except (ValueError, AssertionError, HttpProcessingError) as error:
        raise UsageError("the upload is not valid multipart/form-data.") from error
    return received


@routes.post("/api/v1/imports")
async def import_document(request: web.Request) -> web.Response:
    """The parts are `about`, and then the file."""
    daemon = daemon_of(request)
    await daemon.service.archive.require()
    with scratch_file(daemon.service.archive.scratch) as scratch:
        try:
            form = await request.multipart()
            about_part = await _part(form)
            about = About.model_validate_json(await about_part.read())
            file_part = await _part(form)
            await _receive(request, partial(file_part.read_chunk, _CHUNK), scratch)
        except (ValueError, AssertionError, KeyError, HttpProcessingError) as error:
            raise UsageError("an import should have the parts `about` and `file`.") from error
        outcome, ids = await import_file(service_of(request), scratch, about)
    return web.json_response({"outcome": outcome, "ids": ids})


async def _part(form: MultipartReader) -> BodyPartReader:
    part = await form.next()
    if not isinstance(part, BodyPartReader):
        raise UsageError("an import should have the parts `about` and `file`.")
    return part


async def _files_in(request: web.Request) -> AsyncIterator[tuple[str, Reader]]:
    if request.content_type != "multipart/form-data":
        yield _name(request.query.get("name", "")), partial(request.content.read, _CHUNK)
        return
    async for part in await request.multipart():
        if isinstance(part, BodyPartReader) and part.filename:
            yield _name(part.filename), partial(part.read_chunk, _CHUNK)


def _name(given: str) -> str:
    return display_name(PurePosixPath(given.replace("\\", "/")).name)[:_LONGEST_NAME] or "upload"


def _check_size(request: web.Request, size: int) -> None:
    limit = daemon_of(request).config.web.max_upload
    if size > limit:
        text = f"an upload may be {limit.human_readable()} at most. Use the inbox, or raise `max_upload` under [web]."
        refusals.add(service_of(request), _name(request.query.get("name", "")), f"is too large: {text}")
        raise web.HTTPRequestEntityTooLarge(limit, size, text=text)


async def _receive(request: web.Request, read: Reader, scratch: Path) -> None:
    with scratch.open("wb") as file:
        while chunk := await read():
            _check_size(request, request.content.total_bytes)
            await asyncio.to_thread(file.write, chunk)
