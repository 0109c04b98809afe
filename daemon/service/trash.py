"""The trash. Emptying it leaves a tombstone, so that the id is not reused and a `keep` inbox brings nothing back."""

import asyncio
from datetime import UTC, datetime, timedelta

from scanward.daemon.archive import ownership
from scanward.daemon.archive.moves import follow_if_moved
from scanward.daemon.db.database import remove_copies_before
from scanward.daemon.db.store import Store
from scanward.daemon.model.document import Document, Tombstone, now
from scanward.daemon.service.core import Service
from scanward.daemon.service.details import marked_with, set_as_owner


async def delete(service: Service, id: int) -> None:
    """Move a document to the trash."""
    await set_deleted(service, [id], is_deleted=True)


async def undelete(service: Service, id: int) -> None:
    """Take a document out of the trash. Its unfinished work goes on."""
    await set_deleted(service, [id], is_deleted=False)


async def set_deleted(service: Service, ids: list[int], *, is_deleted: bool) -> list[int]:
    """Move documents into the trash or out of it. Returns the ids of those that moved."""
    changed = [id for id in ids if bool(service.document(id).owner.deleted) != is_deleted]
    heirs = _paid_by_marks_of(service, changed) if is_deleted else []
    async with service.editing_all([*heirs, *changed], in_trash_too=True) as documents:
        for document in documents[: len(heirs)]:
            set_as_owner(service, document, {"paid": True})
        for document in documents[len(heirs) :]:
            document.owner.deleted = now() if is_deleted else None
            document.owner.absorbed_by = None
    return changed


def _paid_by_marks_of(service: Service, ids: list[int]) -> list[int]:
    """List the other papers that count as paid by a mark on one of these. They must not fall due when that goes."""
    marked = [id for id in ids if service.document(id).owner.details.get("paid")]
    others = {other for id in marked for other in marked_with(service, id, is_paid=True)} - set(ids)
    papers = map(service.document, sorted(others))
    return [each.id for each in papers if each.standing.is_paid and not each.owner.details.get("paid")]


async def empty(service: Service, days: int) -> None:
    """Delete for good what has been in the trash this long. Files that the owner changed stay."""
    store, archive = service.store, service.archive
    cutoff = datetime.now(UTC) - timedelta(days=days)
    ids = store.documents.deleted_before(cutoff.isoformat())
    for id in ids:
        await archive.require()
        async with archive.originals_lock, service.locked(id):
            document = store.documents.get(id)
            deleted = document.owner.deleted
            if await follow_if_moved(archive, store, document):
                service.commit_edit(document)
            elif deleted and deleted <= cutoff.isoformat():
                await _purge(service, document, deleted)
        service.events.changed(id)
    if ids:
        await _wipe_traces(store)
    remove_copies_before(store.connection.path, cutoff.timestamp())


async def _wipe_traces(store: Store) -> None:
    """Deleted text lives on in the search index until that is merged, and in the write-ahead log."""
    for _ in store.search.merge_in_steps():
        await asyncio.sleep(0)
    store.connection.run("PRAGMA wal_checkpoint(TRUNCATE)")


async def _purge(service: Service, document: Document, deleted: str) -> None:
    store, archive, id = service.store, service.archive, document.id
    originals = store.files.originals(id)
    users = document.owner.user, document.arrival.came_for
    for sha256 in originals:
        await asyncio.to_thread(archive.add_tombstone, Tombstone(id, sha256, deleted, *users))
    found = await asyncio.to_thread(ownership.inventory, archive, store.files.stems(id), store.files.written(id))
    await asyncio.to_thread(ownership.remove_files, archive, found.ours)
    archive.pending_json(id).unlink(missing_ok=True)
    with store.transaction():
        for sha256, name in originals.items():
            store.intake_log.add_tombstone(Tombstone(id, sha256, deleted, *users))
            if len(store.documents.with_hash(sha256)) == 1:
                archive.path(name).unlink(missing_ok=True)
        store.documents.remove(id)
