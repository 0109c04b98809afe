"""Notifications, batched: one message for a finished backlog, and one for each batch of problems."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from scanward.daemon.basics.notices import LISTED
from scanward.daemon.basics.text import counted
from scanward.daemon.db.queue import Notice
from scanward.daemon.model.errors import ScanwardError
from scanward.daemon.model.work import Work
from scanward.daemon.pipeline.tools import Tools
from scanward.daemon.service.core import Service
from scanward.daemon.workers.jobs import Job
from scanward.daemon.workers.pool import Pool

if TYPE_CHECKING:
    from scanward.daemon.system.send import send
else:
    send = Job("system.send", "send")

log = logging.getLogger(__name__)


def notice_of(title: str, lines: list[str], count: int) -> Notice:
    """Write one message, with the first few of so many lines."""
    shown = lines[:LISTED]
    more = [f"and {count - len(shown)} more"] if count > len(shown) else []
    return Notice(f"Scanward: {title}", "\n".join(shown + more))


async def send_notice(pool: Pool, urls: list[str], notice: Notice) -> None:
    """Send one message to some addresses."""
    await pool.run(send, urls, notice.title, notice.text)


async def send_queued_notice(tools: Tools, work: Work) -> None:
    """Send a notice of the queue. One that does not arrive stays listed as failed."""
    queue = tools.store.queue
    try:
        await send_notice(tools.file_pool, tools.service.config.notify.urls, queue.notice_of(work))
    except ScanwardError as error:
        log.warning("%s", error)
        queue.fail(work, str(error))
    else:
        queue.finish(work)


async def queue_notices(service: Service, is_busy: Callable[[], bool]) -> None:
    """Put what gathers in the service's `notices` into the queue, until cancelled."""
    settings, notices = service.config.notify, service.notices
    while settings.urls:
        seen = notices.signal.version
        if not (notices.problems or notices.done_count):
            await notices.signal.wait(seen)
            continue
        await asyncio.sleep(settings.quiet_seconds)
        if problems := list(notices.problems):
            notices.problems.clear()
            await _queue(service, notice_of(counted(len(problems), "problem"), problems, len(problems)))
        if notices.done_count and seen == notices.signal.version and not is_busy():
            headings, count = notices.done_headings, notices.done_count
            to_review = f", {notices.to_review} to review" if notices.to_review else ""
            notices.forget_done()
            await _queue(service, notice_of(f"{counted(count, 'document')} done{to_review}", headings, count))


async def _queue(service: Service, notice: Notice) -> None:
    try:
        service.store.queue.add_notice(notice)
    except (ScanwardError, sqlite3.OperationalError):
        # A full disk takes no row, and is what the owner most needs to hear of.
        with suppress(ScanwardError):
            await send_notice(service.intake_pool, service.config.notify.urls, notice)
    service.events.changed()
