"""Finding the documents whose meaning is nearest to a given one."""

import heapq
import json
import math
from operator import mul

from scanward.daemon.db.database import LISTED, Connection
from scanward.daemon.db.filters import Filter

# The signs of a meaning's numbers give a quick, rough order. Only the first so many by that are compared in full.
_COMPARED_IN_FULL = 1500
_SIGN_DIGITS = bytes(ord("1" if byte > 127 else "0") for byte in range(256))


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
    rough = heapq.nsmallest(
        _COMPARED_IN_FULL, (((own_signs ^ int.from_bytes(signs)).bit_count(), id) for id, signs in rows)
    )
    sql = f"SELECT document, length, meaning FROM meanings WHERE document IN {LISTED}"
    own, own_length = list(memoryview(meaning).cast("b")), _length_of(meaning)
    likeness = {
        id: sum(map(mul, own, memoryview(other).cast("b"))) / (own_length * length)
        for id, length, other in db.run(sql, json.dumps([id for _, id in rough]))
    }
    return heapq.nlargest(limit, likeness.items(), key=lambda each: (each[1], each[0]))


def _signs_of(meaning: bytes) -> int:
    return int(meaning.translate(_SIGN_DIGITS), 2)


def _length_of(meaning: bytes) -> float:
    return math.hypot(*memoryview(meaning).cast("b"))
