"""The daemon's life: the lock, the loops, the schedule, systemd, and a clean stop."""

import asyncio
import logging
import signal
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

from scanward.daemon.config import Config
from scanward.daemon.engine import Engine
from scanward.daemon.errors import ScanwardError
from scanward.daemon.filing.archive import Archive
from scanward.daemon.store import Store
from scanward.daemon.store.database import state_lock
from scanward.daemon.upkeep import notify_socket
from scanward.daemon.upkeep.reindex import reindex
from scanward.daemon.upkeep.schedule import scheduled

log = logging.getLogger(__name__)

_SECONDS_TO_FINISH_FILING = 3


async def serve(config: Config, interfaces: Callable[[Engine], AbstractAsyncContextManager[None]]) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    with state_lock(config.state):
        _prepare_archive(config)
        with Store(config.database, write=True) as store:
            _refile_what_a_crash_left(store, Archive(config.archive))
            async with Engine.running(config, store) as engine:
                async with interfaces(engine), scheduled(engine), notify_socket.reporting(engine):
                    await stop.wait()
                    log.info("stopping")
                # A correction or a delivery that is under way is worth a moment's wait.
                last = [engine.filing, *engine.deliveries]
                await engine.until(lambda: not any(stage.active for stage in last), _SECONDS_TO_FINISH_FILING)


def _prepare_archive(config: Config) -> None:
    archive = Archive(config.archive)
    with Store(config.database, write=True) as store:
        is_new = store.documents.is_empty()
    if is_new and archive.is_present() and any(name.endswith(".json") for name in archive.every_file()):
        log.warning("the database is empty and the archive is not, so the index is rebuilt")
        for problem in reindex(config)[1]:
            log.warning("%s", problem)
    elif is_new:
        try:
            archive.create()
        except OSError as error:
            raise ScanwardError(f"cannot create the archive {config.archive}: {error.strerror}.") from error
    if archive.is_present():
        archive.clear_scratch()
    else:
        log.warning("the archive %s is missing; work waits until it is back", config.archive)


def _refile_what_a_crash_left(store: Store, archive: Archive) -> None:
    for document in map(store.documents.get, store.queue.with_task("open")[-1:]):
        if not archive.path(document.files.json).exists():
            store.queue.request_filing(document.id)
