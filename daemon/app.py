"""The daemon: what it is made of, the checks at its start, its loops, and a clean stop."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress

from scanward.daemon.archive import bookkeeping, presence
from scanward.daemon.archive.folder import Archive
from scanward.daemon.archive.reindex import Outcome, index_into_empty, reindex
from scanward.daemon.config.settings import Config
from scanward.daemon.db.store import Store
from scanward.daemon.export.answers import Status
from scanward.daemon.inference.host import Host
from scanward.daemon.intake.earlier_containers import adopt_loose_mails, keep_unfiled_files
from scanward.daemon.intake.mailbox import MailboxWatcher
from scanward.daemon.intake.own_folders import OwnFolders
from scanward.daemon.intake.watcher import Watcher
from scanward.daemon.model.errors import ScanwardError
from scanward.daemon.pipeline.lane import Step
from scanward.daemon.pipeline.pipeline import Pipeline
from scanward.daemon.service import accounts, repair, second_copy
from scanward.daemon.service.core import Service
from scanward.daemon.system import notify, notify_socket
from scanward.daemon.system.due_notices import tell_what_is_due
from scanward.daemon.system.free_disk import FreeDisk
from scanward.daemon.system.rest import release_memory_at_rest
from scanward.daemon.system.schedule import Upkeep
from scanward.daemon.system.state_lock import state_lock
from scanward.daemon.system.status import live_status, stopped_status
from scanward.daemon.workers.pool import Pool

log = logging.getLogger(__name__)

_SECONDS_TO_FINISH_FILING = 3
_SECONDS_TO_FIND_FIELDS = 5
_SECONDS_BETWEEN_LOOKS = 1
_SECONDS_BETWEEN_COPIES_OF_THE_BOOKKEEPING = 5
# One for opening while the other writes a long PDF.
_FILE_WORKERS = 2
_SECONDS_BETWEEN_LOOKS_AT_THE_DATABASE = 2
_NOTICE_STEPS = [
    Step("notice", "sending a notice", notify.send_queued_notice),
    Step("due notice", "sending the notice of what is due", tell_what_is_due, longest_wait_seconds=600),
]


class Daemon:
    """All that runs. `scanward run` and `scanward read` both build one."""

    def __init__(self, config: Config, store: Store, archive: Archive) -> None:
        self.config, self.service = config, Service(config, store, archive)
        self.host = Host(config, self.service.events.changed)
        idle = config.ocr.idle_seconds
        self.reader_pool, self.file_pool = Pool(config.workers, idle), Pool(_FILE_WORKERS, idle)
        self.preview_pool, self.upkeep_pool = Pool(1, idle), Pool(1, idle)
        notice_steps = _NOTICE_STEPS if config.notify.urls else []
        self.pipeline = Pipeline(self.service, self.host, self.reader_pool, self.file_pool, notice_steps)
        self.disk = FreeDisk(config.archive, self.service.events)
        self.is_running = False
        own_folders = OwnFolders(config)
        self.watchers = [Watcher(inbox, self.service, own_folders) for inbox in config.inbox]
        self.mailboxes = [MailboxWatcher(mailbox, self.service) for mailbox in config.mailbox]

    def status(self, service: Service | None = None) -> Status:
        """How the daemon and the queue stand at this moment, as far as the user of a service may see."""
        service = service or self.service
        if not self.is_running:
            return stopped_status(service)
        return live_status(service, self.pipeline, self.watchers, self.mailboxes, self.disk.free)

    def is_busy(self) -> bool:
        """Whether any file is arriving or any document is unfinished."""
        has_arrivals = any(watcher.gate.has_arrivals for watcher in self.watchers)
        return has_arrivals or bool(self.service.store.queue.waiting_documents(1))

    async def until_fields_are_found(self, id: int) -> None:
        """Wait a moment for the fields of a document, so that the answer to a change of its kind has them."""
        if self.is_running:
            await self.pipeline.until(lambda: not self.service.store.queue.has(id, "fields"), _SECONDS_TO_FIND_FIELDS)

    def try_now(self) -> None:
        """End every wait, and look into the inboxes again."""
        self.pipeline.try_now()
        for watcher in self.watchers:
            watcher.look_again()

    async def close(self) -> None:
        pools = self.reader_pool, self.file_pool, self.preview_pool, self.upkeep_pool, self.service.intake_pool
        await asyncio.gather(self.host.close(), *(pool.close() for pool in pools))


@asynccontextmanager
async def running(config: Config, store: Store, archive: Archive) -> AsyncIterator[Daemon]:
    """If any loop dies, so does the whole: a daemon that looks alive but reads nothing is the worse failure."""
    daemon = Daemon(config, store, archive)
    try:
        daemon.pipeline.plan_anew()
        daemon.is_running = True
        async with asyncio.TaskGroup() as group:
            loops = [watcher.run() for watcher in daemon.watchers] + [mailbox.run() for mailbox in daemon.mailboxes]
            loops += [
                daemon.pipeline.run(),
                release_memory_at_rest(daemon.service),
                notify.queue_notices(daemon.service, daemon.is_busy),
                daemon.disk.run(),
                _stop_without_the_database(store),
            ]
            tasks = [group.create_task(loop) for loop in loops]
            yield daemon
            for task in tasks:
                task.cancel()
    except ExceptionGroup as errors:
        raise _first(errors) from None
    finally:
        await daemon.close()


async def _stop_without_the_database(store: Store) -> None:
    """What is written to a database that was deleted or replaced is lost, and the next start rebuilds it."""
    while True:
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS_AT_THE_DATABASE)
        store.connection.require_in_place()


def _first(error: Exception) -> Exception:
    return _first(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error


async def serve(
    config: Config, interfaces: Callable[[Daemon], AbstractAsyncContextManager[None]], stop: asyncio.Event
) -> None:
    """Run until `stop` is set. `interfaces` serves the API while it is entered."""
    with state_lock(config.state):
        archive = prepared_archive(config)
        with Store(config.database, write=True) as store:
            async with running(config, store, archive) as daemon:
                upkeep = Upkeep(daemon.service, daemon.upkeep_pool)
                systemd = notify_socket.reporting(daemon.service, daemon.pipeline, daemon.watchers)
                async with interfaces(daemon), _catching_up(daemon), upkeep.scheduled(), systemd:
                    await stop.wait()
                    log.info("stopping")
                # A correction or a delivery that is under way is worth a moment's wait.
                last = [daemon.pipeline.lanes[kind] for kind in ("file", *config.filing.deliveries)]
                await daemon.pipeline.until(lambda: not any(each.active for each in last), _SECONDS_TO_FINISH_FILING)
                if not archive.is_being_indexed:
                    await asyncio.to_thread(bookkeeping.save, archive, bookkeeping.of(store))


def prepared_archive(config: Config) -> Archive:
    """The archive, created or indexed if need be. The caller holds the state lock."""
    presence.require_whole(config)
    archive = Archive(config.archive)
    with Store(config.database, write=True) as store:
        is_empty = store.documents.is_empty()
        with suppress(FileNotFoundError):  # accounts must not be forgotten, even where there are no documents
            store.settings.fill_from(archive.settings.read_text(encoding="utf-8"))
        is_behind = archive.is_present() and presence.is_ahead_of(archive, store)
    if is_behind:
        log.warning("the archive holds more than the database, so the index is rebuilt")
        _report(reindex(config))
    elif is_empty and not presence.had_archive(config):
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
async def _catching_up(daemon: Daemon) -> AsyncIterator[None]:
    task = asyncio.create_task(_catch_up(daemon))
    try:
        yield
    finally:
        task.cancel()


async def _catch_up(daemon: Daemon) -> None:
    """Once the archive is there, learn what happened in it while the daemon was down."""
    archive = daemon.service.archive
    while not await asyncio.to_thread(archive.is_present):
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
    try:
        if archive.is_being_indexed:
            _report(await asyncio.to_thread(index_into_empty, daemon.config))
            archive.is_being_indexed = False
            daemon.pipeline.plan_anew()
            daemon.try_now()
        daemon.service.secure_settings()
        accounts.close_names_of_lost_owners(daemon.service)
        await repair.follow_moves(daemon.service)
        await adopt_loose_mails(daemon.service)
        await second_copy.notice_backup(daemon.service)
        await second_copy.apply_keeping(daemon.service)
        await keep_unfiled_files(daemon.service)
    except (ScanwardError, OSError) as error:
        log.error("the archive could not be looked through: %s", error)
    await _copy_the_bookkeeping(daemon.service)


async def _copy_the_bookkeeping(service: Service) -> None:
    work, saved = service.events.work, await asyncio.to_thread(bookkeeping.saved_in, service.archive)
    while True:
        seen = work.version
        await asyncio.sleep(_SECONDS_BETWEEN_COPIES_OF_THE_BOOKKEEPING)
        current = bookkeeping.of(service.store)
        if current != saved and not service.archive.is_being_indexed:
            await asyncio.to_thread(bookkeeping.save, service.archive, current)
            saved = current
        await work.wait(seen)
