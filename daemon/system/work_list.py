"""The rows of the queue, as the API lists them."""

from scanward.daemon.db.store import Store
from scanward.daemon.export.answers import WorkRow
from scanward.daemon.model.work import Work
from scanward.daemon.pipeline.pipeline import Pipeline


def all_work(store: Store, pipeline: Pipeline, limit: int, offset: int) -> list[WorkRow]:
    """List what is running, what has failed, and then what waits, in the order in which it is taken."""
    running = {work.id for work in pipeline.running()}
    rows = []
    for work in store.queue.listed(running, limit, offset):
        row = row_of(store, work, is_running=work.id in running)
        if row["state"] == "waiting":
            row["reason"] = pipeline.why_it_waits(work)
        rows.append(row)
    return rows


def running_work(store: Store, pipeline: Pipeline) -> list[WorkRow]:
    """List the work in hand, as far as the store's viewer may see it."""
    rows = []
    for work in pipeline.running():
        if not work.document or store.documents.exists(work.document):
            rows.append(row_of(store, work, is_running=True))
    return rows


def row_of(store: Store, work: Work, *, is_running: bool = False) -> WorkRow:
    """Describe one row, under the name of its document."""
    row = WorkRow(
        id=work.id,
        kind=work.kind,
        document=work.document or None,
        name=store.documents.get(work.document).heading if work.document else None,
        page=work.page or None,
        state="running" if is_running else "waiting",
        reason=work.failure,
    )
    if work.failure is not None:
        row["state"] = "failed"
    return row
