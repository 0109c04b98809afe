"""Senders, labels and kinds, each a row with an id; and the keys by which a document's source is known."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from scanward.daemon.basics.names import sender_key
from scanward.daemon.db.database import Connection
from scanward.daemon.db.visibility import visible_to
from scanward.daemon.export.records import parse_document
from scanward.daemon.model.document import Document

Group = Literal["senders", "labels", "kinds"]

# Spellings with the same key are one row.
KEYS: dict[Group, Callable[[str], str]] = {
    "senders": lambda name: sender_key(name) or name,
    "labels": str.casefold,
    "kinds": str.lower,
}
# The documents `d` that have the row `n`.
_USERS: dict[Group, str] = {
    "senders": "documents d WHERE d.sender_id = n.id",
    "labels": "document_labels CROSS JOIN documents d ON d.id = document WHERE label = n.id",
    "kinds": "documents d WHERE d.kind_id = n.id",
}
# A name is the owner's if this many senders have written to it.
_SENDERS_OF_AN_OWNER = 3
# Only the latest corrections of a source are learnt from, since each is a document to load.
_LESSONS_A_KEY = 5
# One sender has several forms, each with a title of its own.
_FORMS_A_KEY = 20
_TELLING_KINDS = ("iban", "number", "phone", "head")


class Name(NamedTuple):
    """A sender, label or kind, with its number of documents outside the trash."""

    id: int
    name: str
    documents: int


class Names:
    """A row keeps its id through a rename and a reindex."""

    def __init__(self, connection: Connection, viewer: str | None) -> None:
        self._db, self._visible, self._has_viewer = connection, visible_to(viewer), viewer is not None

    @property
    def _keys(self) -> str:
        return f"source_keys CROSS JOIN documents d ON id = document WHERE key = ? AND {self._visible}"

    def id_of(self, group: Group, name: str) -> int:
        """A name's row, which is made if there is none."""
        with self._db.transaction():
            self._db.run(
                f"INSERT INTO {group} (key, name) SELECT ?1, ?2 WHERE ?1 NOT IN (SELECT key FROM {group})",
                KEYS[group](name),
                name,
            )
            return int(self._db.value(f"SELECT id FROM {group} WHERE key = ?", KEYS[group](name)))

    def ids_for(self, document: Document) -> dict[str, int | None]:
        """The rows of a document's sender and kind, by the column that holds each."""
        sender, kind = document.fields.sender, document.fields.kind
        return {
            "sender_id": self._row("senders", sender, document.id) if sender else None,
            "kind_id": self._row("kinds", kind, document.id) if kind else None,
        }

    def index(self, document: Document) -> None:
        """Note a document's labels, and its source's keys with when the owner last set its sender and any field."""
        id = document.id
        self._db.run("DELETE FROM document_labels WHERE document = ?", id)
        for label in document.owner.labels:
            self._db.run("INSERT OR IGNORE INTO document_labels VALUES (?, ?)", self._row("labels", label, id), id)
        self._db.run("DELETE FROM source_keys WHERE document = ?", id)
        if document.owner.deleted:
            return
        # When the owner last set its sender, any field, and its kind or title.
        taught = document.taught("sender")
        checked = document.taught()
        named = max((time for time in map(document.taught, ("kind", "title")) if time is not None), default=None)
        for key in document.source_keys:
            self._db.run("INSERT OR IGNORE INTO source_keys VALUES (?, ?, ?, ?, ?)", key, id, taught, checked, named)

    def _row(self, group: Group, name: str, document: int) -> int:
        key, spelling = KEYS[group](name), self.spelling_of(group, name, document)
        id = self._db.value(f"UPDATE {group} SET name = ? WHERE key = ? RETURNING id", spelling, key)
        return int(id or self._db.value(f"INSERT INTO {group} (key, name) VALUES (?, ?) RETURNING id", key, name))

    def spelling_of(self, group: Group, name: str, other_than: int) -> str:
        """A name as the other documents have it."""
        is_used = f"EXISTS (SELECT 1 FROM {_USERS[group]} AND deleted IS NULL AND {self._visible} AND d.id != ?)"
        row = self._db.run(f"SELECT id, name FROM {group} n WHERE key = ? AND {is_used}", KEYS[group](name), other_than)
        return next((self._as_seen(group, *each) for each in row.fetchall()), name)

    def _as_seen(self, group: Group, id: int, name: str) -> str:
        """Give a name as the viewer's own documents spell it, since its row may have a hidden document's spelling."""
        sql = f"""SELECT record FROM {group} n, document_records WHERE n.id = ?
            AND EXISTS (SELECT 1 FROM {_USERS[group]} AND NOT {self._visible})
            AND document = (SELECT min(d.id) FROM {_USERS[group]} AND deleted IS NULL AND {self._visible})"""
        if not (self._has_viewer and (record := self._db.value(sql, id))):
            return name
        document = parse_document(record)
        own = document.owner.labels if group == "labels" else [getattr(document.fields, group.removesuffix("s"))]
        return next((each for each in own if each and KEYS[group](each) == KEYS[group](name)), name)

    def rename(self, group: Group, old: str, new: str) -> None:
        """Give a row another name. If a row has that already, it gets this spelling."""
        old_key, new_key = KEYS[group](old), KEYS[group](new)
        hidden = f"EXISTS (SELECT 1 FROM {_USERS[group]} AND NOT {self._visible})"
        if self._db.value(f"SELECT 1 FROM {group} n WHERE key IN (?, ?) AND {hidden}", old_key, new_key):
            return  # another user's documents keep their row as it is
        self._db.run(f"UPDATE OR IGNORE {group} SET key = ? WHERE key = ?", new_key, old_key)
        self._db.run(f"UPDATE {group} SET name = ? WHERE key = ?", new, new_key)

    def in_use(self, group: Group) -> list[Name]:
        """The names that documents outside the trash have, the commonest first."""
        count = f"(SELECT count(*) FROM {_USERS[group]} AND deleted IS NULL AND {self._visible})"
        rows = self._db.run(f"SELECT id, name, {count} FROM {group} n ORDER BY 3 DESC, name")
        return [Name(id, self._as_seen(group, id, name), count) for id, name, count in rows.fetchall() if count]

    def rows(self) -> dict[str, list[list[int | str]]]:
        """Give every name's id, key and spelling, by its group."""
        return {
            group: list(map(list, self._db.run(f"SELECT id, key, name FROM {group} ORDER BY id"))) for group in KEYS
        }

    def fill_from(self, rows: dict[str, list[list[int | str]]]) -> None:
        """Take what `rows` gave, so that each name gets its id again."""
        for group in KEYS:
            self._db.raw.executemany(f"INSERT OR IGNORE INTO {group} (id, key, name) VALUES (?, ?, ?)", rows[group])

    def forget_unused(self) -> None:
        """A purged document's names go with it."""
        for group, users in _USERS.items():
            self._db.run(f"DELETE FROM {group} AS n WHERE NOT EXISTS (SELECT 1 FROM {users})")

    def teachers(self, keys: list[str]) -> list[int]:
        """The documents with any of these keys whose sender the owner has set, latest first."""
        return self._latest(keys, "taught", _LESSONS_A_KEY)

    def checked(self, keys: list[str]) -> list[int]:
        """The documents with any of these keys of which the owner has set or confirmed a field, latest first."""
        return self._latest(keys, "checked", _LESSONS_A_KEY)

    def named(self, keys: list[str]) -> list[int]:
        """List the documents with any of these keys whose kind or title the owner has set, latest first."""
        return self._latest(keys, "named", _FORMS_A_KEY)

    def _latest(self, keys: list[str], time: Literal["taught", "checked", "named"], limit: int) -> list[int]:
        sql = f"SELECT {time}, document FROM {self._keys} AND {time} NOTNULL ORDER BY 1 DESC LIMIT ?"
        found = {row for key in telling(keys) for row in self._db.run(sql, key, limit).fetchall()}
        return [id for _, id in sorted(found, reverse=True)]

    def before(self, keys: list[str], id: int) -> list[int]:
        """The first few documents with each of these keys that are older than one, oldest first."""
        sql = f"SELECT document FROM {self._keys} AND document < ? ORDER BY document LIMIT ?"
        return sorted({each for key in telling(keys) for each in self._db.column(sql, key, id, _LESSONS_A_KEY)})

    def with_keys(self, keys: list[str]) -> list[int]:
        """The documents with any of these keys, oldest first."""
        sql = f"SELECT document FROM {self._keys}"
        return sorted({id for key in telling(keys) for id in self._db.column(sql, key)})

    def is_addressee(self, name: str) -> bool:
        """Whether a name recurs as the addressee under many senders."""
        senders = self._db.column(
            f"SELECT DISTINCT sender_id FROM {self._keys} AND sender_id IS NOT NULL LIMIT ?",
            *(f"to:{sender_key(name)}", _SENDERS_OF_AN_OWNER),
        )
        return len(senders) >= _SENDERS_OF_AN_OWNER


def telling(keys: list[str]) -> list[str]:
    """Keep the keys by which a source can be looked up."""
    return [key for key in keys if key.partition(":")[0] in _TELLING_KINDS]
