"""The sentences that may say that a bill is collected by its sender, or has been paid."""

import re
from collections import Counter

from scanward.daemon.basics.trees import Measurements
from scanward.daemon.fields.candidates import Candidate, named
from scanward.daemon.fields.date_forms import dates_in
from scanward.daemon.fields.sheet import Sheet, Spot, strongest
from scanward.daemon.model.amount import PRINTED, Amount
from scanward.daemon.model.fields import ALREADY_PAID, DIRECT_DEBIT

# The cue that a sentence must have, to speak for each means.
_ANCHORS = {"debit": DIRECT_DEBIT, "settled": ALREADY_PAID}
# Only these are measured, so that a sentence is not judged by what it happens to be about.
_TELLING = {
    *("debit", "settled", "future", "done", "offer", "condition", "negation", "no_action", "method", "request"),
    *("card", "cash", "deposit", "earlier", "discount", "phone", "thanks", "own_account", "payee_account", "bank"),
    *("amount", "total", "payable", "invoice", "fee", "tax"),
}
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^\W\d_a-z])")
_PHONE_OR_SITE = re.compile(r"(?<![\w-])\+?\(?\d(?:[ ().-]{0,2}\d){7}|www\.|@|\.com\b")
# A line of fewer words was not broken for want of room.
_WORDS_OF_A_FULL_LINE = 8
_MOST_WORDS = 8
_MOST_SENTENCES = 60


def find_payment_means(sheet: Sheet, total: Candidate | None) -> list[Candidate]:
    """Give a candidate for each sentence that speaks of a direct debit or of a payment."""
    total_amount = Amount.of(total.value) if total else None
    anchors = [
        (_ANCHORS[hit.cue], Spot(sheet, at, hit.start, hit.end))
        for at, hits in enumerate(sheet.hits)
        for hit in hits
        if hit.cue in _ANCHORS
    ]
    found: dict[tuple[str, Spot], Candidate] = {}
    for means, anchor in anchors[:_MOST_SENTENCES]:
        parts = _sentence_around(anchor)
        spot = max(parts, key=lambda part: part.end - part.start)
        found.setdefault((means, spot), Candidate(means, spot, _measure(means, parts, total_amount)))
    offers = Counter(each.value for each in found.values() if each.measurements.get("says.offer"))
    no_action = min(sheet.cue_counts["no_action"], 1)
    return [each.measured({"offers": min(offers[each.value], 2), "no_action": no_action}) for each in found.values()]


def _sentence_around(word: Spot) -> list[Spot]:
    """Give the sentence that a word is in, as a span for each line. A label counts with the value beside it."""
    line = word.piece
    own = next(each for each in _sentences_in(line) if each.end > word.start)
    parts = [own]
    if own.start == line.start:
        if line.above and _runs_on(line.above):
            parts.insert(0, _sentences_in(line.above)[-1])
        elif line.label.hits:
            parts = [line.span(line.label.start, own.end)]
    if own.end == line.end:
        if line.below and _runs_on(line):
            parts.append(_sentences_in(line.below)[0])
        elif not line.text.endswith(".") and line.end < len(line.row.text):
            beside = line.span(line.end + 1, line.end + 2).piece
            parts[-1] = line.span(parts[-1].start, beside.end)
    return parts


def _sentences_in(line: Spot) -> list[Spot]:
    breaks = list(_SENTENCE_END.finditer(line.row.text, line.start, line.end))
    starts = [line.start, *(each.end() for each in breaks)]
    ends = [*(each.start() for each in breaks), line.end]
    return [line.span(start, end) for start, end in zip(starts, ends, strict=True)]


def _runs_on(line: Spot) -> bool:
    """Whether a line's last sentence goes on in the next line."""
    if line.text.endswith((".", "!", "?", ":")):
        return False
    goes_on_in_small_letters = line.below is not None and line.below.text[:1].islower()
    return goes_on_in_small_letters or len(line.text.split()) >= _WORDS_OF_A_FULL_LINE


def _measure(means: str, parts: list[Spot], total: Amount | None) -> Measurements:
    text = " ".join(part.text for part in parts)
    dates = [date.match[0] for date in dates_in(text)]
    undated = text
    for date in dates:
        undated = undated.replace(date, "")
    amounts = [Amount.printed(match) for match in PRINTED.finditer(undated) if match["cents"]]
    hits = [hit for part in parts for hit in part.hits if hit.cue in _TELLING]
    words = len(re.findall(r"[^\W\d_]+", undated))
    return {
        f"is.{means}": True,
        **named("says", dict.fromkeys(strongest(hits), 1)),
        "words": min(words, _MOST_WORDS),
        "names_the_total": any(amount.is_same_as(total) for amount in amounts),
        "names_another_amount": any(not amount.is_same_as(total) for amount in amounts),
        "has_a_date": bool(dates),
        "has_a_contact": bool(_PHONE_OR_SITE.search(undated)),
        "is_a_question": text.endswith("?"),
        "debit_mentions": min(sum(hit.cue == "debit" for hit in hits), 2),
        "pieces_in_row": min(len(parts[0].row.pieces), 3),
    }
