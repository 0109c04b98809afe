"""What becomes of the paper: the pile to sort, backups that it waits for, and better scans."""

import asyncio
from dataclasses import replace
from pathlib import Path

from scanward.daemon.archive.backup import backups_in
from scanward.daemon.basics.text import searchable
from scanward.daemon.db.filters import Filter
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.document import Document
from scanward.daemon.model.setup import Keeping
from scanward.daemon.model.shredding import faults_of
from scanward.daemon.service.core import Service
from scanward.daemon.service.listing import Listing
from scanward.daemon.service.questions import as_they_stand, require_archive

_NO_SECOND_COPY = "Scanward knows of no second copy. Set `backup_to` under [upkeep] before you shred."
_MOST_IN_A_PILE = 1000
# A scan is compared with this many of the latest that are to be scanned again, and offered for so many.
_MOST_COMPARED, _MOST_OFFERED = 100, 5
# Two scans are of one paper if this share of the poorer one's words is on the other.
_SAME_WORDS = 0.6


async def pile(service: Service, listing: Listing) -> Json:
    """The documents to pull from a batch, in feeding order. Each has its `position` among the batch's sheets."""
    await require_archive(service)
    select, wanted = service.store.documents.select, listing.filter
    digital = set(select(wanted.narrowed([("paper", "none")])).ids())
    fed = [id for id in select(wanted, sort="fed").ids() if id not in digital]
    staying = set(select(replace(wanted, flags=(*wanted.flags, "keep"))).ids())
    positions = {id: at for at, id in enumerate(fed, 1) if id in staying}
    pulled = await as_they_stand(service, map(service.document, list(positions)[:_MOST_IN_A_PILE]))
    return {
        "documents": [each | {"position": positions[each["id"]]} for each in pulled],
        "count": len(fed),
        "to_shred": len(fed) - len(positions),
        "note": None if service.config.upkeep.backup_to else _NO_SECOND_COPY,
    }


async def apply_keeping(service: Service) -> None:
    """Give every document the verdict of today's config, if that has changed."""
    queue, keeping = service.store.queue, service.setup.keeping
    setting = "" if keeping == Keeping() else repr(keeping)
    if queue.is_new_setting("keeping", setting):
        for id in service.store.documents.select(Filter.of(state="done")).ids():
            await _plan_again(service, id)
        queue.note_setting("keeping", setting)


async def notice_backup(service: Service) -> None:
    """Let the paper go that only waited for a backup, if the latest one holds its originals."""
    destination, store = service.config.upkeep.backup_to, service.store
    latest = (await asyncio.to_thread(backups_in, destination))[-1:] if destination else []
    for backup in latest:
        for id in store.documents.select(Filter.of(state="done")).without_backup():
            if await asyncio.to_thread(_holds, backup, list(store.files.originals(id).values())):
                await _plan_again(service, id, is_backed_up=True)


def _holds(backup: Path, originals: list[str]) -> bool:
    return all((backup / "archive" / name).is_file() for name in originals)


async def _plan_again(service: Service, id: int, *, is_backed_up: bool = False) -> None:
    """Its files are written again only if its verdict changes."""
    async with service.locked(id):
        if service.store.documents.exists(id):
            document = service.store.documents.get(id)
            document.progress.is_backed_up |= is_backed_up
            is_changed = service.status_once_filed(document).shred_blockers != document.status.shred_blockers
            if is_changed or is_backed_up:
                service.commit(document, refile=is_changed)
    await asyncio.sleep(0)


def replaces(service: Service, id: int) -> list[int]:
    """The earlier documents that ask for a rescan, and seem to be of the same paper as this sound one."""
    new = service.document(id)
    if new.owner.deleted or new.status.state != "done" or new.status.paper == "rescan":
        return []
    poor = service.store.documents.select(Filter.of(paper="rescan")).documents(_MOST_COMPARED)
    return [old.id for old in poor if old.id < id and _is_same_paper(service, old, new)]


def better_scans(service: Service, id: int) -> list[int]:
    """The sound documents that came after one that asks for a rescan, and seem to be of the same paper."""
    old = service.document(id)
    if old.owner.deleted or old.status.paper != "rescan":
        return []
    latest = service.store.documents.select(Filter.of(state="done")).documents(_MOST_COMPARED)
    later = [each for each in latest if each.id > id and each.status.paper != "rescan"]
    return [each.id for each in later if _is_same_paper(service, old, each)][:_MOST_OFFERED]


def _is_same_paper(service: Service, old: Document, new: Document) -> bool:
    """Two bills of one sender share most words, so a sure date or reference that differs settles it."""
    for key in ("date", "reference"):
        values = {getattr(each.fields, key) for each in (old, new) if key not in each.fields.to_check} - {None}
        if len(values) > 1 and min(values, key=len) not in max(values, key=len):
            return False
    words = _words(service, old.id)
    return bool(words) and len(words & _words(service, new.id)) >= _SAME_WORDS * len(words)


def _words(service: Service, id: int) -> set[str]:
    return set(searchable(service.store.pages.first_words(id)).split())


def early_verdict(service: Service, id: int) -> Json:
    """Whether a scan has been `judged`, and its `faults`. This need not wait for the model."""
    document, waiting = service.document(id), service.store.queue.work_counts(id)
    if document.status.state == "failed":
        return {"judged": True, "faults": document.status.shred_blockers}
    is_judged = document.status.state != "queued" and not (waiting["quick"] or waiting["layout"])
    return {"judged": is_judged, "faults": faults_of(document, service.store.pages.by_status(id)) if is_judged else []}
