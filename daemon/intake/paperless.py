"""Reading what paperless-ngx's `document_exporter` wrote: a folder or a zip, with one manifest or split ones."""

import json
import re
import zipfile
from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import IO, Any

from scanward.daemon.model.errors import BadFile, UsageError

MANIFEST = "manifest.json"
EXPORT_ADVICE = "Move it out of the inbox, and run `scanward import paperless` on it."
_HEAD_BYTES = 100

Record = dict[str, Any]


def is_a_manifest(path: Path) -> bool:
    """Whether a file starts as an export's manifest does."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.match(rb'\s*\[\s*\{\s*"model"', file.read(_HEAD_BYTES)))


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
        self._read(MANIFEST)
        # Beside a manifest that holds the documents itself, split ones are left over from an earlier export.
        for name in [] if self._records["documents.document"] else sorted(names):
            if name.endswith(f"-{MANIFEST}"):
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
                records = json.load(file)
            if name == MANIFEST or not self._is_stale(records):
                for record in records:
                    self._records[record["model"]][record["pk"]] = record
        except (ValueError, TypeError, KeyError, BadFile, zipfile.BadZipFile) as error:
            if name == MANIFEST:
                raise UsageError(f"{name} is damaged ({error}). Export again.") from None
            self.problems.append(f"{name}: this manifest is damaged.")

    def _is_stale(self, records: list[Record]) -> bool:
        """A document that was renamed between two exports has two split manifests. The later one counts."""
        documents = self._records["documents.document"]
        own = (each for each in records if each["model"] == "documents.document" and each["pk"] in documents)
        return any(
            str(each["fields"].get("modified")) < str(documents[each["pk"]]["fields"].get("modified")) for each in own
        )

    def fields_of(self, model: str) -> dict[Any, Record]:
        """The fields of the records of a model, such as "documents.tag", by key. Deleted ones are left out."""
        return {
            key: each["fields"] for key, each in self._records[model].items() if not each["fields"].get("deleted_at")
        }

    def documents(self) -> dict[Any, Record]:
        """Whole records by key, those of versions and of the trash too."""
        return self._records["documents.document"]
