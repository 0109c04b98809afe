"""A document's fields: by rules, or by a text model whose every claim must be found on the page."""

import re
from decimal import Decimal
from typing import Any

from pydantic_core import from_json

from scanward.daemon.config import DateOrder
from scanward.daemon.filing.amounts import FoundAmount, best_total, find_amounts, parse_amount
from scanward.daemon.filing.dates import FoundDate, best_date, find_dates
from scanward.daemon.filing.heading import heading_of
from scanward.daemon.filing.rows import Row, rows_of, words_of
from scanward.daemon.filing.vocabulary import KINDS
from scanward.daemon.query import searchable
from scanward.daemon.reading.formats import unwrap
from scanward.daemon.records import Evidence, Fields, Page
from scanward.daemon.text import has_digit, one_line

_MAX_TAGS = 5


def describe_by_rules(pages: list[Page], order: DateOrder | None) -> Fields:
    rows = rows_of(pages)
    heading = heading_of(rows)
    fields = Fields(title=heading.title, kind=heading.kind)
    _set(fields, best_date(find_dates(rows, order)), best_total(find_amounts(rows)), heading.sender)
    return fields


def describe_by_model(pages: list[Page], order: DateOrder | None, answer: str) -> Fields:
    """Where the model says nothing, or nothing that the page bears out, the rules' finding stands."""
    fields, rows, claims = describe_by_rules(pages, order), rows_of(pages), _claims(answer)

    def claim(key: str, most: int) -> str:
        value = claims.get(key)
        return one_line(str(value))[:most] if isinstance(value, (str, int, float)) else ""

    dates = [each for each in find_dates(rows, order) if each.value and each.score >= 0]
    date = next((each for each in dates if claim("date", 30) in (each.value, each.evidence.text)), None)
    amount = parse_amount(f"{claims['total']:.2f}" if isinstance(claims.get("total"), float) else claim("total", 30))
    totals = [each for each in find_amounts(rows) if Decimal(each.value) == amount and each.score >= 0]
    _set(fields, date, max(totals, key=lambda each: each.score, default=None), _find(rows, claim("sender", 80)))
    on_page = set(searchable(" ".join(row.text for row in rows)).split())
    fields.title = title if _is_grounded(title := claim("title", 80), on_page, 0.5) else fields.title
    fields.summary = summary if _is_grounded(summary := claim("summary", 200), on_page, 0.4) else None
    fields.kind = kind if (kind := claim("kind", 20)) in KINDS else fields.kind
    tags = claims["tags"] if isinstance(claims.get("tags"), list) else []
    tags = [one_line(tag).lower()[:24] for tag in tags if isinstance(tag, str)]
    fields.tags = list(dict.fromkeys(tag for tag in tags if _is_grounded(tag, on_page, 0)))[:_MAX_TAGS]
    return fields


def _set(fields: Fields, date: FoundDate | None, total: FoundAmount | None, sender: Evidence | None) -> None:
    if date:
        fields.date, fields.evidence["date"] = date.value, date.evidence
    if total:
        fields.total, fields.currency, fields.evidence["total"] = total.value, total.currency, total.evidence
    if sender:
        fields.sender, fields.evidence["sender"] = sender.text, sender


def _claims(answer: str) -> dict[str, Any]:
    text = unwrap(answer)
    try:
        data = from_json(text[text.find("{") : text.rfind("}") + 1 or None], allow_partial=True, allow_inf_nan=False)
    except ValueError:
        return {}
    return data if isinstance(data, dict) else {}


def _find(rows: list[Row], name: str) -> Evidence | None:
    """The name as the page spells it."""
    wanted = words_of(name)
    if sum(char.isalpha() for char in wanted) < 3:
        return None
    for row in rows:
        for at, (start, *_) in enumerate(row.words if wanted in words_of(row.text) else []):
            for _, end, _ in row.words[at : at + 16]:
                if words_of(row.text[start:end]) == wanted:
                    found = row.evidence(start, end)
                    return Evidence(found.page, found.box, found.text.strip(" ,:;-"))
    return None


def _is_grounded(text: str, on_page: set[str], share: float) -> bool:
    """Every number and name is on the page, and so is a share of the other words."""
    words = searchable(text).split()
    names = searchable(" ".join(re.findall(r"(?<=[a-z,] )[A-Z]\w+", text))).split() if not text.istitle() else []
    if not words or any(word not in on_page for word in [*filter(has_digit, words), *names]):
        return False
    telling = [word for word in words if len(word) > 3] or words
    return sum(word in on_page for word in telling) >= share * len(telling)
