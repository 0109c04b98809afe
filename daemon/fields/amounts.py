"""The amounts on a page, and which is the total."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from scanward.daemon.fields import vocabulary
from scanward.daemon.fields.rows import Row, label_above, words_of
from scanward.daemon.records.document import Citation

_AMOUNT = re.compile(
    r"(?P<minus>(?<![\w.,])[-−])?(?<![\d.,/])"
    r"(?P<whole>\d{1,3}(?:(?P<group>[.,' \u202f])\d{3})(?:(?P=group)\d{3})*|\d{1,9})"
    r"(?:[.,] ?(?P<cents>\d\d|[-–]{1,2}))?(?![\d/]|[.,]\d| ?%)"
)
_CURRENCY = re.compile(rf"(?<![A-Za-z])(?:{'|'.join(map(re.escape, vocabulary.CURRENCIES))})(?![A-Za-z])")


@dataclass(frozen=True)
class FoundAmount:
    value: str
    currency: str | None
    score: int
    evidence: Citation


def _value(match: re.Match[str]) -> str:
    cents = match["cents"] and (match["cents"] if match["cents"].isdigit() else "00")
    return (
        f"{'-' * bool(match['minus'])}{int(re.sub(r'[^0-9]', '', match['whole']) or 0)}{f'.{cents}' if cents else ''}"
    )


def parse_amount(text: str) -> Decimal | None:
    match = _AMOUNT.search(text)
    return Decimal(_value(match)) if match else None


def _score(label: str) -> int:
    final = vocabulary.FINAL_TOTAL.search(label)
    if vocabulary.PART_TOTAL.search(label):
        return -1
    return 2 if final else 1 if vocabulary.ANY_TOTAL.search(label) else 0


def _currency_beside(text: str, amount: re.Match[str]) -> re.Match[str] | None:
    """A sign that leads a later number belongs to that one."""
    after = _CURRENCY.search(text, amount.end(), amount.end() + 5)
    is_taken = after and text[after.end() :].lstrip(" ")[:1].isdigit()
    return _CURRENCY.search(text, max(0, amount.start() - 5), amount.start()) or (None if is_taken else after)


def find_amounts(rows: list[Row]) -> list[FoundAmount]:
    """A number without cents counts only beside a currency."""
    signs = Counter(sign for row in rows if _AMOUNT.search(row.text) for sign in _CURRENCY.findall(row.text))
    found = []
    for at, row in enumerate(rows):
        position, label = 0, ""
        for match in _AMOUNT.finditer(row.text):
            beside = _currency_beside(row.text, match)
            if not (match["cents"] or beside):
                continue
            evidence = row.evidence(*match.span())
            own = words_of(_CURRENCY.sub(" ", row.text[position : match.start()]))
            nearest = next(
                (
                    words
                    for piece in reversed(row.text[position : match.start()].split("\t"))
                    if _score(words := words_of(piece))
                ),
                own,
            )
            label = nearest if own else label
            score = _score(label) if label else _score(label_above(rows, at, evidence.box)) // 2
            sign = beside[0] if beside else next(iter(signs.most_common(1)), ("",))[0]
            found.append(FoundAmount(_value(match), _currency(sign, signs), score, evidence))
            position = match.end()
    return found


def _currency(sign: str, signs: Counter[str]) -> str | None:
    """A dollar sign is whichever dollar the page names."""
    dollars = [code for code in ("CAD", "AUD", "NZD") if code in signs]
    return dollars[0] if sign == "$" and dollars else vocabulary.CURRENCIES.get(sign)


def best_total(found: list[FoundAmount]) -> FoundAmount | None:
    """Among equally labelled amounts, the largest. A paid bill's "amount due" of nothing is not its total."""
    labelled = [each for each in found if each.score > 0 and Decimal(each.value)]
    return max(labelled, key=lambda each: (each.score, abs(Decimal(each.value))), default=None)
