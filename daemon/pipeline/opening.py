"""Counting a new document's pages."""

from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from scanward.daemon.basics.limits import PAGE_SECONDS
from scanward.daemon.intake.accept import keep_file
from scanward.daemon.model.document import Document, KeptFile, now
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.findings import Finding
from scanward.daemon.model.page import Original, Page, Source
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.stage import Stage
from scanward.daemon.pipeline.unwrapping import file_with_pages, take_attached
from scanward.daemon.service.core import Service
from scanward.daemon.workers.pool import Pool

_SECONDS_TO_COMPARE_A_PAGE = 2
_NOT_PRINTED_ANEW = "It keeps its earlier pages, since the file {}"


class Opening(Stage[int]):
    """One at a time and oldest first, so that the versions of a growing file meet in order."""

    name = "opening"

    def __init__(self, service: Service, pool: Pool) -> None:
        super().__init__(service)
        self._pool = pool

    def claim(self) -> int | None:
        return None if self.store.queue.paused else self.store.queue.next_with_task("open")

    def document_of(self, job: int) -> int:
        return job

    async def work(self, id: int) -> None:
        try:
            await take_attached(self.service, self._pool, id)
            document = self.store.documents.get(id)
            paged = await file_with_pages(self.service, self._pool, document)
            original = await self.service.original(id, paged)
            count, warnings = await self._pool.run(jobs.survey, original)
        except BadFile as error:
            await self.archive.require()
            async with self.service.changing(id) as document:
                document.progress.opening, document.progress.opening_error = "given_up", str(error)
                if document.progress.page_count:  # it was to be printed anew, and keeps the pages that it has
                    document.progress.opening, document.progress.opening_error = "done", None
                    document.set_findings("plain_setting", [Finding("plain_setting", _NOT_PRINTED_ANEW.format(error))])
            return
        shorter = await self._shorter_version(document, original, count) if paged == document.files.original else None
        async with self.service.locked(id, shorter or id):
            with self.store.transaction():
                if self.store.queue.task_of(id) == "open":
                    self._add_pages(self.store.documents.get(id), paged, count, warnings, shorter)

    def _add_pages(self, document: Document, paged: str, count: int, warnings: list[str], shorter: int | None) -> None:
        if document.progress.page_count:
            self._drop_earlier_pages(document)
        document.progress.opening, document.progress.page_count = "done", count
        if not document.findings_with("damaged_file"):
            document.add_findings(Finding("damaged_file", text) for text in warnings)
        inherited = self._inherit(document, self.store.documents.get(shorter)) if shorter else 0
        for index in range(inherited, count):
            source = replace(Source.of(paged, index), has_structure=paged != document.files.original)
            self.store.pages.save(document, Page(index + 1, source, wanted="reading"))
        self.service.commit(document, refile=False)

    def _drop_earlier_pages(self, document: Document) -> None:
        """Make room for the pages of a file that is printed anew. Its earlier PDF is kept, as any original is."""
        for name in {page.source.original for page in self.store.pages.of(document.id)}:
            keep_file(self.store, document, KeptFile(name, f"{document.name}, as it was printed before.pdf"))
        self.store.pages.replace_all(document, [], [])

    async def _shorter_version(self, document: Document, original: Original, count: int) -> int | None:
        """The document of the file that lay at this path before, if this file begins with all its pages."""
        name = document.arrival.may_extend
        earlier = self.store.documents.with_hash(PurePosixPath(name).stem) if name else []
        if not name or len(earlier) != 1 or not 0 < earlier[0].progress.page_count < count:
            return None
        with suppress(BadFile):
            shorter = await self.service.original(earlier[0].id, name)
            seconds = PAGE_SECONDS + _SECONDS_TO_COMPARE_A_PAGE * count
            if await self._pool.run(jobs.extends, original, shorter, seconds=seconds):
                return earlier[0].id
        return None

    def _inherit(self, document: Document, shorter: Document) -> int:
        """Take over the pages already read and what the owner did. The shorter version goes to the trash."""
        is_arranged = any(action.kind == "arrangement" for action in shorter.owner.history)
        if (
            shorter.owner.deleted
            or shorter.owner.user != document.owner.user
            or shorter.progress.separators
            or is_arranged
        ):
            return 0
        sha256, owner = document.arrival.sha256, document.owner
        owner.details = shorter.owner.details | owner.details
        owner.has_set_labels |= shorter.owner.has_set_labels
        owner.labels = list(dict.fromkeys([*shorter.owner.labels, *owner.labels]))
        document.take_in(shorter)
        for name in document.arrival.other_originals:
            self.store.files.hold_original(document.id, name)
        owner.history[:0] = [
            replace(action, page_key=action.page_key and (sha256, action.page_key[1]))
            for action in shorter.owner.history
        ]
        for page in self.store.pages.of(shorter.id):
            page.source = replace(page.source, sha256=sha256, original=document.files.original)
            self.store.pages.save(document, page)
        shorter.owner.deleted = now()
        shorter.arrival.is_fed = False  # its sheets are the first of the longer file's
        self.service.commit(shorter)
        return shorter.progress.page_count
