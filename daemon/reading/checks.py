"""Naming what is wrong with an answer, while it streams and once it is merged."""

import re
from collections import Counter
from dataclasses import dataclass

from scanward.daemon.geometry import line_text
from scanward.daemon.reading.merge import room_in
from scanward.daemon.reading.settle import UNSURE_LINE
from scanward.daemon.records import Outcome, Page, Reading
from scanward.daemon.text import WORD, fold, skeleton

INVENTED_WORDS = 5
SKIPPED_SHARE = 0.3

_TAG = re.compile(
    r"<[^<>]{0,80}(?:>|\Z)|\"bbox\": *\[[^\]]*\]|\"(?:category\": *\"[\w-]*|text)\"|\[\[[\d, ]*\]\]|\\[a-zA-Z]+"
)
_LAST_ROWS = 10
_LAST_WORDS = 50
_WORDLESS_CHARACTERS = 1500
_COMMENTARY = re.compile(
    r"\b(?:i(?:'m| am) (?:sorry|unable|not able)|i (?:can(?:no|')t|apologi[sz]e)|as an ai|sorry,"
    r"|(?:the|this) (?:provided )?(?:image|picture|photo|document|page|text) (?:is|shows|contains|appears|depicts|does)"
    r"|in (?:the|this) (?:image|picture)|there is no (?:\w+ )?text|no (?:\w+ )?text (?:is|was|found|here)"
    r"|here(?:'s| is) the)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Witness:
    """What the quick reading says of the lines that a request shows."""

    letters: str
    words: Counter[str]
    room: float
    is_sure: bool

    @classmethod
    def of(cls, page: Page, wanted: list[int]) -> "Witness":
        lines = [page.lines[index] for index in wanted]
        room = sum(room_in(page, line) for line in lines)
        sure = sum(room_in(page, line) for line in lines if line.confidence >= UNSURE_LINE)
        words = WORD.findall(fold(" ".join(map(line_text, lines))))
        return cls("".join(words), Counter(words), room, sure >= 0.7 * room)

    def count(self, word: str) -> int:
        """The two readers part words differently, so a long word also counts inside others."""
        return self.letters.count(word) if len(word) > 3 else self.words[word]


def is_looping(answer: str, witness: Witness) -> bool:
    """Whether an answer, finished or not, repeats itself more than the page does."""
    answer = answer.rpartition("</think>")[2]
    rows = [found for row in _TAG.sub(" ", answer).splitlines() if (found := WORD.findall(fold(row)))]
    words = [word for row in rows for word in row]
    letters = sum(map(len, words))
    if letters > 3 * witness.room + 1000 or _ends_without_words(answer):
        return True
    if not witness.is_sure and letters < 1.2 * witness.room:
        return False
    last_rows = [word for row in rows[-_LAST_ROWS:] for word in row] if len(rows) > _LAST_ROWS else words
    tail = min(last_rows, words[-_LAST_WORDS:], key=len)
    if len(rows) <= _LAST_ROWS and len(words) <= _LAST_WORDS:
        return _repeats_within_a_word(words, witness)
    written = Counter(words)
    spent = {word for word in set(tail) if written[word] > max(1.5 * witness.count(word), 0 if word.isdigit() else 1)}
    return sum(word in spent for word in tail) >= 0.85 * len(tail) or _repeats_within_a_word(words, witness)


def _ends_without_words(answer: str) -> bool:
    tail = answer[-_WORDLESS_CHARACTERS:]
    return (
        len(answer) > _WORDLESS_CHARACTERS
        and len(skeleton(_TAG.sub("", "<" + tail if ">" in tail[:20] else tail))) < 12
    )


def _repeats_within_a_word(words: list[str], witness: Witness) -> bool:
    return bool(words) and len(words[-1]) > 100 and words[-1][-60:] not in witness.letters


def missing_share(page: Page, wanted: list[int], read: set[int]) -> float:
    room = {index: room_in(page, page.lines[index]) for index in wanted if page.lines[index].words}
    return sum(size for index, size in room.items() if index not in read) / (sum(room.values()) or 1)


def outcome_of(
    text: str, finish: str, reading: Reading, witness: Witness, missing: float
) -> tuple[Outcome, str | None]:
    """`text` is the answer's plain text. The detail never quotes it, since it may be invented."""
    if finish in ("loop", "repetition"):
        return "loop", "repeated itself more than the page does"
    if finish == "length":
        return "cut_off", "ran out of tokens"
    if not skeleton(text):
        return "empty", "held no text"
    remark = _COMMENTARY.search(text[:200].replace("’", "'"))
    if finish == "content_filter" or (
        remark and skeleton(remark[0]) not in witness.letters and missing > SKIPPED_SHARE
    ):
        return "refusal", "spoke about the page instead of reading it"
    if reading.longest_invention >= INVENTED_WORDS:
        return "invented", f"{reading.longest_invention} words in a row have no ink behind them"
    if missing > SKIPPED_SHARE:
        return "skipped", f"left out {missing:.0%} of the text"
    return "accepted", None


def token_budget(witness: Witness, lines: int, context: int) -> int:
    """Enough for one token a character and the markup around each line, within the model's context."""
    return min(int(witness.room) + 20 * lines + 256, context * 5 // 8)


class LoopWatch:
    """Looks at a streaming answer every few tokens."""

    def __init__(self, witness: Witness) -> None:
        self._witness = witness
        self._seen = 0

    def __call__(self, answer: str) -> bool:
        if len(answer) - self._seen < max(60, self._seen // 50):
            return False
        self._seen = len(answer)
        return is_looping(answer, self._witness)


def agreement(answer: str, witness: Witness) -> float:
    """Word F1 of a raw answer against the quick reading, from 0 to 1."""
    written = Counter(WORD.findall(fold(_TAG.sub(" ", answer))))
    return round(2 * (written & witness.words).total() / (written.total() + witness.words.total() or 1), 3)
