"""Bringing documents and their files together again."""

import asyncio
from pathlib import Path

from scanward.daemon.archive.folder import Archive
from scanward.daemon.archive.moves import follow_if_moved, moved_documents
from scanward.daemon.library.library import Library
from scanward.daemon.store import Store


async def follow_moves(library: Library) -> None:
    """Follow every document whose files were moved by hand, and file those that a crash left without any."""
    await library.archive.require()
    moved = await asyncio.to_thread(_moved, library.archive, library.store.connection.path)
    await refile(library, list(moved))
    newest = map(library.store.documents.get, library.store.queue.with_task("open")[-1:])
    await refile(library, [each.id for each in newest if not library.archive.path(each.files.json).exists()])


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
