"""Judging the scans of documents that an earlier release filed, when there is nothing else to do."""

import logging
from contextlib import suppress

from scanward.daemon.db.queue import PageJob
from scanward.daemon.model.errors import BadFile
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.stage import Stage
from scanward.daemon.service.core import Service
from scanward.daemon.workers.pool import Pool

log = logging.getLogger(__name__)


class Judging(Stage[PageJob]):
    """Changes a page's concerns and nothing else, so that its text, its fields and its name stay."""

    name = "judging earlier scans"

    def __init__(self, service: Service, pool: Pool) -> None:
        super().__init__(service)
        self._pool = pool

    def claim(self) -> PageJob | None:
        queue = self.store.queue
        return queue.next_to_judge() if queue.is_idle() else None

    def document_of(self, job: PageJob) -> int:
        return job.document

    async def work(self, job: PageJob) -> None:
        store = self.store
        page, keep = store.pages.get(job.document, job.number), None
        try:
            judged = (
                await self._pool.run(
                    jobs.judge_again, await self.service.original(job.document, page.source.original), page
                )
            ).evidence
        except BadFile as error:
            await self.archive.require()
            log.warning("page %d of document %d %s", job.number, job.document, error)
            judged = page.evidence
            judged.medium, judged.concerns = "paper", ["failed"]
        if job.number == 1:
            with suppress(BadFile):
                keep = (await self._pool.run(jobs.describe, [store.pages.view(job.document, 1)], None)).fields.keep
        if not store.queue.is_current(job):
            return
        async with self.service.changing(job.document, refile=job.number == 1) as document:
            if store.queue.is_current(job):
                page = store.pages.get(job.document, job.number)
                evidence = page.evidence
                evidence.medium, evidence.concerns, evidence.damaged_at = (
                    judged.medium,
                    judged.concerns,
                    judged.damaged_at,
                )
                store.pages.save(document, page)
                document.found.keep = document.found.keep or keep
