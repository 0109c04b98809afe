"""Bringing documents and their files together again."""

import asyncio
from pathlib import Path

from scanward.daemon.archive.folder import Archive
from scanward.daemon.archive.moves import follow, follow_if_moved, lost_files, moved_documents
from scanward.daemon.library.library import Library
from scanward.daemon.store import Store


async def follow_moves(library: Library) -> None:
    """Follow every document whose files were moved by hand, and file those that a crash left without any."""
    await library.archive.require()
    moved = await asyncio.to_thread(_moved, library.archive, library.store.connection.path)
    for id, stem in moved.items():
        await _follow_to(library, id, stem)
    newest = map(library.store.documents.get, library.store.queue.with_task("open")[-1:])
    await refile(library, [each.id for each in newest if not library.archive.path(each.files.json).exists()])


async def _follow_to(library: Library, id: int, stem: str | None) -> None:
    """The stem is taken as found, since a search for each document of a renamed folder would take too long."""
    store, archive = library.store, library.archive
    async with library.catalog.locked(id):
        if not store.documents.exists(id):
            return
        document = store.documents.get(id)
        is_still_lost = await asyncio.to_thread(
            lost_files, archive, id, store.holdings.stems(id), store.holdings.written(id)
        )
        if stem and is_still_lost and store.holdings.holder_of(stem) is None:
            follow(document, stem)
            store.holdings.hold_stem(id, stem)
        library.catalog.commit(document)


def _moved(archive: Archive, database: Path) -> dict[int, str | None]:
    with Store(database) as store:
        return moved_documents(archive, store)


async def follow_move(library: Library, id: int) -> bool:
    """Follow one document, if its files were moved by hand."""
    async with library.catalog.locked(id):
        document = library.store.documents.get(id)
        if is_moved := await follow_if_moved(library.archive, library.store, document):
            library.store.holdings.hold_stem(id, document.files.stem)
            library.catalog.commit(document)
    return is_moved


async def refile(library: Library, ids: list[int]) -> None:
    """Have documents' files written again, or followed if they have moved."""
    for id in filter(library.store.documents.exists, ids):
        async with library.catalog.changing(id):
            pass
