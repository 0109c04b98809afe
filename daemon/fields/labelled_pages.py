"""Which pages of a long document are worth searching for its fields."""

from scanward.daemon.basics.text import has_digit
from scanward.daemon.fields.lexicon import cues_in, languages_of

_CUES = {"total", "payable", "net_pay", "due", "bank"}
# In characters: a value starts no further after its label.
_REACH = 40


def with_a_labelled_value(texts: dict[int, str]) -> list[int]:
    """List the pages on which a number follows the label of a total, a due date or an account."""
    return [number for number, text in texts.items() if _has_a_labelled_value(text)]


def _has_a_labelled_value(text: str) -> bool:
    hits = cues_in(text, next(iter(languages_of([text])), "en"))
    return any(hit.cue in _CUES and has_digit(text[hit.end : hit.end + _REACH]) for hit in hits)
