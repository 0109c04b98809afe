"""The one queue. Work stays a row until its result is saved, so a crash loses none."""

import json
from collections.abc import Collection
from typing import NamedTuple

from scanward.daemon.db.database import LISTED, Connection
from scanward.daemon.db.visibility import visible_to
from scanward.daemon.model.document import Document
from scanward.daemon.model.plan import Plan
from scanward.daemon.model.work import (
    AFTERWARDS,
    FRONT,
    PAGE_KINDS,
    REQUESTED,
    Kind,
    Need,
    Work,
    is_ready,
    rank_of_document,
    rank_of_work,
)

_COLUMNS = "w.id, w.kind, coalesce(w.document, 0), w.number, w.turn, w.fault_points, w.failure"
_FAILED_NOTICES_KEPT = 20


class Notice(NamedTuple):
    """A message to the owner's addresses."""

    title: str
    text: str


class Queue:
    """No other code writes the table `work`."""

    def __init__(self, connection: Connection, viewer: str | None) -> None:
        self._db, self._visible = connection, visible_to(viewer)
        # The rows of the documents that the viewer may see. A notice has no document, and is for all.
        self._rows = "work w" if viewer is None else "work w LEFT JOIN documents d ON d.id = w.document"
        self._is_seen = "TRUE" if viewer is None else self._visible

    # Writing

    def apply(self, document: Document, plan: Plan) -> None:
        """Make the queue hold the work that is planned for a document, beside what has been requested."""
        rank = rank_of_document(document.id, document.progress.page_count, is_backlog=document.arrival.is_backlog)
        sql = f"UPDATE documents SET rank = iif(rank < {FRONT}, ?1, max(rank, ?1)) WHERE id = ?2"
        self._db.run(sql, rank, document.id)
        missing = set(plan.needs)
        sql = "SELECT id, kind, number, failure FROM work WHERE document = ?"
        for id, kind, number, failure in self._db.run(sql, document.id).fetchall():
            need = Need(kind, number, None if kind in AFTERWARDS else failure)
            if need in missing:
                missing.remove(need)
            elif kind not in REQUESTED or kind in plan.moot:
                self._db.run("DELETE FROM work WHERE id = ?", id)
        for need in missing:
            self._db.run(
                """INSERT INTO work (document, kind, number, failure, page)
                VALUES (?1, ?2, ?3, ?4, (SELECT id FROM pages WHERE document = ?1 AND number = ?3))""",
                *(document.id, *need),
            )
        self._put_in_order(document.id)

    def request(self, document: int, kind: Kind) -> None:
        """Ask for work that follows from something that happened. If it is under way, it is done once more."""
        assert kind in REQUESTED
        sql = """INSERT INTO work (document, kind) VALUES (?, ?)
            ON CONFLICT DO UPDATE SET turn = turn + 1, failure = NULL RETURNING turn"""
        with self._db.transaction():
            if self._db.value(sql, document, kind) == 0:
                self._put_in_order(document)

    def withdraw(self, document: int, kind: Kind) -> None:
        """Take a request back."""
        self._db.run("DELETE FROM work WHERE document = ? AND kind = ?", document, kind)
        self._put_in_order(document)

    def withdraw_all(self, kind: Kind) -> None:
        """Take back all requests for something that is no longer configured."""
        if self._db.value("SELECT 1 FROM work WHERE kind = ? LIMIT 1", kind):
            with self._db.transaction():
                self._db.run("DELETE FROM work WHERE kind = ?", kind)

    def finish(self, work: Work) -> None:
        """Remove a request that is done, unless it has been made again meanwhile."""
        with self._db.transaction():
            self._db.run("DELETE FROM work WHERE id = ? AND turn = ?", work.id, work.turn)
            self._put_in_order(work.document)

    def fail(self, work: Work, reason: str) -> None:
        """Keep some work listed with its reason, and take it no more until it is retried."""
        with self._db.transaction():
            self._db.run("UPDATE work SET failure = ? WHERE id = ? AND turn = ?", reason, work.id, work.turn)
            old = "SELECT id FROM work WHERE document IS NULL AND failure NOT NULL ORDER BY id DESC LIMIT -1 OFFSET ?"
            self._db.run(f"DELETE FROM work WHERE id IN ({old})", _FAILED_NOTICES_KEPT)

    def retry_afterwards(self, document: int | None = None) -> list[int]:
        """Let the work that failed after filing be taken again: of one document, or all. Returns whose it is."""
        failed = [work for work in self.failed() if work.kind in AFTERWARDS and document in (None, work.document)]
        with self._db.transaction():
            for work in failed:
                self._db.run("UPDATE work SET failure = NULL WHERE id = ?", work.id)
                self._put_in_order(work.document)
        return [work.document for work in failed]

    def void(self, document: int, number: int) -> None:
        """Make the work in hand on a page count for nothing."""
        self._db.run("UPDATE work SET turn = turn + 1 WHERE document = ? AND number = ?", document, number)

    def add_fault_points(self, work: Work, fault_points: int) -> int:
        """Count a fault of the server against some work. Returns its points so far."""
        sql = "UPDATE work SET fault_points = fault_points + ? WHERE id = ? RETURNING fault_points"
        return int(self._db.value(sql, fault_points, work.id) or 0)

    def move_to_front(self, document: int) -> None:
        with self._db.transaction():
            sql = f"UPDATE documents SET rank = max((SELECT max(rank) FROM documents), {FRONT}) + 1 WHERE id = ?"
            self._db.run(sql, document)
            self._put_in_order(document)

    def add_notice(self, notice: Notice | None) -> None:
        """Queue a message. With None it is that of what is due soon, which is written when it is sent."""
        with self._db.transaction():
            if notice is None:
                self._db.run("DELETE FROM work WHERE kind = 'due notice'")
            kind, message = ("notice", json.dumps(notice)) if notice else ("due notice", None)
            self._db.run("INSERT INTO work (kind, message, is_ready) VALUES (?, ?, TRUE)", kind, message)

    def take_over_deliveries(self, old: "Queue") -> None:
        """Copy from an earlier database the work that nothing in the archive tells of."""
        sql = """SELECT document, kind, failure, message FROM work
            WHERE kind IN ('copy', 'command', 'notice', 'due notice') ORDER BY id"""
        for document, *rest in old._db.run(sql).fetchall():
            if document is None or self._db.value("SELECT 1 FROM documents WHERE id = ?", document):
                sql = "INSERT INTO work (document, kind, failure, message, is_ready) VALUES (?, ?, ?, ?, TRUE)"
                self._db.run(sql, document, *rest)
                self._put_in_order(document)

    def _put_in_order(self, document: int) -> None:
        """Give each kind of a document's work its rank, and say whether it can start."""
        sql = "SELECT DISTINCT kind, rank, is_ready FROM work WHERE document = ? AND failure IS NULL"
        rows = self._db.run(sql, document).fetchall()
        if not rows:
            return
        own_rank, is_due = self._db.run("SELECT rank, due NOT NULL FROM documents WHERE id = ?", document).fetchone()
        waiting = {kind for kind, _, _ in rows}
        for kind, *stored in rows:
            right = [rank_of_work(kind, document, own_rank, is_due=is_due), is_ready(kind, waiting)]
            if stored != right:
                sql = """UPDATE work SET rank = ?1, is_ready = ?2
                    WHERE document = ?3 AND kind = ?4 AND (rank, is_ready) != (?1, ?2)"""
                self._db.run(sql, *right, document, kind)

    # Taking

    def next(self, kind: Kind, busy: Collection[int] = ()) -> Work | None:
        """Give the first work of a kind that can start, other than the rows in `busy`. This writes nothing."""
        row = self._db.run(
            f"""SELECT {_COLUMNS} FROM work w INDEXED BY work_to_take
            WHERE kind = ? AND is_ready AND failure IS NULL AND id NOT IN {LISTED}
            ORDER BY rank DESC, number LIMIT 1""",
            *(kind, json.dumps(list(busy))),
        ).fetchall()
        return Work(*row[0]) if row else None

    def is_current(self, work: Work) -> bool:
        """Tell whether some work is still wanted as it was taken. Its page may have been turned, moved or deleted."""
        return bool(self._db.value("SELECT 1 FROM work WHERE id = ? AND turn = ?", work.id, work.turn))

    def is_listed(self, id: int) -> bool:
        """Tell whether a row is still there."""
        return bool(self._db.value("SELECT 1 FROM work WHERE id = ?", id))

    def notice_of(self, work: Work) -> Notice:
        return Notice(*json.loads(self._db.value("SELECT message FROM work WHERE id = ?", work.id)))

    # Asking

    def has(self, document: int, *kinds: Kind) -> bool:
        """Tell whether a document waits for work of any of some kinds."""
        sql = f"SELECT 1 FROM work WHERE document = ? AND kind IN {LISTED} AND failure IS NULL LIMIT 1"
        return bool(self._db.value(sql, document, json.dumps(kinds)))

    def is_filed(self, document: int) -> bool:
        """Tell whether no change waits to reach a document's files."""
        return not self.has(document, "file")

    def documents_with(self, kind: Kind) -> list[int]:
        """List the documents that wait for a kind of work, oldest first."""
        return self._db.column("SELECT DISTINCT document FROM work WHERE kind = ? AND failure IS NULL ORDER BY 1", kind)

    def counts(self, document: int | None = None) -> dict[str, int]:
        """Count the rows of each kind that have not failed, of one document or of all."""
        where, values = ("", []) if document is None else ("AND w.document = ?", [document])
        sql = f"SELECT w.kind, count(*) FROM {self._rows} WHERE failure IS NULL {where} AND {self._is_seen} GROUP BY 1"
        return dict(self._db.run(sql, *values).fetchall())

    def page_counts(self, document: int | None = None) -> dict[str, int]:
        """Count the pages that wait for each kind of reading, of one document or of all."""
        counts = self.counts(document)
        return {kind: counts.get(kind, 0) for kind in PAGE_KINDS}

    def failed(self, limit: int = -1) -> list[Work]:
        """List the work that has failed, the latest first."""
        return self._listed("failure NOT NULL", "w.id DESC", limit, 0)

    def count_failed(self) -> int:
        return int(self._db.value(f"SELECT count(*) FROM {self._rows} WHERE failure NOT NULL AND {self._is_seen}"))

    def listed(self, running: Collection[int], limit: int, offset: int) -> list[Work]:
        """List all work: what is running, what has failed, what can start, and then the rest."""
        is_running = f"w.id IN ({', '.join(str(int(id)) for id in running)})"
        order = f"{is_running} DESC, failure IS NULL, is_ready DESC, w.rank DESC, w.document, w.number, w.id"
        return self._listed("TRUE", order, limit, offset)

    def _listed(self, where: str, order: str, limit: int, offset: int) -> list[Work]:
        sql = f"SELECT {_COLUMNS} FROM {self._rows} WHERE {where} AND {self._is_seen} ORDER BY {order} LIMIT ? OFFSET ?"
        return [Work(*row) for row in self._db.run(sql, limit, offset)]

    def waiting_documents(self, limit: int) -> list[int]:
        """List the unfinished documents, next first."""
        return self._db.column(
            f"""SELECT id FROM documents d INDEXED BY documents_in_queue
            WHERE state IN ('queued', 'reading') AND deleted IS NULL AND {self._visible} ORDER BY rank DESC LIMIT ?""",
            limit,
        )

    def has_overtaken(self, document: int) -> bool:
        """Tell whether a document that came before this one is still unfinished."""
        sql = """SELECT 1 FROM documents INDEXED BY documents_in_queue
            WHERE state IN ('queued', 'reading') AND deleted IS NULL AND id < ? LIMIT 1"""
        return bool(self._db.value(sql, document))

    def is_behind_an_unopened_file(self, work: Work, most: int) -> bool:
        """Tell whether an unopened file stands before a page, and no more than so many wait to be opened."""
        sql = """SELECT d.rank FROM work CROSS JOIN documents d ON d.id = document
            WHERE kind = 'open' AND failure IS NULL LIMIT ?"""
        ranks = self._db.column(sql, most + 1)
        return 0 < len(ranks) <= most and max(ranks) > self._db.value("SELECT rank FROM work WHERE id = ?", work.id)
