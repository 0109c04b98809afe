"""Files in and out: uploads, downloads and page images."""

import asyncio
import io
import uuid
import zipfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

from aiohttp import BodyPartReader, MultipartReader, web
from aiohttp.http import HttpProcessingError

from scanward.daemon.archive.names import safe
from scanward.daemon.basics.files import scratch_file
from scanward.daemon.basics.limits import READING_PIXELS
from scanward.daemon.basics.text import display_name
from scanward.daemon.export.json_format import document_data
from scanward.daemon.export.tables import BYTE_ORDER_MARK, csv_file
from scanward.daemon.intake.accept import Drop
from scanward.daemon.intake.imports import About, import_file
from scanward.daemon.intake.mail import accept_whole
from scanward.daemon.library import repair
from scanward.daemon.library.details import checked
from scanward.daemon.once import until_filed
from scanward.daemon.parts import Parts
from scanward.daemon.pipeline import jobs
from scanward.daemon.records.document import Gather
from scanward.daemon.records.errors import BadFile, NotFound, UsageError
from scanward.daemon.records.page import Box
from scanward.dashboard import reports
from scanward.dashboard.web.request import DOCUMENT_PATH, PAGE_PATH, document_of, parts_of, place_of

routes = web.RouteTableDef()

Reader = Callable[[], Awaitable[bytes]]

_CHUNK = 1 << 18
# The files of one upload are all accepted within this time of each other.
_JOIN_SECONDS = 2
_PIXELS = {"thumbnail": 60_000, "page": 2_500_000, "full": READING_PIXELS}


@routes.post("/api/v1/documents")
async def upload(request: web.Request) -> web.Response:
    """One bad file does not keep the others of its request out."""
    parts, documents, problems = parts_of(request), [], []
    labels = checked("labels", request.query.getall("label", []))
    gather = Gather("upload", uuid.uuid4().hex, _JOIN_SECONDS) if request.query.get("join") in ("1", "true") else None
    _check_size(request, request.content_length or 0)
    await parts.archive.require()
    with ExitStack() as scratches:
        received = []
        try:
            async for name, read in _files_in(request):
                received.append((name, scratch := scratches.enter_context(scratch_file(parts.archive.scratch))))
                await _receive(request, read, scratch)
        except (ValueError, AssertionError, HttpProcessingError) as error:
            raise UsageError("the upload is not valid multipart/form-data.") from error
        for name, scratch in received:
            first_new_id = parts.store.documents.next_id()
            try:
                for each in await accept_whole(parts.library, scratch, Drop(name, labels, gather=gather)):
                    documents.append(document_data(each) | {"uploaded_as": name, "duplicate": each.id < first_new_id})
            except BadFile as error:
                problems.append(f"{name} {error}")
    if problems:
        return web.json_response({"error": " ".join(problems), "documents": documents}, status=415)
    if not documents:
        raise UsageError("the upload holds no file.")
    return web.json_response({"id": documents[0]["id"], "documents": documents}, status=201)


@routes.post("/api/v1/imports")
async def import_document(request: web.Request) -> web.Response:
    """The parts are `about`, and then the file."""
    parts = parts_of(request)
    await parts.archive.require()
    with scratch_file(parts.archive.scratch) as scratch:
        try:
            form = await request.multipart()
            about = About.model_validate_json(await (await _part(form)).read())
            await _receive(request, partial((await _part(form)).read_chunk, _CHUNK), scratch)
        except (ValueError, AssertionError, KeyError, HttpProcessingError) as error:
            raise UsageError("an import should have the parts `about` and `file`.") from error
        outcome, ids = await import_file(parts.library, scratch, about)
    return web.json_response({"outcome": outcome, "ids": ids})


async def _part(form: MultipartReader) -> BodyPartReader:
    if not isinstance(part := await form.next(), BodyPartReader):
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
    return display_name(PurePosixPath(given.replace("\\", "/")).name)[:255] or "upload"


def _check_size(request: web.Request, size: int) -> None:
    if size > (limit := parts_of(request).config.web.max_upload):
        text = f"an upload may be {limit.human_readable()} at most. Use the inbox, or raise `max_upload` under [web]."
        raise web.HTTPRequestEntityTooLarge(limit, size, text=text)


async def _receive(request: web.Request, read: Reader, scratch: Path) -> None:
    with scratch.open("wb") as file:
        while chunk := await read():
            _check_size(request, request.content.total_bytes)
            await asyncio.to_thread(file.write, chunk)


