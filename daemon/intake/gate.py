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

from scanward.daemon.config import Inbox
from scanward.daemon.core import Core
from scanward.daemon.errors import BadFile, Unavailable
from scanward.daemon.intake import take
from scanward.daemon.intake.folders import lstat
from scanward.daemon.intake.removed import Removed
from scanward.daemon.limits import MAX_BYTES
from scanward.daemon.store.ledger import Signature
from scanward.daemon.text import display_name

log = logging.getLogger(__name__)

FileState = Literal["settling", "waiting", "unsupported", "failed", "kept"]

_SETTLES_BEFORE_FAILING = 12
_LONGEST_RETRY_SECONDS = 60


@dataclass
class Candidate:
    signature: Signature
    since: float
    state: FileState = "settling"
    reason: str = "not yet quiet for long enough"
    due: float | None = None
    is_stored: bool = False


class Gate:
    def __init__(self, core: Core, inbox: Inbox) -> None:
        self.candidates: dict[Path, Candidate] = {}
        self.removed = Removed()
        self.is_remote = False
        self._core = core
        self._inbox = inbox
        self._taken: dict[Path, Signature] = {}
        self._agenda: list[tuple[float, Path]] = []

    @property
    def next_due(self) -> float:
        return self._agenda[0][0] if self._agenda else float("inf")

    def known_paths(self) -> set[Path]:
        return self.candidates.keys() | self._taken.keys()

    def notice(self, path: Path, found: os.stat_result | None) -> None:
        if found is None or stat.S_ISDIR(found.st_mode):
            self._taken.pop(path, None)
            return self._forget(path)
        signature, known = Signature.of(found), self.candidates.get(path)
        if signature == (known.signature if known else self._taken.get(path)):
            return None
        if (
            self._inbox.mode == "keep"
            and (seen := self._core.store.ledger.seen_at(path))
            and seen.signature == signature
        ):
            self._taken[path] = signature
            return self._forget(path)
        self.candidates[path] = Candidate(signature, time.monotonic())
        if not stat.S_ISREG(found.st_mode):
            return self._set(path, "unsupported", "is a link or a special file, and those are never followed.")
        self._schedule(path, self._inbox.settle_seconds)
        return self._core.events.news.fire()

    def look_again(self) -> None:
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
        retry = min(max(self._inbox.settle_seconds, quiet / 4, 0.2), _LONGEST_RETRY_SECONDS)
        try:
            await self._take(path, candidate, retry)
        except take.Changed:
            self._forget(path)
            self.notice(path, await asyncio.to_thread(lstat, path))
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
            self._set(path, "failed", f"met an internal error ({error!r}). Please report it, with the log.")

    async def _take(self, path: Path, candidate: Candidate, retry: float) -> None:
        opened = await asyncio.to_thread(take.open_quiet, path, candidate.signature)
        with opened.file:
            if not candidate.is_stored:
                await take.store(self._core, self._inbox, opened)
                candidate.is_stored = True
            if self._inbox.mode == "keep":
                self._taken[path] = candidate.signature
                return self._forget(path)
            # Network file systems refuse every lease, so there a refusal says nothing.
            has_writer = None if self.is_remote else opened.has_writer()
            if has_writer:
                self._set(path, "kept", "is archived, and stays until the program that wrote it closes it.")
                return self._schedule(path, retry)
            try:
                await asyncio.to_thread(take.remove, opened)
            except OSError as error:
                fix = 'Let Scanward write to its folder, or set mode = "keep".'
                self._set(path, "kept", f"is archived but cannot be removed: {error.strerror}. {fix}")
                return self._schedule(path, max(retry, _LONGEST_RETRY_SECONDS))
            if has_writer is None:
                self.removed.hold(opened)
        return self._forget(path)

    def _incomplete(self, path: Path, candidate: Candidate, quiet: float) -> None:
        patience = max(_SETTLES_BEFORE_FAILING * self._inbox.settle_seconds, 3)
        problem = "is truncated" if candidate.signature.size else "is empty"
        if quiet < patience:
            self._set(path, "waiting", f"{problem}; its writer may not have finished.")
            self._schedule(path, patience - quiet)
        else:
            self._set(path, "failed", f"{problem}. Scan it again, or upload it to keep what can be read of it.")

    def _schedule(self, path: Path, seconds: float) -> None:
        due = self.candidates[path].due = time.monotonic() + seconds
        heapq.heappush(self._agenda, (due, path))

    def _set(self, path: Path, state: FileState, reason: str) -> None:
        candidate = self.candidates[path]
        if (candidate.state, candidate.reason) != (state, reason):
            candidate.state, candidate.reason = state, reason
            log.log(logging.INFO if state == "waiting" else logging.WARNING, "%s %s", display_name(path), reason)
            if state in ("failed", "unsupported"):
                self._core.report.failed(f"{display_name(path.name)} {reason}")
            self._core.events.news.fire()

    def _forget(self, path: Path) -> None:
        if self.candidates.pop(path, None):
            self._core.events.news.fire()
