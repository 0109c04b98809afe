"""The model's reading of each page, up the ladder until an answer passes."""

import asyncio
import datetime
import logging
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace

from scanward.daemon.config import hours_of
from scanward.daemon.core import Activity, Core
from scanward.daemon.errors import BadFile, RequestRefused, ServerDied, ServerFault
from scanward.daemon.geometry import bounds, rounded
from scanward.daemon.inference.client import Answer, Request
from scanward.daemon.inference.server import ModelServer
from scanward.daemon.reading import checks
from scanward.daemon.reading.ladder import Ladder, first_temperature, next_step
from scanward.daemon.reading.verdict import has_passed
from scanward.daemon.records import Attempt, Document, Outcome, Page, Reading, Step, Trial
from scanward.daemon.stages.lane import Lane, Lanes
from scanward.daemon.store.queue import PageJob
from scanward.daemon.workers import jobs

log = logging.getLogger(__name__)

# A page is to blame after three deaths of the server, or eight errors from one that lives on.
_STRIKES_TO_BLAME, _STRIKES_FOR_DEATH, _STRIKES_FOR_FAULT = 24, 8, 3
_REFILE_SECONDS_A_PAGE = 2
_UNLIKELY_TO_BE_RETRIED = 0.9


def is_within(hours: str | None, now: datetime.time) -> bool:
    if hours is None:
        return True
    start, end = hours_of(hours)
    return start <= now < end if start < end else not end <= now < start


