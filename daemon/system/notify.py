"""Notifications, batched: one message for a finished backlog, and one for each batch of problems."""

import asyncio
import logging
from collections.abc import Callable
from typing import TYPE_CHECKING

from scanward.daemon.basics.notices import LISTED, Notices
from scanward.daemon.basics.text import counted
from scanward.daemon.config.settings import Notify
from scanward.daemon.model.errors import Bug, ScanwardError
from scanward.daemon.workers.jobs import Job
from scanward.daemon.workers.pool import Pool

if TYPE_CHECKING:
    from scanward.daemon.system.send import send
else:
    send = Job("system.send", "send")

log = logging.getLogger(__name__)


async def tell(pool: Pool, urls: list[str], title: str, lines: list[str], count: int) -> None:
    """Send one message, with the first few of so many lines."""
    shown = lines[:LISTED]
    more = [f"and {count - len(shown)} more"] if count > len(shown) else []
    await pool.run(send, urls, f"Scanward: {title}", "\n".join(shown + more))


async def run(settings: Notify, notices: Notices, pool: Pool, is_busy: Callable[[], bool]) -> None:
    """Send what gathers in `notices`, until cancelled."""

    async def tell_once(title: str, lines: list[str], count: int) -> None:
        try:
            await tell(pool, settings.urls, title, lines, count)
        except (ScanwardError, Bug) as error:
            log.warning("%s", error, exc_info=isinstance(error, Bug))

    while settings.urls:
        seen = notices.signal.version
        if not (notices.problems or notices.done_count):
            await notices.signal.wait(seen)
            continue
        await asyncio.sleep(settings.quiet_seconds)
        if problems := list(notices.problems):
            notices.problems.clear()
            await tell_once(counted(len(problems), "problem"), problems, len(problems))
        if notices.done_count and seen == notices.signal.version and not is_busy():
            headings, count = notices.done_headings, notices.done_count
            to_review = f", {notices.to_review} to review" if notices.to_review else ""
            notices.forget_done()
            await tell_once(f"{counted(count, 'document')} done{to_review}", headings, count)
