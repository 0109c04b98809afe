"""A document's reference, and the account to pay it into."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from scanward.daemon.basics.iban import compact, ibans_in
from scanward.daemon.fields import vocabulary
from scanward.daemon.fields.rows import Row, label_above, label_before, top_of, words_of
from scanward.daemon.model.document import Citation
from scanward.daemon.model.geometry import height_of

_CODE = re.compile(r"(?<![\w/.,-])(?=[\w/.-]*\d)[A-Za-z\d](?:[\w/.-]*[A-Za-z\d])?(?: \d{3,6}\b(?![.,/-]\d))*")
_NO_CODE = re.compile(r"\d{1,4}([./-])\d\d?\1\d{2,4}|\d+[.,]\d\d|\d\d?(?:st|nd|rd|th)")
_GOES_ON = re.compile(r"[.,]\d| ?%|\.? [^\W\d]+,? (?:19|20)\d\d")
_ASIDE = re.compile(r"\([^()]*\)")
# More words than this before a number are a sentence, and no label.
_LABEL_WORDS = 5
# What says whose an account is stands within this many rows over it, each within this many heights of the next.
_LEADING_ROWS, _LEADING_STEP = 3, 2.5
# The labels of a reference, from the weakest to the strongest.
_LABELS = vocabulary.CUSTOMER_NUMBER, vocabulary.REFERENCE, vocabulary.BARE_KIND, vocabulary.DOCUMENT_NUMBER


@dataclass(frozen=True)
class FoundIban:
    """`is_owners` if the text says that it is the account that will be debited."""

    value: str
    evidence: Citation
    is_owners: bool


def find_reference(rows: list[Row]) -> Citation | None:
    """The document's own number, or else a reference, or else the customer's number."""
    best: Citation | None = None
    best_rank = 0
    for at, row in enumerate(rows):
        masked = replace(row, text=_ASIDE.sub(lambda aside: " " * len(aside[0]), row.text))
        for match in _CODE.finditer(masked.text):
            if _NO_CODE.fullmatch(match[0]) or _GOES_ON.match(row.text, match.end()):
                continue
            evidence = row.evidence(*match.span())
            rank = _rank(label_before(masked, match.start()), is_above=False)
            if not rank and match.span() in row.pieces():
                rank = _rank(label_above(rows, at, evidence.box), is_above=True)
            if rank > best_rank:
                best, best_rank = evidence, rank
    return best


def _rank(label: str, *, is_above: bool) -> int:
    """How strongly a label marks a reference; 0 for not at all."""
    if len(label.split()) > _LABEL_WORDS or vocabulary.OTHERS_NUMBER.search(label):
        return 0
    best = 0
    for rank, pattern in enumerate(_LABELS, 1):
        is_the_title = is_above and pattern is vocabulary.BARE_KIND  # as "Invoice" over a number is
        if pattern.search(label) and not is_the_title:
            best = rank
    return best


def find_ibans(rows: list[Row]) -> list[FoundIban]:
    """All that have an IBAN's shape, whether or not their check digits are right."""
    found = []
    for at, row in enumerate(rows):
        for run in ibans_in([each.word.text for each in row.words]):
            first, last = row.words[run[0]], row.words[run[-1]]
            evidence = row.evidence(first.start, last.end)
            before = [*_rows_leading_to(rows, at), row.text[: first.start]]
            found.append(FoundIban(compact(evidence.text), evidence, _is_owners(words_of(" ".join(before)))))
    return found


def _rows_leading_to(rows: list[Row], at: int) -> list[str]:
    """The few rows that stand over one without a break, as the lines of a paragraph do."""
    texts: list[str] = []
    for above, below in reversed(list(pairwise(rows[max(at - _LEADING_ROWS, 0) : at + 1]))):
        upper, lower = (row.evidence(0, len(row.text)).box for row in (above, below))
        if above.page != below.page or top_of(lower) - top_of(upper) > _LEADING_STEP * height_of(lower):
            break
        texts.insert(0, above.text)
    return texts


def _is_owners(before: str) -> bool:
    """Whose account it is follows from the last words before it that say."""
    owners, payees = (
        max((match.end() for match in pattern.finditer(before)), default=0)
        for pattern in (vocabulary.OWNERS_ACCOUNT, vocabulary.PAYEES_ACCOUNT)
    )
    return owners > 0 and owners >= payees
