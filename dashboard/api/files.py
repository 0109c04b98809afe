"""Files that go out: downloads and page images."""

import asyncio
import hashlib
import io
import zipfile
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

from aiohttp import web

from scanward.daemon.archive.names import safe
from scanward.daemon.basics.limits import READING_PIXELS
from scanward.daemon.export.tables import BYTE_ORDER_MARK, csv_file, csv_of, table_rows
from scanward.daemon.model.errors import NotFound, UsageError
from scanward.daemon.model.page import Box, Source
from scanward.daemon.pipeline import jobs
from scanward.daemon.service import questions, repair, secrets, showing
from scanward.daemon.service.core import Service
from scanward.daemon.service.listing import PARAMETERS
from scanward.dashboard.api.request import (
    DOCUMENT_PATH,
    PAGE_PATH,
    daemon_of,
    id_of,
    listing_of,
    place_of,
    service_of,
    takes,
)

routes = web.RouteTableDef()

_PIXELS = {"thumbnail": 60_000, "page": 2_500_000, "full": READING_PIXELS}


@routes.get(DOCUMENT_PATH + "/files/{kind:pdf|markdown|json|original}")
async def download(request: web.Request) -> web.StreamResponse:
    return await file_response(request, service_of(request), id_of(request), request.match_info["kind"])


@routes.get("/share/{secret}")
async def shared(request: web.Request) -> web.StreamResponse:
    service, id = secrets.behind_link(service_of(request), "share", request.match_info["secret"])
    response = await file_response(request, service, id, "pdf")
    response.headers["X-Robots-Tag"] = "noindex"
    return response


async def file_response(request: web.Request, service: Service, id: int, kind: str) -> web.StreamResponse:
    """A document's pdf, markdown, json or original, as a download."""
    path = await _path_of(request, service, id, kind)
    shown = safe(PurePosixPath(service.document(id).name).stem) + path.suffix if kind == "original" else path.name
    return web.FileResponse(path, headers=saved_as(shown))


@routes.get(DOCUMENT_PATH + "/originals/{number:[0-9]{1,9}}")
async def one_original(request: web.Request) -> web.StreamResponse:
    service, number = service_of(request), int(request.match_info["number"])
    for each in showing.originals(service, id_of(request))[max(number - 1, 0) : number]:
        original = await service.original(id_of(request), each["file"])
        return web.FileResponse(
            original.path, headers=saved_as(safe(PurePosixPath(each["name"]).stem) + original.path.suffix)
        )
    raise NotFound(f"there is no original {number}.")


def saved_as(name: str) -> dict[str, str]:
    """Give the header that makes an answer a download of some name."""
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, '')}"}


@routes.get(DOCUMENT_PATH + "/tables/{number:[0-9]{1,9}}.csv")
async def table(request: web.Request) -> web.Response:
    document, number = service_of(request).document(id_of(request)), int(request.match_info["number"])
    rows = table_rows(showing.tables(service_of(request), document.id), number)
    name = f"{PurePosixPath(document.files.json).stem} table {number}.csv"
    return web.Response(text=csv_file(rows), content_type="text/csv", headers=saved_as(name))


async def _path_of(request: web.Request, service: Service, id: int, kind: str) -> Path:
    """Where one of a document's files is. One that was moved by hand is followed."""
    if showing.file(service, id, kind) is None:
        await service.archive.require()
        if await repair.follow_move(service, id):
            await daemon_of(request).pipeline.until_filed([id])
    if path := showing.file(service, id, kind):
        return path
    raise NotFound(f"document {id} has no {kind} file now.")


@routes.get(PAGE_PATH + "/image")
@routes.get(DOCUMENT_PATH + "/{aside:set-aside}/{number:[0-9]{1,9}}/image")
@takes("size", "box", "turn", "flat")  # the last two only make a browser load a changed page again
async def image(request: web.Request) -> web.Response:
    box = _box(request.query.get("box"))
    find = showing.layers_set_aside if "aside" in request.match_info else showing.layers
    source = find(service_of(request), *place_of(request)).source
    size = request.query.get("size", "full" if box else "page")
    if size not in _PIXELS:
        raise UsageError(f"`size` should be one of: {', '.join(_PIXELS)}.")
    return await image_response(request, source, _PIXELS[size], box)


async def image_response(request: web.Request, source: Source, pixels: int, box: Box | None = None) -> web.Response:
    """A page, or a box on it, as a JPEG."""
    daemon = daemon_of(request)
    tag = f'"{hashlib.sha256(repr(source).encode()).hexdigest()[:24]}"'
    headers = {"ETag": tag, "Cache-Control": "private, no-cache"}
    if request.headers.get("If-None-Match") == tag:
        return web.Response(status=304, headers=headers)
    original = await daemon.service.original(id_of(request), source.original)
    data = await daemon.preview_pool.run(jobs.preview, original, source, pixels, box)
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
@takes(*PARAMETERS)
async def list_as_csv(request: web.Request) -> web.Response:
    found = questions.every_listed(service_of(request), listing_of(request))
    text = BYTE_ORDER_MARK + "".join(csv_of(found))
    return web.Response(text=text, content_type="text/csv", headers=saved_as("documents.csv"))


@routes.get("/api/v1/documents.zip")
@takes(*PARAMETERS)
async def list_as_zip(request: web.Request) -> web.StreamResponse:
    """Sent a file at a time, so that it costs no more memory than the largest."""
    daemon = daemon_of(request)
    await daemon.service.archive.require()
    found = list(questions.every_listed(service_of(request), listing_of(request)))
    names = [each["files"]["pdf"] for each in found]
    response = web.StreamResponse(headers=saved_as("documents.zip") | {"Content-Type": "application/zip"})
    await response.prepare(request)
    pending = _Pending()
    with zipfile.ZipFile(pending, "w", strict_timestamps=False) as archive:
        archive.writestr("index.csv", BYTE_ORDER_MARK + "".join(csv_of(found)))
        for name in filter(None, names):
            try:
                await asyncio.to_thread(archive.write, daemon.service.archive.path(name), name)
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
