"""An IMAP folder as an inbox. It is opened read-only, so no mail is deleted or marked."""

import asyncio
import logging
import ssl
from contextlib import suppress

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from scanward.daemon.basics.files import scratch_file
from scanward.daemon.basics.limits import MAX_MAIL_BYTES
from scanward.daemon.basics.text import one_line
from scanward.daemon.config.settings import Mailbox
from scanward.daemon.intake.accept import Drop, write_copy
from scanward.daemon.intake.kinds import MAIL
from scanward.daemon.intake.mail import accept_any
from scanward.daemon.model.errors import BadFile, Unavailable, blame_for, is_bug
from scanward.daemon.service.core import Service

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 60
_FIRST_RETRY_SECONDS = 2
_STARTTLS_PORT = 143


class MailboxWatcher:
    """`problem` says why the folder cannot be read now, and `refused` why single messages were not taken."""

    def __init__(self, settings: Mailbox, service: Service) -> None:
        self.name = f"{settings.user} at {settings.host}, {settings.folder}"
        self.problem: str | None = None
        self.refused: dict[int, str] = {}
        self._settings, self._service, self._notices = settings, service, service.notices
        self._validity = 0
        # Messages that the server would not give, and those that were taken while an earlier one is missing.
        self._withheld: set[int] = set()
        self._taken: set[int] = set()

    async def run(self) -> None:
        """Look for mail until cancelled, and wait out a server that is down."""
        pause: float = 0
        while True:
            try:
                await self._look()
                self._set_problem(None)
                pause = 0
            except Exception as error:
                is_ours = is_bug(error) and not isinstance(error, (IMAPClientError, UnicodeError))
                if is_ours and blame_for(error) != self.problem:
                    log.exception("the mailbox %s failed", self.name)
                self._set_problem(blame_for(error) if is_ours else str(error))
                pause = min(2 * pause or _FIRST_RETRY_SECONDS, self._settings.poll_seconds)
            await asyncio.sleep(pause or self._settings.poll_seconds)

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
        """After a change of UIDVALIDITY all messages are fetched again, and known by their content."""
        server, validity = await asyncio.to_thread(self._connect)
        try:
            if validity != self._validity:
                self._validity, self._taken, self._withheld = validity, set(), set()
            last = self._service.store.intake_log.last_message(self.name, validity)
            uids = await asyncio.to_thread(_uids_after, server, last)
            # A server may hang up on a message that it cannot give, so such a one is asked for last.
            for uid in sorted(set(uids) - self._taken, key=lambda uid: (uid in self._withheld, uid)):
                await self._fetch_and_take(server, uid)
                self._note_progress(uids)
        finally:
            with suppress(OSError):
                server.shutdown()

    async def _fetch_and_take(self, server: IMAPClient, uid: int) -> None:
        try:
            content = await asyncio.to_thread(_fetch, server, uid)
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
            self._refuse(uid, blame_for(error) if is_bug(error) else str(error))
        self._taken.add(uid)

    def _note_progress(self, uids: list[int]) -> None:
        """The mark never passes a message that is still to be fetched."""
        while uids and uids[0] in self._taken:
            self._taken.remove(uids[0])
            self._service.store.intake_log.set_last_message(self.name, self._validity, uids.pop(0))

    def _refuse(self, uid: int, reason: str) -> None:
        log.warning("message %d of %s %s", uid, self.name, reason)
        self.refused[uid] = reason
        self._notices.failed(f"Message {uid} of {self.name} {reason}")

    def _connect(self) -> tuple[IMAPClient, int]:
        settings, context = self._settings, ssl.create_default_context(cafile=self._settings.ca_file)
        password = settings.password_file.read_text(encoding="utf-8-sig").strip("\r\n")
        starts_plain = settings.starttls or settings.port == _STARTTLS_PORT
        server = IMAPClient(
            settings.host, settings.port, ssl=not starts_plain, ssl_context=context, timeout=_TIMEOUT_SECONDS
        )
        if starts_plain:
            server.starttls(context)
        if password.isascii() and settings.user.isascii():
            server.login(settings.user, password)
        else:
            server.plain_login(settings.user, password)
        try:
            return server, server.select_folder(settings.folder, readonly=True).get(b"UIDVALIDITY", 0)
        except IMAPClientError as error:
            raise Unavailable(
                f"{settings.folder} cannot be opened ({error}). Check `folder` under [[mailbox]]."
            ) from error

    async def _take(self, content: bytes, uid: int) -> None:
        archive = self._service.archive
        await archive.require()
        with scratch_file(archive.scratch) as scratch:
            sha256 = await asyncio.to_thread(write_copy, [content], scratch)
            is_stored = archive.path(archive.original_name(sha256, MAIL)).exists()
            drop = Drop(f"message {uid}.eml", list(self._settings.labels), is_new=lambda _: False)
            if not (is_stored and self._service.store.documents.with_hash(sha256)):
                await accept_any(self._service, scratch, sha256, MAIL, drop)


def _uids_after(server: IMAPClient, last: int) -> list[int]:
    """A range that ends in * always holds the newest message, even one that was taken already."""
    return sorted(uid for uid in server.search(["UID", f"{last + 1}:*"]) if uid > last)


def _fetch(server: IMAPClient, uid: int) -> bytes:
    """One byte more than the limit is asked for, which then refuses it."""
    parts = server.fetch([uid], [f"BODY.PEEK[]<0.{MAX_MAIL_BYTES + 1}>"]).get(uid, {})
    content: bytes | None = parts.get(b"BODY[]<0>") or parts.get(b"BODY[]")
    if not content:
        raise IMAPClientError("the server did not give it.")
    return content
