"""What is to be done next. Work stays a row until its result is saved, so a crash loses none."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from scanward.daemon.store.database import Connection
from scanward.daemon.store.pages import Stage

Task = Literal["open", "describe"]

_SMALL_DOCUMENT_PAGES = 10
_FRONT = 2**40


class PageJob(NamedTuple):
    id: int
    document: int
    number: int
    epoch: int
    strikes: int


def rank_of(id: int, pages: int) -> int:
    """Small documents go newest first, so that today's letter overtakes a backlog. Large ones follow, oldest first."""
    return id if pages <= _SMALL_DOCUMENT_PAGES else -id


class Queue:
    def __init__(self, connection: Connection) -> None:
        self._db = connection

    def next_page(self, stage: Stage, busy: Collection[int] = ()) -> PageJob | None:
        sql = (
            "SELECT id, document, number, epoch, strikes FROM pages WHERE stage = ? ORDER BY rank DESC, number LIMIT ?"
        )
        rows = self._db.run(sql, stage, len(busy) + 1).fetchall()
        return next((PageJob(*row) for row in rows if row[0] not in busy), None)

    def is_current(self, job: PageJob) -> bool:
        """False if the owner changed, cancelled or deleted the page while it was being read."""
        return bool(self._db.value("SELECT 1 FROM pages WHERE id = ? AND epoch = ?", job.id, job.epoch))

    def set_stage(self, document: int, number: int, stage: Stage | None) -> None:
        sql = "UPDATE pages SET stage = ?, epoch = epoch + 1, strikes = 0 WHERE document = ? AND number = ?"
        self._db.run(sql, stage, document, number)

    def add_strikes(self, job: PageJob, strikes: int) -> int:
        return int(
            self._db.value("UPDATE pages SET strikes = strikes + ? WHERE id = ? RETURNING strikes", strikes, job.id)
            or 0
        )

    def pages_at(self, stage: Stage) -> list[tuple[int, int]]:
        return self._db.run("SELECT document, number FROM pages WHERE stage = ?", stage).fetchall()

    def has_stage(self, document: int, stage: Stage) -> bool:
        return bool(self._db.value("SELECT 1 FROM pages WHERE document = ? AND stage = ? LIMIT 1", document, stage))

    def stage_counts(self, document: int | None = None) -> dict[str, int]:
        where, values = ("", []) if document is None else ("AND document = ?", [document])
        rows = self._db.run(
            f"SELECT stage, count(*) FROM pages WHERE stage IS NOT NULL {where} GROUP BY stage", *values
        )
        return dict.fromkeys(("quick", "model", "fallback", "later"), 0) | dict(rows.fetchall())

    def set_rank(self, document: int, rank: int) -> None:
        """A document that the owner moved to the front stays there."""
        with self._db.transaction():
            sql = f"UPDATE documents SET rank = iif(rank < {_FRONT}, ?1, max(rank, ?1)) WHERE id = ?2 RETURNING rank"
            self._db.run("UPDATE pages SET rank = ? WHERE document = ?", self._db.value(sql, rank, document), document)

    def move_to_front(self, document: int) -> None:
        self.set_rank(document, max(self._db.value("SELECT max(rank) FROM documents"), _FRONT) + 1)

    def waiting_documents(self, limit: int) -> list[int]:
        return self._db.column(
            """SELECT id FROM documents INDEXED BY documents_in_queue
            WHERE state IN ('queued', 'reading') AND deleted IS NULL ORDER BY rank DESC LIMIT ?""",
            limit,
        )

    def set_task(self, document: int, task: Task | None) -> None:
        self._db.run("UPDATE documents SET task = ? WHERE id = ?", task, document)

    def task_of(self, document: int) -> Task | None:
        task: Task | None = self._db.value("SELECT task FROM documents WHERE id = ?", document)
        return task

    def with_task(self, task: Task, limit: int = -1) -> list[int]:
        return self._db.column("SELECT id FROM documents WHERE task = ? ORDER BY id LIMIT ?", task, limit)

    def request_filing(self, document: int) -> None:
        self._db.run("UPDATE documents SET changes = changes + 1 WHERE id = ?", document)

    def to_file(self, limit: int = -1) -> list[tuple[int, int]]:
        """Documents whose files are behind, each with the change count to pass to `mark_filed`."""
        return self._db.run(
            "SELECT id, changes FROM documents WHERE changes > filed ORDER BY id DESC LIMIT ?", limit
        ).fetchall()

    def is_filed(self, document: int) -> bool:
        return not self._db.value("SELECT changes > filed FROM documents WHERE id = ?", document)

    def mark_filed(self, document: int, changes: int) -> None:
        self._db.run("UPDATE documents SET filed = ? WHERE id = ?", changes, document)

    def add_delivery(self, document: int, kind: str, revision: int) -> None:
        """Nothing is added for a revision that has been delivered."""
        sql = "INSERT INTO deliveries VALUES (?1, ?2, ?3, 0) ON CONFLICT DO UPDATE SET wanted = ?3"
        self._db.run(sql, document, kind, revision)

    def next_delivery(self, kind: str) -> tuple[int, int] | None:
        rows = self._db.run(
            """SELECT document, wanted FROM deliveries CROSS JOIN documents ON id = document
            WHERE kind = ? AND wanted > delivered AND changes = filed AND state = 'done' AND deleted IS NULL LIMIT 1""",
            kind,
        ).fetchall()
        return rows[0] if rows else None

    def mark_delivered(self, document: int, kind: str, revision: int) -> None:
        self._db.run("UPDATE deliveries SET delivered = ? WHERE document = ? AND kind = ?", revision, document, kind)
