"""The details of a document that its owner sets. What they set is never overwritten."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from scanward.daemon.basics.iban import compact, is_iban
from scanward.daemon.basics.text import one_line
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.db.filters import Filter
from scanward.daemon.db.store import Store
from scanward.daemon.fields.typed import typed_day
from scanward.daemon.model.amount import Amount, cents_of
from scanward.daemon.model.changes import CUSTOM, Change
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import BadValue, NotFound, UsageError
from scanward.daemon.model.fields import DETAILS, KINDS, PAYMENT_DETAILS, PAYMENT_MEANS, PERIOD_DETAILS
from scanward.daemon.service import oddities, stored_searches
from scanward.daemon.service.core import Service, let_name_follow
from scanward.daemon.service.learning import is_from_source_of, unique
from scanward.daemon.service.owners import follow_new_owners

# Each is a text or None, but `labels` is a list, `custom` has texts by name, and `keep` and `paid` are yes, no or None.
Details = dict[str, Any]

# A folder's name, which becomes a label, may be this long.
_MAX_FIELD_CHARACTERS = 255
_MAX_LABELS = 50
_COMPARED_WITH_HISTORY = {"sender", "date", "kind", "total", "reference", "iban"}
_CHECKED_LIKE = {"date": "date", "amount": "total"}


async def set_details(
    service: Service, ids: list[int], given: Details, add: Sequence[str] = (), remove: Sequence[str] = ()
) -> list[int]:
    """Set fields, and add and remove labels. None or an empty text clears a field. Returns the ids that changed."""
    values = {key: checked(key, value, service.date_order) for key, value in given.items() if key != "custom"}
    values |= _own_fields(service, given.get("custom") or {})
    if values.get("owner") not in (None, *(each.name for each in service.store.settings.accounts.all().values())):
        raise BadValue("owner", f"there is no user {values['owner']}.")
    # A mark of payment also goes to the other papers of each document's debt.
    debts = []
    if "paid" in values:
        debts = [marked_with(service, id, is_paid=bool(values["paid"])) for id in ids]
    async with service.editing_all([*ids, *chain.from_iterable(debts)]) as documents:
        steps_before = {document.id: len(document.owner.history) for document in documents}
        named = set(ids)
        for document in documents:
            if document.id not in named:
                set_as_owner(service, document, {"paid": values["paid"]})
            elif add or remove:
                labels = values.get("labels", document.owner.labels)
                set_as_owner(service, document, values | {"labels": _relabelled(labels, add, remove)})
            else:
                set_as_owner(service, document, values)
        with_a_new_step = {each.id: each for each in documents if len(each.owner.history) > steps_before[each.id]}
        _tie_steps(with_a_new_step, debts)
    changed = list(with_a_new_step)
    if "owner" in values:
        await follow_new_owners(service, changed)
    return changed


def _own_fields(service: Service, given: dict[str, Any]) -> Details:
    """Check the owner's own fields, and give them as details. One with a type is checked as a date or a total is."""
    like = {each.name: _CHECKED_LIKE.get(each.type) for each in service.store.settings.fields.all().values()}
    if len(given) > _MAX_LABELS or not all(map(one_line, given)):
        raise UsageError(f"give {_MAX_LABELS} fields of your own at most, each with a name.")
    values = {}
    for typed, value in given.items():
        name = _within_limit("field's name", typed)
        try:
            values[CUSTOM + name] = checked(like.get(name) or "value", value, service.date_order)
        except BadValue as error:
            raise BadValue(CUSTOM + name, str(error)) from None
    return values


def marked_with(service: Service, id: int, *, is_paid: bool) -> list[int]:
    """List a bill with its reminders and its copies, which are paid together."""
    store = service.store
    return store.debts.ledger_around(service.document(id).id, store.documents.exists).marked_with(id, is_paid=is_paid)


def _tie_steps(changed: dict[int, Document], debts: list[list[int]]) -> None:
    """Make one step of the marks that the papers of a debt have just got."""
    time = max((each.owner.history[-1].time for each in changed.values()), default="")
    for debt in debts:
        together = [id for id in debt if id in changed]
        for id in together:
            step = changed[id].owner.history[-1]
            step.time, step.together = time, together


