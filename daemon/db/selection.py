"""The documents that pass a filter, in an order, and what they add up to."""

import json
from collections.abc import Callable
from typing import NamedTuple

from scanward.daemon.db.database import LISTED, Connection
from scanward.daemon.db.filters import ORDERS, Filter
from scanward.daemon.db.names import KEYS
from scanward.daemon.model.amount import Amount
from scanward.daemon.model.document import Document
from scanward.daemon.model.sums import KINDS_SUMMED_ALONE


class Sums(NamedTuple):
    """Totals by their currency, where "" stands for none, and the number of documents in them."""

    by_currency: dict[str, str]
    counted: int


class Selection:
    """The documents that pass a filter, and are among `ids` if there are any, in an order."""

    def __init__(
        self, db: Connection, get: Callable[[int], Document], wanted: Filter, ids: list[int] | None, sort: str | None
    ) -> None:
        self._db, self._get, self._order = db, get, ORDERS[sort or "received"]
        self._where, self._values = wanted.on_documents()
        self._summed = _column_to_sum(wanted)
        if ids is not None:
            self._where += f" AND d.id IN {LISTED}"
            self._values.append(json.dumps(ids))

    def ids(self, limit: int = -1, offset: int = 0) -> list[int]:
        sql = f"SELECT id FROM documents d WHERE {self._where} ORDER BY {self._order} LIMIT ? OFFSET ?"
        return self._db.column(sql, *self._values, limit, offset)

    def documents(self, limit: int = -1, offset: int = 0) -> list[Document]:
        return [self._get(id) for id in self.ids(limit, offset)]

    def without_backup(self) -> list[int]:
        """The ids of those that no backup is known to hold."""
        return self._db.column(f"SELECT id FROM documents d WHERE {self._where} AND NOT backed_up", *self._values)

    def count(self) -> int:
        return int(self._db.value(f"SELECT count(*) FROM documents d WHERE {self._where}", *self._values))

    def sums(self) -> Sums:
        """Add up what `counted` gives."""
        counted, values = self._counted()
        sql = f"SELECT coalesce(currency, ''), sum(cents), count(*) FROM ({counted}) GROUP BY 1 ORDER BY 1"
        rows = self._db.run(sql, *values).fetchall()
        by_currency = {currency: Amount.of_cents(cents).decimal for currency, cents, _ in rows}
        return Sums(by_currency, counted=sum(count for _, _, count in rows))

    def counted(self, ids: list[int]) -> dict[int, Amount]:
        """Give what each of some documents adds to the sums, by its id. Of a paper's copies, the first here counts."""
        counted, values = self._counted()
        rows = self._db.run(f"SELECT * FROM ({counted}) WHERE id IN {LISTED}", *values, json.dumps(ids))
        return {id: Amount.of_cents(cents, currency) for id, cents, currency in rows}

    def _counted(self) -> tuple[str, list[str]]:
        """Give SQL, with its values, for the id, cents and currency of each document that counts in the sums."""
        where = f"{self._summed} IS NOT NULL AND {self._where}"
        with_copies = """SELECT id FROM documents WHERE duplicate_of IS NOT NULL
            UNION SELECT duplicate_of FROM documents WHERE duplicate_of IS NOT NULL"""
        places = f"""SELECT id, row_number() OVER (PARTITION BY coalesce(duplicate_of, id) ORDER BY duplicate_of, id)
            AS place FROM documents d WHERE id IN ({with_copies}) AND {where}"""
        sql = f"""SELECT id, {self._summed} AS cents, currency FROM documents d
            WHERE {where} AND id NOT IN (SELECT id FROM ({places}) WHERE place > 1)"""
        return sql, [*self._values, *self._values]  # `where` stands in it twice


def _column_to_sum(wanted: Filter) -> str:
    """Choose what a list adds up: what is left to pay, the totals of a kind such as payslips, or what was spent."""
    if "unpaid" in wanted.flags:
        return "d.due_cents"
    is_summed_alone = any(KEYS["kinds"](kind) in KINDS_SUMMED_ALONE for kind in wanted.values("kind"))
    return "d.cents" if is_summed_alone else "d.spent_cents"
