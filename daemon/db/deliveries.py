"""What has been handed on of each document: to `copy_to`, and to the owner's `command`."""

from typing import NamedTuple

from scanward.daemon.db.database import Connection
from scanward.daemon.model.work import Kind


class Copy(NamedTuple):
    """A document's file in `copy_to`, and its hash. `contents` sums up its pages, whatever it is called."""

    name: str
    sha256: str
    contents: str | None


class Deliveries:
    """The last revision that each kind of delivery has had."""

    def __init__(self, connection: Connection) -> None:
        self._db = connection

    def is_new(self, document: int, kind: Kind, revision: int) -> bool:
        """Tell whether a revision is yet to be delivered."""
        sql = "SELECT delivered FROM deliveries WHERE document = ? AND kind = ?"
        return bool(revision > (self._db.value(sql, document, kind) or 0))

    def copy_of(self, document: int) -> Copy | None:
        sql = "SELECT name, sha256, contents FROM deliveries WHERE document = ? AND kind = 'copy' AND name NOT NULL"
        rows = self._db.run(sql, document).fetchall()
        return Copy(*rows[0]) if rows else None

    def note(self, document: int, kind: Kind, revision: int, copy: Copy | None = None) -> None:
        """Note a delivery. The revision 0 says that there is none any more."""
        sql = "REPLACE INTO deliveries VALUES (?, ?, ?, ?, ?, ?)"
        self._db.run(sql, document, kind, revision, *(copy or (None, None, None)))
