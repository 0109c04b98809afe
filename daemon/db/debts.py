"""Keeping each document's standing in its debt equal to what all the documents together give.

A changed document finds the papers that it is tied to by their keys. Only those are worked out again.

`debt_keys` holds the keys that each paper offers and seeks, and `debt_ties` the pairs of related papers, in both
directions. `debts` holds each standing, with a signature that shows whether the paper has changed since.
"""

import hashlib
import json
from collections.abc import Callable, Iterable
from functools import cache

from scanward.daemon.basics.stored import Stored
from scanward.daemon.db.database import LISTED, Connection
from scanward.daemon.model.debt_papers import DebtPaper, keys_of, may_share_a_debt, payment_of
from scanward.daemon.model.debts import Ledger
from scanward.daemon.model.document import Document
from scanward.daemon.model.standing import Standing

_STANDING = Stored(Standing)
# Papers of one day and total that have no reference are compared by their texts, so only the latest are.
_MOST_POSSIBLE_COPIES = 40
_NO_LIMIT = -1

PaperById = Callable[[int], DebtPaper]


class Debts:
    """`get` gives any document, whoever owns it, and `read_text` the text of its first pages."""

    def __init__(self, db: Connection, get: Callable[[int], Document], read_text: Callable[[int], str]) -> None:
        self._db = db
        self._get = get
        self._read_text = read_text

    def standing_of(self, id: int) -> Standing:
        """Give a document's standing as it was last worked out."""
        return _STANDING.from_json(self._db.value("SELECT standing FROM debts WHERE document = ?", id) or "{}")

    def update(self, document: Document) -> list[int]:
        """Take in a document that has just been saved. Returns the ids of all whose standing has changed."""
        paper_by_id = self._papers_with(document)
        signature = self._signature(document, paper_by_id(document.id))
        if signature == self._db.value("SELECT signature FROM debts WHERE document = ?", document.id):
            return []
        tied_before = self._tied_to([document.id])
        self._tie(document, signature, paper_by_id)
        return self._work_out({document.id, *tied_before, *self._tied_to([document.id])}, paper_by_id)

    def note_new_text(self, id: int) -> None:
        """Have a document's ties worked out again at its next update."""
        self._db.run("UPDATE debts SET signature = 'out of date' WHERE document = ?", id)

    def are_missing(self) -> bool:
        """Whether there are documents but no standings, as after an upgrade."""
        return bool(self._db.value("SELECT EXISTS (SELECT 1 FROM documents) AND NOT EXISTS (SELECT 1 FROM debts)"))

    def take_in_all(self) -> list[int]:
        """Take in the documents that have no standing, as after an upgrade or a reindex. Returns their ids."""
        ids = self._db.column("SELECT id FROM documents WHERE id NOT IN (SELECT document FROM debts) ORDER BY id")
        for id in ids:
            self.update(self._get(id))
        return ids

    def ledger_around(self, id: int, is_visible: Callable[[int], bool]) -> Ledger:
        """Give the ledger of a document's debt, as far as someone may see its papers."""
        papers = (DebtPaper.of(self._get(each), self._read_text) for each in self._reach({id}) if is_visible(each))
        return Ledger(papers)

    def _papers_with(self, document: Document) -> PaperById:
        """Give a function that loads each paper once, and takes this document's from the one in hand."""

        @cache
        def paper_by_id(id: int) -> DebtPaper:
            return DebtPaper.of(document if id == document.id else self._get(id), self._read_text)

        return paper_by_id

    def _signature(self, document: Document, paper: DebtPaper) -> str:
        """Sum up all that a document's ties depend on, but for its text. `note_new_text` stands for that."""
        if document.owner.deleted:
            return ""
        return hashlib.sha256(repr(paper).encode()).hexdigest()[:32]

    def _tie(self, document: Document, signature: str, paper_by_id: PaperById) -> None:
        """Replace a document's keys, and its ties to the papers that those find."""
        db, id = self._db, document.id
        db.run("INSERT INTO debts VALUES (?1, ?2, '{}') ON CONFLICT DO UPDATE SET signature = ?2", id, signature)
        db.run("DELETE FROM debt_keys WHERE document = ?", id)
        db.run("DELETE FROM debt_ties WHERE document = ?1 OR other = ?1", id)
        if document.owner.deleted:
            return
        paper = paper_by_id(id)
        offered, sought = keys_of(paper)
        candidates = self._with_keys(offered, is_sought=True) | self._with_keys(sought, is_sought=False)
        for other in map(paper_by_id, candidates):
            if paper.owner and other.owner and paper.owner != other.owner:
                continue  # nobody sees both, and a tie would tell one user of the other's paper
            shares_a_debt = may_share_a_debt(paper, other)
            if shares_a_debt or payment_of(paper, other) or payment_of(other, paper):
                db.run("INSERT INTO debt_ties VALUES (?1, ?2, ?3), (?2, ?1, ?3)", id, other.id, shares_a_debt)
        rows = [(key, False, id) for key in offered] + [(key, True, id) for key in sought]
        db.raw.executemany("INSERT INTO debt_keys VALUES (?, ?, ?)", rows)

    def _with_keys(self, keys: set[str], *, is_sought: bool) -> set[int]:
        sql = "SELECT document FROM debt_keys WHERE key = ? AND is_sought = ? ORDER BY document DESC LIMIT ?"
        found: set[int] = set()
        for key in keys:
            limit = _MOST_POSSIBLE_COPIES if key.startswith("copy:") else _NO_LIMIT
            found.update(self._db.column(sql, key, is_sought, limit))
        return found

    def _tied_to(self, ids: Iterable[int], *, only_in_debt: bool = False) -> set[int]:
        """Give the papers that some are tied to. With `only_in_debt`, a tie between a bill and a statement is none."""
        sql = f"SELECT other FROM debt_ties WHERE document IN {LISTED} AND shares_a_debt >= ?"
        return set(self._db.column(sql, json.dumps(list(ids)), only_in_debt))

    def _reach(self, ids: set[int]) -> set[int]:
        """Give some papers with all that share a debt with them, directly or through others.

        A tie to a statement is not followed, or all the bills that one statement pays would hang together.
        """
        reached, latest = set(ids), ids
        while latest:
            latest = self._tied_to(latest, only_in_debt=True) - reached
            reached |= latest
        return reached

    def _work_out(self, starts: set[int], paper_by_id: PaperById) -> list[int]:
        """Save the standings of all papers within reach, each as its owner sees the debt. Returns the changed."""
        ids = self._reach(starts)
        with_their_statements = ids | self._tied_to(ids)
        papers = [paper_by_id(id) for id in self._alive(with_their_statements)]
        standings = {id: Standing() for id in ids}
        for owner in {paper.owner for paper in papers}:
            visible = [paper for paper in papers if paper.owner in (None, owner)]
            as_the_owner_sees = Ledger(visible).standings()
            for paper in visible:
                if paper.owner == owner and paper.id in ids:
                    standings[paper.id] = as_the_owner_sees[paper.id]
        changed = [id for id, standing in standings.items() if standing != self.standing_of(id)]
        for id in changed:
            self._db.run("UPDATE debts SET standing = ? WHERE document = ?", _STANDING.to_json(standings[id]), id)
            self._db.run("DELETE FROM debt_replacements WHERE document = ?", id)
            rows = [(replaced, id) for replaced in standings[id].replaces]
            self._db.raw.executemany("INSERT INTO debt_replacements VALUES (?, ?)", rows)
        return changed

    def _alive(self, ids: set[int]) -> list[int]:
        return self._db.column(
            f"SELECT id FROM documents WHERE id IN {LISTED} AND deleted IS NULL", json.dumps(list(ids))
        )
