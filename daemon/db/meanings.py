"""Finding the documents whose meaning is nearest to a given one."""

import heapq
import json
import math
from operator import mul

from scanward.daemon.db.database import LISTED, Connection
from scanward.daemon.db.filters import Filter

# The signs of a meaning's numbers give a quick, rough order. Only the first so many by that are compared in full.
_COMPARED_IN_FULL = 1500
# A table for `bytes.translate`: a signed byte becomes the digit 1 if it is negative, and otherwise 0.
_SIGN_DIGITS = b"0" * 128 + b"1" * 128


def store_meaning(db: Connection, document: int, meaning: bytes) -> None:
    """Keep a document's meaning, as `token_table.packed` gives it."""
    if not meaning:
        db.run("DELETE FROM meanings WHERE document = ?", document)
    elif meaning != db.value("SELECT meaning FROM meanings WHERE document = ?", document):
        signs = _signs_of(meaning).to_bytes(len(meaning) // 8)
        db.run("REPLACE INTO meanings VALUES (?, ?, ?, ?)", document, signs, _length_of(meaning), meaning)


def nearest(db: Connection, meaning: bytes, wanted: Filter, limit: int) -> list[tuple[int, float]]:
    """List the documents that are most like a meaning, each with its likeness of up to 1."""
    if not meaning:
        return []
    where, values = wanted.on_documents()
    rows = db.run(f"SELECT id, signs FROM documents d CROSS JOIN meanings ON document = id WHERE {where}", *values)
    own_signs = _signs_of(meaning)
    differing_signs = (((own_signs ^ int.from_bytes(signs)).bit_count(), id) for id, signs in rows)
    roughly_nearest = [id for _, id in heapq.nsmallest(_COMPARED_IN_FULL, differing_signs)]
    sql = f"SELECT document, length, meaning FROM meanings WHERE document IN {LISTED}"
    own = list(memoryview(meaning).cast("b"))
    own_length = _length_of(meaning)
    likeness = {}
    for id, length, other in db.run(sql, json.dumps(roughly_nearest)):
        dot_product = sum(map(mul, own, memoryview(other).cast("b")))
        likeness[id] = dot_product / (own_length * length)
    return heapq.nlargest(limit, likeness.items(), key=lambda each: (each[1], each[0]))


def _signs_of(meaning: bytes) -> int:
    """Give the signs of a meaning's numbers as the bits of one integer."""
    return int(meaning.translate(_SIGN_DIGITS), 2)


def _length_of(meaning: bytes) -> float:
    return math.hypot(*memoryview(meaning).cast("b"))
