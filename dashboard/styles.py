"""How the commands and the TUI show the same things in a terminal. Every cell is text, never markup."""

import io
import textwrap

from rich.text import Text

from scanward.daemon.export.public_json import Json
from scanward.dashboard import wording
from scanward.dashboard.payment import payment_symbol

DOCUMENT_HEADINGS = ("Id", "Date", "Document", "Kind and labels", "Total", "Pages", "Status")

DUE_HEADINGS = ("Id", "Due", "When", "Document", "What")

_LABELS_WIDTH, _LONGEST_BAR = 18, 30
_COLOURS = {
    "green": ("safe to shred", "no paper", "checked", "digital", "corrected", "accepted"),
    "yellow": ("keep the paper", "keep for now", "disputed", "unverified", "waiting", "kept", "warning"),
    "red": ("failed", "scan again", "unsupported", "refused", "error"),
    "cyan": ("reading", "queued", "quick"),
}


def colour_of(word: str | None) -> str:
    """The colour of a state, a verdict or a level; empty if it has none."""
    return next((colour for colour, words in _COLOURS.items() if word in words), "")


def coloured(word: str) -> Text:
    """A state or a verdict in its colour."""
    return Text(word, colour_of(word))


def document_row(document: Json, *, is_new: bool = False) -> list[Text]:
    """A document's cells under `DOCUMENT_HEADINGS`."""
    values = [
        document["id"],
        document["date"],
        "• " * is_new + wording.heading_of(document),
        textwrap.shorten(
            ", ".join(filter(None, (document["kind"], *document["labels"]))), _LABELS_WIDTH, placeholder="…"
        ),
        wording.total_of(document),
        document["page_count"],
    ]
    cells = [Text(str(value or "")) for value in values]
    return [*cells, coloured(wording.standing_of(document))]


def snippet(hit: Json) -> Text:
    """A snippet with its hits marked."""
    text = Text(hit["snippet"])
    for start, end in hit["marks"]:
        text.stylize("bold yellow", start, end)
    return text


def due_row(entry: Json) -> list[Text]:
    """An entry of the agenda under `DUE_HEADINGS`."""
    when, what = wording.when_of(entry["day"]), entry["field"] or wording.total_of(entry)
    return [
        Text(str(entry["document"])),
        Text(entry["day"]),
        Text(when, "red" if when.endswith("late") else ""),
        Text(entry["title"]),
        Text.assemble(what, (" (to check)" if entry["unsure"] else "", "yellow")),
    ]


def amounts(found: Json) -> Text:
    """A sender's totals, each with a bar."""
    totals = [abs(float(each["total"])) for each in found["amounts"]]
    lines = [
        Text.assemble(
            f"{each['date']} {each['total']:>10} {found['currency'] or ''} ", (_bar(total, max(totals)), "cyan")
        )
        for each, total in zip(found["amounts"], totals, strict=True)
    ]
    return Text("\n").join(lines) if lines else Text("No document of this sender has a date and a total.")


def _bar(value: float, highest: float) -> str:
    return "▇" * round(_LONGEST_BAR * value / (highest or 1))


def payment_code(text: str) -> Text:
    """An EPC code, black on white whatever the terminal's colours are."""
    drawn = io.StringIO()
    payment_symbol(text).terminal(drawn, compact=True)
    return Text(drawn.getvalue().rstrip("\n"), "#ffffff on #000000", no_wrap=True)
