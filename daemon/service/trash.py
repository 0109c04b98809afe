"""The trash. Emptying it leaves a tombstone, so that the id is not reused and a `keep` inbox brings nothing back."""

import asyncio
from datetime import UTC, datetime, timedelta

from scanward.daemon.archive import ownership
from scanward.daemon.archive.moves import follow_if_moved
from scanward.daemon.db.database import remove_copies_before
from scanward.daemon.db.store import Store
from scanward.daemon.model.document import Document, Tombstone, now
from scanward.daemon.service.core import Service


async def delete(service: Service, id: int) -> None:
    """Move a document to the trash."""
    async with service.editing(id, in_trash_too=True) as document:
        document.owner.deleted = document.owner.deleted or now()


async def undelete(service: Service, id: int) -> None:
    """Take a document out of the trash. Its unfinished work goes on."""
    async with service.editing(id, in_trash_too=True) as document:
        document.owner.deleted = document.owner.absorbed_by = None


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