class ModelReading(Lane[PageJob]):
    def __init__(self, core: Core, lanes: Lanes, server: ModelServer) -> None:
        super().__init__(core, lanes, server)
        settings = core.config.ocr.ladder
        self.is_fallback = server is lanes.host.fallback
        self.name = "the fallback model" if self.is_fallback else "the model"
        self._ladder = Ladder(
            first_temperature(settings.temperature, server.profile.temperature),
            tuple(settings.warmer),
            settings.max_requests,
            settings.strips,
            regions_only=server.profile.reads == "regions",
            doubtful_only=core.config.ocr.when == "doubtful",
            has_fallback=lanes.host.fallback is not None,
        )
        self._taken_slots = 0
        self._slot_queue = asyncio.Lock()
        self._last_filed = (0, 0.0)

    @property
    def is_in_hours(self) -> bool:
        return is_within(self.core.config.ocr.hours, datetime.datetime.now().time())

    def capacity(self) -> int:
        """With several slots, as many pages again are being drawn or merged, so that no slot stands idle."""
        return 2 * self.server.slots if self.server.slots > 1 else 1

    def next_job(self) -> PageJob | None:
        queue, busy = self.core.store.queue, [job.id for job in self.active]
        shares_cores = self.server.is_managed and not (self.server.plan and self.server.plan.gpu)
        if not self.is_in_hours or (shares_cores and queue.next_page("quick")):
            return None
        if self.is_fallback:
            return None if queue.next_page("model") else queue.next_page("fallback", busy)
        return queue.next_page("model", busy) or queue.next_page("later", busy)

    async def use_server(self, job: PageJob) -> None:
        store = self.core.store
        if not store.queue.is_current(job):
            return
        document, page = store.documents.get(job.document), store.pages.get(job.document, job.number)
        trials = store.pages.trials(job.id)
        with self.core.reading(document, job.number, self.server.name) as activity:
            async with AsyncExitStack() as slot:
                while step := next_step(page, trials, self._ladder, as_fallback=self.is_fallback):
                    trials.append(await self._try(job, document, page, step, activity, slot))
                    if not store.queue.is_current(job):
                        return
                    store.pages.save_trials(job.id, replace(page, attempts=[each.attempt for each in trials]), trials)
            if self._ladder.has_fallback and not self.is_fallback and trials and not has_passed(page, trials):
                store.queue.set_stage(job.document, job.number, "fallback")
                return
            page = await self._concluded(page, trials)
        if store.queue.is_current(job):
            self._save(store.documents.get(job.document), page)

    async def _concluded(self, page: Page, trials: list[Trial]) -> Page:
        try:
            return (
                await self.core.readers.run(jobs.conclude, page, trials)
                if trials
                else replace(page, reason="not_doubtful")
            )
        except BadFile:
            return replace(page, reason="model_rejected", attempts=[trial.attempt for trial in trials])

    def _save(self, document: Document, page: Page) -> None:
        store = self.core.store
        with store.transaction():
            store.pages.save(document, page)
            is_last = not any(store.queue.stage_counts(document.id).values())
            id, filed = self._last_filed
            # Writing a long document's files after every page would take time that grows with its square.
            if is_last or id != document.id or time.monotonic() - filed > _REFILE_SECONDS_A_PAGE * document.page_count:
                store.queue.request_filing(document.id)
                self._last_filed = document.id, time.monotonic()
        self.core.count_page("model")
        self.core.events.changed(document.id)

    async def _try(
        self, job: PageJob, document: Document, page: Page, step: Step, activity: Activity, slot: AsyncExitStack
    ) -> Trial:
        readers, profile = self.core.readers, self.server.profile
        witness = checks.Witness.of(page, step.lines)
        outcome: Outcome
        try:
            original = await self.core.original(document.files.original)
            image = await readers.run(jobs.picture, original, page, step, profile)
            tokens = checks.token_budget(witness, len(step.lines), self.server.context)
            await self._hold_slot(slot, activity, alone=job.strikes >= _STRIKES_FOR_DEATH)
            answer = await self._ask(
                job, Request(profile.prompt, step.temperature, step.seed, tokens, image), witness, activity
            )
            # A retry reuses the encoded image only if it is the next request to that slot.
            agreement = checks.agreement(answer.text, witness)
            if answer.finish == "stop" and agreement >= _UNLIKELY_TO_BE_RETRIED:
                await slot.aclose()
            arguments = original, page, step, answer.text, answer.finish, profile.format
            outcome, detail, reading = await readers.run(jobs.assess_by_pixels, *arguments)
            seconds = round(answer.seconds, 1)
        except (RequestRefused, BadFile) as error:
            await self.core.archive.require()
            outcome, detail, reading, seconds, agreement = "error", str(error), Reading(), 0.0, 0.0
        self.recovered()
        self.core.outcomes[outcome] += 1
        log.info("page %d of %s at temperature %g: %s", page.number, document.name, step.temperature, detail or outcome)
        region = rounded(bounds(corner for index in step.lines for corner in page.lines[index].quad))
        part = None if step.view == "page" else region
        return Trial(
            step, Attempt(self.server.name, step.temperature, outcome, seconds, detail, part, agreement), reading
        )

    async def _ask(self, job: PageJob, request: Request, witness: checks.Witness, activity: Activity) -> Answer:
        is_looping = checks.LoopWatch(witness)

        def watch(text: str) -> bool:
            activity.text = text
            self.core.events.news.fire()
            return is_looping(text)

        try:
            return await self.server.ask(request, watch)
        except ServerFault as error:
            strikes = _STRIKES_FOR_DEATH if isinstance(error, ServerDied) else _STRIKES_FOR_FAULT
            if self.core.store.queue.add_strikes(job, strikes) >= _STRIKES_TO_BLAME:
                raise RequestRefused(f"{error}, time after time on this page") from error
            raise

    async def _hold_slot(self, slot: AsyncExitStack, activity: Activity, *, alone: bool) -> None:
        if not activity.has_slot:
            await slot.enter_async_context(self._slot(activity, self.server.slots if alone else 1))

    @asynccontextmanager
    async def _slot(self, activity: Activity, count: int) -> AsyncIterator[None]:
        """A page that was there when the server died takes every slot, so that no other page shares its blame."""
        work = self.core.events.work
        async with self._slot_queue:
            while self._taken_slots and self._taken_slots + count > self.server.slots:
                await work.wait(work.version)
        self._taken_slots += count
        activity.has_slot = True
        try:
            yield
        finally:
            self._taken_slots -= count
            activity.has_slot = False
            work.fire()
