"""The details of a document that its owner sets. What they set is never overwritten."""

import datetime

from scanward.daemon.basics.text import one_line
from scanward.daemon.library.library import Library, let_name_follow, next_time
from scanward.daemon.records.document import Action, Document
from scanward.daemon.records.errors import UsageError
from scanward.daemon.store import Store

_MAX_FIELD_CHARACTERS = 200


async def set_details(library: Library, id: int, given: dict[str, str | None]) -> None:
    """Set some fields. None or an empty text clears one."""
    values = {key: _checked(key, value) for key, value in given.items()}
    async with library.editing(id) as document:
        changed = {key: value for key, value in values.items() if value != getattr(document.fields, key)}
        if changed:
            action = Action("details", next_time(document))
            change_details(library.store, document, changed, action)
            document.owner.history.append(action)


async def keep_blanks(library: Library, id: int) -> None:
    """Keep a document's blank pages in its PDF, whatever the config says."""
    async with library.editing(id, in_trash_too=True) as document:
        document.owner.keep_blanks = True


def change_details(store: Store, document: Document, values: dict[str, str | None], action: Action) -> None:
    """Set fields as the owner's, and note in `action` how they were."""
    action.fields = {key: getattr(document.fields, key) for key in values}
    action.owner_set = document.owner.owner_set
    _apply(store, document, values, sorted({*document.owner.owner_set, *values}))


def restore_details(store: Store, document: Document, action: Action) -> None:
    """Undo what `change_details` did."""
    _apply(store, document, action.fields, action.owner_set)
    if action.labels is not None:
        document.owner.labels = action.labels


def _checked(key: str, value: str | None) -> str | None:
    value = one_line(value or "")[:_MAX_FIELD_CHARACTERS] or None
    if key == "date" and value:
        try:
            return datetime.date.fromisoformat(value).isoformat()
        except ValueError:
            raise UsageError("a date should look like 2026-03-12.") from None
    return value


def _apply(store: Store, document: Document, values: dict[str, str | None], owner_set: list[str]) -> None:
    for key, value in values.items():
        setattr(document.fields, key, value)
        document.fields.evidence.pop(key, None)
    document.owner.owner_set = owner_set
    let_name_follow(document)
    store.pages.refresh_title(document)
