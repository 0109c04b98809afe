"""Counting a new document's pages, and splitting a stack once its separators have been read."""

from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from scanward.daemon.archive.folder import Archive
from scanward.daemon.basics.limits import PAGE_SECONDS
from scanward.daemon.basics.notices import Notices
from scanward.daemon.library import stacks
from scanward.daemon.library.library import Library
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.stage import Stage
from scanward.daemon.records.document import Document, now
from scanward.daemon.records.errors import BadFile
from scanward.daemon.records.page import Original, Page, Source
from scanward.daemon.store.catalog import Catalog
from scanward.daemon.workers.pool import Pool

_SECONDS_TO_COMPARE_A_PAGE = 2


class Opening(Stage[int]):
    """One at a time and oldest first, so that the versions of a growing file meet in order."""

    name = "opening"

    def __init__(self, catalog: Catalog, notices: Notices, archive: Archive, pool: Pool) -> None:
        super().__init__(catalog, notices)
        self._archive, self._pool = archive, pool

    def claim(self) -> int | None:
        return None if self.store.ledger.paused else self.store.queue.next_with_task("open")

    def document_of(self, job: int) -> int:
        return job

    async def work(self, id: int) -> None:
        document = self.store.documents.get(id)
        try:
            original = await self._archive.original(document.files.original)
            count, warnings = await self._pool.run(jobs.survey, original)
        except BadFile as error:
            await self._archive.require()
            async with self.catalog.changing(id) as document:
                document.progress.opening, document.progress.opening_error = "given_up", str(error)
            return
        shorter = await self._shorter_version(document, original, count)
        async with self.catalog.locked(id, shorter or id):
            with self.store.transaction():
                if self.store.queue.task_of(id) == "open":
                    self._add_pages(self.store.documents.get(id), count, warnings, shorter)

    def _add_pages(self, document: Document, count: int, warnings: list[str], shorter: int | None) -> None:
        document.progress.opening, document.progress.page_count = "done", count
        document.arrival.warnings = document.arrival.warnings or warnings
        inherited = self._inherit(document, self.store.documents.get(shorter)) if shorter else 0
        for index in range(inherited, count):
            page = Page(index + 1, Source.of(document.files.original, index), wanted="reading")
            self.store.pages.save(document, page)
        self.catalog.commit(document, refile=False)

    async def _shorter_version(self, document: Document, original: Original, count: int) -> int | None:
        """The document of the file that lay at this path before, if this file begins with all its pages."""
        name = document.arrival.may_extend
        earlier = self.store.documents.with_hash(PurePosixPath(name).stem) if name else []
        if not name or len(earlier) != 1 or not 0 < earlier[0].progress.page_count < count:
            return None
        with suppress(BadFile):
            shorter = await self._archive.original(name)
            seconds = PAGE_SECONDS + _SECONDS_TO_COMPARE_A_PAGE * count
            if await self._pool.run(jobs.extends, original, shorter, seconds=seconds):
                return earlier[0].id
        return None

    def _inherit(self, document: Document, shorter: Document) -> int:
        """Take over the pages already read and what the owner did. The shorter version goes to the trash."""
        is_arranged = any(action.kind == "arrangement" for action in shorter.owner.history)
        if shorter.owner.deleted or shorter.progress.separators or is_arranged:
            return 0
        sha256, owner = document.arrival.sha256, document.owner
        for key in set(shorter.owner.owner_set) - {*owner.owner_set, "labels"}:
            setattr(document.fields, key, getattr(shorter.fields, key))
        owner.owner_set = sorted({*owner.owner_set, *shorter.owner.owner_set})
        owner.labels = list(dict.fromkeys([*shorter.owner.labels, *owner.labels]))
        document.arrival.take_in(replace(shorter.arrival, warnings=[]))
        for mail in document.arrival.mails:
            self.store.holdings.hold_original(document.id, mail.original)
        owner.history[:0] = [
            replace(action, page_key=action.page_key and (sha256, action.page_key[1]))
            for action in shorter.owner.history
        ]
        for page in self.store.pages.of(shorter.id):
            page.source = replace(page.source, sha256=sha256, original=document.files.original)
            self.store.pages.save(document, page)
        shorter.owner.deleted = now()
        self.catalog.commit(shorter)
        return shorter.progress.page_count


class Splitting(Stage[int]):
    """Cutting a stack at its separator sheets."""

    name = "splitting"

    def __init__(self, library: Library, notices: Notices) -> None:
        super().__init__(library.catalog, notices)
        self._library = library

    def claim(self) -> int | None:
        return self.store.queue.next_with_task("split")

    def document_of(self, job: int) -> int:
        return job

    async def work(self, id: int) -> None:
        await stacks.split_at_separators(self._library, id)
