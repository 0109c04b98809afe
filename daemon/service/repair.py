"""Bringing documents and their files together again."""

import asyncio
from pathlib import Path

from scanward.daemon.archive.folder import Archive
from scanward.daemon.archive.moves import find_moved, follow, follow_if_moved, lost_files, moved_documents
from scanward.daemon.db.store import Store
from scanward.daemon.service.core import Service


async def follow_moves(service: Service) -> None:
    """Follow every document whose files were moved by hand, and file those that a crash left without any."""
    await service.archive.require()
    moved = await asyncio.to_thread(_moved, service.archive, service.store.connection.path)
    for id, stem in moved.items():
        await _follow_to(service, id, stem)
    newest = map(service.store.documents.get, service.store.queue.documents_with("open")[-1:])
    await refile(service, [each.id for each in newest if not service.archive.path(each.files.json).exists()])


async def _follow_to(service: Service, id: int, stem: str | None) -> None:
    """The stem is taken as found, since a search for each document of a renamed folder would take too long."""
    store, archive = service.store, service.archive
    async with service.locked(id):
        if not store.documents.exists(id):
            return
        document = store.documents.get(id)
        is_still_lost = await asyncio.to_thread(lost_files, archive, id, store.files.stems(id), store.files.written(id))
        if stem and is_still_lost and store.files.holder_of(stem) is None:
            follow(document, stem)
            store.files.hold_stem(id, stem)
        service.commit(document)


def _moved(archive: Archive, database: Path) -> dict[int, str | None]:
    with Store(database) as store:
        return moved_documents(archive, store)


async def follow_move(service: Service, id: int) -> bool:
    """Follow one document, if its files were moved by hand."""
    async with service.locked(id):
        document = service.store.documents.get(id)
        if is_moved := await follow_if_moved(service.archive, service.store, document):
            service.store.files.hold_stem(id, document.files.stem)
            service.commit(document)
    return is_moved


async def refile(service: Service, ids: list[int], *, rename: bool = False) -> None:
    """Have documents' files written again, or followed if they have moved. One search of the archive serves all.

    With `rename` they take the names that the template gives them today, unless the owner has moved them.
    """
    archive, files = service.archive, service.store.files
    await archive.require()
    ids = list(filter(service.store.documents.exists, ids))
    known = [(id, files.stems(id), files.written(id)) for id in ids]
    lost = await asyncio.to_thread(lambda: list(filter(None, (lost_files(archive, *each) for each in known))))
    moved = await asyncio.to_thread(find_moved, archive, lost, files.every_stem())
    for each in lost:
        if each.id in moved:
            await _follow_to(service, each.id, moved[each.id])
        else:
            files.forget_written(each.id, each.hashes)  # or filing would search for them again
    for id in filter(service.store.documents.exists, ids):
        async with service.changing(id) as document:
            if rename and document.filed.naming == "settled":
                document.filed.naming = "follows_fields"
