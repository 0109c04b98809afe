"""The amounts on a page as they are printed, and which is the total."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from scanward.daemon.fields import vocabulary
from scanward.daemon.fields.rows import GAP, Row, label_above, top_of, words_of
from scanward.daemon.model.document import Citation
from scanward.daemon.model.geometry import height_of, overlap_x

_AMOUNT = re.compile(
    r"(?<![\d/])(?<!\d[.,])"
    r"(?P<whole>\d{1,2}(?:,\d\d)+,\d{3}|\d{1,3}(?:(?P<group>[.,'’` \u202f])\d{3})(?:(?P=group)\d{3})*|\d{1,9})"
    r"(?:[.,] ?(?P<cents>\d\d|[-–—]{1,2}))?(?![\d/]|[.,]\d| ?%)"
)
_SIGNS = "|".join(map(re.escape, sorted(vocabulary.CURRENCIES, key=len, reverse=True)))
_CURRENCY = re.compile(rf"(?:(?<![^\W\d_])|(?=\W))(?:{_SIGNS})(?![^\W\d_])")
# A dash between a label and an amount is a minus only if it is not spaced like a dash in a sentence.
_MINUS_BEFORE = re.compile(rf"(?:(?:^|[\t:]|{_SIGNS}) ?[-−–] ?|(?<![\w.,])[-−–])(?:(?:{_SIGNS}) ?)?$")
_MINUS_AFTER = re.compile(rf"(?: ?(?:{_SIGNS}))?(?: ?[-−–](?= ?(?:$|\t|{_SIGNS}))|\s?(?i:cr|credit)\b\.?(?=$|\t))")
# A sign stands within this many characters of its amount.
_SIGN_REACH = 6
# Letters up to this many, such as RM or CAD, may be something other than a currency.
_SHORT_SIGN = 3
# A longer label that starts with "credit" or "refund" is a sentence, and names no total.
_CREDIT_LABEL_WORDS = 3
# In heights: amounts with less room than this between them are in one column.
_COLUMN_GAP = 2
_DOLLARS = ("USD", "MXN", "CAD", "AUD", "NZD", "SGD", "HKD")

# An amount's score, by its label. The highest is taken as the total.
_A_PART = -1
_UNLABELLED = 0
_A_TOTAL = 1
_THE_TOTAL = 2
_NET_PAY = 3
# Between a net sum and its gross stand the tax rates and perhaps postage, but no more amounts than this.
_AMOUNTS_UP_TO_THE_GROSS = 30


@dataclass(frozen=True)
class FoundAmount:
    """An amount, with its currency if that stands beside it. A score below zero rules it out as the total."""

    value: str
    currency: str | None
    score: int
    evidence: Citation
    label: str

    @property
    def size(self) -> Decimal:
        return abs(Decimal(self.value))


def parse_amount(text: str) -> Decimal | None:
    """The first amount in a text."""
    match = _AMOUNT.search(text)
    return Decimal(_value(match)) if match else None


def find_amounts(rows: list[Row]) -> list[FoundAmount]:
    """Every amount that is not struck out. A number without cents counts only beside a currency."""
    found, stated = [], _stated_signs(rows)
    column: Citation | None = None
    for at, row in enumerate(rows):
        position, label = 0, ""
        for match in _AMOUNT.finditer(row.text):
            sign = _sign_beside(row.text, match)
            if not (match["cents"] or sign):
                continue
            evidence = row.evidence(*match.span())
            label = _label(row.text[position : match.start()]) or label
            above = "" if _score(label) else label_above(rows, at, evidence.box)
            # "Total" over a column heads the items' prices, so only a plainer label counts from above.
            is_in_column = _score(above) >= _THE_TOTAL or (not _score(label) and _is_just_under(column, evidence))
            if is_in_column:
                column = evidence
            score = _score(label) or (_A_TOTAL if is_in_column else _UNLABELLED)
            if not any(word.is_struck for word in row.words_in(*match.span())):
                found.append(FoundAmount(_value(match), sign and _code(sign, stated), score, evidence, label))
            position = match.end()
    return found


def currency_of(rows: list[Row], total: FoundAmount | None) -> str | None:
    """The total's currency, or else the one that the pages state most often."""
    if total and total.currency:
        return total.currency
    signs = _stated_signs(rows)
    if not signs:
        return None
    commonest, _ = signs.most_common(1)[0]
    return _code(commonest, signs)


def best_total(found: list[FoundAmount], kind: str | None) -> FoundAmount | None:
    """The gross amount of this document. A paid bill's "amount due" of nothing is not its total."""
    if kind == "statement":
        if any(vocabulary.BALANCE.search(each.label) for each in found):
            return None
        found = [each for each in found if not vocabulary.CREDIT.match(each.label)]
    least = _NET_PAY if kind == "payslip" else _A_TOTAL
    labelled = [each for each in found if each.score >= least and each.size]
    best = max(labelled, key=lambda each: (each.score, each.size), default=None)
    if best is None:
        return None if kind in ("payslip", "statement") else _gross(found)
    return _without_earlier_balance(best, found) or _with_tax(found, found.index(best)) or best


