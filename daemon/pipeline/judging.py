"""Judging the scans that an earlier release filed, when there is nothing else to do."""

import logging
from dataclasses import replace

from scanward.daemon.db.filters import Filter
from scanward.daemon.db.queue import PageJob
from scanward.daemon.db.visibility import HOUSEHOLD
from scanward.daemon.export.public_json import document_data, page_data
from scanward.daemon.model.document import Document, Paper
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.fields import PossibleKind
from scanward.daemon.model.page import Evidence, Page
from scanward.daemon.model.shredding import verdict_on_paper
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.stage import Stage
from scanward.daemon.pipeline.telling_pages import kinds_of_pages
from scanward.daemon.service.core import Service
from scanward.daemon.text.damage import has_damage
from scanward.daemon.text.view import view_of
from scanward.daemon.workers.pool import Pool

log = logging.getLogger(__name__)

_IDS_LISTED = 20


class Judging(Stage[PageJob]):
    """Changes the verdict on a page's scan and nothing else, so that its text, its fields and its name stay."""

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
        page = store.pages.get(job.document, job.number)
        judged = await self._judged(job, page)
        kinds = await kinds_of_pages(self._pool, job.document, [view_of(page)]) if judged.medium == "paper" else []
        async with self.service.locked(job.document):
            if store.queue.is_current(job):
                with store.transaction():
                    self._save(store.documents.get(job.document), job.number, judged, kinds)
        if store.queue.next_to_judge() is None:
            self._tell_of_changes()

    async def _judged(self, job: PageJob, page: Page) -> Evidence:
        if page.evidence.medium and any(has_damage(edit.accepts) for edit in page.edits):  # the owner has seen it
            return replace(page.evidence, is_verdict_current=True)
        try:
            original = await self.service.original(job.document, page.source.original)
            return (await self._pool.run(jobs.judge_again, original, page)).evidence
        except BadFile as error:
            await self.archive.require()
            log.warning("page %d of document %d %s", job.number, job.document, error)
            return replace(page.evidence, medium="paper", concerns=["failed"], is_verdict_current=True)

    def _save(self, document: Document, number: int, judged: Evidence, kinds: list[PossibleKind]) -> None:
        page = self.store.pages.get(document.id, number)
        could_go = self._verdict_with_a_backup(document) == "shred"
        shown_before = page_data(view_of(page)), document_data(document)
        page.evidence = replace(judged, own_data=page.evidence.own_data)  # that may have been read anew meanwhile
        self.store.pages.save(document, page)
        document.found.may_be = [each for each in document.found.may_be if each.page != number] + kinds
        document.found.may_be.sort(key=lambda each: each.page)
        if could_go and self._verdict_with_a_backup(document) != "shred":
            self.store.documents.set_rejudged(document.id)
        document.status = self.service.status_once_filed(document)
        self.service.commit(document, refile=(page_data(view_of(page)), document_data(document)) != shown_before)

    def _verdict_with_a_backup(self, document: Document) -> Paper:
        """Give the verdict as release 0.3 did, which let paper go that had no second copy."""
        keeping = replace(self.service.setup.keeping, second_copy="own")
        return verdict_on_paper(document, self.store.pages.by_status(document.id), "done", None, keeping)[0]

    def _tell_of_changes(self) -> None:
        ids = self.store.seen_by(HOUSEHOLD).documents.select(Filter(flags=("rejudged",)), sort="fed").ids()
        if ids:
            listed = ", ".join(map(str, ids[:_IDS_LISTED])) + (" and more" if len(ids) > _IDS_LISTED else "")
            news = f"Of the scans that were safe to shred, {len(ids)} may need the paper. Their ids: {listed}."
            log.warning(news)
            self.notices.failed(f"{news} The pile shows why.")
