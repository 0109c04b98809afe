"""An IMAP folder as an inbox. It is opened read-only, so no mail is deleted or marked."""

import asyncio
import logging
from collections import deque
from collections.abc import Sequence
from contextlib import closing, suppress
from datetime import date, timedelta
from itertools import takewhile
from pathlib import Path

from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from scanward.daemon.basics.files import scratch_file
from scanward.daemon.basics.text import one_line
from scanward.daemon.config.settings import Mailbox
from scanward.daemon.db.intake_log import Mark
from scanward.daemon.intake import jobs
from scanward.daemon.intake.accept import Drop, write_copy
from scanward.daemon.intake.arrivals import accept_any
from scanward.daemon.intake.imap import Folder, Refused
from scanward.daemon.intake.oauth import AwaitsOwner, Tokens
from scanward.daemon.model.errors import BadFile, blame_for, is_bug
from scanward.daemon.model.file_kinds import MAIL
from scanward.daemon.service import accounts, refusals
from scanward.daemon.service.core import Service

log = logging.getLogger(__name__)

_FIRST_RETRY_SECONDS = 2
# Providers lock an account after a few wrong passwords, so the wait starts long, and doubles up to a day.
_WAITS_AFTER_A_REFUSAL = 3600, 86_400


def _earlier_on_the_same_folder(own: Mailbox, mailboxes: Sequence[Mailbox]) -> int:
    before = takewhile(lambda each: each is not own, mailboxes)
    return sum((each.user, each.host, each.folder) == (own.user, own.host, own.folder) for each in before)


