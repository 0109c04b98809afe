"""The details of a document that its owner sets. What they set is never overwritten."""

import datetime
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from scanward.daemon.basics.iban import compact, is_iban
from scanward.daemon.basics.text import one_line
from scanward.daemon.library.learning import is_same_source, unique
from scanward.daemon.library.library import Library, let_name_follow, next_time
from scanward.daemon.records.document import Action, Document
from scanward.daemon.records.errors import NotFound, UsageError
from scanward.daemon.store import Store

# Each is a text or None, but `labels` is a list.
Details = dict[str, Any]

# A folder's name, which becomes a label, may be this long.
_MAX_FIELD_CHARACTERS = 255
_MAX_LABELS = 50
_TYPED_AMOUNT = re.compile(r"([-+]?)(\d{1,3}(?:[,.' ]\d{3})+(?=[.,])|\d{1,15})(?:[.,](\d\d?))?", re.ASCII)


async def set_details(
    library: Library, ids: list[int], given: Details, add: Sequence[str] = (), remove: Sequence[str] = ()
) -> None:
    """Set fields of some documents, and add and remove labels. None or an empty text clears a field."""
    values = {key: checked(key, value) for key, value in given.items()}
    gone = {one_line(label).casefold() for label in remove}
    async with library.editing_all(ids) as documents:
        for document in documents:
            if add or remove:
                labels = checked("labels", given["labels"]) if "labels" in given else document.owner.labels
                values["labels"] = checked("labels", [*(each for each in labels if each.casefold() not in gone), *add])
            if changed := {key: value for key, value in values.items() if value != detail_of(document, key)}:
                action = Action("details", next_time(document))
                change_details(library.store, document, changed, action)
                document.owner.history.append(action)


def same_source(store: Store, id: int) -> list[int]:
    """The other documents from a document's source that lack the sender that the owner set for it."""
    teacher = store.documents.get(id)
    if "sender" not in teacher.owner.owner_set:
        return []
    keys, sender = teacher.fields.source_keys, teacher.fields.sender
    others = map(store.documents.get, store.sources.with_keys(keys))
    return [
        each.id for each in others if each.fields.sender != sender and is_same_source(keys, each.fields.source_keys)
    ]


async def apply_to_source(library: Library, id: int) -> list[int]:
    """Give the sender that the owner set for a document to the others from its source. Returns their ids."""
    ids = same_source(library.store, id)
    await set_details(library, ids, {"sender": library.current(id).fields.sender})
    return ids


async def rename(library: Library, what: str, old: str, new: str) -> list[int]:
    """Rename a sender or a label everywhere. If the new name is in use, the two are merged."""
    sources = library.store.sources
    ids = sources.from_sender(old) if what == "sender" else sources.with_label(old)
    if not ids or not one_line(old):
        raise NotFound(f"no document has the {what} {old}.")
    if not one_line(new):
        raise UsageError("the new name is empty.")
    if what == "sender":
        await set_details(library, ids, {"sender": new})
    else:
        await set_details(library, ids, {}, add=[new], remove=[old])
    return ids


async def keep_blanks(library: Library, id: int) -> None:
    """Keep a document's blank pages in its PDF, whatever the config says."""
    async with library.editing(id, in_trash_too=True) as document:
        document.owner.keep_blanks = True


def detail_of(document: Document, key: str) -> Any:
    """One of the details that the owner can set."""
    return document.owner.labels if key == "labels" else getattr(document.fields, key)


def change_details(store: Store, document: Document, values: Details, action: Action) -> None:
    """Set fields as the owner's, and note in `action` how they were."""
    action.fields = {key: getattr(document.fields, key) for key in values if key != "labels"}
    action.owner_set = document.owner.owner_set
    if "labels" in values:
        action.labels = document.owner.labels
    _apply(store, document, values, sorted({*document.owner.owner_set, *values}))


def restore_details(store: Store, document: Document, action: Action) -> None:
    """Undo what `change_details` did."""
    labels = {} if action.labels is None else {"labels": action.labels}
    if set(action.fields) - set(action.owner_set):
        store.queue.request_fields(document.id)
    _apply(store, document, action.fields | labels, action.owner_set)


def checked(key: str, value: Any) -> Any:
    """A detail as it is stored, from how it was typed."""
    if key == "labels":
        labels = unique([_within_limit("label", label) for label in value or [] if one_line(label)])
        if len(labels) > _MAX_LABELS:
            raise UsageError(f"a document may have {_MAX_LABELS} labels at most.")
        return labels
    text = _within_limit(key, "" if value is None else str(value))
    return _CHECKS.get(key, str)(text) if text else None


def _within_limit(key: str, typed: str) -> str:
    text = one_line(typed)
    if len(text) > _MAX_FIELD_CHARACTERS:
        raise UsageError(f"a {key} may have {_MAX_FIELD_CHARACTERS} characters, and this has {len(text)}. Shorten it.")
    return text


def _date(text: str) -> str:
    try:
        return datetime.date.fromisoformat(text).isoformat()
    except ValueError:
        raise UsageError("a date should look like 2026-03-12.") from None


def _total(text: str) -> str:
    if not (match := _TYPED_AMOUNT.fullmatch(text.replace("−", "-"))):
        raise UsageError("a total should look like 1234.50, with its currency in a field of its own.")
    sign, grouped, fraction = match.groups(default="0")
    whole = re.sub("[^0-9]", "", grouped)
    amount = Decimal(f"{sign}{whole}.{fraction}")
    return f"{amount:.2f}"


def _currency(text: str) -> str:
    if not re.fullmatch("[A-Za-z]{3}", text):
        raise UsageError("a currency is three letters, such as EUR.")
    return text.upper()


def _iban(text: str) -> str:
    if not is_iban(text):
        raise UsageError("that is no IBAN: its length or its check digits are wrong. Compare it with the paper.")
    return compact(text)


_CHECKS = {"date": _date, "due_date": _date, "total": _total, "currency": _currency, "iban": _iban, "kind": str.lower}


def _apply(store: Store, document: Document, values: Details, owner_set: list[str]) -> None:
    for key, value in values.items():
        setattr(document.owner if key == "labels" else document.fields, key, value)
        document.fields.evidence.pop(key, None)
    document.owner.owner_set = owner_set
    let_name_follow(document)
    store.pages.refresh_title(document)
