"""Listing, showing and downloading documents, as paperless-ngx's clients ask for them."""

from collections.abc import Callable
from pathlib import PurePosixPath

from aiohttp import web

from scanward.daemon.export.public_json import Json
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import NotFound
from scanward.daemon.service import questions, showing
from scanward.daemon.service.listing import Listing, flag
from scanward.dashboard.api.files import file_response, image_response
from scanward.dashboard.api.request import id_of, service_of
from scanward.dashboard.paperless import wire
from scanward.dashboard.paperless.filters import Selector
from scanward.dashboard.paperless.translation import Translation, type_of

routes = web.RouteTableDef()

DOCUMENT = f"/api/documents/{wire.ID}/"

_THUMBNAIL_PIXELS = 350_000


def document_of(request: web.Request) -> Document:
    """The document that the path names. For these clients, one in the trash is gone."""
    document = service_of(request).document(id_of(request))
    if document.owner.deleted:
        raise NotFound(f"document {document.id} is in the trash.")
    return document


def _shown(request: web.Request, translation: Translation) -> Callable[[int], Json]:
    wanted = [key for key in request.query.get("fields", "").split(",") if key]
    is_truncated = flag(request.query.items(), "truncate_content")

    def show(id: int) -> Json:
        content = translation.content(id, is_truncated=is_truncated) if "content" in (wanted or ["content"]) else ""
        whole = translation.document(translation.service.document(id), content)
        return {key: value for key, value in whole.items() if key in wanted or not wanted}

    return show


@routes.get("/api/documents/")
async def documents(request: web.Request) -> web.Response:
    translation = Translation(request)
    ids = await Selector(translation).ids(request.query.items(), request.query.get("ordering") or "-created")
    return wire.paged(request, ids, _shown(request, translation), all=ids)


@routes.get("/api/trash/")
async def trash(request: web.Request) -> web.Response:
    ids = questions.every_id(service_of(request), Listing.parse([("trash", "1")]))
    return wire.paged(request, ids, _shown(request, Translation(request)), all=ids)


@routes.get("/api/documents/next_asn/")
async def next_serial_number(_: web.Request) -> web.Response:
    return web.json_response(1)


@routes.get(DOCUMENT)
async def document(request: web.Request) -> web.Response:
    return web.json_response(_shown(request, Translation(request))(document_of(request).id))


@routes.get(DOCUMENT + "{what:download|preview}/")
async def download(request: web.Request) -> web.StreamResponse:
    document = document_of(request)
    kind = "original" if flag(request.query.items(), "original") or not document.files.pdf else "pdf"
    return await file_response(request, service_of(request), document.id, kind)


@routes.get(DOCUMENT + "thumb/")
async def thumbnail(request: web.Request) -> web.Response:
    page = showing.layers(service_of(request), document_of(request).id, 1)
    return await image_response(request, page.source, _THUMBNAIL_PIXELS)


@routes.get(DOCUMENT + "metadata/")
async def metadata(request: web.Request) -> web.Response:
    document, archive = document_of(request), service_of(request).archive
    original, pdf = document.files.original, document.files.pdf
    return web.json_response(
        {
            "original_checksum": PurePosixPath(original).stem,
            "original_size": archive.path(original).stat().st_size,
            "original_mime_type": type_of(original),
            "original_filename": document.name,
            "original_metadata": [],
            "media_filename": original,
            "has_archive_version": bool(pdf),
            "archive_checksum": document.filed.checksums.get("pdf"),
            "archive_size": archive.path(pdf).stat().st_size if pdf else None,
            "archive_media_filename": pdf,
            "archive_metadata": [],
            "lang": "",
        }
    )


@routes.get(DOCUMENT + "suggestions/")
async def suggestions(request: web.Request) -> web.Response:
    dates = [each.value for each in document_of(request).fields.alternatives.get("date", [])]
    return web.json_response(
        {key: [] for key in ("correspondents", "tags", "document_types", "storage_paths")} | {"dates": dates}
    )


@routes.get(DOCUMENT + "{what:share_links|history}/")
async def nothing(request: web.Request) -> web.Response:
    document_of(request)
    return web.json_response([])


@routes.get(DOCUMENT + "notes/")
async def notes(request: web.Request) -> web.Response:
    return web.json_response(Translation(request).notes(document_of(request)))
