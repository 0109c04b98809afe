"""The owner's corrections of a page. `based_on` is the version of the page that they saw, if they say."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from scanward.daemon.basics.markup import escape
from scanward.daemon.basics.text import one_line, printable
from scanward.daemon.model.changes import Change
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import NotFound, Stale, UsageError
from scanward.daemon.model.moving import turn_page
from scanward.daemon.model.page import Edit, Page
from scanward.daemon.service.core import Service, let_name_follow
from scanward.daemon.service.rereading import want_reading
from scanward.daemon.text.edits import confirmation, retyping, settlement
from scanward.daemon.text.view import draft_of, view_of

_MAX_PAGE_CHARACTERS = 100_000


@asynccontextmanager
async def editing_page(
    service: Service, id: int, number: int, based_on: int | None
) -> AsyncIterator[tuple[Document, Page]]:
    """Give a page for the user to change, with its document. The body must not await."""
    async with service.editing(id) as document:
        page = service.store.pages.get(id, number)
        if based_on is not None and based_on != view_of(page).version:
            raise Stale("this page has changed since you opened it. Look at it again, and repeat your change.")
        yield document, page


async def set_text(service: Service, id: int, number: int, text: str, based_on: int | None = None) -> None:
    """Give a page this Markdown. Only what differs is kept, and only the doubts of those words end."""
    if len(text) > _MAX_PAGE_CHARACTERS:
        raise UsageError(f"a page may hold {_MAX_PAGE_CHARACTERS} characters at most.")
    async with editing_page(service, id, number, based_on) as (document, page):
        _require_read(page)
        draft = draft_of(page)
        if (typed := printable(text).strip()) != draft.text.strip():
            add_edit(service, document, page, retyping(draft, typed, len(page.edits)))


async def set_word(
    service: Service, id: int, number: int, start: int, end: int, text: str, based_on: int | None = None
) -> None:
    """Put plain text in the place of a span of a page's Markdown."""
    page = view_of(service.store.pages.get(service.document(id).id, number))
    if not 0 <= start <= end <= len(page.text):
        raise UsageError("`start` and `end` should be a span of the page's text.")
    typed = page.text[:start] + escape(one_line(text)) + page.text[end:]
    await set_text(service, id, number, typed, page.version if based_on is None else based_on)


async def settle(
    service: Service, id: int, number: int, start: int, shown: str | None, text: str, based_on: int | None = None
) -> None:
    """Say what the doubt at `start` reads. `shown` is its text as the owner saw it."""
    async with editing_page(service, id, number, based_on) as (document, page):
        draft = draft_of(page)
        doubt = next((each for each in draft.doubts if each.start == start and shown in (None, each.text)), None)
        if doubt is None:
            raise NotFound("that doubt has been settled already, or its page has changed.")
        add_edit(service, document, page, settlement(draft, doubt, one_line(text), len(page.edits)))


async def approve(service: Service, id: int, number: int, based_on: int | None = None) -> None:
    """Accept a page as it stands. That covers the doubts, concerns and warnings that it has now, and no later ones."""
    async with editing_page(service, id, number, based_on) as (document, page):
        _require_read(page)
        draft = draft_of(page)
        edit = confirmation(draft, list(draft.doubts), len(page.edits))
        add_edit(service, document, page, replace(edit, accepts=view_of(page).concerns))
        document.owner.history[-1].accepted = _accept_warnings(document)


def _accept_warnings(document: Document) -> list[str]:
    """Accept all findings but the questions. Returns the texts of those that were not accepted before."""
    fresh = [each for each in document.findings if each.severity != "question" and not each.is_accepted]
    for finding in fresh:
        finding.is_accepted = True
    return [finding.text for finding in fresh]


async def accept_scan(service: Service, id: int) -> None:
    """Say that a scan will do, despite its damage and its warnings. Its doubted words stay as they are."""
    async with service.editing(id) as document:
        accepted, steps = _accept_warnings(document), len(document.owner.history)
        summaries = service.store.pages.summaries(id)
        is_blank = all(each.verdict == "blank" for each in summaries)
        has_warnings = is_blank or any(each.severity == "blocker" for each in document.findings)
        for number in [each.number for each in summaries if each.concerns or (has_warnings and not each.approved)]:
            page = service.store.pages.get(id, number)
            _require_read(page)
            add_edit(service, document, page, Edit("accept", accepts=view_of(page).concerns))
        if accepted:
            if len(document.owner.history) == steps:
                service.remember(document, Change("answer"))
            document.owner.history[-1].accepted = accepted


async def rotate(service: Service, id: int, number: int, degrees: int, based_on: int | None = None) -> None:
    """Turn a page clockwise, and read it again."""
    if degrees % 90 or not degrees % 360:
        raise UsageError("a page turns by 90, 180 or 270 degrees.")
    async with editing_page(service, id, number, based_on) as (document, page):
        turn(service, document, page, degrees % 360)
        service.remember(document, Change("turn", page=number, page_key=page.key, turn=degrees % 360))


def turn(service: Service, document: Document, page: Page, degrees: int) -> None:
    """Turn a page within a change that is under way."""
    turn_page(page, degrees)
    page.source = replace(page.source, rotation_set_by_owner=True)
    want_reading(service.store, document, page)


async def set_plain(service: Service, id: int, number: int, is_plain: bool, based_on: int | None = None) -> None:
    """Have a photo kept as it was taken, or flattened again. It is read anew."""
    async with editing_page(service, id, number, based_on) as (document, page):
        if not (page.source.flattening or page.source.keep_plain):
            raise UsageError(f"page {number} is no photo that has been flattened.")
        if page.source.keep_plain != is_plain:
            switch_photo(service, document, page)
            service.remember(document, Change("photo", page=number, page_key=page.key))


def switch_photo(service: Service, document: Document, page: Page) -> None:
    """Go from flat to plain or back, within a change that is under way."""
    page.source = replace(page.source, keep_plain=not page.source.keep_plain)
    want_reading(service.store, document, page)


def _require_read(page: Page) -> None:
    if not page.is_read:
        raise UsageError("this page has not been read yet.")


def add_edit(service: Service, document: Document, page: Page, edit: Edit) -> None:
    """Give a page an edit, within a change that is under way."""
    page.edits.append(edit)
    service.store.pages.save(document, page)
    service.remember(document, Change("edit", page=page.number, page_key=page.key))
    let_name_follow(document)
