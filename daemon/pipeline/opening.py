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
from scanward.daemon.model.work import Work
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.tools import Tools
from scanward.daemon.pipeline.unwrapping import file_with_pages, take_attached

_SECONDS_TO_COMPARE_A_PAGE = 2
_NOT_PRINTED_ANEW = "It keeps its earlier pages, since the file {}"


async def open_file(tools: Tools, work: Work) -> None:
    """Give a file its pages, each of which then waits to be read."""
    id = work.document
    try:
        await take_attached(tools.service, tools.file_pool, id)
        document = tools.store.documents.get(id)
        paged = await file_with_pages(tools.service, tools.file_pool, document)
        original = await tools.service.original(id, paged)
        count, warnings = await tools.file_pool.run(jobs.survey, original)
    except BadFile as error:
        await tools.service.archive.require()
        async with tools.service.changing(id) as document:
            document.progress.opening, document.progress.opening_error = "given_up", str(error)
            if document.progress.page_count:  # it was to be printed anew, and keeps the pages that it has
                document.progress.opening, document.progress.opening_error = "done", None
                document.set_findings("plain_setting", [Finding("plain_setting", _NOT_PRINTED_ANEW.format(error))])
        return
    shorter = await _shorter_version(tools, document, original, count) if paged == document.files.original else None
    async with tools.service.locked(id, shorter or id):
        with tools.store.transaction():
            if tools.store.queue.has(id, "open"):
                _add_pages(tools, tools.store.documents.get(id), paged, count, warnings, shorter)


def _add_pages(
    tools: Tools, document: Document, paged: str, count: int, warnings: list[str], shorter: int | None
) -> None:
    if document.progress.page_count:
        _drop_earlier_pages(tools, document)
    document.progress.opening, document.progress.page_count = "done", count
    if not document.findings_with("damaged_file"):
        document.add_findings(Finding("damaged_file", text) for text in warnings)
    inherited = _inherit(tools, document, tools.store.documents.get(shorter)) if shorter else 0
    for index in range(inherited, count):
        source = replace(Source.of(paged, index), has_structure=paged != document.files.original)
        tools.store.pages.save(document, Page(index + 1, source, wanted="reading"))
    tools.service.commit(document, refile=False)


def _drop_earlier_pages(tools: Tools, document: Document) -> None:
    """Make room for the pages of a file that is printed anew. Its earlier PDF is kept, as any original is."""
    for name in {page.source.original for page in tools.store.pages.of(document.id)}:
        keep_file(tools.store, document, KeptFile(name, f"{document.name}, as it was printed before.pdf"))
    tools.store.pages.replace_all(document, [], [])


async def _shorter_version(tools: Tools, document: Document, original: Original, count: int) -> int | None:
    """The document of the file that lay at this path before, if this file begins with all its pages."""
    name = document.arrival.may_extend
    earlier = tools.store.documents.with_hash(PurePosixPath(name).stem) if name else []
    if not name or len(earlier) != 1 or not 0 < earlier[0].progress.page_count < count:
        return None
    with suppress(BadFile):
        shorter = await tools.service.original(earlier[0].id, name)
        seconds = PAGE_SECONDS + _SECONDS_TO_COMPARE_A_PAGE * count
        if await tools.file_pool.run(jobs.extends, original, shorter, seconds=seconds):
            return earlier[0].id
    return None


def _inherit(tools: Tools, document: Document, shorter: Document) -> int:
    """Take over the pages already read and what the owner did, and return the number of those pages.

    The shorter version goes to the trash.
    """
    is_arranged = any(step.kind == "arrangement" for step in shorter.owner.history)
    if shorter.owner.deleted or shorter.owner.user != document.owner.user or shorter.progress.separators or is_arranged:
        return 0
    sha256, owner = document.arrival.sha256, document.owner
    owner.details = shorter.owner.details | owner.details
    owner.has_set_labels |= shorter.owner.has_set_labels
    owner.labels = list(dict.fromkeys([*shorter.owner.labels, *owner.labels]))
    document.take_in(shorter)
    for name in document.arrival.other_originals:
        tools.store.files.hold_original(document.id, name)
    inherited = []
    for step in shorter.owner.history:
        # A step on a page now names the same page of the longer file.
        page_key = (sha256, step.page_key[1]) if step.page_key else None
        inherited.append(replace(step, page_key=page_key))
    owner.history[:0] = inherited
    for page in tools.store.pages.of(shorter.id):
        page.source = replace(page.source, sha256=sha256, original=document.files.original)
        tools.store.pages.save(document, page)
    shorter.owner.deleted = now()
    shorter.arrival.is_fed = False  # its sheets are the first of the longer file's
    tools.service.commit(shorter)
    return shorter.progress.page_count