def _relabelled(labels: list[str], add: Sequence[str], remove: Sequence[str]) -> Any:
    gone = {one_line(label).casefold() for label in remove}
    return checked("labels", [*(label for label in labels if label.casefold() not in gone), *add])


def set_as_owner(service: Service, document: Document, values: Details) -> None:
    """Set the details that differ or are unsure, as one step of the history, within a change that is under way."""
    unsure = document.fields.to_check
    changed = {key: value for key, value in values.items() if value != _detail_of(document, key) or key in unsure}
    if not changed:
        return
    _record(service, document, changed, Change("details"))
    if changed.keys() & _COMPARED_WITH_HISTORY and document.found.confidence:
        oddities.compare(service.for_document(document), document)


def _record(service: Service, document: Document, values: Details, change: Change) -> None:
    change_details(service.store, document, values, change)
    service.remember(document, change)


async def confirm(service: Service, id: int, keys: Sequence[str] | None = None) -> None:
    """Make some fields the owner's as they stand, or all. An empty one is confirmed as empty."""
    for key in keys or ():
        if key not in DETAILS:
            raise UsageError(f"there is no field `{one_line(key)}`. The fields are: {', '.join(DETAILS)}.")
    async with service.editing(id) as document:
        if document.status.state != "done":
            raise UsageError(f"document {id} has not been read yet, so there is nothing to confirm.")
        wanted = _to_confirm(document) if keys is None else keys
        if values := {key: _detail_of(document, key) for key in wanted if key not in document.owner.details}:
            _record(service, document, values, Change("confirmation"))


def _to_confirm(document: Document) -> list[str]:
    """List what confirming all covers. An amount due that is just the total goes on following the total."""
    fields = document.fields
    follows_total = "amount_due" not in fields.alternatives and cents_of(fields.amount_due) == cents_of(fields.total)
    optional = (*PAYMENT_DETAILS, *PERIOD_DETAILS)
    shown = [key for key in optional if key in fields.to_check or getattr(fields, key)]
    if follows_total and "amount_due" in shown:
        shown.remove("amount_due")
    return [*(key for key in DETAILS if key not in optional), *shown]


async def look_again(service: Service, id: int) -> None:
    """Find a document's fields anew from its words as they stand. Its name follows them."""
    async with service.editing(id) as document:
        document.progress.surveyed = 0
        let_name_follow(document)
        service.store.queue.request(id, "fields")


async def look_again_at_all(service: Service) -> list[int]:
    """Find the fields of every finished document anew. Returns their ids."""
    ids = service.store.documents.select(Filter.of(state="done")).ids()
    for id in ids:
        with suppress(NotFound, UsageError):  # it was deleted meanwhile
            await look_again(service, id)
    return ids


def same_source(service: Service, id: int) -> list[int]:
    """The other documents from a document's source that lack the sender that the owner set for it."""
    store, teacher = service.store, service.document(id)
    if teacher.taught("sender") is None:
        return []
    others = map(store.documents.get, store.names.with_keys(teacher.found.source_keys))
    differing = (each for each in others if each.fields.sender != teacher.fields.sender and each.is_one_paper)
    return [each.id for each in differing if is_from_source_of(store, teacher, each.id, each.found)]


async def apply_to_source(service: Service, id: int) -> list[int]:
    """Give the sender that the owner set for a document to the others from its source. Returns their ids."""
    ids = same_source(service, id)
    await set_details(service, ids, {"sender": service.document(id).fields.sender})
    return ids


async def rename(service: Service, what: str, old: str, new: str) -> list[int]:
    """Rename a sender or a label everywhere. If the new name is in use, the two are merged."""
    wanted = Filter.of(sender_is=old) if what == "sender" else Filter.of(label=old)
    ids = sorted(service.store.documents.select(wanted).ids())
    if not ids:
        raise NotFound(f"no document has the {what} {old}.")
    if not (new := _within_limit(what, new)):
        raise UsageError("the new name is empty.")
    async with service.editing_all(ids) as documents:
        service.store.names.rename("senders" if what == "sender" else "labels", old, new)
        for document in documents:
            if what == "sender":
                set_as_owner(service, document, {"sender": new})
            else:
                set_as_owner(service, document, {"labels": _relabelled(document.owner.labels, [new], [old])})
    stored_searches.follow(service, stored_searches.Renaming(what, old, new), ids)
    return ids


