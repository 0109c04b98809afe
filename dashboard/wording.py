"""The words that every screen uses for the same facts."""

import re
from collections.abc import Callable
from datetime import date, datetime

from scanward.daemon.basics.terms import Term
from scanward.daemon.basics.text import counted
from scanward.daemon.export.document_answers import Document, Finding, Hit, field_of
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.amount import Amount, cents_of
from scanward.daemon.model.document import NEEDS_A_PASSWORD
from scanward.daemon.service.listing import FLAGS

_VERDICTS = {
    None: "Not read yet.",
    "digital": "The PDF's own text is sound.",
    "blank": "There is no ink on this page.",
    "checked": "Both readers read it, and the pixels settled each difference.",
    "disputed": "A number has two readings, and the pixels could not settle it.",
    "quick": "Read by the quick reader alone.",
    "unverified": "Holds writing that was not read, or text that the pixels do not confirm.",
    "corrected": "You edited or approved this page.",
    "failed": "This page could not be decoded.",
}
UNREAD_INK = "(writing that could not be read)"
REMOVED_PAGES_STAY = "A page that is removed leaves the PDF and the search, and stays in the original."
SAFE_MEANS = (
    "Safe to shred: the original is stored, and the scan is whole and legible. "
    "A word may still be misread, and some papers must be kept by law."
)
JUDGED_AGAIN = "These were safe to shred until they were judged again. If you still have their paper, keep it for now."
_STANDINGS = {
    "shred": "safe to shred",
    "look": "look at it",
    "rescan": "scan again",
    "keep": "keep the paper",
    "wait": "keep for now",
    "none": "no paper",
}
_NOT_CHECKED = (
    "It was filed before there were checks for unread ink, unsure numbers and damage. A reread gives it those."
)
_CONCEALED = "It holds text that cannot be seen, which was left out."
_REASONS = {
    "pending": "The model is next.",
    "no_model": "There is no model yet; `scanward models pull` brings one.",
    "not_doubtful": "Nothing on it called for the model.",
    "model_rejected": "No answer of the model passed the checks.",
    "partly_checked": "The model did not read every line.",
    "cancelled": "You cancelled the rest.",
}


def verdict_of(page: Json) -> str:
    """A page's verdict as a sentence or two."""
    concealed = _CONCEALED if page["concealed_text"] else None
    return " ".join(filter(None, (_VERDICTS[page["verdict"]], _REASONS.get(page["reason"]), page["error"], concealed)))


def heading_of(document: Document) -> str:
    """What to call a document."""
    return " - ".join(filter(None, (document["sender"], document["title"]))) or str(document["name"])


def total_of(document: Document) -> str:
    """A document's total with its currency."""
    return " ".join(filter(None, (document["total"], document["currency"]))) if document["total"] else ""


def amount_due_of(document: Document | Json) -> str:
    """Give what a document, or an entry of what is due, asks for, with its currency."""
    return str(Amount.of(document["amount_due"], document["currency"]) or "")


def period_of(document: Document) -> str:
    """Say which time a document covers."""
    start, end = document["period_start"], document["period_end"]
    return " ".join(filter(None, (start and f"from {start}", end and f"to {end}")))


def name_of_near_hit(hit: Hit) -> str:
    """Say why a search found a page that lacks its words. For an exact hit this is empty."""
    if hit["by_meaning"]:
        return "a similar meaning"
    return "a similar word" if hit["near"] else ""


def details_of(document: Document) -> str:
    """A document's lesser fields on one line."""
    due = "paid" if document["paid"] else document["due_date"] and f"due {document['due_date']}"
    reference = document["reference"] and f"ref. {document['reference']}"
    to = document["addressee"] and f"to {document['addressee']}"
    is_another_amount = document["amount_due"] and cents_of(document["amount_due"]) != cents_of(document["total"])
    details = (
        document["date"],
        document["kind"],
        period_of(document),
        total_of(document),
        f"{amount_due_of(document)} to pay" if is_another_amount else None,
        due,
        reference,
        document["payee"] and f"payee {document['payee']}",
        document["payment_reference"] and f"quote {document['payment_reference']}",
        document["iban"],
        to,
        document["name"],
        document["owner"] and f"only for {document['owner']}",
    )
    return " · ".join(filter(None, (*details, *document["labels"], *document["tags"])))


def name_of_field(key: str) -> str:
    """A field's name in a sentence."""
    return "IBAN" if key == "iban" else key.replace("_", " ")


def unsure_of(document: Document) -> str:
    """Which fields need a look. Empty if none does."""
    return f"To check: {', '.join(map(name_of_field, document['to_check']))}." if document["to_check"] else ""


def options_of(document: Document, field: str) -> list[str]:
    """The values that a field may have, the present one first."""
    others = (each["value"] for each in document["alternatives"].get(field, []))
    return list(dict.fromkeys(filter(None, (field_of(document, field), *others))))


