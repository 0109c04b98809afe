"""Telling each address of what is due soon: once, and again and again until it has arrived."""

import asyncio
import hashlib
import json
import logging
from datetime import date

from scanward.daemon.basics.events import Signal
from scanward.daemon.basics.files import replace_text
from scanward.daemon.db.visibility import HOUSEHOLD
from scanward.daemon.model.errors import Bug, ScanwardError
from scanward.daemon.service import due
from scanward.daemon.service.core import Service
from scanward.daemon.system.notify import tell
from scanward.daemon.workers.pool import Pool

log = logging.getLogger(__name__)

_FIRST_WAIT_SECONDS = 2
_LONGEST_WAIT_SECONDS = 600


class DueNotices:
    """A file in the state folder marks that a notice is owed, so that it outlives a restart."""

    def __init__(self, service: Service, pool: Pool) -> None:
        self._household, self._pool = service.asked_by(HOUSEHOLD, {}), pool
        self._state, self._settings = service.config.state, service.config.notify
        self._owed_mark = self._state / "due-notice-owed"
        self._told_file = self._state / "told-as-due"
        self._signal = Signal()

    def request(self) -> None:
        """Have what is due soon told of."""
        if self._settings.urls:
            self._owed_mark.touch()
            self._signal.fire()

    async def run(self) -> None:
        """Send what is owed, until cancelled."""
        wait = _FIRST_WAIT_SECONDS
        while True:
            seen = self._signal.version
            if not self._owed_mark.exists():
                wait = _FIRST_WAIT_SECONDS
                await self._signal.wait(seen)
            elif not await self._has_told_all():
                await asyncio.sleep(wait)
                wait = min(2 * wait, _LONGEST_WAIT_SECONDS)

    async def _has_told_all(self) -> bool:
        try:
            coming = due.coming(self._household, date.today(), self._settings.due_days)
            by_key = {f"{each.document} {each.field} {each.day}": each for each in coming}
            outcomes = [await self._has_told(url, by_key) for url in self._settings.urls]
            if all(outcomes):
                self._owed_mark.unlink(missing_ok=True)
            return all(outcomes)
        except OSError as error:
            log.warning("what is due could not be noted as told: %s", error)
            return False

    async def _has_told(self, url: str, coming: dict[str, due.Entry]) -> bool:
        """Tell one address what it has not heard yet. Only a hash of the address is noted, as it holds a secret."""
        address = hashlib.sha256(url.encode()).hexdigest()[:16]
        told = self._told()
        heard = set(told.get(address, told.get("", [])))
        lines = [f"{entry.day} {entry.summary}" for key, entry in coming.items() if key not in heard]
        if lines:
            try:
                await tell(self._pool, [url], f"{len(lines)} due soon", lines, len(lines))
            except (ScanwardError, Bug) as error:
                log.warning("%s What is due is sent again shortly.", error)
                return False
        replace_text(self._told_file, [json.dumps(told | {address: list(coming)})], self._state)
        return True

    def _told(self) -> dict[str, list[str]]:
        """Read what each address has heard. Release 0.3 noted one list for all, which stands under ""."""
        text = self._told_file.read_text(encoding="utf-8") if self._told_file.exists() else ""
        told: dict[str, list[str]] = json.loads(text) if text.startswith("{") else {"": text.splitlines()}
        return told
