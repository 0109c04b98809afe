"""What is to be done next. Work stays a row until its result is saved, so a crash loses none."""

from collections.abc import Collection
from typing import NamedTuple, get_args

from pydantic import TypeAdapter

from scanward.daemon.db.database import Connection
from scanward.daemon.db.visibility import visible_to
from scanward.daemon.model.document import Document
from scanward.daemon.model.plan import PageWork, Plan, Task
from scanward.daemon.ocr.model.trials import Trial

STATUS_COLUMNS = """verdict, reason, wanted, error, concerns, doubts > 0, approved, separator, audited, medium,
    needs_a_look, is_damaged"""

_SMALL_DOCUMENT_PAGES = 10
# Ranks from here up are those of documents that the owner moved to the front.
_FRONT = 2**40
_TRIALS = TypeAdapter(list[Trial])


class PageJob(NamedTuple):
    """A page's turn in a stage. Its `epoch` ends when the page is wanted for something else."""

    id: int
    document: int
    number: int
    epoch: int
    fault_points: int


class FilingJob(NamedTuple):
    """A document whose files are behind, and its count of changes at that time."""

    document: int
    changes: int


class FieldsJob(NamedTuple):
    """A document whose fields are behind its words, and how often those had changed at that time."""

    document: int
    word_changes: int


class DeliveryJob(NamedTuple):
    """A revision of a finished document that has not been delivered."""

    document: int
    revision: int


