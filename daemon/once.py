"""Running the pipeline without the daemon: to read files once, or to write an archive's files again."""

import asyncio
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from scanward.daemon.archive.folder import Archive
from scanward.daemon.basics.files import scratch_file
from scanward.daemon.basics.text import display_name
from scanward.daemon.config.settings import Config, Notify
from scanward.daemon.intake.accept import Drop, checked_kind
from scanward.daemon.intake.kinds import HEAD_BYTES
from scanward.daemon.intake.mail import accept_whole
from scanward.daemon.library import repair
from scanward.daemon.parts import Parts, running
from scanward.daemon.records.document import Arrival, Document, Filed, Files, Standing, now
from scanward.daemon.records.errors import BadFile
from scanward.daemon.store import Store

# With the stages' back-off, this is about fifteen seconds of trying.
_FAILURES_BEFORE_GIVING_UP = 6


@asynccontextmanager
async def temporary_parts(config: Config) -> AsyncIterator[Parts]:
    """The running pipeline, on a state and an archive that go when it ends."""
    with tempfile.TemporaryDirectory(prefix="scanward-") as folder:
        config = config.model_copy(
            update={
                "archive": Path(folder, "archive"),
                "state": Path(folder),
                "inbox": [],
                "mailbox": [],
                "notify": Notify(),
                "ocr": config.ocr.model_copy(update={"hours": None}),
                "filing": config.filing.model_copy(update={"copy_to": None, "command": []}),
            }
        )
        archive = Archive(config.archive, config.pdf.passwords)
        archive.create()
        with Store(config.database, write=True) as store:
            store.connection.run("PRAGMA synchronous = OFF")
            async with running(config, store, archive) as parts:
                yield parts


async def submit(parts: Parts, path: Path) -> list[Document]:
    """Take a file in. One that cannot be taken comes back as a failed document with the id 0."""
    name = display_name(path.name)
    try:
        if path.exists() and not path.is_file():
            raise BadFile("is not a file. Name the scans themselves.")
        with path.open("rb") as file, scratch_file(parts.archive.scratch) as scratch:
            checked_kind(file.read(HEAD_BYTES), path.stat().st_size, name)
            await asyncio.to_thread(shutil.copyfile, path, scratch)
            return await accept_whole(parts.library, scratch, Drop(name))
    except (BadFile, OSError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        return [Document(0, Arrival(name, "", now()), Filed(Files("", "")), standing=Standing("failed", reason))]


def has_finished(parts: Parts) -> bool:
    """Whether all work is done, or all that can be while something stays out of reach."""
    stages = parts.pipeline.stages
    stuck = [stage for stage in stages if stage.has_failed(_FAILURES_BEFORE_GIVING_UP)]
    if not _is_filed(parts):
        return False
    if not parts.store.queue.waiting_documents(1):
        return True
    return bool(stuck) and not any(stage.active or stage.claim() for stage in stages if stage not in stuck)


def _is_filed(parts: Parts) -> bool:
    queue = parts.store.queue
    return not (queue.to_file(1) or queue.next_for_fields()) or _cannot_file(parts)


def _cannot_file(parts: Parts) -> bool:
    stages = parts.pipeline.finding_fields, parts.pipeline.filing
    return any(stage.has_failed(_FAILURES_BEFORE_GIVING_UP) for stage in stages)


async def until_filed(parts: Parts, ids: list[int]) -> None:
    """Wait until documents have been filed, or filing has failed time after time."""
    await parts.pipeline.until(lambda: all(map(parts.store.queue.is_filed, ids)) or _cannot_file(parts))


async def refile(config: Config, ids: list[int]) -> None:
    """Write documents' files again, and do no other work. The caller holds the state lock."""
    with Store(config.database, write=True) as store:
        parts = Parts(config, store, Archive(config.archive, config.pdf.passwords))
        await repair.refile(parts.library, ids)
        filing = asyncio.gather(parts.pipeline.finding_fields.run(), parts.pipeline.filing.run())
        try:
            await until_filed(parts, ids)
        finally:
            filing.cancel()
            await parts.close()