def _is_just_under(above: Citation | None, below: Citation) -> bool:
    if above is None or above.page != below.page or overlap_x(above.box, below.box) <= 0:
        return False
    _, _, _, bottom = above.box
    return top_of(below.box) - bottom < _COLUMN_GAP * height_of(above.box)


def _without_earlier_balance(total: FoundAmount, found: list[FoundAmount]) -> FoundAmount | None:
    """The amount that is left of a total when a balance brought forward is taken off."""
    rests = {total.size - each.size for each in found if each.size and vocabulary.EARLIER_BALANCE.search(each.label)}
    return next((each for each in reversed(found) if each.size in rests and each.size), None)


def _with_tax(found: list[FoundAmount], at: int) -> FoundAmount | None:
    """The amount that soon follows as the sum of the one `at` a place and a tax."""
    net, later = found[at], found[at + 1 : at + 1 + _AMOUNTS_UP_TO_THE_GROSS]
    sums = {net.size + each.size for each in later if each.size and vocabulary.TAX.search(each.label)}
    return next((each for each in later if each.size in sums), None)


def _gross(found: list[FoundAmount]) -> FoundAmount | None:
    """With no labelled total: the last amount that is the sum of a part and its tax."""
    for at in reversed(range(len(found))):
        if found[at].score == _A_PART and (gross := _with_tax(found, at)):
            return gross
    return None


def _value(match: re.Match[str]) -> str:
    before, after = match.string[: match.start()], match.string[match.end() :]
    sign = "-" if _MINUS_BEFORE.search(before) or _MINUS_AFTER.match(after) else ""
    whole = int(re.sub(r"\D", "", match["whole"]))
    if not match["cents"]:
        return f"{sign}{whole}"
    cents = match["cents"] if match["cents"].isdigit() else "00"  # as in "12,-"
    return f"{sign}{whole}.{cents}"


def _label(before: str) -> str:
    """The nearest piece that says something of a total, or else the nearest that says anything."""
    pieces = [words_of(_CURRENCY.sub(" ", piece)) for piece in reversed(before.split(GAP))]
    nearest = next((words for words in pieces if words), "")
    return next((words for words in pieces if words and _score(words)), nearest)


def _score(label: str) -> int:
    if vocabulary.NET_PAY.search(label):
        return _NET_PAY
    if vocabulary.PART_TOTAL.search(vocabulary.AFTER_A_DEDUCTION.sub("", label)) or vocabulary.EARLIER_BALANCE.search(
        label
    ):
        return _A_PART
    if vocabulary.FINAL_TOTAL.search(label):
        return _THE_TOTAL
    if vocabulary.TAX.search(label) and not vocabulary.INCLUDING.search(label):
        return _A_PART
    is_short = len(label.split()) <= _CREDIT_LABEL_WORDS
    is_total = vocabulary.ANY_TOTAL.search(label) or (is_short and vocabulary.CREDIT.match(label))
    return _A_TOTAL if is_total else _UNLABELLED


def _sign_beside(text: str, amount: re.Match[str]) -> str | None:
    """The currency sign next to an amount. One that leads a later number belongs to that number."""
    before = _CURRENCY.search(text[: amount.start()], max(0, amount.start() - _SIGN_REACH))
    after = _CURRENCY.search(text, amount.end())
    if before and not any(map(str.isalnum, text[before.end() : amount.start()])):
        return before[0]
    if after is None:
        return None
    is_beside = not text[amount.end() : after.start()].strip(" -−–\t")
    leads_a_number = text[after.end() :].lstrip(" ")[:1].isdigit()
    return after[0] if is_beside and not leads_a_number else None


def has_amount(text: str) -> bool:
    """Whether a text holds a number with cents."""
    return any(match["cents"] for match in _AMOUNT.finditer(text))


def _stated_signs(rows: list[Row]) -> Counter[str]:
    return Counter(sign[0] for row in rows for sign in _CURRENCY.finditer(row.text) if _is_stated(sign))


def _is_stated(sign: re.Match[str]) -> bool:
    """A few letters are a currency beside an amount, in brackets, after "prices in", or as a code by itself."""
    if not sign[0].isalpha() or len(sign[0]) > _SHORT_SIGN:
        return True
    before, after = sign.string[: sign.start()], sign.string[sign.end() :]
    if has_amount(before[-2 * _SIGN_REACH :]) or has_amount(after[: 2 * _SIGN_REACH]):
        return True
    if before.endswith("(") and after.startswith(")"):
        return True
    before, after = words_of(before.rpartition(GAP)[2]), words_of(after.partition(GAP)[0])
    is_code = sign[0] == vocabulary.CURRENCIES[sign[0]]
    return is_code and bool(vocabulary.CURRENCY_FOLLOWS.search(before) or not (before or after))


def _code(sign: str, stated: Counter[str]) -> str:
    """A dollar sign is whichever dollar the pages state."""
    if sign == "$":
        named = (vocabulary.CURRENCIES[each] for each, _ in stated.most_common() if each != "$")
        return next((code for code in named if code in _DOLLARS), "USD")
    return vocabulary.CURRENCIES[sign]
