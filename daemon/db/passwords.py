"""The passwords of locked PDFs. Each is tried only on documents of the owner for whose document it was given."""

from scanward.daemon.db.database import Connection
from scanward.daemon.model.document import Document


class Passwords:
    """A row's owner is "" for the household. One with a `sha256` is for that original alone."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def add(self, password: str, owner: str | None) -> None:
        self._db.run("REPLACE INTO passwords VALUES (?, '', ?)", owner or "", password)

    def of(self, document: int) -> tuple[str, ...]:
        """List the passwords to try on a document's originals."""
        sql = """SELECT DISTINCT password FROM passwords
            WHERE owner = (SELECT coalesce(owner, '') FROM documents WHERE id = ?1)
            AND sha256 IN (SELECT '' UNION SELECT sha256 FROM originals WHERE document = ?1)"""
        return tuple(self._db.column(sql, document))

    def follow(self, document: Document) -> None:
        """Let a document that is about to be saved with another owner keep its passwords, for its own files."""
        new_owner = document.owner.user or ""
        if self._db.value("SELECT coalesce(owner, '') != ? FROM documents WHERE id = ?", new_owner, document.id):
            for password in self.of(document.id):
                sql = "REPLACE INTO passwords SELECT ?, sha256, ? FROM originals WHERE document = ?"
                self._db.run(sql, new_owner, password, document.id)

    def forget_those_of(self, user: str) -> None:
        self._db.run("DELETE FROM passwords WHERE owner = ?", user)
