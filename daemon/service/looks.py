"""Asking the owner to look at a place where print may be lost, and taking the answer."""

from scanward.daemon.export.public_json import Json
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import Stale
from scanward.daemon.model.page import Edit
from scanward.daemon.service.core import Service
from scanward.daemon.service.corrections import add_edit, editing_page
from scanward.daemon.text.view import view_of

_MOST_AT_ONCE = 100


def of_documents(service: Service, documents: list[Document]) -> list[Json]:
    """List the first pages to look at, each with its places. A document that is to be scanned again has none."""
    found: list[Json] = []
    for document in documents:
        if document.status.paper != "look" or document.owner.deleted:
            continue
        for summary in service.store.pages.summaries(document.id):
            if summary.needs_a_look and len(found) < _MOST_AT_ONCE:
                page = service.store.pages.view(document.id, summary.number)
                place = {"page": page.number, "version": page.version, "places": page.damaged_places}
                found.append({"document": document.id, "title": document.heading} | place)
    return found


async def answer(service: Service, id: int, number: int, based_on: int | None, *, is_legible: bool) -> None:
    """Take the owner's word on a page: that it can be read, or that it is to be scanned again."""
    async with editing_page(service, id, number, based_on) as (document, page):
        view = view_of(page)
        if not view.needs_a_look:
            raise Stale(f"page {number} of document {id} waits for no look. It may have been answered already.")
        add_edit(service, document, page, Edit("accept", accepts=view.concerns) if is_legible else Edit("reject"))
