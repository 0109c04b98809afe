"""The one gate that every inbox file passes, however it was noticed."""

import asyncio
import heapq
import logging
import os
import sqlite3
import stat
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from scanward.daemon.basics.files import identity_of
from scanward.daemon.basics.limits import MAX_BYTES
from scanward.daemon.basics.text import display_name
from scanward.daemon.config.settings import Inbox
from scanward.daemon.db.intake_log import Signature
from scanward.daemon.intake import take
from scanward.daemon.intake.folders import lstat
from scanward.daemon.intake.own_folders import OwnFolders
from scanward.daemon.intake.removed import Removed
from scanward.daemon.model.errors import BadFile, Unavailable, blame_for
from scanward.daemon.service.core import Service

log = logging.getLogger(__name__)

FileState = Literal["settling", "waiting", "unsupported", "failed", "kept"]

# An incomplete file fails after this many times `settle_seconds`. Fewer would give up on a slow scanner.
_SETTLES_BEFORE_FAILING = 12
_LEAST_PATIENCE_SECONDS = 3
_SHORTEST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 0.2, 60
# A file that has waited long is tried less often: after this share of its wait so far.
_RETRY_SHARE = 0.25


class OwnFile(Exception):
    """A mount or a link shows one of Scanward's own files in the inbox."""


@dataclass
class Candidate:
    """A file in the inbox that has not been dealt with yet, and why."""

    signature: Signature
    since: float
    state: FileState = "settling"
    reason: str = "not yet quiet for long enough"
    due: float | None = None
    is_stored: bool = False


