"""Building the daemon's parts, and handing each what it uses. `scanward run` and `scanward read` both start here."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from scanward.daemon.archive.folder import Archive
from scanward.daemon.basics.events import Events
from scanward.daemon.basics.notices import Notices
from scanward.daemon.config.settings import Config
from scanward.daemon.inference.host import Host
from scanward.daemon.intake.mailbox import MailboxWatcher
from scanward.daemon.intake.own_folders import OwnFolders
from scanward.daemon.intake.watcher import Watcher
from scanward.daemon.library.library import Library
from scanward.daemon.pipeline.stages import Pipeline
from scanward.daemon.store import Store
from scanward.daemon.store.catalog import Catalog
from scanward.daemon.system import notify
from scanward.daemon.workers.pool import Pool

# One for opening while the other writes a long PDF.
_FILE_WORKERS = 2


class Parts:
    """All that runs. Only the dashboard is given the whole."""

    def __init__(self, config: Config, store: Store, archive: Archive) -> None:
        self.config, self.store, self.archive = config, store, archive
        self.events = Events()
        self.notices = Notices(config.notify.stall_seconds)
        self.host = Host(config, self.events.changed)
        self.library = Library(Catalog(store, self.events, self.host.setup), archive)
        idle = config.ocr.idle_seconds
        self.reader_pool, self.file_pool = Pool(config.workers, idle), Pool(_FILE_WORKERS, idle)
        self.preview_pool, self.upkeep_pool = Pool(1, idle), Pool(1, idle)
        self.pipeline = Pipeline(config, self.library, self.host, self.notices, self.reader_pool, self.file_pool)
        own_folders = OwnFolders(config)
        self.watchers = [Watcher(inbox, self.library, self.notices, own_folders) for inbox in config.inbox]
        self.mailboxes = [MailboxWatcher(mailbox, self.library, self.notices) for mailbox in config.mailbox]

    def is_busy(self) -> bool:
        """Whether any file is arriving or any document is unfinished."""
        has_arrivals = any(watcher.gate.has_arrivals for watcher in self.watchers)
        return has_arrivals or bool(self.store.queue.waiting_documents(1))

    def try_now(self) -> None:
        """End every wait, and look into the inboxes again."""
        self.pipeline.try_now()
        for watcher in self.watchers:
            watcher.look_again()

    async def close(self) -> None:
        pools = self.reader_pool, self.file_pool, self.preview_pool, self.upkeep_pool
        await asyncio.gather(self.host.close(), *(pool.close() for pool in pools))


@asynccontextmanager
async def running(config: Config, store: Store, archive: Archive) -> AsyncIterator[Parts]:
    """If any loop dies, so does the whole: a daemon that looks alive but reads nothing is the worse failure."""
    parts = Parts(config, store, archive)
    try:
        parts.pipeline.plan_anew()
        async with asyncio.TaskGroup() as group:
            loops = [watcher.run() for watcher in parts.watchers] + [mailbox.run() for mailbox in parts.mailboxes]
            loops += [parts.pipeline.run(), notify.run(config.notify, parts.notices, parts.file_pool, parts.is_busy)]
            tasks = [group.create_task(loop) for loop in loops]
            yield parts
            for task in tasks:
                task.cancel()
    except ExceptionGroup as errors:
        raise _first(errors) from None
    finally:
        await parts.close()


def _first(error: Exception) -> Exception:
    return _first(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error
