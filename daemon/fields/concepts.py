"""Measuring a line or a label by the concepts in concepts.toml, such as "a firm's name" or "a date of birth"."""

import tomllib
from functools import cache, lru_cache
from pathlib import Path

from scanward.daemon.basics.token_table import words_in
from scanward.daemon.basics.trees import Measurements
from scanward.daemon.fields.meaning import Examples, vector_of_words

# The words of a label that are further from its value belong to something else.
_LABEL_WORDS = 5


@cache
def _concepts() -> dict[str, Examples]:
    groups = tomllib.loads(Path(__file__).with_name("concepts.toml").read_text(encoding="utf-8"))
    return {
        group: Examples({concept: examples.split(", ") for concept, examples in concepts.items()})
        for group, concepts in groups.items()
    }


def meaning_of(text: str, group: str, prefix: str) -> Measurements:
    """Measure a text by the concepts of a group. The measurements' names start with `prefix`."""
    return _measured(tuple(words_in(text)), group, prefix)


def meaning_of_label(text: str, group: str, prefix: str) -> Measurements:
    """Measure the last words of what stands before or over a value."""
    return _measured(tuple(words_in(text)[-_LABEL_WORDS:]), group, prefix)


@lru_cache(4096)
def _measured(words: tuple[str, ...], group: str, prefix: str) -> Measurements:
    """Give the likeness to each concept, and for the nearest one also its lead over the next."""
    if not words:
        return {}
    examples = _concepts()[group]
    likeness = dict(zip(examples.names, examples.likeness(vector_of_words(words)).tolist(), strict=True))
    nearest, second, *_ = sorted(likeness, key=likeness.__getitem__, reverse=True)
    return {
        **{f"{prefix}.{concept}": value for concept, value in likeness.items()},
        f"{prefix}.nearest": likeness[nearest],
        f"{prefix}.lead.{nearest}": likeness[nearest] - likeness[second],
    }
