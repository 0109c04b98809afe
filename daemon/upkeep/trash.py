"""Emptying the trash. A tombstone stays, so that the id is not reused and a `keep` inbox brings nothing back."""

import asyncio
from datetime import UTC, datetime, timedelta

from scanward.daemon.core import Core


async def empty(core: Core) -> None:
    store, archive = core.store, core.archive
    cutoff = datetime.now(UTC) - timedelta(days=core.config.upkeep.trash_days)
    for id in [document.id for document in store.documents.deleted_before(cutoff.isoformat())]:
        await archive.require()
        async with core.intake_lock, core.lock(id):
            document = store.documents.get(id)
            if not document.deleted:
                continue
            await asyncio.to_thread(archive.add_tombstone, document)
            for stem in store.documents.stems(id):
                await asyncio.to_thread(archive.remove_files, stem)
            if len(store.documents.with_hash(document.sha256)) == 1:
                archive.path(document.files.original).unlink(missing_ok=True)
            with store.transaction():
                store.ledger.add_tombstone(id, document.sha256, document.deleted)
                store.documents.remove(id)
        core.events.changed(id)
