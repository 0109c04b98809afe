"""The table of token embeddings. `training/meaning.py` makes it.

A text's meaning is the sum of its tokens' rows. Texts that mean the same, in any language of the Latin script, point
the same way. This needs no numpy, so that the daemon's main process can look up the words of a search.
"""

import mmap
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from scanward.daemon.basics.text import fold

DIMENSIONS = 144
# The SentencePiece model that cuts a word into tokens.
SPLITTER = Path(__file__).with_name("tokens.model")
# A signed byte for each token and dimension. After them, each token's scale follows as a float of four bytes.
ROWS = Path(__file__).with_name("tokens.rows")

# Numbers and codes mean nothing to the table, and neither does a letter by itself.
_WORD = re.compile(r"\b[a-z]{2,40}\b")
_LARGEST_BYTE = 127


class TokenTable:
    """The rows are mapped from their file, so that all processes share them."""

    def __init__(self) -> None:
        # Most commands need no meaning, and should not wait for this import.
        from sentencepiece import SentencePieceProcessor

        self.splitter = SentencePieceProcessor(model_proto=SPLITTER.read_bytes())
        with ROWS.open("rb") as file:
            data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        end_of_rows = self.splitter.vocab_size() * DIMENSIONS
        self.rows = data[:end_of_rows].cast("b")
        self.scales = data[end_of_rows:].cast("f")


@cache
def token_table() -> TokenTable:
    """Give the table that comes with Scanward."""
    return TokenTable()


def words_in(text: str) -> list[str]:
    """List the words of a text that the table can give a meaning, without case and accents."""
    return _WORD.findall(fold(text))


@lru_cache(32768)
def token_ids(word: str) -> list[int]:
    """Cut a word from `words_in` into tokens."""
    ids: list[int] = token_table().splitter.encode(word)
    return ids


def is_a_known_word(text: str) -> bool:
    """Whether a text is one word that has a row of its own. The pieces of a name or a rare word mean nothing."""
    return words_in(text) == [text] and len(token_ids(text)) == 1


def meaning_of_query(text: str) -> bytes:
    """Give the meaning of a few words, as `packed` does."""
    table, sums = token_table(), [0.0] * DIMENSIONS
    for id in (id for word in words_in(text) for id in token_ids(word)):
        row = table.rows[id * DIMENSIONS : (id + 1) * DIMENSIONS]
        sums = [total + value * table.scales[id] for total, value in zip(sums, row, strict=True)]
    return packed(sums)


def packed(vector: Sequence[float]) -> bytes:
    """Give a vector's direction as a signed byte for each dimension. A vector of zeros has no bytes."""
    largest = max(map(abs, vector))
    if not largest:
        return b""
    return b"".join(round(_LARGEST_BYTE * value / largest).to_bytes(signed=True) for value in vector)
