"""Dates and totals found by rules, for every file of a corpus that has a NAME.fields.json."""

import argparse
import json
import re
from collections import Counter
from decimal import Decimal
from pathlib import Path

import dateparser
from installation import scratch_installation


def truths(path: Path) -> dict[str, object]:
    truth = json.loads(path.read_bytes())
    order = "YMD" if truth["date"][:4].isdigit() else "DMY"
    date = dateparser.parse(truth["date"], settings={"DATE_ORDER": order}).date().isoformat()
    return {"date": date, "total": Decimal(re.sub(r"[^\d.]", "", str(truth["total"])))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    labels = sorted(parser.parse_args().corpus.rglob("*.fields.json"))
    scans = [
        next(each for each in path.parent.glob(path.name.replace("fields.json", "*")) if len(each.suffixes) == 1)
        for path in labels
    ]
    tally = Counter()
    with scratch_installation(describe={"date_order": "DMY"}) as home:
        for path, document in zip(labels, home.read(scans), strict=True):
            found = {"date": document["date"], "total": document["total"] and Decimal(document["total"])}
            marks = [
                "unknown" if found[key] is None else "right" if found[key] == value else "wrong"
                for key, value in truths(path).items()
            ]
            tally.update(marks)
            print(
                f"{document['name']:32}",
                *marks,
                *(document[key] for key in ("date", "total", "sender", "title")),
                sep=" | ",
            )
    print(dict(tally))


if __name__ == "__main__":
    main()
