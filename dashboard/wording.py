"""The words that every screen uses for the same facts."""

from collections.abc import Callable

from scanward.daemon.basics.text import counted
from scanward.dashboard.reports import Json

_VERDICTS = {
    None: "Not read yet.",
    "digital": "The PDF's own text is sound.",
    "blank": "There is no ink on this page.",
    "checked": "Both readers read it, and the pixels settled each difference.",
    "disputed": "The two readers differ, and the pixels could not settle it.",
    "quick": "Read by the quick reader alone.",
    "unverified": "Holds model text that the pixels could neither confirm nor refute.",
    "corrected": "You edited or approved this page.",
    "failed": "This page could not be decoded.",
}
_REASONS = {
    "pending": "The model is next.",
    "no_model": "There is no model yet.",
    "not_doubtful": "Nothing on it called for the model.",
    "model_rejected": "No answer of the model passed the checks.",
    "partly_checked": "The model read most of it, but left some lines out.",
    "cancelled": "You cancelled the rest.",
}


def verdict_of(page: Json) -> str:
    """A page's verdict as a sentence or two."""
    return " ".join(filter(None, (_VERDICTS[page["verdict"]], _REASONS.get(page["reason"]), page["error"])))


def heading_of(document: Json) -> str:
    """What to call a document."""
    return " - ".join(filter(None, (document["sender"], document["title"]))) or str(document["name"])


def total_of(document: Json) -> str:
    """A document's total with its currency."""
    return " ".join(filter(None, (document["total"], document["currency"])))


def details_of(document: Json) -> str:
    """A document's lesser fields on one line."""
    return " · ".join(
        filter(None, (document["date"], total_of(document), document["name"], *document["labels"], *document["tags"]))
    )


def place_of(hit: Json) -> str:
    """Where a search's hit is."""
    return " · ".join(filter(None, (hit["date"], f"page {hit['page']}", hit["verdict"])))


def standing_of(document: Json) -> str:
    """A document's standing in two or three words."""
    if document["deleted"]:
        return "in the trash"
    if document["state"] != "done":
        return str(document["state"])
    return "keep the paper" if document["shred_blockers"] else "safe to shred"


def shredding_of(document: Json) -> str:
    """Whether the paper may go, and why not."""
    if document["deleted"]:
        return "Keep the paper. This document is in the trash."
    waiting = [f"Waiting for {document['waiting_for']}"] if document["waiting_for"] else []
    blockers = document["shred_blockers"]
    return " ".join(["Keep the paper.", *blockers, *waiting]) if blockers else "Safe to shred."


def duration(seconds: float) -> str:
    """A time in the unit that suits it."""
    minutes = round(seconds / 60)
    return f"{seconds:.0f} s" if seconds < 90 else f"{minutes} min" if minutes < 100 else f"{minutes / 60:.1f} h"


def pages_left(status: Json) -> int:
    return sum(count for stage, count in status["pages_waiting"].items() if stage != "later")


def pace_of(status: Json) -> str:
    """The queue on one line."""
    left = pages_left(status)
    parts = ["Paused"] if status["paused"] else []
    parts.append(f"{counted(left, 'page')} to read" if left else "Nothing to read")
    if status["pages_a_minute"]:
        parts.append(f"{status['pages_a_minute']:g} pages a minute")
    if status["seconds_left"] and not status["paused"]:
        parts.append(f"about {duration(status['seconds_left'])} left")
    return " · ".join(parts)


def server_line(server: Json) -> str:
    """A model server on one line."""
    state = f"downloading {server['progress']:.0%}" if server["progress"] is not None else server["state"]
    line = f"{server['model']} on {server['server']}: {state}"
    if server["device"]:
        line += f" · {server['device']}"
    if server["tokens_a_second"] and server["state"] == "ready":
        line += f" · {server['tokens_a_second']:.0f} tokens a second"
    return line


def attempt_line(attempt: Json) -> str:
    """One of the model's attempts on one line."""
    part = ", on part of the page" if attempt["region"] else ""
    outcome = ": ".join(filter(None, (attempt["outcome"].replace("_", " "), attempt["detail"])))
    return f"{attempt['model']} at temperature {attempt['temperature']:g}{part}, {attempt['seconds']:.0f} s - {outcome}"


def with_doubts_marked(page: Json, mark: Callable[[Json, str], str]) -> str:
    """The page's Markdown. `mark` is given each doubt and the Markdown that it covers."""
    text: str = page["text"]
    for doubt in sorted(page["disputes"] + page["unverified"], key=lambda doubt: -doubt["start"]):
        text = text[: doubt["start"]] + mark(doubt, text[doubt["start"] : doubt["end"]]) + text[doubt["end"] :]
    return text
