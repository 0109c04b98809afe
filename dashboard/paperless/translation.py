"""A document in paperless-ngx's words, and back."""

import mimetypes
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from aiohttp import web

from scanward.daemon.export.public_json import Json
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import BadValue, NotFound
from scanward.daemon.service import accounts, showing
from scanward.daemon.service.vocabulary import Vocabulary
from scanward.dashboard.api.request import service_of
from scanward.dashboard.paperless import wire
from scanward.dashboard.paperless.names import INBOX, NO_PERMISSIONS

# From these versions on, a note names its user in full, and `created` is a day.
_USERS_IN_NOTES, _CREATED_IS_A_DAY = 8, 9
_TRUNCATED_CHARACTERS = 550


def title_of(document: Document) -> str:
    """A document has one there, always."""
    return document.fields.title or PurePosixPath(document.name).stem


def day_of(document: Document) -> str:
    """Its date, or else the day it came."""
    return document.fields.date or document.arrival.received[:10]


def modified_of(document: Document) -> str:
    """When the owner last changed it."""
    return max(document.owner.edited, document.arrival.received)


def type_of(path: str) -> str:
    """A file's media type."""
    return mimetypes.guess_type(path)[0] or "application/octet-stream"


def local_day(moment: datetime) -> str:
    """Clients send a day as its midnight: in their own zone, or turned into UTC."""
    is_midnight = moment.time() == moment.time().min
    return (moment.astimezone() if moment.tzinfo and not is_midnight else moment).date().isoformat()


class Translation:
    """For one request."""

    def __init__(self, request: web.Request) -> None:
        self.service, self._version = service_of(request), wire.version_of(request)
        self.senders, self.kinds = Vocabulary(self.service, "senders"), Vocabulary(self.service, "kinds")
        self.labels = Vocabulary(self.service, "labels")
        self.users: dict[str | None, int] = {each["name"]: each["id"] for each in accounts.listed(self.service)}

    def document(self, document: Document, content: str = "") -> Json:
        fields, day = document.fields, day_of(document)
        midnight = datetime.fromisoformat(day).astimezone().isoformat()
        tags = filter(None, map(self.labels.id_of, document.owner.labels))
        return {
            "id": document.id,
            "title": title_of(document),
            "content": content,
            "correspondent": self.senders.id_of(fields.sender),
            "document_type": self.kinds.id_of(fields.kind),
            "tags": [*tags, *[INBOX] * document.needs_owner],
            "created": day if self._version >= _CREATED_IS_A_DAY else midnight,
            "created_date": day,
            "added": document.arrival.received,
            "modified": modified_of(document),
            "deleted_at": document.owner.deleted,
            "original_file_name": document.name,
            "archived_file_name": document.files.pdf and PurePosixPath(document.files.pdf).name,
            "mime_type": type_of(document.files.original),
            "page_count": document.progress.page_count,
            "owner": self.users.get(document.owner.user),
            "notes": self.notes(document, is_nested=self._version >= _USERS_IN_NOTES),
            "permissions": NO_PERMISSIONS,
            "user_can_change": True,
            "is_shared_by_requester": False,
            "storage_path": None,
            "archive_serial_number": None,
            "custom_fields": [],
        }

    def content(self, id: int, *, is_truncated: bool = False) -> str:
        texts = []
        for page in showing.pages(self.service, id):
            texts.append(page.plain)
            if is_truncated and sum(map(len, texts)) >= _TRUNCATED_CHARACTERS:
                break
        return "\n\n".join(texts)[: _TRUNCATED_CHARACTERS if is_truncated else None]

    def notes(self, document: Document, *, is_nested: bool = True) -> list[Json]:
        found = []
        for each in document.owner.comments:
            id = self.users.get(each.author, 0)
            user = {"id": id, "username": each.author or "", "first_name": "", "last_name": ""}
            whose = {"user": user} if is_nested else {"user": id, "document": document.id}
            found.append({"id": each.id, "note": each.text, "created": each.created} | whose)
        return found

    def details(self, given: Json) -> Json:
        """Scanward's details, for those of paperless-ngx's that it has."""
        details: Json = {}
        for key, value in given.items():
            try:
                details |= self._detail(key, value)
            except NotFound as error:
                raise BadValue(key, str(error)) from None
        return details

    def _detail(self, key: str, value: Any) -> Json:
        match key:
            case "title":
                return {"title": value}
            case "created" | "created_date":
                return {"date": value and local_day(value)}
            case "correspondent":
                return {"sender": None if value is None else self.senders.get(value).name}
            case "document_type":
                return {"kind": None if value is None else self.kinds.get(value).name}
            case "tags":
                return {"labels": [self.labels.get(id).name for id in value if id != INBOX]}
            case "owner" if value is None or value in self.users.values():
                return {"owner": next((name for name, id in self.users.items() if id == value), None)}
        raise wire.cannot_keep(key)