class MailboxWatcher:
    """`problem` says why the folder cannot be read now, and `refused` why single messages were not taken."""

    def __init__(self, settings: Mailbox, service: Service) -> None:
        self.name = settings.name
        self.owner = settings.owner
        self.problem: str | None = None
        self.refused: dict[int, str] = {}
        self._settings, self._service, self._notices = settings, service, service.notices
        self._tokens = Tokens(settings, service.config.state) if settings.oauth_client_id else None
        # Another choice of mail has a mark of its own, so that widening it looks back.
        choice = settings.since and (settings.since, settings.senders, settings.subjects, settings.needs_attachment)
        self._mark_name = f"{self.name} {choice}" if choice else self.name
        if earlier := _earlier_on_the_same_folder(settings, service.config.mailbox):
            self._mark_name += f" {earlier + 1}"
        self._mark = Mark(0, 0, None)
        # Messages that the server would not give, and those that were taken while an earlier one is missing.
        self._withheld: set[int] = set()
        self._taken: set[int] = set()

    async def run(self) -> None:
        """Look for mail until cancelled, and wait out a server that is down."""
        pause = times_refused = 0.0
        while True:
            try:
                await self._look()
                self._set_problem(None)
                pause = times_refused = 0
            except Refused as error:
                await self._wait_for_another_password(str(error), times_refused)
                times_refused += 1
                continue
            except AwaitsOwner as wait:
                self._set_problem(str(wait))
                pause = wait.seconds
            except Exception as error:
                is_ours = is_bug(error) and not isinstance(error, (IMAPClientError, UnicodeError))
                if is_ours and blame_for(error) != self.problem:
                    log.exception("the mailbox %s failed", self.name)
                self._set_problem(blame_for(error) if is_ours else str(error))
                pause = min(2 * pause or _FIRST_RETRY_SECONDS, self._settings.poll_seconds)
            await asyncio.sleep(pause or self._settings.poll_seconds)

    async def _wait_for_another_password(self, answer: str, times_before: float) -> None:
        shortest, longest = _WAITS_AFTER_A_REFUSAL
        seconds, file = min(shortest * 2 ** min(times_before, 10), longest), self._settings.password_file
        sooner = ", or once its password file changes" if file else ""
        self._set_problem(f"it refused the sign-in ({answer}). It is tried again in {seconds / 3600:g} h{sooner}.")
        self._notices.failed(f"The mailbox {self.name}: {self.problem}")
        with suppress(TimeoutError, OSError):
            async with asyncio.timeout(seconds):
                refused = self._password()
                while self._password() == refused:
                    await asyncio.sleep(min(self._settings.poll_seconds, _FIRST_RETRY_SECONDS))

    def _password(self) -> str:
        file = self._settings.password_file
        return file.read_text(encoding="utf-8-sig").strip("\r\n") if file else ""

    def _set_problem(self, problem: str | None) -> None:
        if problem:
            self._notices.stalled(self.name, problem)
        elif self.problem:
            self._notices.recovered(self.name)
        if problem != self.problem:
            log.warning("the mailbox %s %s", self.name, f"waits: {problem}" if problem else "answers again")
            self.problem = problem
            self._service.events.news.fire()

    async def _look(self) -> None:
        secret = await self._tokens.access_token() if self._tokens else self._password()
        with closing(await asyncio.to_thread(Folder, self._settings, secret)) as folder:
            self._take_up(folder)
            since = self._settings.since or (date.fromisoformat(self._mark.started) if self._mark.started else None)
            uids = deque(await asyncio.to_thread(folder.uids_after, self._mark.uid, since))
            # A server may hang up on a message that it cannot give, so such a one is asked for last.
            for uid in sorted(set(uids) - self._taken, key=lambda uid: (uid in self._withheld, uid)):
                await self._fetch_and_take(folder, uid)
                while uids and uids[0] in self._taken:  # the mark never passes a message that is still to be fetched
                    self._taken.remove(uids[0])
                    self._set_mark(self._mark._replace(uid=uids.popleft()))

    def _take_up(self, folder: Folder) -> None:
        """After the server has numbered its messages anew, they are fetched again, and known by their content."""
        mark = self._service.store.intake_log.mark_of(self._mark_name)
        if folder.validity != self._mark.validity:
            self._taken, self._withheld = set(), set()
        if mark is None:
            yesterday = date.today() - timedelta(days=1)  # the server's day may be behind ours
            self._set_mark(Mark(folder.validity, 0 if self._settings.since else folder.last_uid, yesterday.isoformat()))
        else:
            self._mark = mark if mark.validity == folder.validity else Mark(folder.validity, 0, mark.started)

    def _set_mark(self, mark: Mark) -> None:
        self._mark = mark
        self._service.store.intake_log.set_mark(self._mark_name, mark)

    async def _fetch_and_take(self, folder: Folder, uid: int) -> None:
        try:
            content = await asyncio.to_thread(folder.fetch, uid)
        except (IMAPClientError, OSError) as error:
            if uid not in self._withheld:
                self._withheld.add(uid)
                self._refuse(uid, f"cannot be fetched, and is tried again: {one_line(str(error))}")
            if isinstance(error, (IMAPClientAbortError, OSError)):
                raise
            return
        self.refused.pop(uid, None)
        try:
            await self._take(content, uid)
        except Exception as error:
            if not (isinstance(error, BadFile) or is_bug(error)):
                raise
            reason = blame_for(error) if is_bug(error) else str(error)
            refusals.add(self._service, f"Message {uid} of {self.name}", reason, self._settings.owner)
            self._notices.failed(f"Message {uid} of {self.name} {reason}", self._settings.owner)
        self._taken.add(uid)

    def _refuse(self, uid: int, reason: str) -> None:
        log.warning("message %d of %s %s", uid, self.name, reason)
        self.refused[uid] = reason
        self._notices.failed(f"Message {uid} of {self.name} {reason}", self._settings.owner)

    async def _is_wanted(self, message: Path) -> bool:
        filters = {"From": self._settings.senders, "Subject": self._settings.subjects}
        wanted = {name: parts for name, parts in filters.items() if parts}
        if not wanted:
            return True
        headers = await self._service.intake_pool.run(jobs.headers_of, message, list(wanted))
        return all(any(part.casefold() in headers[name].casefold() for part in parts) for name, parts in wanted.items())

    async def _take(self, content: bytes, uid: int) -> None:
        archive, settings = self._service.archive, self._settings
        await archive.require()
        accounts.require_user(self._service, settings.owner)
        with scratch_file(archive.scratch) as scratch:
            sha256 = await asyncio.to_thread(write_copy, [content], scratch)
            if not await self._is_wanted(scratch):
                return
            is_stored = archive.path(archive.original_name(sha256, MAIL)).exists()
            drop = Drop(f"message {uid}.eml", list(settings.labels), is_new=lambda _: False, user=settings.owner)
            if not (is_stored and self._service.store.documents.with_hash(sha256)):
                await accept_any(self._service, scratch, sha256, MAIL, drop, needs_attachment=settings.needs_attachment)
