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


async def run(settings: Notify, notices: Notices, pool: Pool, is_busy: Callable[[], bool]) -> None:
    """Send what gathers in `notices`, until cancelled."""

    async def tell(title: str, lines: list[str], count: int) -> None:
        more = [f"and {count - len(lines)} more"] if count > len(lines) else []
        try:
            await pool.run(send, settings.urls, f"Scanward: {title}", "\n".join(lines + more))
        except (ScanwardError, Bug) as error:
            log.warning("%s", error, exc_info=isinstance(error, Bug))

    while settings.urls:
        seen = notices.signal.version
        if not (notices.problems or notices.done_count or notices.due):
            await notices.signal.wait(seen)
            continue
        await asyncio.sleep(settings.quiet_seconds)
        if problems := list(notices.problems):
            notices.problems.clear()
            await tell(counted(len(problems), "problem"), problems[:LISTED], len(problems))
        if due := notices.due:
            notices.due = []
            await tell(f"{len(due)} due soon", due[:LISTED], len(due))
        if notices.done_count and seen == notices.signal.version and not is_busy():
            headings, count = notices.done_headings, notices.done_count
            to_review = f", {notices.to_review} to review" if notices.to_review else ""
            notices.forget_done()
            await tell(f"{counted(count, 'document')} done{to_review}", headings, count)
