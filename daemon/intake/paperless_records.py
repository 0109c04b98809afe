"""What the records of a paperless-ngx export mean to Scanward."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from scanward.daemon.intake.paperless import Export, Record
from scanward.daemon.intake.paperless_days import Zone
from scanward.daemon.model.settings import FieldType, OwnField, Rule

# What Scanward reads as it is. For any other file, the PDF that paperless-ngx made of it gives the pages.
_HAS_PAGES = re.compile(r"\.(?:pdf|tiff?|jpe?g|png|hei[cf]|avif|webp|gif|bmp)$", re.IGNORECASE)
# paperless-ngx's numbers for its ways of matching.
_ANY, _ALL, _EXACT = 1, 2, 3
_NOT_TAKEN = {4: "a regular expression", 5: "fuzzy matching"}
_TYPES: dict[str, FieldType] = {"date": "date", "monetary": "amount"}


@dataclass(frozen=True)
class Entry:
    """One document. `files` are its own within the export, and `about` what Scanward's import takes."""

    title: str
    files: list[str]
    about: dict[str, Any]
    is_in_trash: bool


class Records:
    """An export's documents, rules and custom fields."""

    def __init__(self, export: Export) -> None:
        self._export = export
        models = ("tag", "correspondent", "documenttype", "storagepath", "customfield")
        self._named = {model: export.fields_of(f"documents.{model}") for model in models}
        self._zone = Zone(record["fields"].get("created") for record in export.documents().values())
        self._users = {
            key: str(fields.get("username")).lower() for key, fields in export.fields_of("auth.user").items()
        }

    def entries(self) -> Iterator[Entry]:
        """A document has the pages of its latest version, and keeps the files of the others."""
        documents, notes, values = self._export.documents(), self._of_each("note"), self._of_each("customfieldinstance")
        versions = defaultdict(list)
        for key, record in sorted(documents.items()):
            root = record["fields"].get("root_document")
            if root not in documents or not record["fields"].get("deleted_at"):
                versions[root if root in documents else key].append(record)
        for key, own in versions.items():
            fields = documents[key]["fields"]
            about = self._about(fields, notes[key], values[key]) | _files_of(own[::-1])
            about["key"] = f"{key} {fields.get('added')}"
            files = about.pop("files")
            yield Entry(fields.get("title") or f"document {key}", files, about, bool(fields.get("deleted_at")))

    def _of_each(self, model: str) -> dict[Any, list[Record]]:
        found = defaultdict(list)
        for fields in self._export.fields_of(f"documents.{model}").values():
            found[fields.get("document")].append(fields)
        return found

    def _about(self, fields: Record, notes: list[Record], values: list[Record]) -> dict[str, Any]:
        details = {
            "title": fields.get("title"),
            "sender": self._name("correspondent", fields.get("correspondent")),
            "kind": self._name("documenttype", fields.get("document_type")),
            "date": self._zone.day_of(fields.get("created")),
            "labels": [name for tag in fields.get("tags") or [] for name in self._with_parents(tag)],
        }
        custom = {
            "Archive serial number": fields.get("archive_serial_number"),
            "Storage path": self._name("storagepath", fields.get("storage_path")),
        }
        for each in values:
            field = self._named["customfield"].get(each.get("field"), {})
            given = [value for name, value in each.items() if name.startswith("value_") and value not in (None, "")]
            custom[field.get("name", "Custom field")] = _shown(field, given[0]) if given else None
        return {
            "details": {name: value for name, value in details.items() if value},
            "custom": {name: str(value) for name, value in custom.items() if value is not None},
            "notes": [
                {
                    "text": each["note"],
                    "author": self._users.get(each.get("user")),
                    "created": _time(each.get("created")),
                }
                for each in notes
                if each.get("note")
            ],
            "owner": self._users.get(fields.get("owner")),
            "added": _time(fields.get("added")),
        }

    def _name(self, model: str, key: Any) -> str | None:
        return str(self._named[model][key]["name"]) if key in self._named[model] else None

    def _with_parents(self, tag: Any) -> list[str]:
        tags, names = self._named["tag"], dict[Any, str]()
        while tag in tags and tag not in names:
            names[tag], tag = str(tags[tag]["name"]), tags[tag].get("tn_parent") or tags[tag].get("parent")
        return list(names.values())

    def own_fields(self) -> list[OwnField]:
        """The custom fields that are dates or amounts."""
        fields = self._named["customfield"].values()
        return [OwnField(each["name"], _TYPES[each["data_type"]]) for each in fields if each.get("data_type") in _TYPES]

    def rules(self) -> Iterator[Rule | str]:
        """Each matching rule, or the reason why it cannot be one here."""
        for model in ("tag", "correspondent", "documenttype"):
            for key, fields in self._named[model].items():
                name, way, match = str(fields["name"]), fields.get("matching_algorithm"), str(fields.get("match") or "")
                if match.strip() and way in _NOT_TAKEN:
                    yield f"The rule for {name} uses {_NOT_TAKEN[way]}. Write it as a search, with `scanward rule add`."
                elif match.strip() and way in (_ANY, _ALL, _EXACT):
                    yield Rule(
                        _query(match, way),
                        labels=self._with_parents(key) if model == "tag" else [],
                        kind=name if model == "documenttype" else None,
                        sender=name if model == "correspondent" else None,
                    )


def _query(match: str, way: int) -> str:
    """Its words are whole ones, and quotes make a phrase."""
    words = (
        [match.replace('"', " ")]
        if way == _EXACT
        else ["".join(each) for each in re.findall(r'"([^"]+)"|([^\s"]+)', match)]
    )
    return (" OR " if way == _ANY else " ").join(f'"{word}"' for word in words)


def _files_of(latest_first: list[Record]) -> dict[str, Any]:
    files = [str(each.get("__exported_file_name__", "")) for each in latest_first]
    names = [
        each["fields"].get("original_filename") or PurePosixPath(file).name
        for each, file in zip(latest_first, files, strict=True)
    ]
    fields, as_pdf = latest_first[0]["fields"], latest_first[0].get("__exported_archive_name__")
    about = {"name": names[0], "text": fields.get("content") or ""}
    if as_pdf and not _HAS_PAGES.search(files[0]):
        return about | {"files": [as_pdf, *files], "kept": names, "checksum": fields.get("archive_checksum") or ""}
    return about | {"files": files, "kept": names[1:], "checksum": fields.get("checksum") or ""}


def _shown(field: Record, value: Any) -> str:
    """A choice is stored as its option's id, or in early versions as its position."""
    for position, option in enumerate((field.get("extra_data") or {}).get("select_options") or []):
        if isinstance(option, dict) and option.get("id") == value:
            return str(option.get("label"))
        if isinstance(option, str) and position == value:
            return option
    return str(value)


def _time(given: Any) -> str | None:
    try:
        return datetime.datetime.fromisoformat(given).astimezone(datetime.UTC).isoformat(timespec="milliseconds")
    except (TypeError, ValueError, OverflowError):
        return None
