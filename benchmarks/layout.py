"""The present, order and table tests of an olmOCR-Bench sample, which see what word F1 does not."""

import argparse
import json
import unicodedata
from collections import Counter
from pathlib import Path

from plain import plain_text
from rapidfuzz import fuzz
from replay import Replay, add_arguments

from scanward.daemon.ocr.model import formats

_PLAIN_MARKS = str.maketrans("‘’“”–—−‑", "''\"\"----")
_NEIGHBOURS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


def normal(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_PLAIN_MARKS).split())


def least_score(wanted: str, test: dict) -> float:
    return 100 * (1 - test.get("max_diffs", 0) / max(len(wanted), 1)) - 1e-6


def place(wanted: str, text: str, test: dict) -> int | None:
    found = fuzz.partial_ratio_alignment(normal(wanted), text, score_cutoff=least_score(wanted, test))
    return found.dest_start if found and len(text) >= len(wanted) else None


def has_cell(rows: list[list[str]], test: dict) -> bool:
    def holds(row: int, column: int, wanted: str) -> bool:
        is_inside = 0 <= row < len(rows) and 0 <= column < len(rows[0])
        return is_inside and fuzz.ratio(normal(rows[row][column]), normal(wanted)) >= least_score(wanted, test)

    return any(
        holds(row, column, test["cell"])
        and all(holds(row + dy, column + dx, test[key]) for key, (dy, dx) in _NEIGHBOURS.items() if test.get(key))
        and (not test.get("top_heading") or any(holds(at, column, test["top_heading"]) for at in range(row)))
        and (not test.get("left_heading") or any(holds(row, at, test["left_heading"]) for at in range(column)))
        for row in range(len(rows))
        for column in range(len(rows[0]))
    )


def passes(test: dict, markdown: str) -> bool:
    if test["type"] == "table":
        return any(has_cell(block.rows, test) for block in formats.parse(markdown, "markdown") if block.kind == "table")
    text = normal(plain_text(markdown))
    if test["type"] == "present":
        return place(test["text"], text, test) is not None
    before, after = (place(test[key], text, test) for key in ("before", "after"))
    return before is not None and after is not None and before < after


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("olmocr", type=Path)
    add_arguments(parser)
    arguments = parser.parse_args()
    tests = [
        json.loads(line) for line in (arguments.olmocr / "dataset.jsonl").read_bytes().splitlines() if line.strip()
    ]
    replay, results, total, passed = Replay(arguments), {}, Counter(), Counter()
    for test in (test for test in tests if test["type"] in ("present", "order", "table")):
        if (path := arguments.olmocr / "pdfs" / test["pdf"]) not in results:
            result = results[path] = replay.read(path, replay.quick(path))
            print(path.name, result.both.verdict, *(trial.attempt.outcome for trial in result.trials), flush=True)
        total[test["type"]] += 1
        for reader in ("quick", "both"):
            passed[reader, test["type"]] += passes(test, getattr(results[path], reader).text)
    for reader in ("quick", "both"):
        print(f"{reader}:", ", ".join(f"{kind} {passed[reader, kind]} of {count}" for kind, count in total.items()))


if __name__ == "__main__":
    main()
