"""The daemon's life: the lock, the checks at its start, the loops, the schedule, systemd, and a clean stop."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any

from scanward.daemon.archive import presence
from scanward.daemon.archive.folder import Archive
from scanward.daemon.archive.reindex import Outcome, index_into_empty, reindex
from scanward.daemon.config.settings import Config
from scanward.daemon.intake.mail import adopt_loose_mails
from scanward.daemon.library import repair
from scanward.daemon.parts import Parts, running
from scanward.daemon.pipeline.stage import Stage
from scanward.daemon.records.errors import ScanwardError
from scanward.daemon.store import Store
from scanward.daemon.store.database import state_lock
from scanward.daemon.system import notify_socket
from scanward.daemon.system.schedule import Upkeep

log = logging.getLogger(__name__)

_SECONDS_TO_FINISH_FILING = 3
_SECONDS_BETWEEN_LOOKS = 1


async def serve(
    config: Config, interfaces: Callable[[Parts], AbstractAsyncContextManager[None]], stop: asyncio.Event
) -> None:
    """Run until `stop` is set. `interfaces` serves the API while it is entered."""
    had_archive = presence.had_archive(config)
    with state_lock(config.state):
        archive = _prepared_archive(config, had_archive)
        with Store(config.database, write=True) as store:
            async with running(config, store, archive) as parts:
                upkeep = Upkeep(config, parts.library, parts.notices, parts.upkeep_pool)
                systemd = notify_socket.reporting(parts.library.catalog, parts.pipeline, parts.watchers)
                async with interfaces(parts), _catching_up(parts), upkeep.scheduled(), systemd:
                    await stop.wait()
                    log.info("stopping")
                # A correction or a delivery that is under way is worth a moment's wait.
                last: list[Stage[Any]] = [parts.pipeline.filing, *parts.pipeline.deliveries]
                await parts.pipeline.until(lambda: not any(each.active for each in last), _SECONDS_TO_FINISH_FILING)
            store.connection.keep_in_place()


def _prepared_archive(config: Config, had_archive: bool) -> Archive:
    presence.require_whole(config)
    archive = Archive(config.archive, config.pdf.passwords)
    if had_archive:
        presence.note_archive_in_use(config)
    with Store(config.database, write=True) as store:
        is_empty = store.documents.is_empty()
        is_behind = archive.is_present() and presence.is_ahead_of(archive, store)
    if is_behind:
        log.warning("the archive holds more than the database, so the index is rebuilt")
        _report(reindex(config))
    elif is_empty and not had_archive:
        try:
            archive.create()
        except OSError as error:
            raise ScanwardError(f"cannot create the archive {config.archive}: {error.strerror}.") from error
    if archive.is_present():
        presence.note_archive_in_use(config)
        archive.clear_scratch()
    else:
        log.warning("%s Work waits until then.", archive.why_missing)
        archive.is_being_indexed = is_empty
    return archive


def _report(outcome: Outcome) -> None:
    for line in outcome.problems + outcome.notes:
        log.warning("%s", line)


@asynccontextmanager
async def _catching_up(parts: Parts) -> AsyncIterator[None]:
    task = asyncio.create_task(_catch_up(parts))
    try:
        yield
    finally:
        task.cancel()


async def _catch_up(parts: Parts) -> None:
    """Once the archive is there, learn what happened in it while the daemon was down."""
    archive = parts.archive
    while not await asyncio.to_thread(archive.is_present):
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
    try:
        if archive.is_being_indexed:
            _report(await asyncio.to_thread(index_into_empty, parts.config))
            archive.is_being_indexed = False
            parts.pipeline.plan_anew()
            parts.try_now()
        await repair.follow_moves(parts.library)
        await adopt_loose_mails(parts.library)
    except (ScanwardError, OSError) as error:
        log.error("the archive could not be looked through: %s", error)
