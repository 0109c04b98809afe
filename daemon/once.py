"""Running the pipeline without the daemon: to read files once, or to write an archive's files again."""

import asyncio
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from scanward.daemon.app import Daemon, prepared_archive, running
from scanward.daemon.archive.folder import Archive
from scanward.daemon.basics.files import scratch_file
from scanward.daemon.basics.text import display_name
from scanward.daemon.config.settings import Config, Notify, Upkeep
from scanward.daemon.db.store import Store
from scanward.daemon.intake.accept import Drop
from scanward.daemon.intake.arrivals import accept_whole
from scanward.daemon.intake.kinds import HEAD_BYTES, checked_kind
from scanward.daemon.model.document import Arrival, Document, Filed, Files, Status, now
from scanward.daemon.model.errors import BadFile, Bug, blame_for
from scanward.daemon.pipeline import jobs
from scanward.daemon.service import repair
from scanward.daemon.system.state_lock import state_lock
from scanward.daemon.workers.jobs import load


@asynccontextmanager
async def temporary_daemon(config: Config) -> AsyncIterator[Daemon]:
    """The running pipeline, on a state and an archive that go when it ends."""
    with tempfile.TemporaryDirectory(prefix="scanward-") as folder:
        # Nothing could undo a split here, so a file stays whole unless the config itself asks for it.
        keeps_files_whole = "find_documents" not in config.filing.model_fields_set
        config = config.model_copy(
            update={
                "archive": Path(folder, "archive"),
                "state": Path(folder),
                "inbox": [],
                "mailbox": [],
                "notify": Notify(),
                "upkeep": Upkeep(),
                # There is no archive here to have a second copy of, so the scan is judged alone.
                "shredding": config.shredding.model_copy(update={"own_backup": True}),
                "ocr": config.ocr.model_copy(update={"hours": None}),
                "filing": config.filing.model_copy(update={"copy_to": None, "command": []}),
            }
        )
        archive = Archive(config.archive)
        archive.create()
        with Store(config.database, write=True) as store:
            store.connection.run("PRAGMA synchronous = OFF")
            async with running(config, store, archive) as daemon:
                daemon.service.keeps_files_whole = keeps_files_whole
                # The workers load their libraries while the files are still being taken in.
                loading = asyncio.gather(
                    daemon.reader_pool.run(load, jobs.first_look),
                    daemon.file_pool.run(load, jobs.survey, jobs.describe, jobs.write_outputs),
                    return_exceptions=True,
                )
                try:
                    yield daemon
                finally:
                    loading.cancel()


async def submit(daemon: Daemon, path: Path) -> list[Document]:
    """Take a file in. One that cannot be taken comes back as a failed document with the id 0."""
    name = display_name(path.name)
    try:
        if path.exists() and not path.is_file():
            raise BadFile("is not a file. Name the scans themselves.")
        with path.open("rb") as file, scratch_file(daemon.service.archive.scratch) as scratch:
            checked_kind(file.read(HEAD_BYTES), path.stat().st_size, name)
            await asyncio.to_thread(shutil.copyfile, path, scratch)
            return await accept_whole(daemon.service, scratch, Drop(name, is_backlog=True))
    except (BadFile, OSError, Bug) as error:
        reason = blame_for(error) if isinstance(error, Bug) else getattr(error, "strerror", None) or str(error)
        return [Document(0, Arrival(name, "", now()), Filed(Files("", "")), status=Status("failed", reason))]


def has_finished(daemon: Daemon, submitted: list[Document]) -> bool:
    """Whether all that will become of some submitted files has."""
    results = [each for document in submitted for each in results_of(daemon, document)]
    is_over = all(
        each.status.state in ("done", "failed") and daemon.service.store.queue.is_filed(each.id) for each in results
    )
    return is_over or daemon.pipeline.has_finished()


def results_of(daemon: Daemon, submitted: Document) -> list[Document]:
    """What has become of a submitted file, which may have been split. Each says what it waits for."""
    sha256 = submitted.arrival.sha256
    holders = daemon.service.store.documents.with_hash(sha256)
    found = [each for each in holders if not each.arrival.was_attached_to(sha256)] or [submitted]
    for document in found:
        document.status.waiting_for = daemon.service.waiting_for(document)
    return found


async def refile(config: Config, ids: list[int], *, rename: bool) -> None:
    """Write documents' files again, and do no other work. The caller holds the state lock."""
    with Store(config.database, write=True) as store:
        daemon = Daemon(config, store, Archive(config.archive))
        await repair.refile(daemon.service, ids, rename=rename)
        filing = asyncio.gather(daemon.pipeline.lanes["fields"].run(), daemon.pipeline.lanes["file"].run())
        try:
            await daemon.pipeline.until_filed(ids)
        finally:
            filing.cancel()
            await daemon.close()


@asynccontextmanager
async def idle_daemon(config: Config) -> AsyncIterator[Daemon]:
    """The owner's daemon without its loops, for a command that changes something while none runs."""
    with state_lock(config.state):
        archive = prepared_archive(config)
        with Store(config.database, write=True) as store:
            daemon = Daemon(config, store, archive)
            try:
                yield daemon
            finally:
                await daemon.close()


@asynccontextmanager
async def reading_daemon(config: Config) -> AsyncIterator[Daemon]:
    """The owner's daemon without its loops or its lock, on a database that it cannot change."""
    with Store(config.database) as store:
        daemon = Daemon(config, store, Archive(config.archive))
        try:
            yield daemon
        finally:
            await daemon.close()
