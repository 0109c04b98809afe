"""The trash. Emptying it leaves a tombstone, so that the id is not reused and a `keep` inbox brings nothing back."""

import asyncio
from datetime import UTC, datetime, timedelta

from scanward.daemon.archive import copies, ownership
from scanward.daemon.archive.moves import follow_if_moved
from scanward.daemon.db.database import remove_copies_before
from scanward.daemon.db.store import Store
from scanward.daemon.model.changes import Change
from scanward.daemon.model.document import Document, Tombstone, now
from scanward.daemon.model.errors import Unavailable, UsageError
from scanward.daemon.service.core import Service
from scanward.daemon.service.details import marked_with, set_as_owner
from scanward.daemon.service.fed_sheets import note_destruction

# It sorts after every time.
_ANY_TIME = "~"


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
            owner = document.owner
            step = Change(
                "deletion" if is_deleted else "restoration", deleted=owner.deleted, absorbed_by=owner.absorbed_by
            )
            service.remember(document, step)
            owner.deleted, owner.absorbed_by = now() if is_deleted else None, None
    return changed


def _paid_by_marks_of(service: Service, ids: list[int]) -> list[int]:
    """List the other papers that count as paid by a mark on one of these. They must not fall due when that goes."""
    marked = [id for id in ids if service.document(id).owner.details.get("paid")]
    others = {other for id in marked for other in marked_with(service, id, is_paid=True)} - set(ids)
    papers = map(service.document, sorted(others))
    return [each.id for each in papers if each.standing.is_paid and not each.owner.details.get("paid")]


async def empty(service: Service, days: int) -> None:
    """Destroy what has been in the trash this long."""
    store, cutoff = service.store, datetime.now(UTC) - timedelta(days=days)
    if not store.flags.has_unexamined_containers:
        await _purge_all(service, store.documents.deleted_before(cutoff.isoformat()), cutoff.isoformat())
    remove_copies_before(store.connection.path, cutoff.timestamp())


async def purge(service: Service, ids: list[int]) -> list[int]:
    """Destroy documents that are in the trash, with those that were merged into them. Returns the ids of all."""
    for id in ids:
        if not service.document(id).owner.deleted:
            raise UsageError(f"document {id} is not in the trash. Delete it first.")
    if service.store.flags.has_unexamined_containers:
        raise Unavailable("earlier mails and zips are still being searched for files to keep. Try again shortly.")
    every, absorbed_by = list(ids), service.store.documents.absorbed()
    for id in every:
        every += [each for each in absorbed_by.get(id, []) if each not in every]
    return await _purge_all(service, list(filter(service.store.documents.exists, every)), deleted_by=_ANY_TIME)


async def _purge_all(asking: Service, ids: list[int], deleted_by: str) -> list[int]:
    """Destroy those of some documents that were deleted by some time. Files that the owner changed stay."""
    service = asking.asked_by(None, {})
    store, archive, purged = service.store, service.archive, []
    for id in ids:
        await archive.require()
        async with archive.originals_lock, service.locked(id):
            if not store.documents.exists(id):
                continue
            document = store.documents.get(id)
            deleted = document.owner.deleted
            if await follow_if_moved(archive, store, document):
                service.commit_edit(document)
            elif deleted and deleted <= deleted_by:
                await _purge(service, document, deleted)
                purged.append(id)
        service.events.changed(id)
    if purged:
        service.secure_settings()
        await _wipe_traces(store)
    return purged


async def _wipe_traces(store: Store) -> None:
    """Deleted text lives on in the search index until that is merged, and in the write-ahead log."""
    for _ in store.search.merge_in_steps():
        await asyncio.sleep(0)
    store.connection.run("PRAGMA wal_checkpoint(TRUNCATE)")


async def _purge(service: Service, document: Document, deleted: str) -> None:
    store, archive, id = service.store, service.archive, document.id
    originals = store.files.originals(id)
    users = document.owner.user, document.arrival.came_for
    if folder := service.config.filing.copy_to:  # the queue may not have come to that yet
        await asyncio.to_thread(copies.remove, folder, store.deliveries.copy_of(id))
    for sha256 in originals:
        await asyncio.to_thread(archive.add_tombstone, Tombstone(id, sha256, deleted, *users))
    found = await asyncio.to_thread(ownership.inventory, archive, store.files.stems(id), store.files.written(id))
    await asyncio.to_thread(ownership.remove_files, archive, found.ours)
    archive.remove_pending(id)
    with store.transaction():
        for sha256, name in originals.items():
            store.intake_log.add_tombstone(Tombstone(id, sha256, deleted, *users))
            if store.files.holders(sha256, limit=2) == [id]:
                archive.path(name).unlink(missing_ok=True)
        note_destruction(store, document)
        store.documents.remove(id)
