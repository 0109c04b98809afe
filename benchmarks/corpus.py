"""A corpus of CATEGORY/NAME.EXT pages with NAME.truth.txt beside each, and word F1 against it."""

import html
import re
import unicodedata
from collections import Counter
from pathlib import Path
from statistics import mean

_CJK = "\u3400-\u9fff"


def pages_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*/*") if path.suffix not in (".txt", ".json"))


def truth_of(page: Path) -> str:
    return page.with_suffix(".truth.txt").read_text(encoding="utf-8")


def words(text: str) -> list[str]:
    """Markup, case, order and hyphenation at line ends do not count. Each Chinese character is a word."""
    bare = re.sub(r"</?[a-zA-Z][^<>\n]*>|\\[a-zA-Z]+", " ", unicodedata.normalize("NFKC", text))
    joined = re.sub(r"(?<=[^\W\d_])[-¬] *\n *(?=[^\W\d_])", "", html.unescape(bare))
    return re.findall(f"[{_CJK}]|[^\\W_{_CJK}]+", joined.casefold())


def numbers(text: str) -> list[str]:
    return [word for word in words(text) if any(map(str.isdigit, word))]


def f1(truth: list[str], read: list[str]) -> float:
    return 200 * (Counter(truth) & Counter(read)).total() / (len(truth) + len(read)) if truth or read else 100


def word_f1(texts: dict[Path, str]) -> float:
    return mean(f1(words(truth_of(page)), words(text)) for page, text in texts.items())


def number_f1(texts: dict[Path, str]) -> float:
    pairs = [(numbers(truth_of(page)), numbers(text)) for page, text in texts.items()]
    return mean([f1(truth, read) for truth, read in pairs if len(truth) >= 5] or [100])
