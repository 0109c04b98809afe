"""Undoing the owner's last action on a document."""

from scanward.daemon.library.arranging import arranging, put_back
from scanward.daemon.library.corrections import switch_photo, turn
from scanward.daemon.library.details import restore_details
from scanward.daemon.library.library import Library, let_name_follow, require_alive
from scanward.daemon.records.document import Action, Document
from scanward.daemon.records.errors import Stale, UsageError
from scanward.daemon.records.page import Page


async def undo(library: Library, id: int) -> None:
    """Take back the last step of a document's history."""
    action = _last_action(library.store.documents.get(id))
    if action.kind == "arrangement":
        await _undo_arrangement(library, id, action)
        return
    async with library.editing(id) as document:
        _take_off(document, action)
        if action.page is None:
            restore_details(library.store, document, action)
        else:
            _undo_on_page(library, document, library.store.pages.get(id, action.page), action)


def _undo_on_page(library: Library, document: Document, page: Page, action: Action) -> None:
    if action.kind == "turn":
        turn(library, document, page, 360 - action.turn)
    elif action.kind == "photo":
        switch_photo(library, document, page)
    else:
        page.edits.pop()
        library.store.pages.save(document, page)
        let_name_follow(document)


async def _undo_arrangement(library: Library, id: int, action: Action) -> None:
    ids = [each for each in action.page_lists if library.store.documents.exists(each)]
    async with arranging(library, ids) as (pages, lists):
        document = pages.documents[id]
        _take_off(document, action)
        restore_details(library.store, document, action)
        lists |= put_back(pages, document, action)
        if not any(lists.values()):
            raise UsageError("the pages of that arrangement are no longer here, so it cannot be undone.")


def _last_action(document: Document) -> Action:
    """A step on a page that is set aside waits until the page is back."""
    require_alive(document)
    for action in reversed(document.owner.history):
        if action.page or not action.page_key:
            return action
    raise UsageError("there is nothing to undo.")


def _take_off(document: Document, seen: Action) -> None:
    action = _last_action(document)
    if (action.kind, action.time) != (seen.kind, seen.time):
        raise Stale("the document has just changed. Look at it again.")
    document.owner.history = [each for each in document.owner.history if each is not action]
