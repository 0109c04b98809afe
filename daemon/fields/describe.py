"""A document's fields: by rules, and from a text model whose every claim must be found on the page."""

import re
from decimal import Decimal
from typing import Any, Protocol, TypeVar

from pydantic_core import from_json

from scanward.daemon.basics.text import has_digit, one_line, searchable
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.amounts import FoundAmount, best_total, find_amounts, parse_amount
from scanward.daemon.fields.dates import FoundDate, best_date, find_dates
from scanward.daemon.fields.heading import heading_of
from scanward.daemon.fields.rows import Row, rows_of, words_of
from scanward.daemon.fields.vocabulary import KINDS
from scanward.daemon.records.document import Citation, Fields
from scanward.daemon.records.geometry import centre, contains
from scanward.daemon.records.view import PageView
from scanward.daemon.vision.formats import unwrap

_MAX_TAGS, _MAX_TAG_CHARACTERS = 5, 24
_MAX_CHARACTERS = {"title": 80, "sender": 80, "date": 30, "total": 30, "summary": 200, "kind": 20}
# The share of a title's and of a summary's longer words that must be on the page.
_TITLE_ON_PAGE, _SUMMARY_ON_PAGE = 0.5, 0.4
_LEAST_NAME_LETTERS, _MAX_NAME_WORDS = 3, 16


class _Cited(Protocol):
    @property
    def evidence(self) -> Citation: ...


_Found = TypeVar("_Found", bound=_Cited)


def describe(pages: list[PageView], order: DateOrder | None, claims: Fields | None = None) -> Fields:
    """The fields by rules, with those of the text model's `claims` that the pages bear out in their place."""
    rows = rows_of(pages)
    heading = heading_of(rows)
    fields = Fields(title=heading.title, kind=heading.kind)
    _set(fields, best_date(find_dates(rows, order)), best_total(find_amounts(rows)), heading.sender)
    if claims:
        _apply(claims, fields, rows, order)
    return fields


def claims_in(answer: str, pages: list[PageView], order: DateOrder | None) -> Fields:
    """What the pages bear out of the text model's answer, and where it stands. The rest is not kept."""
    data, kept = _parsed(answer), Fields()
    if isinstance(data.get("total"), float):
        data["total"] = f"{data['total']:.2f}"
    claims = Fields()
    for key, most in _MAX_CHARACTERS.items():
        if isinstance(data.get(key), (str, int)):
            setattr(claims, key, one_line(str(data[key]))[:most])
    tags = data["tags"] if isinstance(data.get("tags"), list) else []
    claims.tags = [one_line(tag).lower()[:_MAX_TAG_CHARACTERS] for tag in tags if isinstance(tag, str)]
    _apply(claims, kept, rows_of(pages), order)
    return kept


def _apply(claims: Fields, fields: Fields, rows: list[Row], order: DateOrder | None) -> None:
    """If the owner has corrected a claimed date or total, what now stands at its place counts."""
    dates = [each for each in find_dates(rows, order) if each.value and each.score >= 0]
    same_dates = [each for each in dates if claims.date in (each.value, each.evidence.text)]
    amounts = sorted((each for each in find_amounts(rows) if each.score >= 0), key=lambda each: -each.score)
    same_amounts = [each for each in amounts if Decimal(each.value) == parse_amount(claims.total or "")]
    date = _at_place(dates, claims.evidence.get("date")) or next(iter(same_dates), None)
    total = _at_place(amounts, claims.evidence.get("total")) or next(iter(same_amounts), None)
    _set(fields, date, total, _find(rows, claims.sender or ""))
    on_page = set(searchable(" ".join(row.text for row in rows)).split())
    if _is_grounded(claims.title or "", on_page, _TITLE_ON_PAGE):
        fields.title = claims.title
    if _is_grounded(claims.summary or "", on_page, _SUMMARY_ON_PAGE):
        fields.summary = claims.summary
    if claims.kind in KINDS:
        fields.kind = claims.kind
    fields.tags = list(dict.fromkeys(tag for tag in claims.tags if _is_grounded(tag, on_page, 0)))[:_MAX_TAGS]


def _at_place(found: list[_Found], place: Citation | None) -> _Found | None:
    for each in found:
        if place and each.evidence.page == place.page and contains(place.box, centre(each.evidence.box)):
            return each
    return None


def _set(fields: Fields, date: FoundDate | None, total: FoundAmount | None, sender: Citation | None) -> None:
    if date:
        fields.date, fields.evidence["date"] = date.value, date.evidence
    if total:
        fields.total, fields.currency, fields.evidence["total"] = total.value, total.currency, total.evidence
    if sender:
        fields.sender, fields.evidence["sender"] = sender.text, sender


def _parsed(answer: str) -> dict[str, Any]:
    text = unwrap(answer)
    try:
        data = from_json(text[text.find("{") : text.rfind("}") + 1 or None], allow_partial=True, allow_inf_nan=False)
    except ValueError:
        return {}
    return data if isinstance(data, dict) else {}


def _find(rows: list[Row], name: str) -> Citation | None:
    """The name as the page spells it."""
    wanted = words_of(name)
    if sum(char.isalpha() for char in wanted) < _LEAST_NAME_LETTERS:
        return None
    for row in (row for row in rows if wanted in words_of(row.text)):
        for at, (start, _, _) in enumerate(row.words):
            for _, end, _ in row.words[at : at + _MAX_NAME_WORDS]:
                if words_of(row.text[start:end]) == wanted:
                    found = row.evidence(start, end)
                    return Citation(found.page, found.box, found.text.strip(" ,:;-"))
    return None


def _is_grounded(text: str, on_page: set[str], share: float) -> bool:
    """Every number and name is on the page, and so is a share of the other words."""
    words = searchable(text).split()
    names = searchable(" ".join(re.findall(r"(?<=[a-z,] )[A-Z]\w+", text))).split() if not text.istitle() else []
    if not words or any(word not in on_page for word in [*filter(has_digit, words), *names]):
        return False
    telling = [word for word in words if len(word) > 3] or words
    return sum(word in on_page for word in telling) >= share * len(telling)
