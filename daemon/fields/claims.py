"""A text model's answer. It chooses among the values that were found, and its own wording must rest on the page."""

import re
from typing import Any

from pydantic_core import from_json

from scanward.daemon.basics.text import has_digit, one_line, searchable
from scanward.daemon.model.fields import Fields
from scanward.daemon.model.view import PageView
from scanward.daemon.ocr.model.formats import unwrap

_MAX_TAGS, _MAX_TAG_CHARACTERS = 5, 24
_MAX_CHARACTERS = {"title": 80, "summary": 200}
# The share of a title's and of a summary's longer words that must be on the page.
_TITLE_ON_PAGE, _SUMMARY_ON_PAGE = 0.5, 0.4
# Words of up to this many letters are on any page, and prove nothing.
_SHORT_WORD = 3
_NAME_IN_A_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Z]\w+")


def claims_in(answer: str, pages: list[PageView], found: Fields) -> Fields:
    """What the pages bear out of the text model's answer. The rest is not kept."""
    data, worded, kept = _parsed(answer), Fields(), Fields()
    for key, alternatives in found.alternatives.items():
        setattr(kept, key, next((each.value for each in alternatives if each.value == data.get(key)), None))
    for key, most in _MAX_CHARACTERS.items():
        if isinstance(data.get(key), str):
            setattr(worded, key, one_line(data[key])[:most])
    tags = data["tags"] if isinstance(data.get("tags"), list) else []
    worded.tags = [one_line(tag).lower()[:_MAX_TAG_CHARACTERS] for tag in tags if isinstance(tag, str)]
    take_wording(kept, worded, " ".join(word.text for page in pages for line in page.lines for word in line.words))
    return kept


def take_wording(fields: Fields, claims: Fields, text: str) -> None:
    """Take the summary and tags that the text bears out, and the title if ours says little."""
    words = set(searchable(text).split())
    says_little = len((fields.title or "").split()) <= 1
    if says_little and _is_grounded(claims.title or "", words, _TITLE_ON_PAGE):
        fields.title = claims.title
    if _is_grounded(claims.summary or "", words, _SUMMARY_ON_PAGE):
        fields.summary = claims.summary
    tags = [tag for tag in claims.tags if _is_grounded(tag, words, share=0)]
    fields.tags = list(dict.fromkeys(tags))[:_MAX_TAGS]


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
