"""Watching an inbox. Events are hints; a walk of the folder is the truth."""

import asyncio
import logging
import os
import time
from contextlib import suppress
from pathlib import Path

from watchdog import events as fs
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from scanward.daemon.basics.events import Signal
from scanward.daemon.basics.files import PRIVATE_FOLDER
from scanward.daemon.basics.text import display_name
from scanward.daemon.config.settings import Inbox
from scanward.daemon.intake import folders
from scanward.daemon.intake.gate import Gate
from scanward.daemon.intake.own_folders import OwnFolders
from scanward.daemon.model.errors import blame_for, is_bug
from scanward.daemon.service.core import Service

log = logging.getLogger(__name__)

POLL_SECONDS = 5.0
_WALK_SECONDS = 300.0
_HINTS_AT_ONCE = 500
_SECONDS_TO_GATHER_EVENTS = 0.2
# A share that is slow to list is left alone for this many times as long.
_REST_A_WALKED_SECOND = 10
# Copying one large file from a slow share can take this long.
_LONGEST_SILENCE_SECONDS = 600
_CHANGES: list[type[fs.FileSystemEvent]] = [
    *(fs.FileCreatedEvent, fs.FileModifiedEvent, fs.FileMovedEvent, fs.FileDeletedEvent, fs.FileAttribEvent),
    *(fs.DirCreatedEvent, fs.DirMovedEvent, fs.DirDeletedEvent, fs.EventsLostEvent),
]


class Watcher(fs.FileSystemEventHandler):
    """Tells its gate of every file in one inbox. `method` says how it learns of them."""

    def __init__(self, inbox: Inbox, service: Service, own_folders: OwnFolders) -> None:
        self.inbox = inbox
        self.gate = Gate(inbox, service, own_folders)
        self.method = "starting"
        self.unreadable: dict[Path, str] = {}
        self._heartbeat = time.monotonic()
        self._news, self._own_folders = service.events.news, own_folders
        self._loop = asyncio.get_running_loop()
        self._wake = Signal()
        self._hints: set[Path] = set()
        self._observer: BaseObserver | None = None
        self._identity: object = None
        self._own_seen: set[Path] = set()
        self._next_check = self._next_walk = 0.0

    @property
    def is_alive(self) -> bool:
        """False if it is stuck on its disk."""
        return time.monotonic() - self._heartbeat < _LONGEST_SILENCE_SECONDS

    def on_any_event(self, event: fs.FileSystemEvent) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._hint, event)

    def look_again(self) -> None:
        """Walk the inbox now, and end every wait."""
        self._next_check = self._next_walk = 0
        self.gate.look_again()
        self._wake.fire()

    async def run(self) -> None:
        """Watch until cancelled."""
        with suppress(OSError):
            self.inbox.path.mkdir(mode=PRIVATE_FOLDER, parents=True, exist_ok=True)
        try:
            while True:
                seen = self._wake.version
                await self._step_or_rest()
                due = 0 if self._hints else min(self._next_check, self._next_walk, self.gate.next_due)
                await self._wake.wait(seen, max(due - time.monotonic(), 0))
        finally:
            self._unwatch()

    async def _step_or_rest(self) -> None:
        """A fault holds up this inbox for a while, and nothing else."""
        try:
            await self._step()
        except Exception as error:
            problem = blame_for(error) if is_bug(error) else str(error)
            if self.unreadable.get(self.inbox.path) != problem:
                log.exception("watching %s failed", display_name(self.inbox.path))
            self.unreadable = {self.inbox.path: problem}
            self._news.fire()
            self._next_walk = 0
            await asyncio.sleep(POLL_SECONDS)

    async def _step(self) -> None:
        now = self._heartbeat = time.monotonic()
        if now >= self._next_check:
            self._next_check = now + POLL_SECONDS
            await self._check_folder()
        if now >= self._next_walk:
            await self._walk()
        hints = [self._hints.pop() for _ in range(min(len(self._hints), _HINTS_AT_ONCE))]
        if hints:
            for path, found in zip(hints, await asyncio.to_thread(folders.lstats, hints), strict=True):
                self.gate.notice(path, found)
        if now >= self.gate.next_due:
            await self.gate.step()

    def _hint(self, event: fs.FileSystemEvent) -> None:
        paths = [Path(os.fsdecode(path)) for path in (event.src_path, event.dest_path) if path]
        if event.is_directory or isinstance(event, fs.EventsLostEvent):
            self._next_walk = min(self._next_walk, time.monotonic() + _SECONDS_TO_GATHER_EVENTS)
            if self.inbox.path in paths:
                self._identity, self._next_check = None, 0
        else:
            self._hints |= {path for path in paths if self._may_be_a_scan(path)}
        self._wake.fire()

    def _may_be_a_scan(self, path: Path) -> bool:
        if not path.is_relative_to(self.inbox.path):
            return False
        return not any(map(folders.is_litter, path.relative_to(self.inbox.path).parts))

    async def _check_folder(self) -> None:
        """A folder that was recreated, mounted or unmounted sends no more events, and must be watched anew."""
        method = await asyncio.to_thread(self._rewatch_if_needed)
        if method != self.method:
            self.method = method
            log.info("inbox %s: %s", display_name(self.inbox.path), method)
            self._news.fire()

    def _rewatch_if_needed(self) -> str:
        try:
            self.gate.removed.check()
        except OSError as error:
            log.warning("cannot put a file that grew back into the inbox: %s", error)
        try:
            root, mounts = self.inbox.path.stat(), folders.mounts_of(self.inbox.path)
        except OSError:
            self._unwatch()
            self._identity = None
            return "missing"
        is_alive = self._observer is None or any(emitter.is_alive() for emitter in self._observer.emitters)
        if is_alive and self._identity == (root.st_dev, root.st_ino, mounts):
            return self.method
        self._unwatch()
        self._identity, self._next_walk = (root.st_dev, root.st_ino, mounts), 0
        self.gate.is_remote = folders.needs_polling(mounts)
        observer = Observer()
        try:
            observer.schedule(self, str(self.inbox.path), recursive=True, event_filter=_CHANGES)
            observer.start()
        except OSError:
            return "polled"
        self._observer = observer
        return "polled" if self.gate.is_remote else "watched"

    def _unwatch(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer = None

    async def _walk(self) -> None:
        self._next_walk = float("inf")
        started = time.monotonic()
        listing = await asyncio.to_thread(folders.walk, self.inbox.path, self._own_folders.identities)
        pause = POLL_SECONDS if self.method != "watched" or listing.unreadable else _WALK_SECONDS
        ended = time.monotonic()
        rest = _REST_A_WALKED_SECOND * (ended - started)
        self._next_walk = min(self._next_walk, ended + max(pause, rest))  # an event may have asked for one meanwhile
        if listing.unreadable != self.unreadable:
            self.unreadable = listing.unreadable
            self._news.fire()
        for folder in listing.own - self._own_seen:
            log.warning("%s is one of Scanward's own folders, and is left alone", display_name(folder))
        self._own_seen = listing.own
        gone = self.gate.known_paths() - listing.files.keys()
        oldest_first = sorted(listing.files, key=lambda path: listing.files[path].st_mtime_ns)
        for count, path in enumerate([*gone, *oldest_first]):
            self.gate.notice(path, listing.files.get(path))
            if count % _HINTS_AT_ONCE == 0:
                await asyncio.sleep(0)
