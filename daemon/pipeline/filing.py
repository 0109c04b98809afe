"""Bringing a document's files up to date. A document is done only once they are."""

import errno
import logging
import time
from contextlib import suppress

from scanward.daemon.archive.moves import follow_if_moved
from scanward.daemon.archive.ownership import FilesChanged
from scanward.daemon.archive.presence import note_latest
from scanward.daemon.basics.text import counted, searchable
from scanward.daemon.db.queue import FilingJob
from scanward.daemon.model.document import Document, State
from scanward.daemon.model.errors import blame_for
from scanward.daemon.model.plan import has_text
from scanward.daemon.pipeline.file_writer import FileWriter
from scanward.daemon.pipeline.stage import Stage, Wait
from scanward.daemon.service.core import Service
from scanward.daemon.workers.pool import Pool

log = logging.getLogger(__name__)

_SHORTEST_PAUSE_SECONDS = 0.1
_WAITS_SHOWN = 10


class Filing(Stage[FilingJob]):
    """A document that cannot be filed, as into a read-only folder, waits by itself. The others go on."""

    name = "filing"

    def __init__(self, service: Service, pool: Pool) -> None:
        super().__init__(service)
        self._deliveries = service.config.filing.deliveries
        self._writer = FileWriter(service, pool)
        self.waits: dict[int, Wait] = {}

    def claim(self) -> FilingJob | None:
        """Those that have not failed go first."""
        due = self.store.queue.to_file(len(self.waits) + 1)
        self.waits = {id: wait for id, wait in self.waits.items() if not self.store.queue.is_filed(id)}
        fresh = (job for job in due if job.document not in self.waits)
        retries = (job for job in due if self.waits[job.document].until <= time.monotonic())
        return next(fresh, None) or next(retries, None)

    def document_of(self, job: FilingJob) -> int:
        return job.document

    def seconds_until_more_work(self) -> float | None:
        if self.active or not self.waits:
            return None
        return max(min(wait.until for wait in self.waits.values()) - time.monotonic(), _SHORTEST_PAUSE_SECONDS)

    def single_waits(self) -> list[str]:
        held = [f"filing document {id}: {wait.reason}" for id, wait in self.waits.items()]
        return held[:_WAITS_SHOWN]

    def has_failed(self, times: int) -> bool:
        due = self.store.queue.to_file(len(self.waits) + 1)
        waits = [self.waits.get(job.document) for job in due]
        is_each_stuck = bool(waits) and all(wait and wait.failures >= times for wait in waits)
        return super().has_failed(times) or is_each_stuck

    def try_now(self) -> None:
        super().try_now()
        for wait in self.waits.values():
            wait.until = 0

    async def work(self, job: FilingJob) -> None:
        await self.archive.require()
        self.store.connection.keep_in_place()
        try:
            async with self.service.locked(job.document):
                if self.store.queue.is_ready_to_file(job.document):
                    await self._file(job)
        except FilesChanged:
            return
        except OSError as error:
            await self.archive.require()
            if error.errno in (errno.ENOSPC, errno.EDQUOT) and self._writer.is_disk_full():
                raise
            self._hold(job.document, f"{error.strerror or error}: {error.filename2 or error.filename}")

    async def blame(self, id: int, bug: Exception) -> None:
        """The fault is filed too. If that fails as well, the document waits."""
        if self.store.documents.get(id).progress.fault is None:
            return await super().blame(id, bug)
        return self._hold(id, blame_for(bug))

    def _hold(self, id: int, reason: str) -> None:
        if id not in self.waits:
            log.warning("filing document %d waits: %s", id, reason)
        self.waits.setdefault(id, Wait(reason)).lengthen(reason)
        if not self.store.documents.get(id).owner.user:
            self.notices.stalled(f"filing document {id}", reason)

    async def _file(self, job: FilingJob) -> None:
        document = self.store.documents.get(job.document)
        state_before = document.status.state
        if await follow_if_moved(self.archive, self.store, document):
            self.store.files.hold_stem(document.id, document.files.stem)
            self.service.commit(document, refile=False)
        if document.arrival.imported_text and self.service.status_once_filed(document).state == "done":
            self._keep_only_other_words(document)
        is_read = has_text(self.store.pages.by_status(document.id))
        document, hashes = await self._writer.write(document, has_text=is_read)
        self._commit(job, document, hashes)
        self._tell(document, state_before)

    def _keep_only_other_words(self, document: Document) -> None:
        """The owner may have corrected another program's text, so what ours lacks of it stays searchable."""
        ours = {word for page in self.store.pages.views(document.id) for word in searchable(page.plain).split()}
        theirs = document.arrival.imported_text.split()
        document.arrival.imported_text = " ".join(word for word in theirs if not ours >= {*searchable(word).split()})
        self.store.pages.refresh_title(document)

    def _commit(self, job: FilingJob, document: Document, hashes: dict[str, str]) -> None:
        store = self.store
        with store.transaction():
            store.files.release_other_stems(document.id, document.files.stem)
            store.files.set_written(document.id, hashes)
            store.queue.mark_filed(job)
            if store.queue.is_filed(document.id):
                self.service.commit(document, refile=False, is_filed=True)
            else:
                self.service.commit(document, refile=False)
            if document.status.state == "done" and not document.owner.deleted:
                for kind in self._deliveries:
                    store.queue.add_delivery(document.id, kind, document.filed.revision)
        self.notices.recovered(f"filing document {document.id}")
        with suppress(OSError):
            self.archive.remove_pending(document.id)
            note_latest(self.archive, document)

    def _tell(self, document: Document, state_before: State) -> None:
        state = document.status.state
        if state == state_before or document.owner.deleted:
            return
        if state == "done":
            pages = counted(document.progress.page_count, "page")
            log.info("%s is done: %s, %s", document.name, pages, document.files.pdf)
            if not document.owner.user:
                self.notices.done(document.heading, needs_review=document.needs_owner)
        elif state == "failed":
            log.error("%s failed: %s", document.name, document.status.error)
            self.notices.failed(f"{document.name}: {document.status.error}", document.owner.user)
