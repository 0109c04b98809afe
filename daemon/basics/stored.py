"""How a record is written and read, wherever it is stored."""

from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

Record = TypeVar("Record")


class Stored(Generic[Record]):
    """Writes every value but a word's empty flags, and refuses a key that it does not know.

    So a changed default alters nothing that is stored, and a key that was renamed is not silently dropped.
    `tests/stored_schema.json` holds the names and defaults of all that is stored.
    """

    def __init__(self, kind: type[Record]) -> None:
        self._adapter = TypeAdapter(kind)

    def to_json(self, record: Record) -> str:
        return self._adapter.dump_json(record).decode()

    def from_json(self, text: str | bytes) -> Record:
        return self._adapter.validate_json(text, extra="forbid")

    def to_data(self, record: Record) -> Any:
        """Give a record as JSON's lists and dictionaries."""
        return self._adapter.dump_python(record, mode="json")

    def from_data(self, data: Any) -> Record:
        return self._adapter.validate_python(data, extra="forbid")
