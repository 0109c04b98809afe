"""A text model's fields. Each must be found on the page, and none takes the place of one that the rules found."""

import re
from typing import Any

from pydantic_core import from_json

from scanward.daemon.basics.names import sender_key
from scanward.daemon.basics.text import has_digit, one_line, searchable
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.amounts import FoundAmount, currency_of
from scanward.daemon.fields.dates import FoundDate
from scanward.daemon.fields.findings import Findings, Found, cite
from scanward.daemon.fields.identifiers import FoundIban
from scanward.daemon.fields.vocabulary import KINDS
from scanward.daemon.model.document import Citation, Fields
from scanward.daemon.model.geometry import centre, contains
from scanward.daemon.model.view import PageView
from scanward.daemon.ocr.model.formats import unwrap

_CITED = ("sender", "date", "due_date", "total", "reference", "iban")
_MAX_TAGS, _MAX_TAG_CHARACTERS = 5, 24
_MAX_CHARACTERS = dict.fromkeys(_CITED, 80) | {"title": 80, "summary": 200, "kind": 20}
# The share of a title's and of a summary's longer words that must be on the page.
_TITLE_ON_PAGE, _SUMMARY_ON_PAGE = 0.5, 0.4
# Words of up to this many letters are on any page, and prove nothing.
_SHORT_WORD = 3
_NAME_IN_A_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Z]\w+")


def claims_in(answer: str, pages: list[PageView], order: DateOrder | None) -> Fields:
    """What the pages bear out of the text model's answer, and where it stands. The rest is not kept."""
    kept = Fields()
    fill_from_claims(kept, _as_fields(_parsed(answer)), Findings(pages, order), owner=[])
    return kept


def _as_fields(data: dict[str, Any]) -> Fields:
    """The answer's values, cut to length and not yet checked against the pages."""
    claims = Fields()
    if isinstance(data.get("total"), float):
        data["total"] = f"{data['total']:.2f}"
    for key, most in _MAX_CHARACTERS.items():
        if isinstance(data.get(key), (str, int)):
            setattr(claims, key, one_line(str(data[key]))[:most])
    tags = data["tags"] if isinstance(data.get("tags"), list) else []
    claims.tags = [one_line(tag).lower()[:_MAX_TAG_CHARACTERS] for tag in tags if isinstance(tag, str)]
    return claims


def fill_from_claims(fields: Fields, claims: Fields, found: Findings, owner: list[str]) -> None:
    """Fill in the empty fields. If the owner has corrected a claimed value, what now stands at its place counts."""
    fields.kind = fields.kind or (claims.kind if claims.kind in KINDS else None)
    _fill_cited(fields, claims, found, owner)
    _fill_own_words(fields, claims, found)


def _fill_cited(fields: Fields, claims: Fields, found: Findings, owner: list[str]) -> None:
    for key in _CITED:
        if getattr(fields, key) or not getattr(claims, key):
            continue
        on_page = _at_place(key, found, claims.evidence.get(key)) or found.look_up(key, getattr(claims, key))
        if on_page and _is_possible(key, on_page, fields, owner):
            cite(fields, key, on_page)
        if isinstance(on_page, FoundAmount) and fields.total:
            fields.currency = currency_of(found.rows, on_page)


def _fill_own_words(fields: Fields, claims: Fields, found: Findings) -> None:
    """The title, summary and tags, which the model words itself."""
    words = set(searchable(" ".join(row.text for row in found.rows)).split())
    says_little = len((fields.title or "").split()) <= 1
    if says_little and _is_grounded(claims.title or "", words, _TITLE_ON_PAGE):
        fields.title = claims.title
    if _is_grounded(claims.summary or "", words, _SUMMARY_ON_PAGE):
        fields.summary = claims.summary
    tags = [tag for tag in claims.tags if _is_grounded(tag, words, share=0)]
    fields.tags = list(dict.fromkeys(tags))[:_MAX_TAGS]


def _is_possible(key: str, found: Found | Citation, fields: Fields, owner: list[str]) -> bool:
    """What the rules have ruled out stays out."""
    if isinstance(found, FoundDate):
        return found.score >= 0 if key == "date" else found.value != fields.date
    if isinstance(found, FoundAmount):
        return found.score >= 0 and fields.kind != "statement"
    if isinstance(found, FoundIban):
        return not found.is_owners
    text = found.text if isinstance(found, Citation) else ""
    return has_digit(text) if key == "reference" else sender_key(text) not in map(sender_key, owner)


def _at_place(key: str, found: Findings, place: Citation | None) -> Found | None:
    """The date or amount that now stands where a claimed one stood."""
    if place is None:
        return None
    options: list[Found] = []
    if key.endswith("date"):
        options += found.dates
    elif key == "total":
        options += found.amounts
    for each in options:
        if each.value and each.evidence.page == place.page and contains(place.box, centre(each.evidence.box)):
            return each
    return None


def _parsed(answer: str) -> dict[str, Any]:
    text = unwrap(answer)
    start = text.find("{")
    end = text.rfind("}") + 1 or None  # an answer that was cut off has no closing brace
    try:
        data = from_json(text[start:end], allow_partial=True, allow_inf_nan=False)
    except ValueError:
        return {}
    return data if isinstance(data, dict) else {}


def _is_grounded(text: str, on_page: set[str], share: float) -> bool:
    """Every number and name is on the page, and so is a share of the other words."""
    words = searchable(text).split()
    names = searchable(" ".join(_NAME_IN_A_SENTENCE.findall(text))).split()
    if not words or any(word not in on_page for word in [*filter(has_digit, words), *names]):
        return False
    telling = [word for word in words if len(word) > _SHORT_WORD] or words
    return sum(word in on_page for word in telling) >= share * len(telling)