async def keep_blanks(service: Service, id: int) -> None:
    """Keep a document's blank pages in its PDF, whatever the config says."""
    async with service.editing(id, in_trash_too=True) as document:
        if not document.owner.keep_blanks:
            document.owner.keep_blanks = True
            service.remember(document, Change("blanks"))


def _detail_of(document: Document, key: str) -> Any:
    if key in ("keep", "owner", "paid") or key.startswith(CUSTOM):
        return document.owner.details.get(key)
    return document.owner.labels if key == "labels" else getattr(document.fields, key)


def change_details(store: Store, document: Document, values: Details, change: Change) -> None:
    """Set details as the owner's, and note in `change` how they were."""
    owner = document.owner
    change.keys = [key for key in values if key != "labels"]
    change.details = {key: owner.details[key] for key in change.keys if key in owner.details}
    change.had_set_labels = owner.has_set_labels
    kind_before = document.fields.kind
    owner.details |= {key: values[key] for key in change.keys}
    _find_fields_of_a_new_kind(store, document, kind_before)
    if "labels" in values:
        change.labels = owner.labels
        owner.labels = values["labels"]
        owner.has_set_labels = True
        change.labels_after = owner.labels
    let_name_follow(document)
    store.pages.refresh_title(document)


def _find_fields_of_a_new_kind(store: Store, document: Document, before: str | None) -> None:
    """Have the fields found again if the kind has changed, since an invoice has a due date and a receipt has none."""
    kind = document.fields.kind
    if kind != before and (kind in KINDS or before in KINDS) and document.found.confidence:
        store.queue.request(document.id, "fields")


def restore_details(store: Store, document: Document, change: Change) -> None:
    """Undo what `change_details` did."""
    owner, kind_before = document.owner, document.fields.kind
    owner.details = {key: value for key, value in owner.details.items() if key not in change.keys} | change.details
    _find_fields_of_a_new_kind(store, document, kind_before)
    if change.labels is not None and change.labels_after in (None, owner.labels):
        owner.labels, owner.has_set_labels = change.labels, change.had_set_labels
    elif change.labels is not None and change.labels_after is not None:
        # Labels have changed again since, and that stays.
        added = [label for label in change.labels_after if label not in change.labels]
        removed = [label for label in change.labels if label not in change.labels_after]
        owner.labels = unique([*(label for label in owner.labels if label not in added), *removed])
    let_name_follow(document)
    store.pages.refresh_title(document)


def checked(key: str, value: Any, order: DateOrder | None = None) -> Any:
    """Check a detail as it was typed, and give it as it is stored."""
    if key in ("keep", "paid"):
        return value
    if key == "labels":
        labels = unique([_within_limit("label", label) for label in value or [] if one_line(label)])
        if len(labels) > _MAX_LABELS:
            raise UsageError(f"a document may have {_MAX_LABELS} labels at most.")
        return labels
    text = _within_limit(key, "" if value is None else str(value))
    if not text:
        return None
    try:
        if key.endswith("date") or key in PERIOD_DETAILS:
            return typed_day(text, order)
        check = _CHECKS.get(key, str)
        return check(text)
    except UsageError as error:
        raise BadValue(key, str(error)) from None


def _within_limit(key: str, typed: str) -> str:
    text = one_line(typed)
    if len(text) > _MAX_FIELD_CHARACTERS:
        raise UsageError(f"a {key} may have {_MAX_FIELD_CHARACTERS} characters, and this has {len(text)}. Shorten it.")
    return text


def _amount(text: str) -> str:
    return Amount.typed(text).decimal


def _payment_means(text: str) -> str:
    if text.lower() not in PAYMENT_MEANS:
        raise UsageError(f"the means of payment should be one of: {', '.join(PAYMENT_MEANS)}.")
    return text.lower()


def _currency(text: str) -> str:
    if not re.fullmatch("[A-Za-z]{3}", text):
        raise UsageError("a currency is three letters, such as EUR.")
    return text.upper()


def _iban(text: str) -> str:
    if not is_iban(text):
        raise UsageError("that is no IBAN: its length or its check digits are wrong. Compare it with the paper.")
    return compact(text)


_CHECKS = {
    "total": _amount,
    "amount_due": _amount,
    "payment_means": _payment_means,
    "currency": _currency,
    "iban": _iban,
    "kind": str.lower,
    "owner": str.lower,
}
