"""What the archive knows of who sends documents. All of it is derived from the documents' own records."""

from scanward.daemon.basics.names import sender_key
from scanward.daemon.records.document import Document
from scanward.daemon.store.database import Connection

# A name is the owner's if this many senders have written to it.
_SENDERS_OF_AN_OWNER = 3
# Only the latest corrections of a source are learnt from, since each is a document to load.
_LESSONS_A_KEY = 5
_TELLING_KINDS = ("iban", "number", "web", "head")


class Sources:
    """Documents by the keys of their source, and senders and labels by their use."""

    def __init__(self, connection: Connection) -> None:
        self._db = connection

    def index(self, document: Document) -> None:
        """Note a document's keys, with when its owner last set its sender."""
        self._db.run("DELETE FROM source_keys WHERE document = ?", document.id)
        if document.owner.deleted:
            return
        taught = document.owner.time_of_setting("sender")
        for key in document.fields.source_keys:
            self._db.run("INSERT OR IGNORE INTO source_keys VALUES (?, ?, ?)", key, document.id, taught)

    def teachers(self, keys: list[str]) -> list[int]:
        """The documents with any of these keys whose sender the owner has set, latest first."""
        sql = (
            "SELECT taught, document FROM source_keys WHERE key = ? AND taught IS NOT NULL ORDER BY taught DESC LIMIT ?"
        )
        found = {row for key in _telling(keys) for row in self._db.run(sql, key, _LESSONS_A_KEY).fetchall()}
        return [id for _, id in sorted(found, reverse=True)]

    def with_keys(self, keys: list[str]) -> list[int]:
        """The documents with any of these keys, oldest first."""
        sql = "SELECT document FROM source_keys WHERE key = ?"
        return sorted({id for key in _telling(keys) for id in self._db.column(sql, key)})

    def is_addressee(self, name: str) -> bool:
        """Whether a name recurs as the addressee under many senders."""
        senders = self._db.column(
            """SELECT DISTINCT sender_key FROM source_keys CROSS JOIN documents ON id = document
            WHERE key = ? AND sender_key != '' LIMIT ?""",
            *(f"to:{sender_key(name)}", _SENDERS_OF_AN_OWNER),
        )
        return len(senders) >= _SENDERS_OF_AN_OWNER

    def spelling_of(self, name: str, other_than: int) -> str:
        """A sender's name as the archive first had it."""
        sql = "SELECT sender FROM documents WHERE sender_key = ? AND deleted IS NULL AND id != ? ORDER BY id LIMIT 1"
        return str(self._db.value(sql, sender_key(name), other_than) or name)

    def from_sender(self, name: str) -> list[int]:
        """The documents of a sender, in any spelling."""
        return self._db.column("SELECT id FROM documents WHERE sender_key = ? AND deleted IS NULL", sender_key(name))

    def with_label(self, label: str) -> list[int]:
        sql = "SELECT id FROM labels CROSS JOIN documents ON id = document WHERE label = ? AND deleted IS NULL"
        return self._db.column(sql, label.casefold())

    def senders(self) -> dict[str, int]:
        """Each sender with its number of documents, most first."""
        sql = """SELECT sender, count(*), min(id) FROM documents WHERE sender_key != '' AND deleted IS NULL
            GROUP BY sender_key ORDER BY 2 DESC, 1"""
        return {name: count for name, count, _ in self._db.run(sql)}

    def kinds(self) -> dict[str, int]:
        """Each kind with its number of documents, most first."""
        sql = (
            "SELECT kind, count(*) FROM documents WHERE kind IS NOT NULL AND deleted IS NULL GROUP BY 1 ORDER BY 2 DESC"
        )
        return dict(self._db.run(sql).fetchall())

    def labels(self) -> dict[str, int]:
        """Each label with its number of documents, most first."""
        sql = """SELECT spelling, count(*), max(id) FROM labels CROSS JOIN documents ON id = document
            WHERE deleted IS NULL GROUP BY label ORDER BY 2 DESC, 1"""
        return {name: count for name, count, _ in self._db.run(sql)}


def _telling(keys: list[str]) -> list[str]:
    return [key for key in keys if key.partition(":")[0] in _TELLING_KINDS]
