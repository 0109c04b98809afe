"""The trash. Emptying it leaves a tombstone, so that the id is not reused and a `keep` inbox brings nothing back."""

import asyncio
from datetime import UTC, datetime, timedelta

from scanward.daemon.archive import ownership
from scanward.daemon.archive.moves import follow_if_moved
from scanward.daemon.library.library import Library
from scanward.daemon.records.document import Document, now
from scanward.daemon.store import Store
from scanward.daemon.store.database import remove_copies_before


async def delete(library: Library, id: int) -> None:
    """Move a document to the trash."""
    async with library.editing(id, in_trash_too=True) as document:
        document.owner.deleted = document.owner.deleted or now()


async def undelete(library: Library, id: int) -> None:
    """Take a document out of the trash. Its unfinished work goes on."""
    async with library.editing(id, in_trash_too=True) as document:
        document.owner.deleted = document.owner.absorbed_by = None


def files_that_stay(store: Store, id: int) -> dict[str, list[int]]:
    """The originals that hold a document and will outlast it, each with the documents that still need it."""
    needed = {
        name: [each.id for each in store.documents.with_hash(sha256) if each.id != id and not each.owner.deleted]
        for sha256, name in store.holdings.originals(id).items()
    }
    return {name: ids for name, ids in needed.items() if ids}


async def empty(library: Library, days: int) -> None:
    """Delete for good what has been in the trash this long. Files that the owner changed stay."""
    store, archive = library.store, library.archive
    cutoff = datetime.now(UTC) - timedelta(days=days)
    ids = store.documents.deleted_before(cutoff.isoformat())
    for id in ids:
        await archive.require()
        async with archive.originals_lock, library.catalog.locked(id):
            document = store.documents.get(id)
            deleted = document.owner.deleted
            if await follow_if_moved(archive, store, document):
                library.commit(document)
            elif deleted and deleted <= cutoff.isoformat():
                await _purge(library, document, deleted)
        library.catalog.events.changed(id)
    if ids:
        await _wipe_traces(store)
    remove_copies_before(store.connection.path, cutoff.timestamp())


async def _wipe_traces(store: Store) -> None:
    """Deleted text lives on in the search index until that is merged, and in the write-ahead log."""
    for _ in store.search.merge_in_steps():
        await asyncio.sleep(0)
    store.connection.run("PRAGMA wal_checkpoint(TRUNCATE)")


async def _purge(library: Library, document: Document, deleted: str) -> None:
    store, archive, id = library.store, library.archive, document.id
    originals = store.holdings.originals(id)
    for sha256 in originals:
        await asyncio.to_thread(archive.add_tombstone, id, sha256, deleted)
    found = await asyncio.to_thread(ownership.inventory, archive, store.holdings.stems(id), store.holdings.written(id))
    await asyncio.to_thread(ownership.remove_files, archive, found.ours)
    archive.pending_json(id).unlink(missing_ok=True)
    with store.transaction():
        for sha256, name in originals.items():
            store.ledger.add_tombstone(id, sha256, deleted)
            if len(store.documents.with_hash(sha256)) == 1:
                archive.path(name).unlink(missing_ok=True)
        store.documents.remove(id)
