"""An IMAP folder as an inbox. It is opened read-only, so no mail is deleted or marked."""

import asyncio
import base64
import imaplib
import logging
import re
import sqlite3
import ssl
from contextlib import suppress

from scanward.daemon.basics.files import scratch_file
from scanward.daemon.basics.limits import MAX_MAIL_BYTES
from scanward.daemon.basics.notices import Notices
from scanward.daemon.config.settings import Mailbox
from scanward.daemon.intake.accept import Drop, write_copy
from scanward.daemon.intake.kinds import MAIL
from scanward.daemon.intake.mail import accept_any
from scanward.daemon.library.library import Library
from scanward.daemon.records.errors import BadFile, Unavailable, blame_for

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 60
_FIRST_RETRY_SECONDS = 2
_STARTTLS_PORT = 143


class MailboxWatcher:
    """`problem` says why the folder cannot be read now, and `refused` why single messages were not taken."""

    def __init__(self, settings: Mailbox, library: Library, notices: Notices) -> None:
        self.name = f"{settings.user} at {settings.host}, {settings.folder}"
        self.problem: str | None = None
        self.refused: dict[int, str] = {}
        self._settings, self._library, self._notices = settings, library, notices

    async def run(self) -> None:
        """Look for mail until cancelled, and wait out a server that is down."""
        pause: float = 0
        while True:
            try:
                await self._look()
                self._set_problem(None)
                pause = 0
            except (OSError, imaplib.IMAP4.error, UnicodeError, Unavailable, sqlite3.OperationalError) as error:
                self._set_problem(str(error))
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
            self._library.catalog.events.news.fire()

    async def _look(self) -> None:
        """After a change of UIDVALIDITY all messages are fetched again, and known by their content."""
        ledger = self._library.store.ledger
        server, validity = await asyncio.to_thread(self._connect)
        try:
            last = ledger.last_message(self.name, validity)
            for uid in await asyncio.to_thread(_uids_after, server, last):
                try:
                    await self._take(await asyncio.to_thread(_fetch, server, uid), uid)
                except BadFile as error:
                    self._refuse(uid, str(error))
                except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError) as error:
                    self._refuse(uid, blame_for(error))
                ledger.set_last_message(self.name, validity, uid)
        finally:
            with suppress(OSError):
                server.shutdown()

    def _refuse(self, uid: int, reason: str) -> None:
        log.warning("message %d of %s %s", uid, self.name, reason)
        self.refused[uid] = reason
        self._notices.failed(f"Message {uid} of {self.name} {reason}")

    def _connect(self) -> tuple[imaplib.IMAP4, int]:
        settings, context = self._settings, ssl.create_default_context(cafile=self._settings.ca_file)
        password = settings.password_file.read_text(encoding="utf-8-sig").strip("\r\n")
        server: imaplib.IMAP4
        if settings.starttls or settings.port == _STARTTLS_PORT:
            server = imaplib.IMAP4(settings.host, settings.port, timeout=_TIMEOUT_SECONDS)
            server.starttls(context)
        else:
            server = imaplib.IMAP4_SSL(settings.host, settings.port, ssl_context=context, timeout=_TIMEOUT_SECONDS)
        if password.isascii() and settings.user.isascii():
            server.login(settings.user, password)
        else:
            server.authenticate("PLAIN", lambda _: f"\0{settings.user}\0{password}".encode())
        if server.select(_quoted(settings.folder), readonly=True)[0] != "OK":
            raise Unavailable(f"there is no folder {settings.folder}. Correct `folder` under [[mailbox]].")
        return server, int(server.response("UIDVALIDITY")[1][0] or 0)

    async def _take(self, content: bytes, uid: int) -> None:
        archive = self._library.archive
        await archive.require()
        with scratch_file(archive.scratch) as scratch:
            sha256 = await asyncio.to_thread(write_copy, [content], scratch)
            is_stored = archive.path(archive.original_name(sha256, MAIL)).exists()
            drop = Drop(f"message {uid}.eml", list(self._settings.labels), is_new=lambda _: False)
            if not (is_stored and self._library.store.documents.with_hash(sha256)):
                await accept_any(self._library, scratch, sha256, MAIL, drop)


def _uids_after(server: imaplib.IMAP4, last: int) -> list[int]:
    """A range that ends in * always holds the newest message, even one that was taken already."""
    _, lines = server.uid("SEARCH", f"UID {last + 1}:*")
    found = lines[0] or b""
    return sorted(uid for uid in map(int, found.split()) if uid > last)


def _fetch(server: imaplib.IMAP4, uid: int) -> bytes:
    """One byte more than the limit is asked for, which then refuses it."""
    status, parts = server.uid("FETCH", str(uid), f"(BODY.PEEK[]<0.{MAX_MAIL_BYTES + 1}>)")
    if status != "OK":
        raise Unavailable(f"the server did not give message {uid}.")
    content: bytes | None = next((part[1] for part in parts if isinstance(part, tuple)), None)
    if not content:
        raise BadFile("is empty, or was removed meanwhile.")
    return content


def _quoted(folder: str) -> str:
    """A folder's name in IMAP's own UTF-7."""

    def encoded(run: re.Match[str]) -> str:
        return "&" + base64.b64encode(run[0].encode("utf-16-be"), b"+,").decode().rstrip("=") + "-"

    plain = re.sub(r"[^ -~]+", encoded, folder.replace("&", "&-"))
    return '"' + plain.replace("\\", "\\\\").replace('"', '\\"') + '"'
