"""One action on many documents. Each returns the ids that it changed, so that another action can take it back."""

from collections.abc import Awaitable, Callable
from functools import partial

from scanward.daemon.model.errors import UsageError
from scanward.daemon.service import questions, trash
from scanward.daemon.service.core import Service
from scanward.daemon.service.undo import undo


async def _set_new(service: Service, ids: list[int], *, is_new: bool) -> list[int]:
    new = set(questions.new_among(service, [service.document(id).id for id in ids]))
    changed = [id for id in ids if (id in new) != is_new]
    service.store.documents.set_new(changed, is_new=is_new)
    for id in changed:
        service.events.changed(id)
    return changed


async def _undo_each(service: Service, ids: list[int]) -> list[int]:
    if not all(service.document(id).owner.last_change for id in ids):
        raise UsageError("one of these has nothing to undo.")
    undone: set[int] = set()
    for id in ids:
        if id not in undone:
            undone.update((await undo(service, id)).together)
    return ids


ACTIONS: dict[str, Callable[[Service, list[int]], Awaitable[list[int]]]] = {
    "delete": partial(trash.set_deleted, is_deleted=True),
    "undelete": partial(trash.set_deleted, is_deleted=False),
    "seen": partial(_set_new, is_new=False),
    "unseen": partial(_set_new, is_new=True),
    "undo": _undo_each,
}
