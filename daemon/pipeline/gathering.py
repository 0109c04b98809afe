"""Waiting for the files that belong to a document, and putting them together."""

import time
from contextlib import suppress

from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.work import Work
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.lane import Postponed
from scanward.daemon.pipeline.tools import Tools
from scanward.daemon.service import gathering


async def gather(tools: Tools, work: Work) -> None:
    """Join a group of files once it is complete, or no further one has come in time.

    That time starts anew with the daemon, so that a restart between two passes changes nothing.
    """
    store = tools.store
    if not store.queue.is_current(work):
        return
    own = store.documents.get(work.document)
    waiting = map(store.documents.get, store.queue.documents_with("gather"))
    terms = own.progress.gather
    assert terms
    group, is_whole = gathering.group_of([each for each in waiting if gathering.belong_together(each, own)])
    seconds_left = max(gathering.arrived_at(group[-1]), tools.started) + terms.seconds - time.time()
    if not is_whole and seconds_left > 0:
        raise Postponed("its backs" if terms.kind == "duplex" else "more photos", seconds_left)
    ids = [each.id for each in group]
    if terms.kind != "duplex":
        times = {each.id: await _taken_at(tools, each) for each in group}
        if all(times.values()):
            ids.sort(key=lambda id: times[id] or "")
    await gathering.put_together(tools.service, ids)


async def _taken_at(tools: Tools, document: Document) -> str | None:
    with suppress(BadFile):
        original = await tools.service.original(document.id, document.files.original)
        return await tools.file_pool.run(jobs.taken_at, original)
    return None
