"""A document's reference, and the account to pay it into."""

import re
from dataclasses import dataclass, replace

from scanward.daemon.basics.iban import compact, ibans_in, is_iban
from scanward.daemon.fields import vocabulary
from scanward.daemon.fields.rows import Row, label_above, label_before, words_of
from scanward.daemon.records.document import Citation

_CODE = re.compile(r"(?<![\w/.,-])(?=[\w/.-]*\d)[A-Za-z\d](?:[\w/.-]*[A-Za-z\d])?(?: \d{3,6}\b(?![.,/-]\d))*")
_NO_CODE = re.compile(r"\d{1,4}([./-])\d\d?\1\d{2,4}|\d+[.,]\d\d|\d\d?(?:st|nd|rd|th)")
_GOES_ON = re.compile(r"[.,]\d| ?%|\.? [^\W\d]+,? (?:19|20)\d\d")
_ASIDE = re.compile(r"\([^()]*\)")
_LABEL_WORDS = 5


@dataclass(frozen=True)
class FoundIban:
    """`is_owners` if the text says that it is the account that will be debited."""

    value: str
    evidence: Citation
    is_owners: bool


def find_reference(rows: list[Row]) -> Citation | None:
    """The document's own number, or else a reference, or else the customer's number."""
    best: tuple[int, Citation | None] = 0, None
    for at, row in enumerate(rows):
        masked = replace(row, text=_ASIDE.sub(lambda aside: " " * len(aside[0]), row.text))
        for match in _CODE.finditer(masked.text):
            if _NO_CODE.fullmatch(match[0]) or _GOES_ON.match(row.text, match.end()):
                continue
            evidence = row.evidence(*match.span())
            rank = _rank(label_before(masked, match.start()), is_above=False)
            if not rank and match.span() in row.pieces():
                rank = _rank(label_above(rows, at, evidence.box), is_above=True)
            if rank > best[0]:
                best = rank, evidence
    return best[1]


def _rank(label: str, *, is_above: bool) -> int:
    """Over a value, a bare "Invoice" is the page's title and no label."""
    if len(label.split()) > _LABEL_WORDS or vocabulary.OTHERS_NUMBER.search(label):
        return 0
    kinds = vocabulary.CUSTOMER_NUMBER, vocabulary.REFERENCE, vocabulary.BARE_KIND, vocabulary.DOCUMENT_NUMBER
    ranks = [
        rank
        for rank, kind in enumerate(kinds, 1)
        if kind.search(label) and not (is_above and kind is vocabulary.BARE_KIND)
    ]
    return max(ranks, default=0)


def find_ibans(rows: list[Row]) -> list[FoundIban]:
    """All that have an IBAN's shape, those with the right check digits first."""
    found = []
    for at, row in enumerate(rows):
        for span in ibans_in([word.text for _, _, word in row.words]):
            evidence = row.evidence(row.words[span[0]][0], row.words[span[-1]][1])
            before = f"{label_above(rows, at, evidence.box)} {words_of(row.text[: row.words[span[0]][0]])}"
            found.append(FoundIban(compact(evidence.text), evidence, bool(vocabulary.OWNERS_ACCOUNT.search(before))))
    return sorted(found, key=lambda each: not is_iban(each.value))
