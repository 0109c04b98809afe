"""Reading files once, with a temporary state and archive."""

import asyncio
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from scanward.daemon.config import Config, Notify
from scanward.daemon.engine import Engine
from scanward.daemon.errors import BadFile
from scanward.daemon.files import scratch_file
from scanward.daemon.filing.archive import Archive
from scanward.daemon.intake.accept import accept_whole, checked_kind
from scanward.daemon.intake.kinds import HEAD_BYTES
from scanward.daemon.records import Document, Files, now
from scanward.daemon.store import Store
from scanward.daemon.text import display_name

# With the stages' back-off, this is about fifteen seconds of trying.
_FAILURES_BEFORE_GIVING_UP = 6


@asynccontextmanager
async def temporary_engine(config: Config) -> AsyncIterator[Engine]:
    with tempfile.TemporaryDirectory(prefix="scanward-") as folder:
        config = config.model_copy(
            update={
                "archive": Path(folder, "archive"),
                "state": Path(folder),
                "inbox": [],
                "notify": Notify(),
                "ocr": config.ocr.model_copy(update={"hours": None}),
                "filing": config.filing.model_copy(update={"copy_to": None, "command": []}),
            }
        )
        Archive(config.archive).create()
        with Store(config.database, write=True) as store:
            store.connection.run("PRAGMA synchronous = OFF")
            async with Engine.running(config, store) as engine:
                yield engine


async def submit(engine: Engine, path: Path) -> Document:
    """A file that cannot be taken comes back as a failed document with the id 0."""
    name = display_name(path.name)
    try:
        if path.exists() and not path.is_file():
            raise BadFile("is not a file. Name the scans themselves.")
        with path.open("rb") as file, scratch_file(engine.core.archive.scratch) as scratch:
            checked_kind(file.read(HEAD_BYTES), path.stat().st_size)
            await asyncio.to_thread(shutil.copyfile, path, scratch)
            return await accept_whole(engine.core, scratch, name)
    except (BadFile, OSError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        return Document(id=0, name=name, sha256="", files=Files("", ""), received=now(), state="failed", error=reason)


def has_finished(engine: Engine) -> bool:
    """Or has done all it can, because something stays out of reach."""
    queue = engine.core.store.queue
    stuck = [each for each in engine.stages if each.failures >= _FAILURES_BEFORE_GIVING_UP and not each.active]
    is_filed = not queue.to_file(1) or engine.filing in stuck
    if not queue.waiting_documents(1):
        return is_filed
    return (
        bool(stuck) and is_filed and not any(each.active or each.claim() for each in engine.stages if each not in stuck)
    )
