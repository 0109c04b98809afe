"""Reading what paperless-ngx's `document_exporter` wrote: a folder or a zip, with one manifest or split ones."""

import datetime
import json
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from scanward.daemon.model.errors import BadFile, UsageError

MANIFEST = "manifest.json"

Record = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    """One document. `file` is its original within the export, and `about` what Scanward's import takes."""

    title: str
    file: str
    about: dict[str, Any]
    is_in_trash: bool


class Export:
    """An export's files and records."""

    def __init__(self, path: Path) -> None:
        path = path.parent if path.name == MANIFEST else path
        self._zip = zipfile.ZipFile(path) if path.is_file() and zipfile.is_zipfile(path) else None
        self._root = path.resolve()
        names = (
            self._zip.namelist()
            if self._zip
            else [str(each.relative_to(path)) for each in path.rglob("*manifest.json")]
        )
        manifests = sorted((name for name in names if PurePosixPath(name).name == MANIFEST), key=len)
        if not manifests:
            raise UsageError(f"{path} has no {MANIFEST}. Give the folder or zip that `document_exporter` wrote.")
        self._prefix = manifests[0].removesuffix(MANIFEST)
        self.problems: list[str] = []
        self._records: dict[str, dict[Any, Record]] = defaultdict(dict)
        for name in [manifests[0], *sorted(name for name in names if name.endswith(f"-{MANIFEST}"))]:
            self._read(name.removeprefix(self._prefix))

    def open(self, name: str) -> IO[bytes]:
        """A file of the export. Neither a name nor a link may lead out of it."""
        path = (self._root / self._prefix / name.replace("\0", "")).resolve()
        if not path.is_relative_to(self._root):
            raise BadFile("its path leads out of the export.")
        try:
            if self._zip:
                return self._zip.open(self._prefix + name)
            if path.is_file():
                return path.open("rb")
        except KeyError:
            pass
        raise BadFile("its file is missing from the export.")

    def size_of(self, name: str) -> int:
        """The size of a file that `open` has accepted."""
        if self._zip:
            return self._zip.getinfo(self._prefix + name).file_size
        return (self._root / self._prefix / name.replace("\0", "")).stat().st_size

    def _read(self, name: str) -> None:
        try:
            with self.open(name) as file:
                for record in json.load(file):
                    self._records[record["model"]][record["pk"]] = record
        except (ValueError, TypeError, KeyError, BadFile, zipfile.BadZipFile) as error:
            if name == MANIFEST:
                raise UsageError(f"{name} is damaged ({error}). Export again.") from None
            self.problems.append(f"{name}: this manifest is damaged.")

    def entries(self) -> Iterator[Entry]:
        """Oldest first. A later version of a document comes with the details of its first."""
        documents, extras = self._records["documents.document"], self._extras()
        for key, record in documents.items():
            own = record["fields"]
            root = documents.get(own.get("root_document"), record)
            fields, file = root["fields"], str(record.get("__exported_file_name__", ""))
            details = {
                "title": fields.get("title"),
                "sender": self._name("correspondent", fields.get("correspondent")),
                "kind": self._name("documenttype", fields.get("document_type")),
                "date": _day(fields.get("created")),
                "labels": list(filter(None, (self._name("tag", tag) for tag in fields.get("tags") or []))),
            }
            serial = fields.get("archive_serial_number")
            imported = {} if serial is None else {"Archive serial number": str(serial)}
            imported |= extras[root["pk"]]
            about = {
                "name": own.get("original_filename") or PurePosixPath(file).name,
                "details": {name: value for name, value in details.items() if value},
                "imported": imported,
                "text": own.get("content") or "",
                "checksum": own.get("checksum") or "",
            }
            yield Entry(fields.get("title") or f"document {key}", file, about, bool(fields.get("deleted_at")))

    def _name(self, model: str, key: Any) -> str | None:
        record = self._records[f"documents.{model}"].get(key)
        return str(record["fields"]["name"]) if record else None

    def _undeleted(self, model: str) -> list[Record]:
        """An export also holds the notes and fields that were deleted."""
        records = self._records[f"documents.{model}"].values()
        return [record["fields"] for record in records if not record["fields"].get("deleted_at")]

    def _extras(self) -> dict[Any, dict[str, str]]:
        """Each document's notes and custom fields."""
        extras: dict[Any, dict[str, str]] = defaultdict(dict)
        for fields in self._undeleted("note"):
            own = extras[fields.get("document")]
            own["Notes"] = "\n".join(filter(None, (own.get("Notes"), fields.get("note"))))
        for fields in self._undeleted("customfieldinstance"):
            field = self._records["documents.customfield"].get(fields.get("field"), {}).get("fields", {})
            values = [value for name, value in fields.items() if name.startswith("value_") and value not in (None, "")]
            if values:
                extras[fields.get("document")][field.get("name", "Custom field")] = _shown(field, values[0])
        return extras


def _shown(field: Record, value: Any) -> str:
    """A choice is stored as its option's id, or in early versions as its position."""
    for position, option in enumerate((field.get("extra_data") or {}).get("select_options") or []):
        if isinstance(option, dict) and option.get("id") == value:
            return str(option.get("label"))
        if isinstance(option, str) and position == value:
            return option
    return str(value)


def _day(created: Any) -> str | None:
    """Earlier versions kept a time in UTC, which stands for the day here."""
    try:
        moment = datetime.datetime.fromisoformat(created)
        return (moment.astimezone() if moment.tzinfo else moment).date().isoformat()
    except (TypeError, ValueError, OverflowError):
        return None
