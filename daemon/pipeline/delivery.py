"""Running the owner's command, once for each revision of a finished document."""

import logging
import os
import shutil
from tempfile import TemporaryFile
from typing import IO

from scanward.daemon.basics.text import one_line
from scanward.daemon.export.public_json import document_data
from scanward.daemon.model.errors import Unavailable
from scanward.daemon.model.work import Work
from scanward.daemon.pipeline.tools import Tools
from scanward.daemon.service import showing
from scanward.daemon.workers.tethered import Tethered

log = logging.getLogger(__name__)

_COMMAND_SECONDS = 600
# A command that takes longer than this is shown as what delivery waits for.
_SLOW_COMMAND_SECONDS = 2
_BYTES_OF_ERRORS_KEPT = 4000


async def run_command(tools: Tools, work: Work) -> None:
    """Run `command`. One that cannot start is waited for. One that ends badly has failed, until it is retried."""
    service, store, archive = tools.service, tools.store, tools.service.archive
    await archive.require()
    if not (store.queue.is_current(work) and store.queue.is_filed(work.document)):
        return
    document, command = store.documents.get(work.document), service.config.filing.command
    program = command[0]
    if not shutil.which(str(archive.root / program) if "/" in program else program):
        raise Unavailable(f"cannot run {program}: it is missing or no program. Check `command` under [filing].")
    with (
        TemporaryFile("w+", encoding="utf-8", dir=archive.scratch) as data,
        TemporaryFile(dir=archive.scratch) as errors,
    ):
        data.writelines(showing.with_pages(service, document_data(document)))
        data.seek(0)
        process = await Tethered.start(command, stdin=data.fileno(), stderr=errors.fileno(), cwd=archive.root)
        try:
            status = await _wait_for(tools, process, f"{program} is still running on {document.name}")
        finally:
            tools.activity.slow_command = None
            await process.stop()
        complaints = _last_lines(errors)
    for line in complaints:
        log.info("%s: %s", program, line)
    if not store.documents.exists(document.id):
        return
    with store.transaction():
        store.deliveries.note(document.id, "command", document.filed.revision)
        if status == 0:
            store.queue.finish(work)
            return
        ending = f"was stopped after {_COMMAND_SECONDS} seconds" if status is None else f"ended with status {status}"
        store.queue.fail(work, ": ".join([f"{program} {ending}", *complaints[-1:]]))
    log.error("%s %s on document %d", program, ending, document.id)
    service.notices.failed(f"{program} {ending} on {document.name}", document.owner.user)


def _last_lines(file: IO[bytes]) -> list[str]:
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - _BYTES_OF_ERRORS_KEPT, 0))
    lines = file.read().decode(errors="replace").splitlines()
    return [one_line(line) for line in lines if line.strip()]


async def _wait_for(tools: Tools, process: Tethered, if_slow: str) -> int | None:
    """Wait for the command, and show the text `if_slow` meanwhile. Returns its status, or None if time ran out."""
    if (status := await process.wait(_SLOW_COMMAND_SECONDS)) is not None:
        return status
    tools.activity.slow_command = if_slow
    tools.service.events.news.fire()
    return await process.wait(_COMMAND_SECONDS - _SLOW_COMMAND_SECONDS)
