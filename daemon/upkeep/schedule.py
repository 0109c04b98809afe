"""What runs by the clock: the model's hours, backups, verification and emptying the trash."""

import logging
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.cron import CronTrigger

from scanward.daemon.config import hours_of, trigger_of
from scanward.daemon.core import Core
from scanward.daemon.engine import Engine
from scanward.daemon.errors import ScanwardError
from scanward.daemon.upkeep import backup, trash, verify

log = logging.getLogger(__name__)


async def _back_up(core: Core) -> None:
    destination, record = core.config.upkeep.backup_to, core.config.state / "backed-up-to"
    assert destination
    if record.exists() and record.read_bytes() == bytes(destination) and not backup.backups_in(destination):
        raise ScanwardError(
            f"{destination} has lost its backups. Mount its disk, or run `scanward backup` to start anew."
        )
    result = await core.keeper.run(backup.back_up, core.config, destination, seconds=None)
    record.write_bytes(bytes(destination))
    log.info("backed up to %s", result.folder)
    if result.problems:
        raise ScanwardError(result.problems[0])


async def _verify(core: Core) -> None:
    if damage := (await core.keeper.run(verify.verify, core.config, seconds=None)).damage:
        raise ScanwardError(f"{len(damage)} files are missing or changed, such as {damage[0]}. Run `scanward verify`.")


async def _guarded(core: Core, name: str, job: Callable[[Core], Awaitable[None]]) -> None:
    try:
        await job(core)
    except (ScanwardError, OSError, sqlite3.Error) as error:
        log.error("%s: %s", name, error)
        core.report.failed(f"{name}: {error}")


@asynccontextmanager
async def scheduled(engine: Engine) -> AsyncIterator[None]:
    core, upkeep = engine.core, engine.core.config.upkeep
    # A job whose time came while the machine slept runs once, when it wakes.
    scheduler = AsyncIOScheduler(job_defaults={"misfire_grace_time": None, "coalesce": True})
    jobs = [("Verification", _verify, upkeep.verify_at), ("Emptying the trash", trash.empty, upkeep.empty_trash_at)]
    for name, job, when in jobs + [("Backup", _back_up, upkeep.backup_at)] * bool(upkeep.backup_to):
        scheduler.add_job(_guarded, trigger_of(when), args=(core, name, job))

    async def wake() -> None:
        core.events.changed()

    for edge in hours_of(core.config.ocr.hours) if core.config.ocr.hours else ():
        scheduler.add_job(wake, CronTrigger(hour=edge.hour, minute=edge.minute, second=1))
    scheduler.start()
    try:
        yield
    finally:
        scheduler.shutdown(wait=False)
