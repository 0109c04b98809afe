"""Comparing a document with its sender's history again, once the documents that it overtook have been read."""

from scanward.daemon.pipeline.stage import Stage
from scanward.daemon.service import oddities


class Comparing(Stage[int]):
    """A pile is read newest first, so a bill may be filed before the one that it repeats."""

    name = "comparing documents"

    def claim(self) -> int | None:
        return self.store.queue.next_to_compare()

    def document_of(self, job: int) -> int:
        return job

    async def work(self, job: int) -> None:
        async with self.service.locked(job):
            if not self.store.documents.exists(job):
                return
            document = self.store.documents.get(job)
            service, before = self.service.for_document(document), list(document.findings)
            with self.store.transaction():
                oddities.compare(service, document)
                if document.findings != before:
                    self.service.commit(document)
                self.store.queue.mark_compared(job)
        await oddities.end_wait_for_statement(self.service, document)
