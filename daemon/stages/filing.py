"""Bringing a document's files up to date. A document is done only once they are."""

import asyncio
import logging
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from scanward.daemon.core import Core
from scanward.daemon.errors import BadFile
from scanward.daemon.files import put_in_place, scratch_file
from scanward.daemon.filing import names, stacks
from scanward.daemon.filing.archive import SUFFIXES
from scanward.daemon.filing.fields import apply_fields, date_order, telling_pages
from scanward.daemon.filing.shredding import shred_blockers
from scanward.daemon.limits import PAGE_SECONDS
from scanward.daemon.records import Document, Files, Original
from scanward.daemon.stages.stage import Stage
from scanward.daemon.store.pages import Summary
from scanward.daemon.text import counted
from scanward.daemon.workers import jobs

log = logging.getLogger(__name__)

_NO_LAYER = "Its PDF could not be given a text layer, and is searchable only in Scanward."
_NO_PDF = "No PDF could be made of it."
_OLD_PDF = "Its PDF is out of date, because the original cannot be read. Run `scanward verify`."


class Filing(Stage[tuple[int, int]]):
    name = "filing"

    def __init__(self, core: Core, *, has_text_model: bool) -> None:
        super().__init__(core)
        self._has_text_model = has_text_model

    def claim(self) -> tuple[int, int] | None:
        """After a failure another document gets its turn, in case the cause lies with one alone."""
        waiting = self.core.store.queue.to_file(self.failures + 1)
        return waiting[self.failures % len(waiting)] if waiting else None

    async def work(self, job: tuple[int, int]) -> None:
        core, store, (id, changes) = self.core, self.core.store, job
        await core.archive.require()
        async with core.lock(id):
            if store.queue.is_filed(id):
                return
            document = store.documents.get(id)
            if core.config.filing.split and not document.deleted and not store.queue.has_stage(id, "quick"):
                stacks.split(store, document)
            before = replace(document)
            pages = store.pages.summaries(id)
            has_text = any(page.verdict not in (None, "failed") for page in pages)
            if has_text and document.described_by in (None, "rules"):
                with suppress(BadFile):
                    telling = telling_pages(store, document)
                    apply_fields(
                        document, await core.clerks.run(jobs.describe_by_rules, telling, date_order(core.config))
                    )
            needs_describing = self._advance(document, pages, has_text)
            stem = await self._stem(document, has_text)
            store.documents.hold_stem(id, stem)
            document = await self._write(document, stem, has_text)
            for old in set(store.documents.stems(id)) - {stem}:
                await asyncio.to_thread(core.archive.remove_files, old)
            self._commit(before, document, changes, needs_describing)
        core.events.changed(id)

    def _advance(self, document: Document, pages: list[Summary], has_text: bool) -> bool:
        """Set the state that the document has once it is filed. True if the text model is next."""
        is_unread = self.core.store.queue.task_of(document.id) == "open" or any(page.stage == "quick" for page in pages)
        is_read = not is_unread and not any(page.stage in ("model", "fallback") for page in pages)
        needs_describing = False
        if is_read and not document.deleted and document.state != "done":
            is_whole = has_text and all(page.verdict for page in pages)
            has_words = any(page.verdict not in ("blank", "failed") for page in pages)
            needs_describing = is_whole and has_words and self._has_text_model and document.described_by is None
            document.state = "failed" if not is_whole else "reading" if needs_describing else "done"
            document.error = None if is_whole else document.error or self._error(document, pages)
        blanks = [page.number for page in pages if page.verdict == "blank"]
        omits = self.core.config.filing.omit_blank_pages and not document.keep_blanks and len(blanks) < len(pages)
        document.omitted_pages = blanks if omits else []
        return needs_describing

    def _error(self, document: Document, pages: list[Summary]) -> str:
        if pages and all(page.verdict for page in pages):
            return str(self.core.store.pages.get(document.id, 1).error)
        return "was cancelled before it had been read. Retry it to go on."

    async def _stem(self, document: Document, has_text: bool) -> str:
        is_in_trash = document.stem.startswith(f"{names.TRASH}/")
        if document.deleted:
            wanted = names.trash_stem(document)
        elif document.name_is_final and not is_in_trash:
            return document.stem
        elif has_text:
            wanted = names.stem_for(document, self.core.config.filing.name)
        else:
            wanted = names.unread_stem(document.id, document.name)
        documents = self.core.store.documents
        options = names.variants(wanted, document.id)
        own = {stem.casefold(): stem for stem in documents.stems(document.id)}
        if held := next((own[stem.casefold()] for stem in options if stem.casefold() in own), None):
            return held
        for stem in options:
            if documents.holder_of(stem) is None and not await asyncio.to_thread(self.core.archive.is_occupied, stem):
                return stem
        raise FileExistsError(f"every variant of the name {wanted} is taken")

    async def _write(self, document: Document, stem: str, has_text: bool) -> Document:
        """If the PDF cannot be made, the last one is kept. A first one is tried without text, and then left out."""
        document.name_is_final |= document.state == "done"
        warnings = [warning for warning in document.warnings if warning not in (_NO_LAYER, _NO_PDF, _OLD_PDF)]
        if not has_text:
            return await self._write_files(replace(document, warnings=warnings), stem, (".json",))
        last = await asyncio.to_thread(self._last_pdf, document, self.core.store.documents.stems(document.id))
        for extra in ([], [_OLD_PDF] if last else [_NO_LAYER]):
            try:
                return await self._write_files(replace(document, warnings=warnings + extra), stem, SUFFIXES, last)
            except BadFile as error:
                await self.core.archive.require()
                log.warning("the PDF of %s %s", document.name, error)
        return await self._write_files(replace(document, warnings=[*warnings, _NO_PDF]), stem, SUFFIXES[1:])

    def _last_pdf(self, document: Document, stems: list[str]) -> Path | None:
        paths = (self.core.archive.path(f"{stem}.pdf") for stem in (document.stem, *stems))
        return next((path for path in paths if path.exists()), None) if document.files.pdf else None

    async def _write_files(
        self, document: Document, stem: str, suffixes: tuple[str, ...], last: Path | None = None
    ) -> Document:
        core, archive = self.core, self.core.archive
        pdf, markdown, _ = (stem + suffix if suffix in suffixes else None for suffix in SUFFIXES)
        document.files = Files(document.files.original, f"{stem}.json", pdf, markdown)
        document.shred_blockers = shred_blockers(document, core.store.pages.summaries(document.id))
        original = Original(archive.path(document.files.original), tuple(core.config.pdf.passwords))
        with ExitStack() as scratches:
            targets = {suffix: scratches.enter_context(scratch_file(archive.scratch)) for suffix in suffixes}
            ready = last if _OLD_PDF in document.warnings else None
            arguments = core.config.database, original, document, targets, _NO_LAYER in document.warnings, ready
            document = await core.clerks.run(
                jobs.write_outputs, *arguments, seconds=PAGE_SECONDS + 5 * document.page_count
            )
            await asyncio.to_thread(self._put_in_place, targets, stem)
        return document

    def _put_in_place(self, targets: dict[str, Path], stem: str) -> None:
        for suffix, scratch in targets.items():
            put_in_place(scratch, self.core.archive.path(stem + suffix))

    def _commit(self, before: Document, document: Document, changes: int, needs_describing: bool) -> None:
        store, filing = self.core.store, self.core.config.filing
        with store.transaction():
            store.documents.save(document)
            store.documents.release_other_stems(document.id, document.stem)
            store.pages.refresh_title(document)
            store.queue.mark_filed(document.id, changes)
            if needs_describing:
                store.queue.set_task(document.id, "describe")
            if document.state == "done" and not document.deleted:
                for kind in filing.deliveries:
                    store.queue.add_delivery(document.id, kind, document.revision)
        if document.state == "done" != before.state:
            log.info("%s is done: %s, %s", document.name, counted(document.page_count, "page"), document.files.pdf)
            self.core.report.done(document)
        elif document.state == "failed" != before.state:
            log.error("%s failed: %s", document.name, document.error)
            self.core.report.failed(f"{document.name}: {document.error}")
