"""Finding cues, such as `total` or `due`, by the words that the files in languages/ list for them.

Case, accents, spaces and punctuation do not count, and look-alikes such as 0 and o are one letter. The longest phrase
wins. A word that is not listed may be made of listed ones, or be one slip away from one.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from scanward.daemon.basics.text import letters_only

_TOKEN = re.compile(r"#|[^\W\d_](?:[^\W\d_]|[01](?=[^\W\d_]))*")
_WITHIN_A_PHRASE = re.compile(r"[^\w\t:]{0,3}")
_LOOK_ALIKES = str.maketrans("i10", "llo")
# Papers from anywhere use these.
_EVERYWHERE = ("any", "en")
# In letters: shorter words are found by chance in another language, inside a word, or one slip away.
_SHORTEST_FOREIGN, _SHORTEST_PART, _SHORTEST_MISREAD = 4, 4, 5
_LONGEST_WORD = 60
_WEIGHT_OF_A_GUESS = 0.6


class Hit(NamedTuple):
    """A cue in a span of a text. Its `weight` is 1 if it stands there plainly, in the paper's language."""

    start: int
    end: int
    cue: str
    weight: float


class _Match(NamedTuple):
    start: int
    end: int
    key: str
    is_exact: bool


@cache
def languages() -> dict[str, dict[str, list[str]]]:
    """Each language's words, by cue."""
    files = sorted(Path(__file__).with_name("languages").glob("*.toml"))
    data = {file.stem: tomllib.loads(file.read_text(encoding="utf-8")) for file in files}
    return {language: {cue: words.split(", ") for cue, words in cues.items()} for language, cues in data.items()}


def languages_of(texts: Iterable[str]) -> dict[str, float]:
    """How many words speak for each language, the likeliest first."""
    votes: dict[str, float] = defaultdict(float)
    for key in {match.key for text in texts for match in _matches(text) if match.is_exact}:
        spoken = {language for _, language in _meanings()[key]}
        if "any" not in spoken and len(key) >= _SHORTEST_FOREIGN - 1:
            for language in spoken:
                votes[language] += 1 / len(spoken)
    return dict(sorted(votes.items(), key=lambda vote: (-round(vote[1], 6), vote[0])))


def cues_in(text: str, language: str) -> list[Hit]:
    """The cues of a text, from the left."""
    weights: dict[tuple[int, int, str], float] = {}
    for start, end, key, is_exact in _matches(text):
        for cue, spoken in _meanings()[key]:
            is_native = spoken == language or spoken in _EVERYWHERE
            if is_native or (is_exact and len(key) >= _SHORTEST_FOREIGN):
                weight = 1 if is_native and is_exact else _WEIGHT_OF_A_GUESS
                weights[start, end, cue] = max(weight, weights.get((start, end, cue), 0))
    return [Hit(*place, weight) for place, weight in weights.items()]


def key_of(text: str) -> str:
    """The form in which words are compared."""
    return letters_only(text).translate(_LOOK_ALIKES) or text


@cache
def _meanings() -> dict[str, list[tuple[str, str]]]:
    meanings: dict[str, list[tuple[str, str]]] = {}
    for language, cues in languages().items():
        for cue, words in cues.items():
            for word in () if cue == "months" else words:
                meanings.setdefault(key_of(word), []).append((cue, language))
    return meanings


@cache
def _beginnings() -> set[str]:
    return {key[:length] for key in _meanings() for length in range(1, len(key) + 1)}


@cache
def _telling_keys(length: int) -> list[str]:
    """The keys of about a length, without those of words such as "the"."""
    telling = (key for key, meanings in _meanings().items() if any(cue != "common" for cue, _ in meanings))
    return [key for key in telling if abs(len(key) - length) <= 1 and len(key) >= _SHORTEST_MISREAD]


@lru_cache(4096)
def _matches(text: str) -> list[_Match]:
    tokens, found, at = list(_TOKEN.finditer(text)), [], 0
    keys = [key_of(token[0]) for token in tokens]
    while at < len(tokens):
        start = tokens[at].start()
        if last := _longest_phrase(tokens, keys, at):
            found.append(_Match(start, tokens[last - 1].end(), "".join(keys[at:last]), is_exact=True))
            at = last
            continue
        stop = tokens[at].end()
        for offset, key in _guesses(keys[at]):
            found.append(_Match(min(start + offset, stop - 1), min(start + offset + len(key), stop), key, False))
        at += 1
    return found


def _longest_phrase(tokens: list[re.Match[str]], keys: list[str], first: int) -> int:
    """Where the longest listed phrase that starts at a token ends, or 0."""
    phrase, end = "", 0
    for at in range(first, len(tokens)):
        phrase += keys[at]
        is_joined = at == first or _WITHIN_A_PHRASE.fullmatch(
            tokens[at].string, tokens[at - 1].end(), tokens[at].start()
        )
        if not is_joined or phrase not in _beginnings():
            break
        if phrase in _meanings():
            end = at + 1
    return end


@lru_cache(16384)
def _guesses(word: str) -> list[tuple[int, str]]:
    """The listed words that an unlisted one is a misreading of, or starts and ends with; each with its offset."""
    if not _SHORTEST_MISREAD <= len(word) <= _LONGEST_WORD:
        return []
    if near := process.extractOne(word, _telling_keys(len(word)), scorer=Levenshtein.distance, score_cutoff=1):
        return [(0, near[0])]
    known = _meanings()
    head = next((word[:end] for end in range(len(word) - 1, _SHORTEST_PART - 1, -1) if word[:end] in known), "")
    shortest_tail = 2 if head else _SHORTEST_PART
    starts = range(len(head) or 1, len(word) - shortest_tail + 1)
    # A short ending such as "nr" counts only right after the head, or after one joining letter.
    tails = (at for at in starts if word[at:] in known and (len(word) - at >= _SHORTEST_PART or at <= len(head) + 1))
    tail = next(tails, None)
    return ([(0, head)] if head else []) + ([(tail, word[tail:])] if tail else [])
