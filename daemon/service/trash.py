"""The trash. Emptying it leaves a tombstone, so that the id is not reused and a `keep` inbox brings nothing back."""

import asyncio
from datetime import UTC, datetime, timedelta

from scanward.daemon.archive import copies, ownership
from scanward.daemon.archive.moves import follow_if_moved
from scanward.daemon.db.database import remove_copies_before
from scanward.daemon.db.store import Store
from scanward.daemon.model.changes import Change, StepKind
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
    to_mark_paid = _paid_by_marks_of(service, changed) if is_deleted else []
    kind: StepKind = "deletion" if is_deleted else "restoration"
    async with service.editing_all([*to_mark_paid, *changed], in_trash_too=True) as documents:
        for document in documents[: len(to_mark_paid)]:
            set_as_owner(service, document, {"paid": True})
        for document in documents[len(to_mark_paid) :]:
            owner = document.owner
            service.remember(document, Change(kind, deleted=owner.deleted, absorbed_by=owner.absorbed_by))
            owner.deleted = now() if is_deleted else None
            owner.absorbed_by = None
    return changed


def _paid_by_marks_of(service: Service, ids: list[int]) -> list[int]:
    """List the other papers that count as paid by a mark on one of these. They must not fall due when that goes."""
    paid_together: set[int] = set()
    for id in ids:
        if service.document(id).owner.details.get("paid"):
            paid_together.update(marked_with(service, id, is_paid=True))
    papers = map(service.document, sorted(paid_together.difference(ids)))
    return [each.id for each in papers if each.standing.is_paid and not each.owner.details.get("paid")]


async def empty(service: Service, days: int) -> None:
    """Destroy what has been in the trash this long."""
    store = service.store
    cutoff = datetime.now(UTC) - timedelta(days=days)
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
    absorbed_by = service.store.documents.absorbed()
    every = list(ids)
    for id in every:  # the list grows on the way, since what was merged in may be a merge itself
        every += [each for each in absorbed_by.get(id, []) if each not in every]
    visible = [id for id in every if service.store.documents.exists(id)]
    return await _purge_all(service, visible, deleted_by=_ANY_TIME)


async def _purge_all(asking: Service, ids: list[int], deleted_by: str) -> list[int]:
    """Destroy those of some documents that were deleted by some time. Files that the owner changed stay."""
    service = asking.asked_by(None, {})
    store = service.store
    archive = service.archive
    purged = []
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
    """Remove deleted text from where it lives on: the search index until that is merged, and the write-ahead log."""
    for _ in store.search.merge_in_steps():
        await asyncio.sleep(0)
    store.connection.run("PRAGMA wal_checkpoint(TRUNCATE)")


async def _purge(service: Service, document: Document, deleted: str) -> None:
    """Destroy one document: its files, the originals that no other holds, and last its record."""
    store = service.store
    archive = service.archive
    id = document.id
    originals = store.files.originals(id)
    tombstones = {
        sha256: Tombstone(id, sha256, deleted, document.owner.user, document.arrival.came_for) for sha256 in originals
    }
    if folder := service.config.filing.copy_to:  # the queue may not have come to that yet
        await asyncio.to_thread(copies.remove, folder, store.deliveries.copy_of(id))
    for tombstone in tombstones.values():
        await asyncio.to_thread(archive.add_tombstone, tombstone)
    found = await asyncio.to_thread(ownership.inventory, archive, store.files.stems(id), store.files.written(id))
    await asyncio.to_thread(ownership.remove_files, archive, found.ours)
    archive.remove_pending(id)
    with store.transaction():
        for sha256, name in originals.items():
            store.intake_log.add_tombstone(tombstones[sha256])
            is_the_only_holder = store.files.holders(sha256, limit=2) == [id]
            if is_the_only_holder:
                archive.path(name).unlink(missing_ok=True)
        note_destruction(store, document)
        store.documents.remove(id)
