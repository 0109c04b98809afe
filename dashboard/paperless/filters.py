"""paperless-ngx's filters and orders. Each is put to the service as a listing, or else tested on each document."""

import operator
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import BadValue, NotFound
from scanward.daemon.service import questions
from scanward.daemon.service.listing import Listing, Parameters, flag
from scanward.daemon.service.vocabulary import FILTERS, Vocabulary
from scanward.dashboard.paperless.names import INBOX
from scanward.dashboard.paperless.translation import Translation, day_of, local_day, modified_of, title_of, type_of

_WITHOUT_EFFECT = ("page", "page_size", "ordering", "truncate_content", "fields", "full_perms", "format")
_WORDS = ("query", "search", "text", "title_content", "content__icontains")
# The orders that the service has whole, and whether it gives each from the largest down.
_SORTS = {"created": ("date", True), "added": ("fed", False), "id": ("received", True), "score": ("date", True)}
_SORTS |= {"correspondent__name": ("sender", False), "archive_serial_number": ("received", True)}
_KEYS: dict[str, Callable[[Document], Any]] = {
    "title": lambda document: title_of(document).casefold(),
    "created": day_of,
    "score": day_of,
    "added": lambda document: document.arrival.received,
    "id": lambda document: document.id,
    "archive_serial_number": lambda document: document.id,
    "correspondent__name": lambda document: (document.fields.sender or "").casefold(),
    "storage_path__name": lambda _: "",
    "modified": modified_of,
    "document_type__name": lambda document: document.fields.kind or "",
    "page_count": lambda document: document.progress.page_count,
    "num_notes": lambda document: len(document.owner.comments),
    "owner": lambda document: document.owner.user or "",
}
_TEXTS: dict[str, Callable[[Document], str]] = {
    "title__icontains": title_of,
    "title_search": title_of,
    "original_filename__icontains": lambda document: document.name,
    "mime_type": lambda document: type_of(document.files.original),
}
_TIMES: dict[str, Callable[[Document], str]] = {
    "added": lambda document: document.arrival.received,
    "modified": modified_of,
}
_BY_ID = re.compile(
    r"(correspondent|document_type|tags|owner|storage_path|archive_serial_number)__(id(?:__\w+)?|isnull)"
)
_BY_TIME = re.compile(r"(created|added|modified)(__date)?__(gte?|lte?)")
_COMPARISONS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
# As in "created:[-1 month to now]".
_LATELY = re.compile(r",?\b(created|added|modified):\[-(\d{1,3}) (day|week|month|year)s? to now\]")
# As in "created:[2025 to 2026-03]". Either end may be left out.
_RANGE_OF_DAYS = re.compile(r"\bcreated:\[(\d[\d-]*)? ?to ?(\d[\d-]*)?(?:now)?\]", re.IGNORECASE)
_IN_THE_TITLE = re.compile(r'(-?)(?<!OR )\btitle:(?:"([^"]*)"|(\S+))(?!\S| OR )')
_OPERATOR = re.compile(r'"[^"]*"|\b(?:AND|NOT) ')
_OPERATORS = {"AND ": "", "NOT ": "-"}
_FIELD = re.compile(r'"[^"]*"|\b([a-z_]+):(?=\S)')
_PREFIXES = {
    "tag": "label:",
    "correspondent": "sender:",
    "type": "kind:",
    "created": "date:",
    "content": "",
    "notes": "",
}
_PREFIXES["document_type"] = "kind:"
_FIELDS_NOT_SEARCHED = (
    "title",
    "added",
    "modified",
    "asn",
    "path",
    "storage_path",
    "owner",
    "checksum",
    "custom_fields",
)
_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}


