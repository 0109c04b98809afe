"""How much of a household's mixed post files itself rightly.

Usage: post.py LABELS DOCUMENTS

LABELS holds NAME.fields.json.
DOCUMENTS holds NAME.json, as `--out` of `scanward read` or `training/fields.py` gives it.
"""

import argparse
import json
import unicodedata
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Any

# Each field, by the key of its label.
_FIELDS = {"company": "sender", "invoice_number": "reference"}
_FIELDS |= {key: key for key in ("date", "total", "currency", "due_date", "iban")}
# A name is right with or without its legal form, but not as a scrap or with a line around it.
_LEAST_OF_A_NAME = 0.4
_LONGEST_TITLE = 12
# Each figure, and what it is a share of.
_FIGURES = {
    "fields right": "fields",
    "kinds right": "kinds",
    "titles right": "titles",
    "sure and wrong": "sure",
    "right and unasked": "documents",
    "faulty and unasked": "documents",
    "asked": "documents",
}


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _agrees(field: str, label: str, value: str) -> bool:
    if field == "total":  # labels differ on the sign of a credit note
        return abs(Decimal(label)) == abs(Decimal(value))
    short, long = sorted((_plain(label), _plain(value)), key=len)
    if field == "sender":
        return short in long and len(short) >= _LEAST_OF_A_NAME * len(long)
    return short == long


def rightness(labels: dict[str, Any], document: dict[str, Any]) -> dict[str, bool]:
    """Tell of each labelled field whether it is right. A value for a field that the paper lacks is wrong."""
    is_right = {}
    for key, field in _FIELDS.items():
        value = document.get(field)
        if label := labels.get(key):
            fair = label if isinstance(label, list) else [label]
            is_right[field] = value is not None and any(_agrees(field, str(each), value) for each in fair)
        elif key in labels.get("none", []) and value is not None:
            is_right[field] = False
    if labels.get("kind"):
        is_right["kind"] = document.get("kind") in labels["kind"]
    if labels.get("title_words"):
        title = document.get("title") or ""
        is_named = any(_plain(word) in _plain(title) for word in labels["title_words"])
        is_right["title"] = is_named and len(title.split()) <= _LONGEST_TITLE
    return is_right


def _counts_of(labels: dict[str, Any], document: dict[str, Any]) -> Counter[str]:
    counts: Counter[str] = Counter(documents=1)
    to_check, judged = document.get("to_check", []), rightness(labels, document)
    for field, is_right in judged.items():
        group = f"{field}s" if field in ("kind", "title") else "fields"
        counts[group] += 1
        counts[f"{group} right"] += is_right
        if document.get(field) and field not in to_check:
            counts["sure"] += 1
            counts["sure and wrong"] += not is_right
    if to_check:
        counts["asked"] += 1
    else:
        counts["right and unasked" if all(judged.values()) else "faulty and unasked"] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("documents", type=Path)
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    for path in sorted(options.labels.glob("*.fields.json")):
        written = options.documents / path.name.replace(".fields", "")
        document = json.loads(written.read_bytes()) if written.exists() else {}
        counts += _counts_of(json.loads(path.read_bytes()), document)
    for figure, whole in _FIGURES.items():
        print(f"{counts[figure] / max(counts[whole], 1):6.1%} {figure}: {counts[figure]} of {counts[whole]}")


if __name__ == "__main__":
    main()
