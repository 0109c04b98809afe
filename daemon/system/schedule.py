"""What runs by the clock: the model's hours, backups, verification, emptying the trash, and what is due."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from datetime import UTC, date, datetime, timedelta, tzinfo

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.cron import CronTrigger
from apscheduler.triggers.interval import IntervalTrigger

from scanward.daemon.archive import backup, verify
from scanward.daemon.basics.files import replace_text
from scanward.daemon.config.settings import Moment, hours_of, moment_of
from scanward.daemon.model.errors import ScanwardError, blame_for, is_bug
from scanward.daemon.service import oddities, repair, second_copy, trash
from scanward.daemon.service.core import Service
from scanward.daemon.system import last_runs
from scanward.daemon.workers.pool import Pool

log = logging.getLogger(__name__)

# Timers stand still while the machine sleeps, and know nothing of a clock that was set, so the clock is also asked.
_LOOK_MINUTES = 10
# A record further ahead than a change of time zone explains is from a clock that was wrong.
_MAX_CLOCK_CHANGE = timedelta(days=1)
_SHOWN_IN_THE_STATUS: dict[str, last_runs.Job] = {"Backup": "backup", "Verification": "verification"}


def _trigger(moment: Moment, timezone: tzinfo | None = None) -> CronTrigger:
    return CronTrigger(day_of_week=moment.weekday, hour=moment.time.hour, minute=moment.time.minute, timezone=timezone)


def is_owed(moment: Moment, last_run: datetime, now: datetime) -> bool:
    """Whether a job has been due since it last ran. Wall-clock times are taken as UTC, in which no hour comes twice."""
    due: datetime = _trigger(moment, UTC).get_next_fire_time(None, last_run.replace(tzinfo=UTC) + timedelta(seconds=1))
    return due <= now.replace(tzinfo=UTC) or last_run > now + _MAX_CLOCK_CHANGE


class Upkeep:
    """Each job runs once for each time that it is due, and late if the machine was off then."""

    def __init__(self, service: Service, pool: Pool) -> None:
        config = service.config
        self._config, self._service, self._notices, self._pool = config, service, service.notices, pool
        settings = config.upkeep
        self._jobs: dict[str, tuple[Moment, Callable[[], Awaitable[None]]]] = {
            "Verification": (moment_of(settings.verify_at), self._verify),
            "Emptying the trash": (moment_of(settings.empty_trash_at), self._empty_trash),
        }
        self._jobs["Looking ahead"] = moment_of(config.notify.due_at), self._look_ahead
        if settings.backup_to:
            self._jobs["Backup"] = moment_of(settings.backup_at), self._back_up
        self._record = config.state / "upkeep.json"
        self._last_runs: dict[str, datetime] = {}
        with suppress(OSError, ValueError):
            recorded = json.loads(self._record.read_bytes())
            self._last_runs = {name: datetime.fromisoformat(time) for name, time in recorded.items()}
        self._running = asyncio.Lock()

    @asynccontextmanager
    async def scheduled(self) -> AsyncIterator[None]:
        """Run the jobs while this is entered."""
        scheduler = AsyncIOScheduler(job_defaults={"misfire_grace_time": None, "coalesce": True, "max_instances": 2})
        hours = hours_of(self._config.ocr.hours) if self._config.ocr.hours else ()
        moments = [*(Moment(time, None) for time in hours), *(moment for moment, _ in self._jobs.values())]
        trigger = OrTrigger([IntervalTrigger(minutes=_LOOK_MINUTES), *map(_trigger, moments)])
        scheduler.add_job(self._look, trigger, next_run_time=datetime.now())
        scheduler.start()
        try:
            yield
        finally:
            scheduler.shutdown(wait=False)
            await asyncio.sleep(0)  # the scheduler cancels its job in the loop's next turn

    async def _look(self) -> None:
        self._service.events.work.fire()
        if not self._running.locked():
            with suppress(asyncio.CancelledError):
                async with self._running:
                    await self.run_what_is_owed(datetime.now())

    async def run_what_is_owed(self, now: datetime) -> None:
        """A job that has never run is first due after now. One that a stop cuts short is still owed."""
        for name, (moment, job) in self._jobs.items():
            if name not in self._last_runs:
                self._note_run(name, now)
            elif is_owed(moment, self._last_runs[name], now):
                await self._guarded(name, job)
                self._note_run(name, now)

    def _note_run(self, name: str, now: datetime) -> None:
        self._last_runs[name] = now
        text = json.dumps({job: time.isoformat() for job, time in self._last_runs.items()})
        with suppress(OSError):
            replace_text(self._record, [text], self._config.state)

    async def _guarded(self, name: str, job: Callable[[], Awaitable[None]]) -> None:
        problem = None
        try:
            await job()
        except Exception as error:
            problem = blame_for(error) if is_bug(error) else str(error)
            log.error("%s: %s", name, problem, exc_info=is_bug(error))
            self._notices.failed(f"{name}: {problem}")
        if name in _SHOWN_IN_THE_STATUS:
            last_runs.note(self._config.state, _SHOWN_IN_THE_STATUS[name], problem)
            self._service.events.news.fire()

    async def _look_ahead(self) -> None:
        await oddities.notice_missing_statements(self._service, date.today())
        if self._config.notify.urls:
            self._service.store.queue.add_notice(None)
            self._service.events.changed()

    async def _empty_trash(self) -> None:
        await trash.empty(self._service, self._config.upkeep.trash_days)

    async def _back_up(self) -> None:
        destination, record = self._config.upkeep.backup_to, self._config.state / "backed-up-to"
        assert destination
        if record.exists() and record.read_bytes() == bytes(destination) and not backup.backups_in(destination):
            raise ScanwardError(
                f"{destination} has lost its backups. Mount its disk, or run `scanward backup` to start anew."
            )
        result = await self._pool.run(backup.back_up, self._config, destination, seconds=None)
        record.write_bytes(bytes(destination))
        log.info("backed up to %s", result.folder)
        await second_copy.notice_backup(self._service)
        if result.problems:
            raise ScanwardError(result.problems[0])

    async def _verify(self) -> None:
        await repair.follow_moves(self._service)
        report = await self._pool.run(verify.verify, self._config, seconds=None)
        if report.problem:
            raise ScanwardError(report.problem)
