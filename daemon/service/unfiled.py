"""Files that came inside a mail, a zip or a PDF and could not be filed. Each stays until it is removed by itself."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

from scanward.daemon.archive.names import UNFILED
from scanward.daemon.basics.files import sha256_of
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.document import now
from scanward.daemon.model.errors import NotFound
from scanward.daemon.model.settings import Refused, UnfiledFile
from scanward.daemon.service.core import Service


async def keep(service: Service, refused: Iterable[Refused], container: Path, came_in: str, user: str | None) -> None:
    """Store files apart from their container, which goes when its documents are purged."""
    records = service.asked_by(None, {}).store.settings.unfiled
    kept = []
    for each in refused:
        file = each.copy or container
        path = f"{UNFILED}/{await asyncio.to_thread(sha256_of, file)}"
        await asyncio.to_thread(service.archive.store_copy, file, path)
        kept.append(UnfiledFile(each.name, came_in, each.reason, path, each.copy is None, now(), user))
    if kept:
        with service.changing_settings():
            known = {(each.file, each.name, each.user) for each in records.all().values()}
            for each_kept in kept:
                if (each_kept.file, each_kept.name, each_kept.user) not in known:
                    records.put(each_kept)


def listed(service: Service) -> list[Json]:
    """List the files, the latest first."""
    return [
        {"id": id, "name": each.name, "came_in": each.came_in, "reason": each.reason, "received": each.received}
        for id, each in reversed(service.store.settings.unfiled.all().items())
    ]


def file_of(service: Service, id: int) -> tuple[Path, str]:
    """Give a file's place, and the name to save it under."""
    unfiled = _get(service, id)
    return service.archive.path(unfiled.file), unfiled.came_in if unfiled.is_the_container else unfiled.name


def remove(service: Service, id: int) -> None:
    """Destroy a file."""
    unfiled, every = _get(service, id), service.asked_by(None, {}).store.settings.unfiled
    with service.changing_settings():
        every.remove(id)
    if all(other.file != unfiled.file for other in every.all().values()):
        service.archive.path(unfiled.file).unlink(missing_ok=True)


def _get(service: Service, id: int) -> UnfiledFile:
    if unfiled := service.store.settings.unfiled.all().get(id):
        return unfiled
    raise NotFound(f"there is no unfiled file {id}. `scanward unfiled` lists them.")
