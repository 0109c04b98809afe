"""What the daemon notes of itself in the database."""

from scanward.daemon.db.database import Connection


class Flags:
    """Named flags, each of which is there or not. A noted setting is a flag called "name=value"."""

    def __init__(self, connection: Connection) -> None:
        self._db = connection

    @property
    def is_paused(self) -> bool:
        return self._is_set("paused")

    def set_paused(self, is_paused: bool) -> None:
        self._set("paused", is_paused)

    @property
    def has_unexamined_containers(self) -> bool:
        """Whether a mail or a zip that an earlier release took may hold the only copy of a file that was not filed."""
        return self._is_set("unexamined containers")

    def set_unexamined_containers(self, are_there: bool) -> None:
        self._set("unexamined containers", are_there)

    def is_new_setting(self, name: str, value: str) -> bool:
        """Tell whether a setting is not as it was last noted. One that never was is empty."""
        noted = self._db.value("SELECT name FROM flags WHERE name GLOB ?", f"{name}=*") or f"{name}="
        return bool(noted != f"{name}={value}")

    def note_setting(self, name: str, value: str) -> None:
        with self._db.transaction():
            self._db.run("DELETE FROM flags WHERE name GLOB ?", f"{name}=*")
            self._db.run("INSERT INTO flags VALUES (?)", f"{name}={value}")

    def _is_set(self, flag: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM flags WHERE name = ?", flag))

    def _set(self, flag: str, is_set: bool) -> None:
        with self._db.transaction():
            self._db.run("REPLACE INTO flags VALUES (?)" if is_set else "DELETE FROM flags WHERE name = ?", flag)
