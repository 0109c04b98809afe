"""The second copy that paper waits for: a backup that holds its scan, or the owner's word that there is one."""

import asyncio
from pathlib import Path

from scanward.daemon.archive.backup import backups_in
from scanward.daemon.db.filters import Filter
from scanward.daemon.model.errors import UsageError
from scanward.daemon.model.settings import OwnBackup
from scanward.daemon.service.core import Service


async def set_own_backup(service: Service, has_one: bool) -> None:
    """Take the owner's word that they back the archive up by other means, or that they no longer do."""
    if not has_one and service.config.shredding.own_backup:
        raise UsageError("the config says that you do. Remove `own_backup` under [shredding], and restart.")
    statements = service.store.settings.own_backup
    with service.changing_settings():
        for id in statements.all():
            statements.remove(id)
        if has_one:
            statements.put(OwnBackup())
    await apply_keeping(service)


async def apply_keeping(asking: Service) -> None:
    """Give every document the verdict of today's terms for letting paper go, if those have changed."""
    service = asking.asked_by(None, {})
    flags = service.store.flags
    setting = repr(service.setup.keeping)
    if flags.is_new_setting("keeping", setting):
        flags.note_setting("keeping", "")  # if this is cut short, the next start does it again whatever the terms
        for id in service.store.documents.select(Filter.of(state="done")).ids():
            await _plan_again(service, id)
        flags.note_setting("keeping", setting)


async def notice_backup(service: Service, made_in: Path | None = None) -> None:
    """Let the paper go that only waited for a backup, if the latest one holds its originals.

    Backups count where the config has them made. With no such place, the one that was `made_in` a folder does.
    """
    store = service.store
    destination = service.config.upkeep.backup_to or made_in
    backups = await asyncio.to_thread(backups_in, destination) if destination else []
    if not backups:
        return
    for id in store.documents.select(Filter.of(state="done")).without_backup():
        if await asyncio.to_thread(_holds, backups[-1], list(store.files.originals(id).values())):
            await _plan_again(service, id, is_backed_up=True)


def _holds(backup: Path, originals: list[str]) -> bool:
    return all((backup / "archive" / name).is_file() for name in originals)


async def _plan_again(service: Service, id: int, *, is_backed_up: bool = False) -> None:
    """Save a document with today's verdict. Its files are written again only if that has changed."""
    async with service.locked(id):
        if service.store.documents.exists(id):
            document = service.store.documents.get(id)
            if is_backed_up:
                document.progress.is_backed_up = True
            is_changed = service.status_once_filed(document).shred_blockers != document.status.shred_blockers
            if is_changed or is_backed_up:
                service.commit(document, refile=is_changed)
    await asyncio.sleep(0)
