"""The details of a document that its owner sets. What they set is never overwritten."""

import datetime
import re
from decimal import Decimal
from typing import Any

from scanward.daemon.basics.iban import compact, is_iban
from scanward.daemon.basics.text import one_line
from scanward.daemon.library.learning import LEARNT, is_same_source, unique
from scanward.daemon.library.library import Library, let_name_follow, next_time
from scanward.daemon.records.document import Action, Document
from scanward.daemon.records.errors import NotFound, UsageError
from scanward.daemon.store import Store

# Each is a text or None, but `labels` is a list.
Details = dict[str, Any]

_MAX_FIELD_CHARACTERS = 200
_MAX_LABELS = 50
_TYPED_AMOUNT = re.compile(r"([-+]?)(\d{1,3}(?:[,.' ]\d{3})+(?=[.,])|\d{1,15})(?:[.,](\d\d?))?", re.ASCII)


async def set_details(library: Library, id: int, given: Details) -> None:
    """Set some fields. None or an empty text clears one."""
    values = {key: checked(key, value) for key, value in given.items()}
    async with library.editing(id) as document:
        changed = {key: value for key, value in values.items() if value != detail_of(document, key)}
        if changed:
            action = Action("details", next_time(document))
            change_details(library.store, document, changed, action)
            document.owner.history.append(action)


async def set_for_all(library: Library, ids: list[int], given: Details, add: list[str], remove: list[str]) -> None:
    """Set the same fields on several documents, and add and remove labels. Each can undo its own change."""
    if trashed := [id for id in ids if library.store.documents.get(id).owner.deleted]:
        raise UsageError(f"document {trashed[0]} is in the trash. Undelete it first.")
    gone = {one_line(label).casefold() for label in remove}
    for id in ids:
        labels = given.get("labels", library.store.documents.get(id).owner.labels) or []
        kept = [label for label in labels if label.casefold() not in gone]
        await set_details(library, id, given | {"labels": kept + add})


def same_source(store: Store, id: int) -> list[int]:
    """The other documents from a document's source that lack what the owner set for it."""
    teacher = store.documents.get(id)
    keys = teacher.fields.source_keys
    if not any(key in LEARNT for key in teacher.owner.owner_set):
        return []
    others = map(store.documents.get, store.sources.with_keys(keys))
    return [each.id for each in others if _lesson(teacher, each) and is_same_source(keys, each.fields.source_keys)]


async def apply_to_source(library: Library, id: int) -> list[int]:
    """Give what the owner set for a document to the others from its source. Returns their ids."""
    documents, ids = library.store.documents, same_source(library.store, id)
    for other in ids:
        await set_details(library, other, _lesson(documents.get(id), documents.get(other)))
    return ids


def _lesson(teacher: Document, pupil: Document) -> Details:
    values = {key: detail_of(teacher, key) for key in LEARNT if key in teacher.owner.owner_set}
    if "labels" in values:
        own = [label for label in pupil.owner.labels if label not in pupil.fields.automatic_labels]
        values["labels"] = unique(own + values["labels"])
    return {key: value for key, value in values.items() if value != detail_of(pupil, key)}


async def rename(library: Library, what: str, old: str, new: str) -> list[int]:
    """Rename a sender or a label everywhere. If the new name is in use, the two are merged."""
    sources = library.store.sources
    ids = sources.from_sender(old) if what == "sender" else sources.with_label(old)
    if not ids or not one_line(old):
        raise NotFound(f"no document has the {what} {old}.")
    if not one_line(new):
        raise UsageError("the new name is empty.")
    if what == "sender":
        await set_for_all(library, ids, {"sender": new}, add=[], remove=[])
    else:
        await set_for_all(library, ids, {}, add=[new], remove=[old])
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
    _apply(store, document, action.fields | labels, action.owner_set)


def checked(key: str, value: Any) -> Any:
    """A detail as it is stored, from how it was typed."""
    if key == "labels":
        labels = unique([one_line(label)[:_MAX_FIELD_CHARACTERS] for label in value or [] if one_line(label)])
        if len(labels) > _MAX_LABELS:
            raise UsageError(f"a document may have {_MAX_LABELS} labels at most.")
        return labels
    text = one_line("" if value is None else str(value))[:_MAX_FIELD_CHARACTERS]
    return _CHECKS.get(key, str)(text) if text else None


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
