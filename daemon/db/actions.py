"""The actions that people have taken, and the documents that have a step of each."""

import json
from dataclasses import dataclass, field

from scanward.daemon.basics.stored import Stored
from scanward.daemon.db.database import Connection
from scanward.daemon.model.document import Document

# Older actions can no longer be undone by their id. Each document's own history stays.
_MOST_KEPT = 10_000


@dataclass(frozen=True)
class SettingBefore:
    """A setting's row as it was before an action, and as the action left it. None stands for no row."""

    id: int
    kind: str
    before: str | None
    after: str | None

    @property
    def in_words(self) -> str:
        """What the action did to it."""
        what = {"Rule": "rule", "SavedSearch": "saved search", "OwnField": "field"}.get(self.kind, "setting")
        if self.before is None:
            return f"the new {what}"
        return f"the removal of a {what}" if self.after is None else f"the change of a {what}"


@dataclass
class Action:
    """One thing that someone did. Its steps in documents stand in their histories, and the rest stands here.

    `was_new` has the documents that it marked as seen or unseen, each with whether it was new before.
    `judged_again` has those whose warning it ended, that their paper is no longer safe to shred.
    """

    user: str | None
    settings: list[SettingBefore] = field(default_factory=list)
    was_new: dict[int, bool] = field(default_factory=dict)
    judged_again: list[int] = field(default_factory=list)
    is_undone: bool = False


_ACTION = Stored(Action)


class Actions:
    """Actions by id."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def add(self, action: Action) -> int:
        """Store an action under an id that no step has, and return that."""
        sql = "SELECT max(coalesce((SELECT max(id) FROM actions), 0), coalesce((SELECT max(action) FROM steps), 0))"
        id = int(self._db.value(sql)) + 1
        self.save(id, action)
        self._db.run("DELETE FROM actions WHERE id <= ?", id - _MOST_KEPT)
        return id

    def save(self, id: int, action: Action) -> None:
        self._db.run("REPLACE INTO actions VALUES (?, ?)", id, _ACTION.to_json(action))

    def get(self, id: int) -> Action | None:
        record = self._db.value("SELECT record FROM actions WHERE id = ?", id)
        return _ACTION.from_json(record) if record else None

    def forget_those_of(self, user: str) -> None:
        """Close a removed user's actions, so that a later account of that name can undo none of them."""
        closed = _ACTION.to_json(Action(None, is_undone=True))
        self._db.run("UPDATE actions SET record = ? WHERE json_extract(record, '$.user') = ?", closed, user)

    def index(self, document: Document) -> None:
        """Note which actions a document has steps of. A page takes its steps along, so they may have moved."""
        actions = json.dumps([step.action for step in document.owner.history if step.action])
        self._db.run("DELETE FROM steps WHERE document = ?", document.id)
        self._db.run("INSERT OR IGNORE INTO steps SELECT value, ? FROM json_each(?)", document.id, actions)

    def documents_of(self, id: int) -> list[int]:
        """List the documents that have a step of an action, whoever owns them."""
        return self._db.column("SELECT document FROM steps WHERE action = ?", id)