def effect_of(rule: Json) -> str:
    """What a rule gives."""
    named = [f"{key} {rule[key]}" for key in ("kind", "sender", "title") if rule[key]]
    parts = [*rule["labels"], *named]
    if rule["keep"]:
        parts.append("keep")
    return ", ".join(parts)


def gets_of(change: Json) -> str:
    """Say what applying a rule would give one document."""
    gets = change["gets"]
    parts = [f"{key} {gets[key]}" for key in ("title", "kind", "sender") if key in gets]
    if "labels" in gets:
        parts.append(f"labels {', '.join(gets['labels'])}")
    if "keep" in gets:
        parts.append("keep the paper")
    return "; ".join(parts)


def preview_of(preview: Json) -> str:
    """Say how much a rule matches, and how much of that applying it would change."""
    return f"It matches {counted(preview['matches'], 'filed document')}, and would change {len(preview['changes'])}."


def query_for(**given: object) -> str:
    """Write the words and the filters of a list as one search that finds the same."""
    terms = []
    for name, value in given.items():
        if not value or name in ("q", "sort"):
            continue
        if name in (*FLAGS, "trash"):
            terms.append(Term(name, "is"))
        else:
            terms.append(Term(str(value), name.removesuffix("_is"), is_whole=name == "sender_is" or value == "*"))
    return " ".join([*map(str, terms), str(given.get("q") or "")]).strip()


def for_screen(message: str) -> str:
    """A message with quotation marks in the place of its backticks."""
    return re.sub("`([^`]*)`", r"“\1”", message)


def is_locked(document: Document) -> bool:
    """Whether a document waits for its password."""
    return str(document["error"]).startswith(NEEDS_A_PASSWORD)


def notes_of(document: Document) -> list[str]:
    """What else the owner should know of a document."""
    learnt = document["learnt"].items()
    notes = [each for each in document["findings"] if each["severity"] == "note" and each["code"] != "not_due"]
    return [
        *(finding["text"] for finding in notes),
        *(f"{key.capitalize()}: learnt from your correction of document {id}." for key, id in learnt),
    ]


def questions_of(document: Document) -> list[Finding]:
    """The findings that wait for the owner's answer."""
    return [finding for finding in document["findings"] if finding["severity"] == "question"]


def own_words_of(document: Document) -> list[str]:
    """The owner's own fields, and the comments."""
    fields = [f"{name}: {value}" for name, value in document["custom"].items()]
    return fields + [
        f"{signature_of(each['author'], each['created'])}: {each['text']}" for each in document["comments"]
    ]


def signature_of(user: str | None, time: str) -> str:
    """Who did something, and on which day."""
    return ", ".join(filter(None, (user, datetime.fromisoformat(time).astimezone().date().isoformat())))


def step_of(step: Json) -> str:
    """A step of a document's history."""
    return f"{signature_of(step['by'], step['time'])}: {step['what']}" if step["time"] else str(step["what"])


def when_of(entry: Json) -> str:
    """Say how far off the day of something due is."""
    if not entry["has_due_date"]:
        return "no due date"
    days = (date.fromisoformat(entry["day"]) - date.today()).days
    if days < 0:
        return f"{counted(-days, 'day')} late"
    if days == 0:
        return "today"
    return f"in {counted(days, 'day')}"


def what_is_due(entry: Json) -> str:
    """Give an entry's amount, its field, or both."""
    return ", ".join(filter(None, (entry["field"], amount_due_of(entry))))


def due_in_all(agenda: Json) -> str:
    """Give the sums of what is due, and how much is left out of them as not due yet."""
    later = len([entry for entry in agenda["entries"] if entry["later"]])
    is_anything_due = later < len(agenda["entries"])
    parts = [sums_of(agenda["sums"], 0) if is_anything_due else "Nothing is due yet"]
    if later:
        parts.append(f"{later} later")
    return " · ".join(filter(None, parts))


def secret_of(secret: Json) -> str:
    """A token or a link, without what it is."""
    what = {"token": "A token", "calendar": "A calendar's link", "share": f"A link to document {secret['document']}"}
    name, until = secret["name"] and f"for {secret['name']}", secret["expires"] and f"until {secret['expires'][:10]}"
    return " ".join(
        filter(None, (what[secret["kind"]], name, f"({signature_of(secret['user'], secret['made'])})", until))
    )


def upload_of(document: Json) -> str:
    """What became of an uploaded file."""
    if document["duplicate"]:
        return f"{document['uploaded_as']} is a duplicate of document {document['id']}."
    return f"{document['uploaded_as']} is stored as document {document['id']}."


