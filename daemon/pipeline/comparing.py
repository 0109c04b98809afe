"""Comparing a document with its sender's history again, once the documents that it overtook have been read."""

from scanward.daemon.model.work import Work
from scanward.daemon.pipeline.tools import Tools
from scanward.daemon.service import oddities


async def compare_again(tools: Tools, work: Work) -> None:
    """Look again for what is odd. A pile is read newest first, so a bill may be filed before one that it repeats."""
    service, store = tools.service, tools.store
    async with service.locked(work.document):
        if not store.documents.exists(work.document):
            return
        document = store.documents.get(work.document)
        before = list(document.findings)
        with store.transaction():
            oddities.compare(service.for_document(document), document)
            if document.findings != before:
                service.commit(document)
            store.queue.finish(work)
    await oddities.end_wait_for_statement(service, document)
