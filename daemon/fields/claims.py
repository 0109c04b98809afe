"""A text model's answer. It chooses among values that were found, or points at words of the page. It writes none."""

import re
from typing import Any, NamedTuple

from pydantic_core import from_json

from scanward.daemon.basics.text import has_digit, letters_only, one_line, searchable
from scanward.daemon.fields.prompt import CHECKED, POINTED_AT
from scanward.daemon.fields.ranker import Choice, Ranker
from scanward.daemon.fields.setting import UNSURE
from scanward.daemon.fields.sheet import Sheet, Spot
from scanward.daemon.fields.survey import agree
from scanward.daemon.model.fields import KINDS, Fields
from scanward.daemon.model.view import PageView
from scanward.daemon.ocr.model.formats import unwrap

_MAX_TAGS = 5
_MAX_TAG_CHARACTERS = 24
_MAX_NAME_CHARACTERS = 80
_MAX_SUMMARY_CHARACTERS = 200
_LEAST_LETTERS = 2
# The ranker must find a value likelier than not, for the model's agreement to make it sure.
_LEAST_CONFIRMED = 0.5
# The share of a summary's longer words that must be on the page.
_SUMMARY_ON_PAGE = 0.4
# Words with one of these cues are a label or an address.
_NO_TITLE = {"total", "payable", "subtotal", "amount", "date", "due", "number", "street", "phone", "greeting"}
_WORD = re.compile(r"[^\W_]+")
# Words of up to this many letters are on any page, and prove nothing.
_SHORT_WORD = 3
_NAME_IN_A_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Z]\w+")


class Claim(NamedTuple):
    """A value that the text model and the page bear out."""

    value: str
    spot: Spot | None
    confidence: float


class Claims:
    """What the text model says, beside what the ranker has chosen."""

    def __init__(self, said: Fields, sheet: Sheet, choices: dict[str, list[Choice]], ranker: Ranker) -> None:
        self._said, self._sheet, self._choices, self._ranker = said, sheet, choices, ranker

    def other_kind(self) -> str | None:
        """Give the model's kind, where it overrules the ranker's."""
        claim = self.settled("kind")
        if claim is None:
            return None
        ranked = self._choices["kind"]
        if ranked and ranked[0].value == claim.value:
            return None
        return claim.value

    def settled(self, field: str) -> Claim | None:
        """Give the model's value for a field that the ranker is unsure of. It is sure if it is the ranker's too."""
        said, choices = getattr(self._said, field), self._choices[field]
        if said is None or (choices and self._is_beyond_question(field, choices[0])):
            return None
        same = next((each for each in choices if _is_same(field, each.value, said)), None)
        if same is None:
            return self._unranked_claim(field, said)
        confidence = self._ranker.confidence(field, same)
        if same is choices[0] and same.share >= _LEAST_CONFIRMED and not same.is_in_doubt:
            confidence = max(confidence, self._ranker.sure)
        return Claim(same.value, same.candidate.spot, confidence)

    def _unranked_claim(self, field: str, said: str) -> Claim | None:
        """Take as unsure a value that is none of the ranker's choices. Apart from a kind, it must be on the page."""
        spot = spot_of(self._sheet, said) if field in POINTED_AT else None
        if spot is None:
            return Claim(said, None, UNSURE) if field == "kind" else None
        if field == "title" and _NO_TITLE & spot.cues.keys():
            return None
        return Claim(spot.text, spot, UNSURE)

    def _is_beyond_question(self, field: str, best: Choice) -> bool:
        """Whether the ranker is so sure of its choice that the model's word does not count."""
        # A bare "Receipt" is never wrong, and still gives way to a title that says more.
        is_bare = field == "title" and best.candidate.measurements.get("is_general")
        return not is_bare and self._ranker.confidence(field, best) >= self._ranker.sure


def _is_same(field: str, ours: str, said: str) -> bool:
    """Whether the model said our value. For a title, `agree` is too loose: one shared word is enough for it."""
    return letters_only(ours) == letters_only(said) if field == "title" else agree(field, ours, said)


def spot_of(sheet: Sheet, text: str) -> Spot | None:
    """Find where some words stand in a row, whatever their case and punctuation."""
    words = _WORD.findall(text)
    if len(letters_only(text)) < _LEAST_LETTERS:
        return None
    pattern = re.compile(r"(?<!\w)" + r"\W{1,3}".join(map(re.escape, words)) + r"(?!\w)", re.IGNORECASE)
    return next((spot for spot, _ in sheet.find(pattern)), None)


def claims_in(answer: str, pages: list[PageView], found: Fields) -> Fields:
    """Keep what the pages bear out of the text model's answer.

    It is also asked about fields that are sure. If it contradicts one of those, none of its choices is kept.
    """
    data, sheet = _parsed(answer), Sheet(pages)
    said = {key: one_line(value) for key, value in data.items() if isinstance(value, str) and value.strip()}
    kept = Fields()
    if not any(_contradicts(found, key, said[key]) for key in CHECKED if key in said):
        for key, alternatives in found.alternatives.items():
            setattr(kept, key, next((each.value for each in alternatives if each.value == said.get(key)), None))
        kept.kind = said["kind"] if said.get("kind") in KINDS else None
        for key in POINTED_AT:
            spot = spot_of(sheet, said.get(key, "")[:_MAX_NAME_CHARACTERS])
            setattr(kept, key, spot.text if spot else getattr(kept, key))
    tags = data["tags"] if isinstance(data.get("tags"), list) else []
    worded = Fields(summary=said.get("summary", "")[:_MAX_SUMMARY_CHARACTERS])
    worded.tags = [one_line(tag).lower()[:_MAX_TAG_CHARACTERS] for tag in tags if isinstance(tag, str)]
    take_wording(kept, worded, sheet.text)
    return kept


def _contradicts(found: Fields, key: str, said: str) -> bool:
    ours = getattr(found, key)
    return ours is not None and key not in found.to_check and not agree(key, ours, said)


def take_wording(fields: Fields, claims: Fields, text: str) -> None:
    """Take the summary and the tags that the text bears out."""
    words = set(searchable(text).split())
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
    """Whether all of a text's numbers and names are on the page, and a share of its longer words."""
    words = searchable(text).split()
    names = searchable(" ".join(_NAME_IN_A_SENTENCE.findall(text))).split()
    if not words or any(word not in on_page for word in [*filter(has_digit, words), *names]):
        return False
    telling = [word for word in words if len(word) > _SHORT_WORD] or words
    return sum(word in on_page for word in telling) >= share * len(telling)