def proposal_of(before: list[int], how: str) -> str:
    """Where a stack seems to hold a new document, and how to accept that."""
    if not before:
        return "It seems to be one document."
    return f"A new document seems to start at page {', '.join(map(str, before))}. {how}"


def sums_of(sums: dict[str, str], uncounted: int) -> str:
    """The totals of a list."""
    parts = [" + ".join(f"{total} {currency}" for currency, total in sums.items() if currency)]
    if "" in sums:
        parts.append(f"{sums['']} with no currency")
    if sums and uncounted:
        parts.append(f"{uncounted} not counted")
    return " · ".join(filter(None, parts))


def kept_of(kept: list[Json]) -> list[str]:
    """What will outlast a deleted document."""
    return [
        f"A copy stays in {each['file']} until document {', '.join(map(str, each['documents']))} is purged too."
        for each in kept
    ]


def mail_heading(mail: Json) -> str:
    """Who sent the mail that a document came with."""
    return " · ".join(filter(None, (f"Came by mail from {mail['sender'] or 'no one'}", mail["subject"], mail["date"])))


def mail_text(mail: Json) -> str:
    """What that mail says."""
    others = [f"Also attached, and kept in {mail['original']}: {', '.join(mail['attachments'])}"]
    return "\n".join([mail["text"], *(others if mail["attachments"] else [])])


def place_of(hit: Hit) -> str:
    """Where a search's hit is."""
    return " · ".join(filter(None, (hit["date"], f"page {hit['page']}", hit["verdict"], name_of_near_hit(hit))))


def standing_of(document: Document) -> str:
    """A document's standing in two or three words."""
    if document["deleted"]:
        return "in the trash"
    if document["state"] != "done":
        return str(document["state"])
    return _STANDINGS[document["paper"]]


def shredding_of(document: Document) -> str:
    """Whether the paper may go, and why not."""
    if document["deleted"]:
        return "Keep the paper. This document is in the trash."
    waiting = [f"Waiting for {document['waiting_for']}"] if document["waiting_for"] else []
    blockers = document["shred_blockers"]
    if document["paper"] == "none":
        return "It was born digital, so there is no paper."
    return " ".join(["Keep the paper.", *blockers, *waiting]) if blockers else "Safe to shred."


def trouble_of(document: Document) -> str:
    """Why a document needs its owner."""
    reasons = document["shred_blockers"] if document["paper"] == "rescan" else []
    questions = [each["text"] for each in questions_of(document)]
    return for_screen(" ".join([*reasons, *questions, unsure_of(document)]).strip())


def pile_of(pile: Json) -> str:
    """Say what to do with a batch of paper."""
    if not pile["sheets"]:
        return "No paper has come since the last batch." if pile["until"] is not None else "No paper came in that time."
    if pulled := pile["sheets"] - pile["sheets_to_shred"]:
        rest = " The rest can go." if pile["sheets_to_shred"] else ""
        return f"Pull {pulled} of {counted(pile['sheets'], 'sheet')}.{rest}"
    return f"All {pile['sheets']} sheets can go." if pile["sheets"] > 1 else "The sheet can go."


def pulled_from(pile: Json) -> list[Json]:
    """List what to pull from a pile, from the top: the `sheets` in words, their `document` if any, and the `reason`."""
    pulled = []
    for each in sorted([*pile["documents"], *pile["without_scan"]], key=lambda each: each["position"]):
        if "id" in each:
            reason = " ".join(each["shred_blockers"])
            pulled.append({"sheets": _spans(each["sheets"]), "document": each, "reason": reason})
        else:
            pulled.append({"sheets": str(each["position"]), "document": None, "reason": each["reason"]})
    return pulled


def _spans(numbers: list[int]) -> str:
    """Write rising numbers with each run of them as its first and last."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def grounds_of(document: Document) -> str:
    """What "safe to shred" rests on, and what it does not promise. Empty if it is not said."""
    if standing_of(document) != "safe to shred":
        return ""
    return SAFE_MEANS if document["ink_checked"] else _NOT_CHECKED


def attempt_line(attempt: Json) -> str:
    """One of the model's attempts on one line."""
    part = ", on part of the page" if attempt["region"] else ""
    outcome = ": ".join(filter(None, (attempt["outcome"].replace("_", " "), attempt["detail"])))
    return f"{attempt['model']} at temperature {attempt['temperature']:g}{part}, {attempt['seconds']:.0f} s - {outcome}"


def with_doubts_marked(page: Json, mark: Callable[[Json, str], str]) -> str:
    """The page's Markdown. `mark` is given each doubt and the Markdown that it covers."""
    text: str = page["text"]
    for doubt in sorted(page["disputes"] + page["unverified"], key=lambda doubt: -doubt["start"]):
        start, end = doubt["start"], doubt["end"]
        text = text[:start] + mark(doubt, text[start:end]) + text[end:]
    return text
