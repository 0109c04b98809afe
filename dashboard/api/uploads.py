"""Files that come in through the API."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from aiohttp import BodyPartReader, web
from aiohttp.http import HttpProcessingError
from multidict import MultiDict
from pydantic import ValidationError

from scanward.daemon.basics.files import scratch_file
from scanward.daemon.basics.text import display_name
from scanward.daemon.export.public_json import Json, document_data
from scanward.daemon.intake.accept import Drop
from scanward.daemon.intake.arrivals import accept_whole
from scanward.daemon.intake.imports import About, import_files
from scanward.daemon.model.document import Gather
from scanward.daemon.model.errors import BadFile, Forbidden, UsageError
from scanward.daemon.service import accounts, questions, refusals
from scanward.daemon.service.core import Service
from scanward.daemon.service.details import checked
from scanward.daemon.service.listing import flag, single
from scanward.dashboard.api.request import daemon_of, service_of, takes

routes = web.RouteTableDef()

Reader = Callable[[], Awaitable[bytes]]

_CHUNK = 1 << 18
# The files of one upload are all accepted within this time of each other.
_JOIN_SECONDS = 2
_LONGEST_NAME = 255


class Form(NamedTuple):
    files: list[tuple[str, Path]]
    fields: MultiDict[str]


@routes.post("/api/v1/documents")
@takes("name", "label", "join", "owner")
async def upload(request: web.Request) -> web.Response:
    query = request.query
    gather = one_document() if flag(query.items(), "join") else None
    drop = Drop("", checked("labels", query.getall("label", [])), gather=gather)
    drop = replace(drop, user=accounts.owner_of_upload(service_of(request), single(query.items(), "owner")))
    async with received(request) as form:
        documents, problems = await take(service_of(request), form.files, drop)
    if problems:
        return web.json_response({"error": " ".join(problems), "documents": documents}, status=415)
    return web.json_response({"id": documents[0]["id"], "documents": documents}, status=201)


@routes.post("/api/v1/imports")
async def import_document(request: web.Request) -> web.Response:
    if (service := service_of(request)).user is not None:
        raise Forbidden("an import is made on the server, with `scanward import`.")
    async with received(request) as form:
        try:
            about = About.model_validate_json(form.fields["about"])
        except (KeyError, ValidationError) as error:
            raise UsageError("an import should have the parts `about` and `file`.") from error
        if len(form.files) != 1 + len(about.kept):
            raise UsageError("an import should have a file for each name in `kept`, after its own.")
        outcome, ids = await import_files(service, [file for _, file in form.files], about)
    return web.json_response({"outcome": outcome, "ids": ids})


def one_document() -> Gather:
    """What makes one document of the files of an upload."""
    return Gather("upload", uuid.uuid4().hex, _JOIN_SECONDS)


async def take(service: Service, files: list[tuple[str, Path]], drop: Drop) -> tuple[list[Json], list[str]]:
    """The documents of some files, and why others were refused. One bad file does not keep the rest out."""
    documents, problems = [], []
    for name, scratch in files:
        first_new_id = questions.next_id(service)
        try:
            for each in await accept_whole(service, scratch, replace(drop, name=name)):
                documents.append(document_data(each) | {"uploaded_as": name, "duplicate": each.id < first_new_id})
        except BadFile as error:
            problems.append(f"{name} {error}")
            refusals.add(service, name, str(error), service.user)
    return documents, problems


@asynccontextmanager
async def received(request: web.Request) -> AsyncIterator[Form]:
    """A request's files, as scratch files that last while this is entered, and its other fields."""
    form, archive = Form([], MultiDict()), service_of(request).archive
    _check_size(request, request.content_length or 0)
    await archive.require()
    with ExitStack() as scratches:
        try:
            async for name, read in _files_in(request, form.fields):
                form.files.append((name, scratches.enter_context(scratch_file(archive.scratch))))
                await _receive(request, read, form.files[-1][1])
        except (ValueError, AssertionError, HttpProcessingError) as error:
            raise UsageError("the upload is not valid multipart/form-data.") from error
        if not form.files:
            raise UsageError("the upload holds no file.")
        yield form


async def _files_in(request: web.Request, fields: MultiDict[str]) -> AsyncIterator[tuple[str, Reader]]:
    if request.content_type != "multipart/form-data":
        yield _name(request.query.get("name", "")), partial(request.content.read, _CHUNK)
        return
    async for part in await request.multipart():
        if isinstance(part, BodyPartReader) and part.filename:
            yield _name(part.filename), partial(part.read_chunk, _CHUNK)
        elif isinstance(part, BodyPartReader):
            fields.add(part.name or "", await part.text())
            _check_size(request, request.content.total_bytes)


def _name(given: str) -> str:
    return display_name(PurePosixPath(given.replace("\\", "/")).name)[:_LONGEST_NAME] or "upload"


def _check_size(request: web.Request, size: int) -> None:
    limit = daemon_of(request).config.web.max_upload
    if size > limit:
        text = f"an upload may be {limit.human_readable()} at most. Use the inbox, or raise `max_upload` under [web]."
        service = service_of(request)
        refusals.add(service, _name(request.query.get("name", "")), f"is too large: {text}", service.user)
        raise web.HTTPRequestEntityTooLarge(limit, size, text=text)


async def _receive(request: web.Request, read: Reader, scratch: Path) -> None:
    with scratch.open("wb") as file:
        while chunk := await read():
            _check_size(request, request.content.total_bytes)
            await asyncio.to_thread(file.write, chunk)
