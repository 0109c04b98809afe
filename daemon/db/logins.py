"""Who is signed in to the web view. Only the hash of each cookie is kept."""

from scanward.daemon.db.database import Connection
from scanward.daemon.model.settings import Login


class Logins:
    """Logins by the hash of their cookie."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def add(self, digest: str, login: Login, now: float) -> None:
        """Store a login, and forget those that have ended."""
        with self._db.transaction():
            self._db.run("DELETE FROM logins WHERE ends <= ?", now)
            self._db.run("INSERT INTO logins VALUES (?, ?, ?, ?)", digest, *login)

    def get(self, digest: str, now: float) -> Login | None:
        sql = "SELECT user, proof, ends FROM logins WHERE digest = ? AND ends > ?"
        rows = self._db.run(sql, digest, now).fetchall()
        return Login(*rows[0]) if rows else None

    def remove(self, digest: str) -> None:
        with self._db.transaction():
            self._db.run("DELETE FROM logins WHERE digest = ?", digest)
