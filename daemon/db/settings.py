"""What the owner sets without the config: rules, and the passwords of locked PDFs."""

from dataclasses import dataclass, field

from pydantic import TypeAdapter

from scanward.daemon.db.database import Connection


@dataclass(frozen=True)
class Rule:
    """What the documents that a query finds are given, if they came after it was `made`."""

    query: str
    labels: list[str] = field(default_factory=list)
    kind: str | None = None
    keep: bool = False
    made: str = ""


_RULE = TypeAdapter(Rule)


class Settings:
    """These are in the database and its backups, and not in the archive."""

    def __init__(self, connection: Connection) -> None:
        self._db = connection

    def rules(self) -> dict[int, Rule]:
        """By id, oldest first."""
        return {
            id: _RULE.validate_json(record) for id, record in self._db.run("SELECT id, record FROM rules ORDER BY id")
        }

    def add_rule(self, rule: Rule) -> int:
        with self._db.transaction():
            return int(
                self._db.value("INSERT INTO rules (record) VALUES (?) RETURNING id", _RULE.dump_json(rule).decode())
            )

    def remove_rule(self, id: int) -> None:
        with self._db.transaction():
            self._db.run("DELETE FROM rules WHERE id = ?", id)

    def passwords(self) -> tuple[str, ...]:
        return tuple(self._db.column("SELECT password FROM passwords"))

    def add_password(self, password: str) -> None:
        with self._db.transaction():
            self._db.run("REPLACE INTO passwords VALUES (?)", password)
