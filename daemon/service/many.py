"""One action on many documents. Each returns the ids that it changed."""

from collections.abc import Awaitable, Callable
from functools import partial

from scanward.daemon.service import questions, trash
from scanward.daemon.service.core import Service
from scanward.daemon.service.undo import undo_last


async def _set_new(service: Service, ids: list[int], *, is_new: bool) -> list[int]:
    new = set(questions.new_among(service, [service.document(id).id for id in ids]))
    changed = [id for id in ids if (id in new) != is_new]
    if changed:
        with service.store.transaction(), service.noting() as action:
            action.was_new |= dict.fromkeys(changed, not is_new)
            service.store.documents.set_new(changed, is_new=is_new)
    for id in changed:
        service.events.changed(id)
    return changed


async def _undo_each(service: Service, ids: list[int]) -> list[int]:
    await undo_last(service, ids)
    return ids


ACTIONS: dict[str, Callable[[Service, list[int]], Awaitable[list[int]]]] = {
    "delete": partial(trash.set_deleted, is_deleted=True),
    "undelete": partial(trash.set_deleted, is_deleted=False),
    "seen": partial(_set_new, is_new=False),
    "unseen": partial(_set_new, is_new=True),
    "undo": _undo_each,
}