@routes.get(DOCUMENT_PATH + "/files/{kind:pdf|markdown|json|original}")
async def download(request: web.Request) -> web.StreamResponse:
    document, kind = document_of(request), request.match_info["kind"]
    path = await _path_of(parts_of(request), document.id, kind)
    shown = safe(PurePosixPath(document.name).stem) + path.suffix if kind == "original" else path.name
    return web.FileResponse(path, headers=_saved_as(shown))


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, '')}"}


@routes.get(DOCUMENT_PATH + "/tables/{number:[0-9]{1,9}}.csv")
async def table(request: web.Request) -> web.Response:
    document, number = document_of(request), int(request.match_info["number"])
    rows = reports.table_rows(reports.tables(parts_of(request).store, document.id), number)
    name = f"{PurePosixPath(document.files.json).stem} table {number}.csv"
    return web.Response(text=csv_file(rows), content_type="text/csv", headers=_saved_as(name))


async def _path_of(parts: Parts, id: int, kind: str) -> Path:
    """A file that is not at its place may have been moved by hand."""

    def present() -> Path | None:
        name = getattr(parts.store.documents.get(id).files, kind)
        return parts.archive.path(name) if name and parts.archive.path(name).exists() else None

    if present() is None:
        await parts.archive.require()
        if await repair.follow_move(parts.library, id):
            await until_filed(parts, [id])
    if path := present():
        return path
    raise NotFound(f"document {id} has no {kind} file now.")


@routes.get(PAGE_PATH + "/image")
async def image(request: web.Request) -> web.Response:
    parts, box = parts_of(request), _box(request.query.get("box"))
    source = parts.store.pages.get(*place_of(request)).source
    if (size := request.query.get("size", "full" if box else "page")) not in _PIXELS:
        raise UsageError(f"`size` should be one of: {', '.join(_PIXELS)}.")
    tag = f'"{source.sha256[:16]}-{source.index}-{source.rotation}"'
    headers = {"ETag": tag, "Cache-Control": "private, no-cache"}
    if request.headers.get("If-None-Match") == tag:
        return web.Response(status=304, headers=headers)
    original = await parts.archive.original(source.original)
    data = await parts.preview_pool.run(jobs.preview, original, source, _PIXELS[size], box)
    return web.Response(body=data, content_type="image/jpeg", headers=headers)


def _box(given: str | None) -> Box | None:
    if given is None:
        return None
    try:
        left, top, right, bottom = map(float, given.split(","))
        if 0 <= left <= right <= 1 and 0 <= top <= bottom <= 1:
            return left, top, right, bottom
    except ValueError:
        pass
    raise UsageError("`box` should be left,top,right,bottom, each from 0 to 1.")


@routes.get("/api/v1/documents.csv")
async def list_as_csv(request: web.Request) -> web.Response:
    store = parts_of(request).store
    found = (document_data(store.documents.get(id)) for id in reports.selection(store, request.query).ids())
    text = BYTE_ORDER_MARK + "".join(reports.csv_of(found))
    return web.Response(text=text, content_type="text/csv", headers=_saved_as("documents.csv"))


@routes.get("/api/v1/documents.zip")
async def list_as_zip(request: web.Request) -> web.StreamResponse:
    """Sent a file at a time, so that it costs no more memory than the largest."""
    parts = parts_of(request)
    await parts.archive.require()
    names = [parts.store.documents.get(id).files.pdf for id in reports.selection(parts.store, request.query).ids()]
    response = web.StreamResponse(headers=_saved_as("documents.zip") | {"Content-Type": "application/zip"})
    await response.prepare(request)
    pending = _Pending()
    with zipfile.ZipFile(pending, "w", strict_timestamps=False) as archive:
        for name in filter(None, names):
            try:
                await asyncio.to_thread(archive.write, parts.archive.path(name), name)
            except FileNotFoundError:
                archive.writestr(f"{name} is missing.txt", "Run `scanward verify --repair`.")
            await response.write(pending.taken())
    await response.write(pending.taken())
    return response


class _Pending(io.RawIOBase):
    """What has been written and not yet sent."""

    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def write(self, data: Any) -> int:
        self._chunks.append(bytes(data))
        return len(data)

    def taken(self) -> bytes:
        data, self._chunks = b"".join(self._chunks), []
        return data