class Selector:
    """Finds the ids of the documents that a query string asks for."""

    def __init__(self, translation: Translation) -> None:
        self._to, self._service = translation, translation.service
        self._left: set[int] = set()

    async def ids(self, parameters: Parameters, ordering: str) -> list[int]:
        keys = [key.strip() for key in ordering.split(",") if key.strip()] or ["-created"]
        for key in keys:
            if key.removeprefix("-") not in _KEYS:
                raise BadValue("ordering", f"Scanward cannot sort by {key.removeprefix('-')}.")
        sort, comes_descending = _SORTS.get(keys[0].removeprefix("-"), ("fed", False))
        ordered = self._listed(sort=sort)
        self._left = set(ordered)
        for name, value in parameters:
            if name == "more_like_id":
                ordered = [each["id"] for each in await questions.similar(self._service, _numbers(name, value)[0])]
                keys = []
            elif value and name not in _WITHOUT_EFFECT:
                self._left &= self._passing(name, value)
        found = [id for id in ordered if id in self._left]
        if keys and keys[0].startswith("-") != comes_descending:
            found.reverse()
        is_in_order = not keys or (len(keys) == 1 and keys[0].removeprefix("-") in _SORTS)
        return found if is_in_order else self._sorted(found, keys)

    def _sorted(self, ids: list[int], keys: list[str]) -> list[int]:
        """Sort by the last key first, since a sort keeps the order of what it takes for equal."""
        measures = [_KEYS[key.removeprefix("-")] for key in keys]
        values = {}
        for document in map(self._service.document, ids):
            values[document.id] = [measure(document) for measure in measures]
        for at in reversed(range(len(keys))):
            ids.sort(key=lambda id: values[id][at], reverse=keys[at].startswith("-"))
        return ids

    def _listed(self, **parameters: str) -> list[int]:
        return questions.every_id(self._service, Listing.parse(parameters.items(), self._service.date_order))

    def _where(self, test: Callable[[Document], object]) -> set[int]:
        return {id for id in self._left if test(self._service.document(id))}

    def _passing(self, name: str, value: str) -> set[int]:
        if name in _WORDS:
            return self._found_by(value)
        if name in _TEXTS:
            return self._where(lambda document: value.casefold() in _TEXTS[name](document).casefold())
        if name in ("id", "id__in"):
            return set(_numbers(name, value))
        if name == "is_in_inbox":
            return self._either(name, value, set(self._listed(review="1")))
        if name == "is_tagged":
            return self._either(name, value, self._having_any("tags"))
        if asked := _BY_TIME.fullmatch(name):
            return self._by_time(asked[1], _COMPARISONS[asked[3]], value, by_day=bool(asked[2]))
        if asked := _BY_ID.fullmatch(name):
            return self._by_id(name, asked[1], asked[2], value)
        raise BadValue(name, f"Scanward has no filter {name}.")

    def _found_by(self, query: str) -> set[int]:
        words = _OPERATOR.sub(lambda found: _OPERATORS.get(found[0], found[0]), _LATELY.sub("", query))
        words = _RANGE_OF_DAYS.sub(lambda span: f"created:{span[1] or ''}..{span[2] or ''}", words)
        titles = _IN_THE_TITLE.findall(words)
        words = _FIELD.sub(_in_our_words, _IN_THE_TITLE.sub("", words))
        found = set(self._listed(q=words.strip(", ")))
        for minus, quoted, word in titles:
            holding = self._passing("title__icontains", quoted or word.strip("*"))
            found = found - holding if minus else found & holding
        for field, count, unit in _LATELY.findall(query):
            start = date.today() - timedelta(int(count) * _DAYS[unit])
            found &= self._by_time(field, operator.ge, start.isoformat(), by_day=True)
        return found

    def _either(self, name: str, value: str, if_true: set[int]) -> set[int]:
        return if_true if flag([(name, value)], name) else self._left - if_true

    def _by_time(self, field: str, holds: Callable[[Any, Any], bool], value: str, *, by_day: bool) -> set[int]:
        try:
            limit = datetime.fromisoformat(value.replace(" ", "+"))
        except ValueError:
            raise BadValue(field, "a date should be as in 2026-03-12.") from None
        if field == "created":
            return self._where(lambda document: holds(day_of(document), local_day(limit)))
        measure = local_day if by_day else lambda moment: moment.astimezone(UTC)
        return self._where(lambda each: holds(measure(datetime.fromisoformat(_TIMES[field](each))), measure(limit)))

    def _by_id(self, name: str, field: str, test: str, value: str) -> set[int]:
        if test == "isnull":
            return self._either(name, value, self._left - self._having_any(field))
        each = [self._having(field, id) for id in _numbers(name, value)]
        match test:
            case "id" | "id__in":
                return set().union(*each)
            case "id__all":
                return set.intersection(*each)
            case "id__none":
                return self._left.difference(*each)
        raise BadValue(name, f"Scanward has no filter {name}.")

    def _vocabulary(self, field: str) -> Vocabulary | None:
        return {"correspondent": self._to.senders, "document_type": self._to.kinds, "tags": self._to.labels}.get(field)

    def _having(self, field: str, id: int) -> set[int]:
        if (field, id) == ("tags", INBOX):
            return set(self._listed(review="1"))
        if field == "owner":
            return self._where(lambda document: self._to.users.get(document.owner.user) == id)
        with suppress(NotFound):
            if names := self._vocabulary(field):
                return set(self._listed(**{FILTERS[names.group]: names.get(id).name}))
        return set()

    def _having_any(self, field: str) -> set[int]:
        return self._where(lambda document: self._to.document(document)[field])


def _in_our_words(found: re.Match[str]) -> str:
    """Turn a field of paperless-ngx's search into ours. One that has none is refused, or it would find nothing."""
    if found[1] in _FIELDS_NOT_SEARCHED:
        raise BadValue("query", f"Scanward cannot search with {found[1]}: in this way.")
    return _PREFIXES.get(found[1], found[0])


def _numbers(name: str, value: str) -> list[int]:
    if not re.fullmatch(r"[0-9]{1,18}(,[0-9]{1,18})*", value):
        raise BadValue(name, "it should be ids with commas between them.")
    return list(map(int, value.split(",")))
