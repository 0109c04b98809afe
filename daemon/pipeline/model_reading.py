"""The model's reading of each page."""

import datetime
import logging
import time
from collections.abc import Collection
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial

from scanward.daemon.config.settings import hours_of
from scanward.daemon.inference.client import Answer, Request
from scanward.daemon.inference.server import ModelServer
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import BadFile, RequestRefused, ServerDied, ServerFault
from scanward.daemon.model.page import Page, Reading, Reason
from scanward.daemon.model.work import Kind, Work
from scanward.daemon.ocr.model import checks
from scanward.daemon.ocr.model.ladder import Ladder, has_passed, next_step
from scanward.daemon.ocr.model.trials import Step, Trial
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.activity import PageInHand
from scanward.daemon.pipeline.asking import Model, new_trials
from scanward.daemon.pipeline.model_lane import ModelLane, SharedMemory
from scanward.daemon.pipeline.slots import Slots
from scanward.daemon.pipeline.tools import Tools

log = logging.getLogger(__name__)

# A page is to blame after three deaths of the server, or eight errors from one that lives on.
_POINTS_TO_BLAME = 24
_POINTS_FOR_DEATH = 8
_POINTS_FOR_FAULT = 3
# Writing a long document's files after every page would take time that grows with its square.
_REFILE_SECONDS_A_PAGE = 2
# An answer that agrees this well with the quick reading gives up its slot before it is checked.
_UNLIKELY_TO_BE_RETRIED = 0.9


def is_within(hours: str | None, now: datetime.time) -> bool:
    """Whether a time of day lies in hours such as 22:00-07:00."""
    if hours is None:
        return True
    start, end = hours_of(hours)
    return start <= now < end if start < end else not end <= now < start


