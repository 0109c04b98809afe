"""Looking again into the mails, zips and PDFs that earlier releases stored."""

import asyncio
from contextlib import suppress
from pathlib import Path, PurePosixPath

from scanward.daemon.archive.names import ORIGINALS
from scanward.daemon.basics.files import scratch_folder
from scanward.daemon.intake import jobs
from scanward.daemon.intake.accept import add_mail
from scanward.daemon.intake.contents import Contents
from scanward.daemon.model.errors import BadFile, NotFound
from scanward.daemon.model.file_kinds import CONTAINERS, MAIL
from scanward.daemon.service import unfiled
from scanward.daemon.service.core import Service


async def adopt_loose_mails(service: Service) -> None:
    """Give each stored mail that no document names to those of its scans. It goes if all of them were purged."""
    store, archive = service.store, service.archive
    paths = await asyncio.to_thread(lambda: list(archive.path(ORIGINALS).glob(f"{'[0-9a-f]' * 64}.{MAIL}")))
    for path in paths:
        async with archive.originals_lock:
            if not store.files.holders(path.stem):
                with suppress(BadFile, FileNotFoundError), scratch_folder(archive.scratch) as folder:
                    name = archive.original_name(path.stem, MAIL)
                    found = await service.intake_pool.run(jobs.unpack, path, MAIL, path.name, name, folder)
                    await _adopt(service, path, found)


async def _adopt(service: Service, path: Path, found: Contents) -> None:
    store = service.store
    mails = {each.sha256: each.mail for each in found.members if each.mail}
    held = {id: mail for sha256, mail in mails.items() for id in store.files.holders(sha256)}
    for id, mail in held.items():
        async with service.changing(id) as document:
            add_mail(store, document, mail)
    if mails and not held and all(map(store.intake_log.tombstones, mails)):
        purged_for = next(each.came_for for sha256 in mails for each in store.intake_log.tombstones(sha256))
        await unfiled.keep(service, found.refused, path, "an e-mail", purged_for)
        path.unlink()


async def keep_unfiled_files(service: Service) -> None:
    """Store what could not be filed of each container, if an earlier release took it. Nothing is purged until then."""
    store = service.store
    if not store.flags.has_unexamined_containers:
        return
    for sha256, name in store.files.every_original().items():
        if PurePosixPath(name).suffix.removeprefix(".") in (*CONTAINERS, "pdf"):
            for id in store.files.holders(sha256)[:1]:
                with suppress(BadFile, NotFound), scratch_folder(service.archive.scratch) as folder:
                    await _keep_unfiled(service, id, name, folder)
    store.flags.set_unexamined_containers(False)


async def _keep_unfiled(service: Service, id: int, name: str, folder: Path) -> None:
    document, original = service.store.documents.get(id), await service.original(id, name)
    kind = original.path.suffix.removeprefix(".")
    if kind == "pdf":
        found, _ = await service.intake_pool.run(jobs.unpack_attached, original, name, folder)
    else:
        found = await service.intake_pool.run(jobs.unpack, original.path, kind, document.name, name, folder)
    names = {each.original: f"{each.subject or 'mail'}.{kind}" for each in document.arrival.mails}
    names |= {each.original: each.name for each in document.arrival.kept_files}
    await unfiled.keep(service, found.refused, original.path, names.get(name, document.name), document.owner.user)
