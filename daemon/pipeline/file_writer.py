"""Writing one document's files under the right name, without touching what the owner made of the earlier ones."""

import asyncio
import errno
import logging
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path

from scanward.daemon.archive import names, ownership
from scanward.daemon.archive.order import Order
from scanward.daemon.basics.files import scratch_file, sha256_of
from scanward.daemon.basics.limits import PAGE_SECONDS
from scanward.daemon.model.document import FORMAT, Document, Files
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.findings import Finding
from scanward.daemon.pipeline import jobs
from scanward.daemon.service.core import Service
from scanward.daemon.workers.pool import Pool

log = logging.getLogger(__name__)

_NO_LAYER = "Its PDF could not be given a text layer, and is searchable only in Scanward."
_NO_PDF = "No PDF could be made of it."
_OLD_PDF = "Its PDF is out of date, because the original cannot be read. Run `scanward verify`."
_SECONDS_A_PAGE = 5
_ALMOST_FULL_BYTES = 64 * 1024**2


class FileWriter:
    """The caller holds the document's lock, and commits it afterwards."""

    def __init__(self, service: Service, pool: Pool) -> None:
        self._service, self._store, self._archive, self._pool = service, service.store, service.archive, pool
        self._template, self._is_archival = service.config.filing.name, service.config.pdf.archival

    def is_disk_full(self) -> bool:
        """Whether the archive's own disk is full, and not just one that is mounted in it."""
        return shutil.disk_usage(self._archive.scratch).free < _ALMOST_FULL_BYTES

    async def write(self, document: Document, *, has_text: bool) -> tuple[Document, dict[str, str]]:
        """Returns the document as its new JSON has it, and the hashes of the files by kind.

        If the PDF cannot be made, it is tried without text. Failing that, the last one is kept, or there is none.
        """
        stem = await self._stem(document, has_text)
        found = await self._inventory(document, stem)
        await self._set_aside(document, found, stem)
        last_pdf = next((self._archive.path(name) for name in found.ours if name.endswith(".pdf")), None)
        if self._service.status_once_filed(document).state == "done":
            _settle(document)
        if not has_text:
            return await self._write(document, stem, found, None, kinds=("json",))
        for problem in (None, _NO_LAYER, _OLD_PDF) if last_pdf else (None, _NO_LAYER):
            try:
                return await self._write(document, stem, found, problem, last_pdf if problem == _OLD_PDF else None)
            except BadFile as error:
                await self._archive.require()
                log.warning("the PDF of %s %s", document.name, error)
        return await self._write(document, stem, found, _NO_PDF, kinds=("md", "json"))

    async def _stem(self, document: Document, has_text: bool) -> str:
        is_in_trash = document.files.stem.startswith(f"{names.TRASH}/")
        if document.owner.deleted:
            wanted = names.trash_stem(document)
        elif document.filed.naming != "follows_fields" and not is_in_trash:
            return document.files.stem
        elif has_text:
            wanted = names.stem_for(document, self._template)
        else:
            wanted = names.unread_stem(document.id, document.name)
        files, options = self._store.files, names.variants(wanted, document.id)
        held = {stem.casefold() for stem in files.stems(document.id)}
        if own := next((stem for stem in options if stem.casefold() in held), None):
            return own
        for stem in options:
            if files.holder_of(stem) is None and not await asyncio.to_thread(
                ownership.is_occupied, self._archive, stem
            ):
                return stem
        raise FileExistsError(errno.EEXIST, "every variant of the name is taken", wanted)

    async def _inventory(self, document: Document, stem: str) -> ownership.Inventory:
        files, id = self._store.files, document.id
        stems = list(dict.fromkeys([stem, *files.stems(id)]))
        if files.holder_of(document.files.stem) == id and document.files.stem not in stems:
            stems.append(document.files.stem)  # it differs in letter case
        files.hold_stem(id, stem)
        written = files.written(id)
        if "json" not in written.values() and await asyncio.to_thread(ownership.has_its_json, self._archive, document):
            # With no hash on record, its id is all there is to tell that it is Scanward's.
            with suppress(FileNotFoundError):
                written[await asyncio.to_thread(sha256_of, self._archive.path(document.files.json))] = "json"
        return await asyncio.to_thread(ownership.inventory, self._archive, stems, written)

    async def _set_aside(self, document: Document, found: ownership.Inventory, stem: str) -> None:
        """The note is saved first, so that no crash leaves a copy that the owner is not told of."""
        for name in found.owners:
            copy = await asyncio.to_thread(ownership.name_for_copy, self._archive, name, stem)
            note = f"{Path(name).name} had been changed outside Scanward. That version is kept as {copy}."
            if all(note != each.text for each in document.findings):
                log.warning("%s", note)
                document.add_findings([Finding("copy_kept", note)])
                self._service.commit(document, refile=False)
            await asyncio.to_thread(ownership.set_aside, self._archive, found, name, copy)

    async def _write(
        self,
        document: Document,
        stem: str,
        found: ownership.Inventory,
        problem: str | None,
        ready_pdf: Path | None = None,
        kinds: tuple[str, ...] = ownership.KINDS,
    ) -> tuple[Document, dict[str, str]]:
        archive, files = self._archive, self._store.files
        paths = {kind: f"{stem}.{kind}" for kind in kinds}
        document.filed.files = Files(document.files.original, paths["json"], paths.get("pdf"), paths.get("md"))
        document.filed.format = FORMAT
        document.set_findings("pdf_problem", [Finding("pdf_problem", problem)] if problem else [])
        document.status = self._service.status_once_filed(document)
        originals = {
            sha256: self._service.openable(document.id, name) for sha256, name in files.originals(document.id).items()
        }
        with ExitStack() as scratches:
            targets = {kind: scratches.enter_context(scratch_file(archive.scratch)) for kind in kinds}
            database = self._store.connection.path
            order = Order(database, document, originals, targets, problem is None, ready_pdf, self._is_archival)
            seconds = PAGE_SECONDS + _SECONDS_A_PAGE * document.progress.page_count
            document, hashes = await self._pool.run(jobs.write_outputs, order, seconds=seconds)
            files.add_written(document.id, hashes)
            new = {paths[kind]: scratch for kind, scratch in targets.items()}
            await asyncio.to_thread(ownership.replace_files, archive, found, new)
        return document, hashes


def _settle(document: Document) -> None:
    """A finished document keeps its name and its pages until the owner changes it."""
    if document.filed.naming == "follows_fields":
        document.filed.naming = "settled"
    if document.progress.stack == "unchecked":
        document.progress.stack = "checked"
