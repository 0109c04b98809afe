"""What follows a finished document: a copy of its PDF, or the owner's command."""

import asyncio
import filecmp
import logging
import os
import shutil
import signal
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress
from pathlib import Path

from scanward.daemon.core import Core
from scanward.daemon.errors import Unavailable
from scanward.daemon.files import put_in_place
from scanward.daemon.filing.names import variants
from scanward.daemon.records import Document
from scanward.daemon.serial import document_json
from scanward.daemon.stages.stage import Stage

log = logging.getLogger(__name__)

_COMMAND_SECONDS = 600


class Delivery(Stage[tuple[int, int]]):
    def __init__(self, core: Core, kind: str) -> None:
        super().__init__(core)
        self.name = f"the {kind} after filing"
        self._kind = kind

    def claim(self) -> tuple[int, int] | None:
        return self.core.store.queue.next_delivery(self._kind)

    async def work(self, job: tuple[int, int]) -> None:
        id, revision = job
        await self.core.archive.require()
        document = self.core.store.documents.get(id)
        if self._kind == "command":
            await self._run_command(document)
        elif document.files.pdf and (folder := self.core.config.filing.copy_to):
            async with self.core.lock(id):
                if not self.core.store.queue.is_filed(id):
                    return
                await asyncio.to_thread(_copy, self.core.archive.path(document.files.pdf), folder, id, revision)
        self.core.store.queue.mark_delivered(id, self._kind, revision)

    async def _run_command(self, document: Document) -> None:
        """A command that cannot start is waited for. One that ran has had its turn, however it ended."""
        command = self.core.config.filing.command
        data = "".join(document_json(document, self.core.store.pages.records(document.id))).encode()
        try:
            process = await asyncio.create_subprocess_exec(
                *command, stdin=PIPE, stdout=DEVNULL, cwd=self.core.archive.root, start_new_session=True
            )
        except OSError as error:
            raise Unavailable(f"cannot run {command[0]}: {error.strerror}. Check `command` under [filing].") from error
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(process.communicate(data), _COMMAND_SECONDS)
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
        if status := await process.wait():
            log.error("%s ended with status %d on document %d", command[0], status, document.id)
            self.core.report.failed(f"{command[0]} ended with status {status} on {document.name}")


def _copy(pdf: Path, folder: Path, id: int, revision: int) -> None:
    if not folder.is_dir():
        folder.mkdir()
    if not pdf.exists():
        return log.error("%s is missing, so it was not copied", pdf)
    for target in (folder / f"{stem}.pdf" for stem in (*variants(pdf.stem, id), f"{pdf.stem} ({id} r{revision})")):
        if not os.path.lexists(target):
            # The name is fixed, so that a copy cut off by a crash is overwritten by the next one.
            shutil.copyfile(pdf, scratch := folder / ".scanward-copy.tmp")
            return put_in_place(scratch, target)
        if filecmp.cmp(pdf, target, shallow=False):
            return None
    raise FileExistsError(f"every variant of the name {pdf.name} is taken in {folder}")
