"""Naming what is wrong with an answer, while it streams and once it is merged."""

import re
from collections import Counter
from dataclasses import dataclass

from scanward.daemon.basics.text import WORD, fold, letters_only
from scanward.daemon.model.geometry import line_text
from scanward.daemon.model.page import Evidence, Outcome
from scanward.daemon.ocr.model.merge import room_in
from scanward.daemon.ocr.model.settle import UNSURE_LINE
from scanward.daemon.ocr.model.trials import Supported

# An answer fails with this many words in a row that have no ink, or if it leaves out more than this share.
INVENTED_WORDS = 5
SKIPPED_SHARE = 0.3

_TAG = re.compile(
    r"<[^<>]{0,80}(?:>|\Z)|\"bbox\": *\[[^\]]*\]|\"(?:category\": *\"[\w-]*|text)\"|\[\[[\d, ]*\]\]|\\[a-zA-Z]+"
)
# The quick reading can show up a loop early if this share of it is sure.
_MOSTLY_SURE = 0.7
_SHORT_WORD = 3
# Against the letters that the lines have room for. On a page that was hard to read, only a long answer can loop.
_TOO_LONG, _FAR_TOO_LONG, _SPARE_LETTERS = 1.2, 3, 1000
# An answer loops if this share of its last words have been written this many times as often as the page holds them.
_SPENT_SHARE, _TOO_OFTEN = 0.85, 1.5
_LAST_ROWS, _LAST_WORDS = 10, 50
# So does one that ends in this many characters with hardly a letter, or in an endless word that the page lacks.
_WORDLESS_CHARACTERS, _HARDLY_ANY_LETTERS, _TAG_CHARACTERS = 1500, 12, 20
_ENDLESS_WORD, _END_OF_WORD = 100, 60
# A look reads the whole answer, so looks get rarer as it grows.
_CHARACTERS_A_LOOK, _LOOKS_A_DOUBLING = 60, 50
_TOKENS_A_LINE, _SPARE_TOKENS, _PROMPT_TOKENS = 20, 256, 200
# In characters: the start by which a second pass is known, and that in which a remark is looked for.
_OPENING_OF_A_PASS = 80
_OPENING_CHARACTERS = 200
_COMMENTARY = re.compile(
    r"\b(?:i(?:'m| am) (?:sorry|unable|not able)|i (?:can(?:no|')t|apologi[sz]e)|as an ai|sorry,"
    r"|(?:the|this) (?:provided )?(?:image|picture|photo|document|page|text) (?:is|shows|contains|appears|depicts|does)"
    r"|in (?:the|this) (?:image|picture)|there is no (?:\w+ )?text|no (?:\w+ )?text (?:is|was|found|here)"
    r"|here(?:'s| is) the)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Expected:
    """What the quick reading says of the lines that a request shows."""

    letters: str
    words: Counter[str]
    room: float
    is_sure: bool

    @classmethod
    def of(cls, page: Evidence, wanted: list[int]) -> "Expected":
        """What to expect of the page's lines with the `wanted` indexes."""
        lines = [page.lines[index] for index in wanted]
        room = sum(room_in(page, line) for line in lines)
        sure = sum(room_in(page, line) for line in lines if line.confidence >= UNSURE_LINE)
        words = WORD.findall(fold(" ".join(map(line_text, lines))))
        return cls("".join(words), Counter(words), room, sure >= _MOSTLY_SURE * room)

    def count(self, word: str) -> int:
        """How often the lines hold a word. The readers part words differently, so a long one counts inside others."""
        return self.letters.count(word) if len(word) > _SHORT_WORD else self.words[word]


def is_looping(answer: str, expected: Expected) -> bool:
    """Whether an answer, finished or not, repeats itself more than the page does."""
    answer = answer.rpartition("</think>")[2]
    rows = [found for row in _TAG.sub(" ", answer).splitlines() if (found := WORD.findall(fold(row)))]
    words = [word for row in rows for word in row]
    letters = sum(map(len, words))
    if letters > _FAR_TOO_LONG * expected.room + _SPARE_LETTERS or _ends_without_words(answer):
        return True
    if not expected.is_sure and letters < _TOO_LONG * expected.room:
        return False
    return _ends_in_spent_words(rows, expected) or _repeats_within_a_word(words, expected)


def _ends_in_spent_words(rows: list[list[str]], expected: Expected) -> bool:
    """Whether most of the last words have been written more often than the page holds them."""
    words = [word for row in rows for word in row]
    if len(rows) <= _LAST_ROWS and len(words) <= _LAST_WORDS:
        return False
    last_rows = [word for row in rows[-_LAST_ROWS:] for word in row]
    tail = min(last_rows, words[-_LAST_WORDS:], key=len)
    written = Counter(words)

    def is_spent(word: str) -> bool:
        always_allowed = 0 if word.isdigit() else 1
        return written[word] > max(_TOO_OFTEN * expected.count(word), always_allowed)

    spent = set(filter(is_spent, set(tail)))
    return sum(word in spent for word in tail) >= _SPENT_SHARE * len(tail)


def first_pass(answer: str, expected: Expected) -> str:
    """An answer up to where it begins again. A server that misses the model's end token lets it do so."""
    opening = answer.partition("\n")[0][:_OPENING_OF_A_PASS].strip()
    letters = letters_only(_TAG.sub("", opening))
    on_the_page = max(expected.letters.count(letters), 1) if letters else 1
    pieces = answer.split(opening) if opening else [answer]
    return opening.join(pieces[: on_the_page + 1])


def _ends_without_words(answer: str) -> bool:
    tail = answer[-_WORDLESS_CHARACTERS:]
    starts_in_a_tag = ">" in tail[:_TAG_CHARACTERS]
    letters = letters_only(_TAG.sub("", "<" + tail if starts_in_a_tag else tail))
    return len(answer) > _WORDLESS_CHARACTERS and len(letters) < _HARDLY_ANY_LETTERS


def _repeats_within_a_word(words: list[str], expected: Expected) -> bool:
    return bool(words) and len(words[-1]) > _ENDLESS_WORD and words[-1][-_END_OF_WORD:] not in expected.letters


def missing_share(page: Evidence, wanted: list[int], read: set[int]) -> float:
    """The share of the wanted lines' text that is not among the lines read."""
    room = {index: room_in(page, page.lines[index]) for index in wanted if page.lines[index].words}
    return sum(size for index, size in room.items() if index not in read) / (sum(room.values()) or 1)


def outcome_of(
    text: str, finish: str, supported: Supported, expected: Expected, missing: float
) -> tuple[Outcome, str | None]:
    """Name what is wrong with an answer's plain `text`. The detail never quotes it, since it may be invented."""
    if finish in ("loop", "repetition"):
        return "loop", "repeated itself more than the page does"
    if finish == "length":
        return "cut_off", "ran out of tokens"
    if not letters_only(text):
        return "empty", "held no text"
    remark = _COMMENTARY.search(text[:_OPENING_CHARACTERS].replace("’", "'"))
    is_a_remark = remark is not None and letters_only(remark[0]) not in expected.letters
    if finish == "content_filter" or (is_a_remark and missing > SKIPPED_SHARE):
        return "refusal", "spoke about the page instead of reading it"
    if supported.longest_invention >= INVENTED_WORDS:
        return "invented", f"{supported.longest_invention} words in a row have no ink behind them"
    if missing > SKIPPED_SHARE:
        return "skipped", f"left out {missing:.0%} of the text"
    return "accepted", None


def token_budget(expected: Expected, lines: int, room: int) -> int:
    """Enough for one token a character and the markup around each line, within the `room` that the image left."""
    return min(int(expected.room) + _TOKENS_A_LINE * lines + _SPARE_TOKENS, max(room - _PROMPT_TOKENS, 1))


class LoopWatch:
    """Looks at a streaming answer every few tokens."""

    def __init__(self, expected: Expected) -> None:
        self._expected = expected
        self._seen = 0

    def __call__(self, answer: str) -> bool:
        if len(answer) - self._seen < max(_CHARACTERS_A_LOOK, self._seen // _LOOKS_A_DOUBLING):
            return False
        self._seen = len(answer)
        return is_looping(answer, self._expected)


def agreement(answer: str, expected: Expected) -> float:
    """Word F1 of a raw answer against the quick reading, from 0 to 1."""
    written = Counter(WORD.findall(fold(_TAG.sub(" ", answer))))
    return round(2 * (written & expected.words).total() / (written.total() + expected.words.total() or 1), 3)