class ReadingLane(ModelLane):
    """Has the model, or the fallback model, read the pages, and merges its answers with their evidence."""

    def __init__(self, tools: Tools, memory: SharedMemory, server: ModelServer) -> None:
        service = tools.service
        settings = service.config.ocr
        is_fallback = server is memory.host.fallback
        kind: Kind = "fallback" if is_fallback else "model"
        super().__init__(tools, memory, server, kind, "the fallback model" if is_fallback else "the model")
        self.service = service
        self.store = service.store
        self.archive = service.archive
        self._pool = tools.reader_pool
        self._activity = tools.activity
        self._hours = settings.hours
        self._ladder = Ladder.of(settings, server.profile, service.setup.has_fallback, is_fallback)
        self._slots = Slots(server, service.events.work)
        self._last_filed_id = 0
        self._last_filed_at = 0.0

    def _is_in_hours(self) -> bool:
        return is_within(self._hours, datetime.datetime.now().time())

    def waiting_for(self) -> list[str]:
        is_outside_hours = not self._ladder.is_fallback and not self._is_in_hours()
        if is_outside_hours and self.store.queue.next("model"):
            return [*super().waiting_for(), f"the model's hours ({self._hours})"]
        return super().waiting_for()

    def capacity(self) -> int:
        """With several slots, as many pages again are being drawn or merged, so that no slot stands idle."""
        return 2 * self.server.slots if self.server.slots > 1 else 1

    def next_work(self, busy: Collection[int]) -> Work | None:
        queue = self.store.queue
        shares_cores = self.server.is_managed and not (self.server.plan and self.server.plan.gpu)
        are_cores_busy = queue.next("open") or queue.next("quick") or queue.next("layout")
        if not self._is_in_hours() or (shares_cores and are_cores_busy):
            return None
        if self._ladder.is_fallback:
            # A page that the quick reader still has may yet go to the first model.
            return None if are_cores_busy or queue.next("model") else queue.next("fallback", busy)
        return queue.next("model", busy) or queue.next("later", busy)

    async def use_server(self, work: Work) -> None:
        store = self.store
        if not store.queue.is_current(work):
            return
        document, page = store.documents.get(work.document), store.pages.get(work.document, work.page)
        with self._activity.reading(work, document, self.server.name) as in_hand:
            trials = await self._trials(work, page, in_hand)
            may_fall_back = self._ladder.has_fallback and not self._ladder.is_fallback
            is_for_fallback = may_fall_back and bool(trials) and not has_passed(page.evidence, trials)
            result = None if is_for_fallback else await self._concluded(page, trials)
        if store.queue.is_current(work):
            self._save(work, result)

    async def _trials(self, work: Work, page: Page, in_hand: PageInHand) -> list[Trial]:
        """Ask the model until the ladder ends. Each trial is saved as it ends, so that a restart goes on from there."""
        trials = self.store.pages.trials(work.document, work.page)
        original = self.service.openable(work.document, page.source.original)
        ladder = replace(self._ladder, doubtful_only=self._activity.pace.is_sparing)
        in_hand.earlier = [trial.attempt for trial in trials]
        async with AsyncExitStack() as slot:
            model = Model(self.server.name, self.server.profile, self.server.context, partial(self._ask, in_hand, slot))
            async for trial in new_trials(page, original, trials, ladder, model, self._pool):
                attempt = trial.attempt
                if attempt.outcome == "error":
                    await self.archive.require()
                self.recovered()
                ending = attempt.detail or attempt.outcome
                log.info("page %d of %s at temperature %g: %s", work.page, in_hand.name, attempt.temperature, ending)
                trials.append(trial)
                in_hand.earlier.append(attempt)
                in_hand.temperature = None
                self._activity.note_answer(attempt, is_retried=next_step(page, trials, ladder) is not None)
                if not self.store.queue.is_current(work):
                    break
                self._save_trials(work, trials)
        if not ladder.is_fallback:
            self._activity.pace.count(page, trials, self.server.slots)
        return trials

    def _save_trials(self, work: Work, trials: list[Trial]) -> None:
        with self.store.transaction():
            page = self.store.pages.get(work.document, work.page)
            page.reading.attempts = [trial.attempt for trial in trials]
            self.store.pages.save(self.store.documents.get(work.document), page)
            self.store.pages.save_trials(work.document, work.page, trials)

    async def _concluded(self, page: Page, trials: list[Trial]) -> tuple[Reading, Reason | None]:
        if not trials:
            return page.reading, "not_doubtful"
        try:
            return await self._pool.run(jobs.conclude, page, trials)
        except BadFile:
            page.reading.attempts = [trial.attempt for trial in trials]
            return page.reading, "model_rejected"

    def _save(self, work: Work, result: tuple[Reading, Reason | None] | None) -> None:
        """Save a page's new reading, or with None leave the page to the fallback model.

        The page is fetched again, since its owner may have edited it meanwhile.
        """
        store = self.store
        with store.transaction():
            document, page = store.documents.get(work.document), store.pages.get(work.document, work.page)
            if result is None:
                page.wanted, page.reason = "fallback", "pending"
            else:
                page.wanted = None
                quick_text = store.pages.view(work.document, work.page).quick_text
                reading, page.reason = result
                page.reading = replace(reading, quick_text=quick_text)
                store.pages.save_trials(work.document, work.page, [])
            store.pages.save(document, page)
            self.service.commit(document, refile=self._is_time_to_refile(document))

    def _is_time_to_refile(self, document: Document) -> bool:
        is_last = sum(self.store.queue.page_counts(document.id).values()) == 1
        is_overdue = time.monotonic() - self._last_filed_at > _REFILE_SECONDS_A_PAGE * document.progress.page_count
        is_due = is_last or is_overdue or document.id != self._last_filed_id
        if is_due:
            self._last_filed_id, self._last_filed_at = document.id, time.monotonic()
        return is_due

    async def _ask(
        self, in_hand: PageInHand, slot: AsyncExitStack, _: Step, request: Request, expected: checks.Expected
    ) -> Answer:
        """Send one request to the server, and show its answer as it comes.

        A retry reuses the encoded image only if it is the next request to that slot, so the slot is kept for it.
        """
        is_looping, work = checks.LoopWatch(expected), in_hand.work
        in_hand.temperature, in_hand.text = request.temperature, ""
        self.service.events.news.fire()

        def watch(text: str) -> bool:
            in_hand.text = text
            self.service.events.news.fire()
            return is_looping(text)

        if not in_hand.has_slot:
            # A page that was there when the server died goes alone, so that no other page shares its blame.
            await slot.enter_async_context(self._slots.held_by(in_hand, alone=work.fault_points >= _POINTS_FOR_DEATH))
        try:
            answer = await self.server.ask(request, watch)
        except ServerFault as error:
            fault_points = _POINTS_FOR_DEATH if isinstance(error, ServerDied) else _POINTS_FOR_FAULT
            if self.store.queue.add_fault_points(work, fault_points) >= _POINTS_TO_BLAME:
                raise RequestRefused(f"{error}, time after time on this page") from error
            raise
        if answer.finish == "stop" and checks.agreement(answer.text, expected) >= _UNLIKELY_TO_BE_RETRIED:
            await slot.aclose()
        return answer
