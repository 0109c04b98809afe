"""Search and lists over 100,000 pages of 300 words, from a vocabulary with a natural spread of frequencies."""

import argparse
import random
from collections import Counter
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import corpus
from installation import percentile_95, scratch_installation

from scanward.daemon.db.store import Store
from scanward.daemon.model.document import Arrival, Document, Filed, Files, Progress
from scanward.daemon.model.geometry import corners
from scanward.daemon.model.page import Block, Evidence, Line, Page, Reading, Run, Source, Word

BOX = 0.1234, 0.2345, 0.3456, 0.4567
LISTS = "", "?state=failed", "?verdict=disputed", "?verdict=failed", "?label=tax", "?until=2006", "?trash=1"


class Vocabulary(NamedTuple):
    words: list[str]
    cumulative_weights: list[float]


def made_up_words() -> Vocabulary:
    """Common words are as long as rare ones, which is harder on the index than a real language."""
    chance, letters = random.Random(1), "eeeetttaaooiinnsshrdlcumwfgypbvk"
    words = ["".join(chance.choices(letters, k=chance.randint(2, 12))) for _ in range(50_000)]
    return Vocabulary(words, list(accumulate(1 / rank for rank in range(1, len(words) + 1))))


def words_of(pages: Path) -> Vocabulary:
    """The words of a corpus's transcriptions, as often as they occur there."""
    counts = Counter(word for page in corpus.pages_in(pages) for word in corpus.words(corpus.truth_of(page)))
    return Vocabulary(list(counts), list(accumulate(map(float, counts.values()))))


def page_of(number: int, words: list[Word]) -> Page:
    lines = [Line(corners(BOX), words[at : at + 12]) for at in range(0, len(words), 12)]
    runs = [Run(index, 0, len(line.words)) for index, line in enumerate(lines)]
    reading = Reading([Block("paragraph", [[runs]])], is_checked=True)
    return Page(number, Source("", 0), Evidence("scan", 595, 842, lines), reading)


def fill(database: Path, vocabulary: Vocabulary) -> None:
    chance, placed = random.Random(1), [Word(text, BOX) for text in vocabulary.words]
    with Store(database, write=True) as store, store.transaction():
        for id in range(1, 40_001):
            document = Document(id, Arrival(f"scan{id}", str(id), "2026-01-01"), Filed(Files("", "")))
            document.status.state, document.found.date = "done", f"{2006 + id // 2000}-03-12"
            document.progress = Progress("done", page_count=2 + id % 2)
            document.owner.labels = ["tax"] if id % 50 == 0 else []
            store.documents.save(document)
            for number in range(1, document.progress.page_count + 1):
                words = chance.choices(placed, cum_weights=vocabulary.cumulative_weights, k=299)
                words.append(Word(str(chance.randrange(10**9)), BOX, doubt=None if id % 20 else "disputed"))
                store.pages.save(document, page_of(number, words))


def queries(vocabulary: Vocabulary, count: int) -> dict[str, list[str]]:
    """Words are asked for as often as they occur, so many of them are on nearly every page."""
    chance = random.Random(2)

    def word() -> str:
        return chance.choices(vocabulary.words, cum_weights=vocabulary.cumulative_weights)[0]

    kinds = {
        "a word": word,
        "two words": lambda: f"{word()} {word()}",
        "a phrase": lambda: f'"{word()} {word()}"',
        "part of a number": lambda: str(chance.randrange(10**4, 10**5)),
        "a word and a filter": lambda: f"{word()} {chance.choice(['label:tax', 'date:2010', 'verdict:disputed'])}",
    }
    return {name: [query() for _ in range(count)] for name, query in kinds.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("state", type=Path, help="a folder for the database, which is kept between runs")
    parser.add_argument("--words-of", type=Path, metavar="PAGES", help="take the words from a corpus")
    arguments = parser.parse_args()
    state = arguments.state.absolute()
    vocabulary = words_of(arguments.words_of) if arguments.words_of else made_up_words()
    asked = queries(vocabulary, 100)
    if not (state / "scanward.db").exists():
        state.mkdir(parents=True, exist_ok=True)
        fill(state / "scanward.db", vocabulary)
    with scratch_installation(state=str(state)) as home, home.daemon():
        for name, texts in asked.items():
            times = [home.milliseconds(f"/api/v1/search?q={quote(text)}") for text in texts]
            print(f"search for {name}: {percentile_95(times):.0f} ms at the 95th percentile")
        times = [home.milliseconds(f"/?q={quote(text)}") for text in asked["a word"]]
        print(f"the web view's list for a word: {percentile_95(times):.0f} ms at the 95th percentile")
        for path in ("/", "/review", "/api/v1/status", *(f"/api/v1/documents{each}" for each in LISTS)):
            print(f"{path}: {percentile_95([home.milliseconds(path) for _ in range(40)]):.0f} ms")


if __name__ == "__main__":
    main()