class Gate:
    """Takes each file of one inbox once it is quiet and complete."""

    def __init__(self, inbox: Inbox, service: Service, own_folders: OwnFolders) -> None:
        self.candidates: dict[Path, Candidate] = {}
        self.removed = Removed()
        self.is_remote = False
        self._service, self._notices, self._own_folders = service, service.notices, own_folders
        self._news = service.events.news
        self._inbox = inbox
        self._taken: dict[Path, Signature] = {}
        self._agenda: list[tuple[float, Path]] = []

    @property
    def next_due(self) -> float:
        """When `step` next has something to do, by the monotonic clock."""
        return self._agenda[0][0] if self._agenda else float("inf")

    @property
    def has_arrivals(self) -> bool:
        """Whether any file is waiting to be quiet for long enough."""
        return any(candidate.state == "settling" for candidate in self.candidates.values())

    def known_paths(self) -> set[Path]:
        """The paths whose going would be news."""
        return self.candidates.keys() | self._taken.keys()

    def notice(self, path: Path, found: os.stat_result | None) -> None:
        """Learn how a path stands now. None means that nothing is there."""
        if found is None or stat.S_ISDIR(found.st_mode):
            self._taken.pop(path, None)
            return self._forget(path)
        signature, known = Signature.of(found), self.candidates.get(path)
        if signature == (known.signature if known else self._taken.get(path)):
            return None
        seen = self._service.store.intake_log.seen_at(path)
        if seen and not take.stays_in_inbox(self._inbox, path):
            seen = None
        if seen and seen.signature == signature:
            self._taken[path] = signature
            return self._forget(path)
        self.candidates[path] = Candidate(signature, time.monotonic())
        if not stat.S_ISREG(found.st_mode):
            return self._set(path, "unsupported", "is a link or a special file, and those are never followed.")
        self._schedule(path, self._inbox.settle_seconds)
        return self._news.fire()

    def look_again(self) -> None:
        """Try at once every file that waits or failed."""
        for path, candidate in self.candidates.items():
            if candidate.state in ("waiting", "failed", "kept"):
                self._schedule(path, 0)

    async def step(self) -> None:
        """Deal with the file that is due first."""
        due, path = heapq.heappop(self._agenda)
        candidate = self.candidates.get(path)
        if candidate is None or candidate.due != due:
            return None
        candidate.due = None
        quiet = time.monotonic() - candidate.since
        retry = max(self._inbox.settle_seconds, quiet * _RETRY_SHARE, _SHORTEST_RETRY_SECONDS)
        retry = min(retry, _LONGEST_RETRY_SECONDS)
        try:
            await self._take(path, candidate, retry)
        except take.Changed:
            self._forget(path)
            self.notice(path, await asyncio.to_thread(lstat, path))
        except OwnFile:
            self._forget(path)
        except take.Incomplete:
            self._incomplete(path, candidate, quiet)
        except BadFile as error:
            self._set(path, "failed" if candidate.signature.size > MAX_BYTES else "unsupported", str(error))
        except (OSError, Unavailable, sqlite3.OperationalError) as error:
            if not os.path.lexists(path):
                return self._forget(path)
            self._set(path, "waiting", f"cannot be taken yet: {getattr(error, 'strerror', None) or error}")
            self._schedule(path, retry)
        except Exception as error:
            log.exception("taking %s failed", display_name(path))
            self._set(path, "failed", blame_for(error))

    async def _take(self, path: Path, candidate: Candidate, retry: float) -> None:
        opened = await asyncio.to_thread(take.open_quiet, path, candidate.signature)
        with opened.file:
            await asyncio.to_thread(self._refuse_own, opened)
            is_kept = await asyncio.to_thread(take.stays_in_inbox, self._inbox, path)
            if not candidate.is_stored:
                await take.store(self._service, self._inbox, opened, is_kept=is_kept)
                candidate.is_stored = True
            if is_kept:
                self._taken[path] = candidate.signature
                return self._forget(path)
            # Network file systems refuse every lease, so there a refusal says nothing.
            has_writer = None if self.is_remote else opened.has_writer()
            if has_writer:
                self._set(path, "kept", "is archived, and stays until the program that wrote it closes it.")
                return self._schedule(path, retry)
            try:
                await asyncio.to_thread(self._remove, opened, self._stored_as(path))
            except OSError as error:
                fix = 'Let Scanward write to its folder, or set mode = "keep".'
                self._set(path, "kept", f"is archived but cannot be removed: {error.strerror}. {fix}")
                return self._schedule(path, max(retry, _LONGEST_RETRY_SECONDS))
            if has_writer is None:
                self.removed.hold(opened)
        return self._forget(path)

    def _stored_as(self, path: Path) -> Path | None:
        seen = self._service.store.intake_log.seen_at(path)
        return seen and self._service.archive.path(seen.original)

    def _refuse_own(self, opened: take.Opened) -> None:
        if self._own_folders.holds(opened.path, self._inbox.path):
            raise OwnFile

    def _remove(self, opened: take.Opened, original: Path | None) -> None:
        """A mount may have come since the file was taken. Nor may the only name of an original ever go."""
        self._refuse_own(opened)
        found = os.fstat(opened.file.fileno())
        if original and identity_of(original) == (found.st_dev, found.st_ino) and found.st_nlink == 1:
            raise OwnFile
        take.remove(opened)

    def _incomplete(self, path: Path, candidate: Candidate, quiet: float) -> None:
        patience = max(_SETTLES_BEFORE_FAILING * self._inbox.settle_seconds, _LEAST_PATIENCE_SECONDS)
        problem = "is truncated" if candidate.signature.size else "is empty"
        if quiet < patience:
            self._set(path, "waiting", f"{problem}; its writer may not have finished.")
            self._schedule(path, patience - quiet)
        else:
            self._set(path, "failed", f"{problem}. Scan it again, or upload it to keep what can be read of it.")

    def _schedule(self, path: Path, seconds: float) -> None:
        due = time.monotonic() + seconds
        self.candidates[path].due = due
        heapq.heappush(self._agenda, (due, path))

    def _set(self, path: Path, state: FileState, reason: str) -> None:
        candidate = self.candidates[path]
        if (candidate.state, candidate.reason) != (state, reason):
            candidate.state, candidate.reason = state, reason
            log.log(logging.INFO if state == "waiting" else logging.WARNING, "%s %s", display_name(path), reason)
            if state in ("failed", "unsupported"):
                self._notices.failed(f"{display_name(path.name)} {reason}", self._inbox.owner)
            self._news.fire()

    def _forget(self, path: Path) -> None:
        if self.candidates.pop(path, None):
            self._news.fire()
