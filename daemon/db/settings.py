"""What the household sets without the config."""

import json
from functools import cache
from typing import Any, Generic, TypeVar, cast

from scanward.daemon.basics.stored import Stored
from scanward.daemon.db.actions import SettingBefore
from scanward.daemon.db.database import Connection
from scanward.daemon.model.errors import Stale
from scanward.daemon.model.settings import (
    Account,
    ClosedBatch,
    DestroyedScan,
    MadeName,
    Member,
    OwnBackup,
    OwnField,
    Rule,
    SavedSearch,
    Secret,
    UnfiledFile,
)

Record = TypeVar("Record")

# The database and the archive hold these names, whatever the classes come to be called.
STORED_NAMES: dict[type, str] = {
    Account: "Account",
    ClosedBatch: "ClosedBatch",
    DestroyedScan: "DestroyedScan",
    MadeName: "MadeName",
    Member: "Member",
    OwnBackup: "OwnBackup",
    OwnField: "OwnField",
    Rule: "Rule",
    SavedSearch: "SavedSearch",
    Secret: "Secret",
    UnfiledFile: "UnfiledFile",
}


@cache
def _shape_of(kind: type) -> Stored[Any]:
    return Stored(kind)


class Records(Generic[Record]):
    """The settings of one kind that a viewer may see."""

    def __init__(self, connection: Connection, kind: type[Record], viewer: str | None) -> None:
        self._db, self._viewer = connection, viewer
        self._kind, self._shape = STORED_NAMES[kind], _shape_of(cast(type, kind))

    def all(self) -> dict[int, Record]:
        """By id, oldest first."""
        sql = """SELECT id, record FROM settings WHERE kind = ?1
            AND (?2 IS NULL OR coalesce(json_extract(record, '$.user'), ?2) = ?2) ORDER BY id"""
        return {id: self._shape.from_json(record) for id, record in self._db.run(sql, self._kind, self._viewer)}

    def put(self, record: Record, id: int | None = None) -> int:
        """Add one, or replace the one with this id. Returns its id."""
        with self._db.transaction():
            sql = "REPLACE INTO settings VALUES (?, ?, ?) RETURNING id"
            return int(self._db.value(sql, id, self._kind, self._shape.to_json(record)))

    def remove(self, id: int) -> None:
        with self._db.transaction():
            self._db.run("DELETE FROM settings WHERE kind = ? AND id = ?", self._kind, id)


class Settings:
    """They are copied into the archive as `as_json`."""

    def __init__(self, connection: Connection, viewer: str | None) -> None:
        self._db = connection
        self.rules, self.searches = Records(connection, Rule, viewer), Records(connection, SavedSearch, viewer)
        self.fields, self.made_names = Records(connection, OwnField, viewer), Records(connection, MadeName, viewer)
        self.accounts, self.secrets = Records(connection, Account, viewer), Records(connection, Secret, viewer)
        self.unfiled = Records(connection, UnfiledFile, viewer)
        self.members = Records(connection, Member, viewer)
        self.own_backup = Records(connection, OwnBackup, viewer)
        self.closed_batches = Records(connection, ClosedBatch, viewer)
        self.destroyed_scans = Records(connection, DestroyedScan, viewer)

    def rows(self) -> dict[tuple[int, str], str]:
        """Give every setting's record, by its id and kind."""
        return {(id, kind): record for id, kind, record in self._db.run("SELECT id, kind, record FROM settings")}

    def restore(self, setting: SettingBefore) -> None:
        """Put a setting back as it was before an action, unless it has changed again since."""
        if self._db.value("SELECT record FROM settings WHERE id = ?", setting.id) != setting.after:
            raise Stale("that setting has changed again since. Undo that first.")
        self._db.run("DELETE FROM settings WHERE id = ?", setting.id)
        if setting.before is not None:
            self._db.run("INSERT INTO settings VALUES (?, ?, ?)", setting.id, setting.kind, setting.before)

    def as_json(self) -> str:
        rows = self._db.run("SELECT id, kind, record FROM settings ORDER BY id")
        return json.dumps([[id, kind, json.loads(record)] for id, kind, record in rows])

    def fill_from(self, text: str) -> None:
        """Take what `as_json` gave, unless this database has ever had settings of its own."""
        if not self._db.value("SELECT seq FROM sqlite_sequence WHERE name = 'settings'"):
            with self._db.transaction():
                for id, kind, record in json.loads(text):
                    self._db.run("INSERT INTO settings VALUES (?, ?, ?)", id, kind, json.dumps(record))
