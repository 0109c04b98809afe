"""The few things that are asked of an IMAP server. Each blocks. The folder is opened read-only."""

import datetime
import re
import ssl
from contextlib import suppress

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from scanward.daemon.basics.limits import MAX_MAIL_BYTES
from scanward.daemon.basics.text import one_line
from scanward.daemon.config.settings import Mailbox
from scanward.daemon.model.errors import Unavailable

_TIMEOUT_SECONDS = 60
_STARTTLS_PORT = 143
# The codes of RFC 5530 that blame the server or the moment, and not the password.
_NOT_NOW = re.compile(r"\[(?:UNAVAILABLE|INUSE|LIMIT|SERVERBUG)\]", re.IGNORECASE)
# An answer is one line, and imaplib takes none longer than a megabyte.
_MESSAGES_A_SEARCH = 20_000


class Refused(Unavailable):
    """The server does not take the password or the token."""


class Folder:
    """`validity` names the server's numbering of the messages, and `last_uid` is the highest number so far."""

    def __init__(self, settings: Mailbox, secret: str) -> None:
        context, starts_plain = (
            ssl.create_default_context(cafile=settings.ca_file),
            settings.starttls or settings.port == _STARTTLS_PORT,
        )
        self._server = IMAPClient(
            settings.host, settings.port, ssl=not starts_plain, ssl_context=context, timeout=_TIMEOUT_SECONDS
        )
        if starts_plain:
            self._server.starttls(context)
        self._log_in(settings, secret)
        try:
            about = self._server.select_folder(settings.folder, readonly=True)
        except IMAPClientError as error:
            raise Unavailable(
                f"{settings.folder} cannot be opened ({error}). Check `folder` under [[mailbox]]."
            ) from error
        self.validity: int = about.get(b"UIDVALIDITY", 0)
        self._count: int = about.get(b"EXISTS", 0)
        self.last_uid: int = (
            about[b"UIDNEXT"] - 1 if b"UIDNEXT" in about else max(self._server.search(["UID", "*"]), default=0)
        )

    def _log_in(self, settings: Mailbox, secret: str) -> None:
        try:
            if settings.oauth_client_id:
                self._server.oauth2_login(settings.user, secret)
            elif secret.isascii() and settings.user.isascii():
                self._server.login(settings.user, secret)
            else:
                self._server.plain_login(settings.user, secret)
        except LoginError as error:
            # IMAPClient calls anything that goes wrong here a refusal.
            if isinstance(error.__context__, IMAPClientAbortError) or _NOT_NOW.search(str(error)):
                raise Unavailable(f"it cannot sign anyone in now ({one_line(str(error))}).") from error
            raise Refused(one_line(str(error))) from error

    def uids_after(self, last: int, since: datetime.date | None) -> list[int]:
        """Searched from the end, so that a message that is deleted meanwhile shifts none past the search."""
        wanted = ["UID", f"{last + 1}:{self.last_uid}", *(["SINCE", since] if since else [])]
        ends = range(self._count, 0, -_MESSAGES_A_SEARCH) if last < self.last_uid else ()
        found = (self._server.search([f"{max(end - _MESSAGES_A_SEARCH, 0) + 1}:{end}", *wanted]) for end in ends)
        return sorted({uid for uids in found for uid in uids if uid > last})

    def fetch(self, uid: int) -> bytes:
        """One byte more than the limit is asked for, which then refuses it."""
        parts = self._server.fetch([uid], [f"BODY.PEEK[]<0.{MAX_MAIL_BYTES + 1}>"]).get(uid, {})
        content: bytes | None = parts.get(b"BODY[]<0>") or parts.get(b"BODY[]")
        if not content:
            raise IMAPClientError("the server did not give it.")
        return content

    def close(self) -> None:
        with suppress(OSError):
            self._server.shutdown()
