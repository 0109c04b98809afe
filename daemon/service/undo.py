"""Undoing the owner's last change on a document."""

from scanward.daemon.model.document import Change, Document
from scanward.daemon.model.errors import Stale, UsageError
from scanward.daemon.model.page import Page
from scanward.daemon.service import oddities
from scanward.daemon.service.arranging import arranging, put_back, require_one_owner
from scanward.daemon.service.core import Service, let_name_follow, require_alive
from scanward.daemon.service.corrections import switch_photo, turn
from scanward.daemon.service.details import restore_details
from scanward.daemon.service.owners import follow_new_owner


async def undo(service: Service, id: int) -> Change:
    """Take back the last step of a document's history, and return it."""
    change = _last_change(service.document(id))
    if change.kind == "arrangement":
        await _undo_arrangement(service, id, change)
        return change
    together = [each for each in change.together if _has_step(service, each, change)]
    async with service.editing_all([id, *together], in_trash_too=True) as (document, *others):
        _take_off(document, change)
        for other in others:
            (step,) = [each for each in other.owner.history if each.time == change.time]
            other.owner.history.remove(step)
            restore_details(service.store, other, step)
        if change.page is None:
            restore_details(service.store, document, change)
            if document.found.confidence:
                oddities.compare(service.for_document(document), document)
        else:
            _undo_on_page(service, document, service.store.pages.get(id, change.page), change)
    if "owner" in change.keys:
        await follow_new_owner(service, id)
    return change


def _has_step(service: Service, id: int, change: Change) -> bool:
    documents = service.store.documents
    return documents.exists(id) and any(each.time == change.time for each in documents.get(id).owner.history)


def _undo_on_page(service: Service, document: Document, page: Page, change: Change) -> None:
    if change.kind == "turn":
        turn(service, document, page, 360 - change.turn)
    elif change.kind == "photo":
        switch_photo(service, document, page)
    else:
        page.edits.pop()
        service.store.pages.save(document, page)
        let_name_follow(document)


async def _undo_arrangement(service: Service, id: int, change: Change) -> None:
    ids = [each for each in change.page_lists if service.store.documents.exists(each)]
    async with arranging(service, ids) as (pages, lists):
        document = pages.documents[id]
        _take_off(document, change)
        restore_details(service.store, document, change)
        lists |= put_back(pages, document, change)
        require_one_owner(pages, list(pages.documents))
        if not any(lists.values()):
            raise UsageError("the pages of that arrangement are no longer here, so it cannot be undone.")


def _last_change(document: Document) -> Change:
    require_alive(document)
    if document.owner.last_change is None:
        raise UsageError("there is nothing to undo.")
    return document.owner.last_change


def _take_off(document: Document, seen: Change) -> None:
    change = _last_change(document)
    if (change.kind, change.time) != (seen.kind, seen.time):
        raise Stale("the document has just changed. Look at it again.")
    document.owner.history = [each for each in document.owner.history if each is not change]
