"""The owner's corrections of a page. `based_on` is the version of the page that they saw, if they say."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from scanward.daemon.basics.text import one_line, printable
from scanward.daemon.derive.changes import changes_between, settlement
from scanward.daemon.derive.view import draft_of, open_concerns
from scanward.daemon.library.library import Library, let_name_follow, next_time
from scanward.daemon.library.rereading import want_reading
from scanward.daemon.records.document import Action, Document
from scanward.daemon.records.errors import NotFound, Stale, UsageError
from scanward.daemon.records.geometry import turn_page
from scanward.daemon.records.page import Edit, Page

_MAX_PAGE_CHARACTERS = 100_000


@asynccontextmanager
async def _editing_page(
    library: Library, id: int, number: int, based_on: int | None
) -> AsyncIterator[tuple[Document, Page]]:
    async with library.editing(id) as document:
        if based_on is not None and based_on != library.store.pages.view(id, number).version:
            raise Stale("this page has changed since you opened it. Look at it again, and repeat your change.")
        yield document, library.store.pages.get(id, number)


async def set_text(library: Library, id: int, number: int, text: str, based_on: int | None = None) -> None:
    """Give a page this Markdown. Only what differs is kept, and only the doubts of those words end."""
    if len(text) > _MAX_PAGE_CHARACTERS:
        raise UsageError(f"a page may hold {_MAX_PAGE_CHARACTERS} characters at most.")
    async with _editing_page(library, id, number, based_on) as (document, page):
        _require_read(page)
        draft = draft_of(page)
        if (typed := printable(text).strip()) != draft.text.strip():
            changes = changes_between(draft, typed, page.source.rotation)
            _add(library, document, page, Edit("text", next_time(document), draft.fingerprint, changes))


async def settle(
    library: Library, id: int, number: int, start: int, shown: str | None, text: str, based_on: int | None = None
) -> None:
    """Say what the doubt at `start` reads. `shown` is its text as the owner saw it."""
    async with _editing_page(library, id, number, based_on) as (document, page):
        draft = draft_of(page)
        doubt = next((each for each in draft.doubts if each.start == start and shown in (None, each.text)), None)
        if doubt is None:
            raise NotFound("that doubt has been settled already, or its page has changed.")
        change = settlement(draft, doubt, one_line(text), page.source.rotation)
        _add(library, document, page, Edit("settle", next_time(document), draft.fingerprint, [change]))


async def approve(library: Library, id: int, number: int, based_on: int | None = None) -> None:
    """Accept a page as it stands. That covers the doubts, concerns and warnings that it has now, and no later ones."""
    async with _editing_page(library, id, number, based_on) as (document, page):
        _require_read(page)
        draft = draft_of(page)
        changes = [settlement(draft, doubt, doubt.text, page.source.rotation) for doubt in draft.doubts]
        document.owner.accepted_warnings = document.warnings
        edit = Edit("approve", next_time(document), draft.fingerprint, changes, open_concerns(page))
        _add(library, document, page, edit)


async def rotate(library: Library, id: int, number: int, degrees: int, based_on: int | None = None) -> None:
    """Turn a page clockwise, and read it again."""
    if degrees % 90 or not degrees % 360:
        raise UsageError("a page turns by 90, 180 or 270 degrees.")
    async with _editing_page(library, id, number, based_on) as (document, page):
        turn(library, document, page, degrees % 360)
        document.owner.history.append(Action("turn", next_time(document), number, page.key, degrees % 360))


def turn(library: Library, document: Document, page: Page, degrees: int) -> None:
    """Turn a page within a change that is under way."""
    turn_page(page, degrees)
    page.source = replace(page.source, rotation_set_by_owner=True)
    want_reading(library.store, document, page)


async def set_plain(library: Library, id: int, number: int, is_plain: bool, based_on: int | None = None) -> None:
    """Have a photo kept as it was taken, or flattened again. It is read anew."""
    async with _editing_page(library, id, number, based_on) as (document, page):
        if not (page.source.flattening or page.source.keep_plain):
            raise UsageError(f"page {number} is no photo that has been flattened.")
        if page.source.keep_plain != is_plain:
            switch_photo(library, document, page)
            document.owner.history.append(Action("photo", next_time(document), number, page.key))


def switch_photo(library: Library, document: Document, page: Page) -> None:
    """Go from flat to plain or back, within a change that is under way."""
    page.source = replace(page.source, keep_plain=not page.source.keep_plain)
    want_reading(library.store, document, page)


def _require_read(page: Page) -> None:
    if not page.is_read:
        raise UsageError("this page has not been read yet.")


def _add(library: Library, document: Document, page: Page, edit: Edit) -> None:
    page.edits.append(edit)
    library.store.pages.save(document, page)
    document.owner.history.append(Action("edit", edit.time, page.number, page.key))
    let_name_follow(document)
