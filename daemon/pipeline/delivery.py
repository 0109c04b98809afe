"""What follows a finished document: a copy of its PDF, or the owner's command."""

import asyncio
import filecmp
import logging
import os
import shutil
from abc import abstractmethod
from pathlib import Path
from tempfile import TemporaryFile

from scanward.daemon.archive.names import variants
from scanward.daemon.basics.files import PRIVATE_FOLDER, put_in_place
from scanward.daemon.db.queue import DeliveryJob
from scanward.daemon.export.public_json import document_data
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import Unavailable
from scanward.daemon.pipeline.stage import Stage
from scanward.daemon.service import showing
from scanward.daemon.service.core import Service
from scanward.daemon.workers.tethered import Tethered

log = logging.getLogger(__name__)

_COMMAND_SECONDS = 600
# A command that takes longer than this is shown as what delivery waits for.
_SLOW_COMMAND_SECONDS = 2


class Delivery(Stage[DeliveryJob]):
    """Happens once for each revision of a finished document."""

    kind: str

    def __init__(self, service: Service) -> None:
        super().__init__(service)
        self.name = f"the {self.kind} after filing"

    def claim(self) -> DeliveryJob | None:
        return self.store.queue.next_delivery(self.kind)

    def document_of(self, job: DeliveryJob) -> int:
        return job.document

    async def work(self, job: DeliveryJob) -> None:
        await self.archive.require()
        if await self.deliver(job.document):
            self.store.queue.mark_delivered(job.document, self.kind, job.revision)

    @abstractmethod
    async def deliver(self, id: int) -> bool:
        """False if the document changed first, and is to be delivered once it has been filed."""


class Copying(Delivery):
    """Copies the PDF to `copy_to`."""

    kind = "copy"

    def __init__(self, service: Service, folder: Path) -> None:
        super().__init__(service)
        self._folder = folder

    async def deliver(self, id: int) -> bool:
        async with self.service.locked(id):
            if not self.store.queue.is_filed(id):
                return False
            document = self.store.documents.get(id)
            if document.files.pdf:
                await asyncio.to_thread(self._copy, self.archive.path(document.files.pdf), document)
        return True

    def _copy(self, pdf: Path, document: Document) -> None:
        self._folder.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
        if not pdf.exists():
            log.error("%s is missing, so it was not copied", pdf)
            return
        last_resort = f"{pdf.stem} ({document.id} r{document.filed.revision})"
        for stem in (*variants(pdf.stem, document.id), last_resort):
            target = self._folder / f"{stem}.pdf"
            if not os.path.lexists(target):
                # The name is fixed, so that a copy cut off by a crash is overwritten by the next one.
                scratch = self._folder / ".scanward-copy.tmp"
                shutil.copyfile(pdf, scratch)
                put_in_place(scratch, target)
            if filecmp.cmp(pdf, target, shallow=False):
                return
        raise FileExistsError(f"every variant of the name {pdf.name} is taken in {self._folder}")


class Commanding(Delivery):
    """Runs `command`. One that cannot start is waited for. One that ran has had its turn, however it ended."""

    kind = "command"

    def __init__(self, service: Service, command: list[str]) -> None:
        super().__init__(service)
        self._command = command
        self._slow_on: str | None = None

    def single_waits(self) -> list[str]:
        return [f"{self.name}: {self._command[0]} is still running on {self._slow_on}"] if self._slow_on else []

    async def deliver(self, id: int) -> bool:
        document, program = self.store.documents.get(id), self._command[0]
        if not shutil.which(str(self.archive.root / program) if "/" in program else program):
            raise Unavailable(f"cannot run {program}: it is missing or no program. Check `command` under [filing].")
        with TemporaryFile("w+", encoding="utf-8", dir=self.archive.scratch) as data:
            data.writelines(showing.with_pages(self.service, document_data(document)))
            data.seek(0)
            process = await Tethered.start(self._command, stdin=data.fileno(), cwd=self.archive.root)
        try:
            status = await self._wait_for(process, document)
        finally:
            self._slow_on = None
            await process.stop()
        if status != 0:
            ending = (
                f"was stopped after {_COMMAND_SECONDS} seconds" if status is None else f"ended with status {status}"
            )
            log.error("%s %s on document %d", program, ending, id)
            self.notices.failed(f"{program} {ending} on {document.name}", document.owner.user)
        return True

    async def _wait_for(self, process: Tethered, document: Document) -> int | None:
        if (status := await process.wait(_SLOW_COMMAND_SECONDS)) is not None:
            return status
        self._slow_on = document.name
        self.service.events.news.fire()
        return await process.wait(_COMMAND_SECONDS - _SLOW_COMMAND_SECONDS)