class Queue:
    """The work that `plan` decided on, in the order in which it is taken."""

    def __init__(self, connection: Connection, viewer: str | None) -> None:
        self._db, self._visible = connection, visible_to(viewer)

    @property
    def paused(self) -> bool:
        return self._is_set("paused")

    def set_paused(self, paused: bool) -> None:
        self._set("paused", paused)

    @property
    def has_unexamined_containers(self) -> bool:
        """Whether a mail or a zip that an earlier release took may hold the only copy of a file that was not filed."""
        return self._is_set("unexamined containers")

    def set_unexamined_containers(self, are_there: bool) -> None:
        self._set("unexamined containers", are_there)

    def _is_set(self, flag: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM flags WHERE name = ?", flag))

    def _set(self, flag: str, is_set: bool) -> None:
        with self._db.transaction():
            self._db.run("REPLACE INTO flags VALUES (?)" if is_set else "DELETE FROM flags WHERE name = ?", flag)

    def apply(self, document: Document, plan: Plan) -> None:
        """Make the queue hold the planned work of a document, and no other."""
        self._db.run("UPDATE documents SET task = ? WHERE id = ?", plan.task, document.id)
        self._set_rank(document.id, _rank_of(document))
        for status, work in plan.page_work.items():
            self._db.run(
                f"""UPDATE pages SET stage = ?1, epoch = epoch + 1, fault_points = 0 WHERE document = ?2
                AND stage IS NOT ?1 AND ({STATUS_COLUMNS}) IS ({", ".join("?" * len(status))})""",
                *(work, document.id, *status),
            )

    def next_page(self, work: PageWork, busy: Collection[int] = ()) -> PageJob | None:
        """The first page that waits for some work, other than those with the ids in `busy`."""
        rows = self._db.run(
            """SELECT id, document, number, epoch, fault_points FROM pages
            WHERE stage = ? ORDER BY rank DESC, number LIMIT ?""",
            *(work, len(busy) + 1),
        ).fetchall()
        jobs = (PageJob(*row) for row in rows)
        return next((job for job in jobs if job.id not in busy), None)

    def is_overtaken(self, job: PageJob, most: int) -> bool:
        """Whether an unopened file stands before a page in the queue, and no more than so many wait to be opened."""
        ranks = self._db.column("SELECT rank FROM documents WHERE task = 'open' LIMIT ?", most + 1)
        return 0 < len(ranks) <= most and max(ranks) > self._db.value("SELECT rank FROM pages WHERE id = ?", job.id)

    def is_idle(self) -> bool:
        """Whether the queue runs and no page waits for the quick reader, so that earlier documents have a turn."""
        return not (self.paused or self.next_page("quick") or self.next_page("layout"))

    def next_behind(self) -> int | None:
        """A document whose fields an earlier release found. Bills that are due come first, and then the oldest."""
        id: int | None = self._db.value(
            """SELECT id FROM documents INDEXED BY documents_behind
            WHERE is_behind AND deleted IS NULL ORDER BY due IS NULL, id LIMIT 1"""
        )
        return id

    def next_to_judge(self) -> PageJob | None:
        """A page of a finished document that an earlier release read or judged."""
        rows = self._db.run(
            """SELECT p.id, document, number, epoch, fault_points FROM pages p INDEXED BY pages_to_judge
            CROSS JOIN documents d ON d.id = document WHERE NOT is_judged AND verdict NOT NULL AND p.error IS NULL
            AND state = 'done' AND deleted IS NULL ORDER BY document DESC, number DESC LIMIT 1"""
        ).fetchall()
        return PageJob(*rows[0]) if rows else None

    def is_new_setting(self, name: str, value: str) -> bool:
        """Whether a setting is not as it was last noted. One that never was is empty."""
        noted = self._db.value("SELECT name FROM flags WHERE name GLOB ?", f"{name}=*") or f"{name}="
        return bool(noted != f"{name}={value}")

    def note_setting(self, name: str, value: str) -> None:
        with self._db.transaction():
            self._db.run("DELETE FROM flags WHERE name GLOB ?", f"{name}=*")
            self._db.run("INSERT INTO flags VALUES (?)", f"{name}={value}")

    def is_current(self, job: PageJob) -> bool:
        """False if the page was turned, moved, cancelled or deleted since the job was claimed."""
        return bool(self._db.value("SELECT 1 FROM pages WHERE id = ? AND epoch = ?", job.id, job.epoch))

    def void(self, document: int, number: int) -> None:
        """Make the work in hand on a page count for nothing."""
        self._db.run("UPDATE pages SET epoch = epoch + 1 WHERE document = ? AND number = ?", document, number)

    def add_fault_points(self, job: PageJob, fault_points: int) -> int:
        """Count a fault of the server against a page. Returns its points so far."""
        sql = "UPDATE pages SET fault_points = fault_points + ? WHERE id = ? RETURNING fault_points"
        return int(self._db.value(sql, fault_points, job.id) or 0)

    def trials(self, job: PageJob) -> list[Trial]:
        """The model's answers to a page so far."""
        return _TRIALS.validate_json(self._db.value("SELECT trials FROM page_records WHERE page = ?", job.id) or "[]")

    def save_trials(self, job: PageJob, trials: list[Trial]) -> None:
        self._db.run("UPDATE page_records SET trials = ? WHERE page = ?", _TRIALS.dump_json(trials).decode(), job.id)

    def pages_at(self, work: PageWork) -> list[tuple[int, int]]:
        """The document and number of every page that waits for some work."""
        return self._db.run("SELECT document, number FROM pages WHERE stage = ?", work).fetchall()

    def has_work(self, document: int, work: PageWork) -> bool:
        return bool(self._db.value("SELECT 1 FROM pages WHERE document = ? AND stage = ? LIMIT 1", document, work))

    def work_counts(self, document: int | None = None) -> dict[str, int]:
        """How many pages wait for each kind of work, of one document or of all."""
        where, values = ("", []) if document is None else ("AND document = ?", [document])
        sql = f"""SELECT stage, count(*) FROM pages CROSS JOIN documents d ON d.id = document
            WHERE stage IS NOT NULL {where} AND {self._visible} GROUP BY stage"""
        return dict.fromkeys(get_args(PageWork), 0) | dict(self._db.run(sql, *values).fetchall())

    def _set_rank(self, document: int, rank: int) -> None:
        """A document that the owner moved to the front stays there."""
        sql = f"UPDATE documents SET rank = iif(rank < {_FRONT}, ?1, max(rank, ?1)) WHERE id = ?2 RETURNING rank"
        rank = self._db.value(sql, rank, document)
        self._db.run("UPDATE pages SET rank = ?1 WHERE document = ?2 AND rank != ?1", rank, document)

    def move_to_front(self, document: int) -> None:
        with self._db.transaction():
            self._set_rank(document, max(self._db.value("SELECT max(rank) FROM documents"), _FRONT) + 1)

    def waiting_documents(self, limit: int) -> list[int]:
        """The ids of unfinished documents, next first."""
        return self._db.column(
            f"""SELECT id FROM documents d INDEXED BY documents_in_queue
            WHERE state IN ('queued', 'reading') AND deleted IS NULL AND {self._visible} ORDER BY rank DESC LIMIT ?""",
            limit,
        )

    def task_of(self, document: int) -> Task | None:
        task: Task | None = self._db.value("SELECT task FROM documents WHERE id = ?", document)
        return task

    def with_task(self, task: Task, limit: int = -1) -> list[int]:
        """The ids of the documents that wait for a task, oldest first."""
        return self._db.column("SELECT id FROM documents WHERE task = ? ORDER BY id LIMIT ?", task, limit)

    def count_with_task(self, task: Task) -> int:
        return int(self._db.value(f"SELECT count(*) FROM documents d WHERE task = ? AND {self._visible}", task))

    def next_with_task(self, task: Task) -> int | None:
        """The one that the owner moved to the front, or else the oldest. Those of an import come last."""
        first = self._db.value(
            f"""SELECT id FROM documents INDEXED BY documents_in_queue WHERE state IN ('queued', 'reading')
            AND deleted IS NULL AND rank >= {_FRONT} AND task = ? ORDER BY rank DESC LIMIT 1""",
            task,
        )
        sql = f"SELECT id FROM documents WHERE task = ? AND rank > {-_FRONT} ORDER BY id LIMIT 1"
        return first or self._db.value(sql, task) or next(iter(self.with_task(task, 1)), None)

    def request_filing(self, document: int) -> None:
        """Have a document's files written again."""
        self._db.run("UPDATE documents SET changes = changes + 1 WHERE id = ?", document)

    def request_fields(self, document: int) -> None:
        """Have a document's fields found again before it is next filed."""
        self._db.run("UPDATE documents SET word_changes = word_changes + 1 WHERE id = ?", document)

    def next_for_fields(self) -> FieldsJob | None:
        """The newest document that is to be filed, and whose words have changed."""
        rows = self._db.run(
            """SELECT id, word_changes FROM documents
            WHERE changes > filed AND word_changes > fields_found AND task IS NOT 'split' ORDER BY id DESC LIMIT 1"""
        ).fetchall()
        return FieldsJob(*rows[0]) if rows else None

    def mark_fields_found(self, job: FieldsJob) -> None:
        """If it has overtaken an earlier document, it is to be compared again when that one is done."""
        sql = "UPDATE documents SET fields_found = ?, to_compare = ? WHERE id = ?"
        self._db.run(sql, job.word_changes, self._has_overtaken(job.document), job.document)

    def next_to_compare(self) -> int | None:
        """The oldest finished document that overtook others, if those are finished too."""
        id: int | None = self._db.value(
            """SELECT id FROM documents INDEXED BY documents_to_compare
            WHERE to_compare AND state = 'done' AND deleted IS NULL ORDER BY id LIMIT 1"""
        )
        return None if id is None or self._has_overtaken(id) else id

    def mark_compared(self, document: int) -> None:
        self._db.run("UPDATE documents SET to_compare = 0 WHERE id = ?", document)

    def _has_overtaken(self, document: int) -> bool:
        sql = """SELECT 1 FROM documents INDEXED BY documents_in_queue
            WHERE state IN ('queued', 'reading') AND deleted IS NULL AND id < ? LIMIT 1"""
        return bool(self._db.value(sql, document))

    def keep_fields(self, document: int) -> None:
        """Note that a document's fields are those of its words as they stand."""
        self._db.run("UPDATE documents SET fields_found = word_changes WHERE id = ?", document)

    def to_file(self, limit: int = -1) -> list[FilingJob]:
        """Newest first. A document is filed once it has its fields, and a stack once it has been split."""
        sql = """SELECT id, changes FROM documents
            WHERE changes > filed AND word_changes = fields_found AND task IS NOT 'split' ORDER BY id DESC LIMIT ?"""
        return [FilingJob(*row) for row in self._db.run(sql, limit).fetchall()]

    def is_filed(self, document: int) -> bool:
        """Whether no change waits to reach a document's files."""
        return not self._db.value("SELECT changes > filed FROM documents WHERE id = ?", document)

    def is_ready_to_file(self, document: int) -> bool:
        """Whether a change waits to reach a document's files, and its fields are up to date."""
        sql = "SELECT changes > filed AND word_changes = fields_found FROM documents WHERE id = ?"
        return bool(self._db.value(sql, document))

    def mark_filed(self, job: FilingJob) -> None:
        self._db.run("UPDATE documents SET filed = ? WHERE id = ?", job.changes, job.document)

    def add_delivery(self, document: int, kind: str, revision: int) -> None:
        """Queue a copy or a command. Nothing is added for a revision that has been delivered."""
        sql = "INSERT INTO deliveries VALUES (?1, ?2, ?3, 0) ON CONFLICT DO UPDATE SET wanted = ?3"
        self._db.run(sql, document, kind, revision)

    def next_delivery(self, kind: str) -> DeliveryJob | None:
        """A delivery of this kind whose document is done and filed."""
        rows = self._db.run(
            """SELECT document, wanted FROM deliveries CROSS JOIN documents ON id = document
            WHERE deliveries.kind = ? AND wanted > delivered AND changes = filed
            AND state = 'done' AND deleted IS NULL LIMIT 1""",
            kind,
        ).fetchall()
        return DeliveryJob(*rows[0]) if rows else None

    def mark_delivered(self, document: int, kind: str, revision: int) -> None:
        with self._db.transaction():
            sql = "UPDATE deliveries SET delivered = ? WHERE document = ? AND kind = ?"
            self._db.run(sql, revision, document, kind)


def _rank_of(document: Document) -> int:
    """Small documents go newest first, so that today's letter overtakes a backlog. Large ones follow, oldest first.

    An import comes last. A file that is not yet opened counts as small, as most are.
    """
    if document.arrival.is_backlog:
        return -_FRONT - document.id
    return document.id if document.progress.page_count <= _SMALL_DOCUMENT_PAGES else -document.id
