"""How the commands and the TUI show the same things in a terminal. Every cell is text, never markup."""

import io
import textwrap

from rich.text import Text

from scanward.daemon.export.document_answers import Document, Hit
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.amount import cents_of
from scanward.dashboard import wording
from scanward.dashboard.payment import payment_symbol

DOCUMENT_HEADINGS = ("Id", "Date", "Document", "Kind and labels", "Total", "Pages", "Status")

DUE_HEADINGS = ("Id", "Due", "When", "Document", "What")

# In cells of the screen.
_LABELS_WIDTH = 18
_LONGEST_BAR = 30
_COLOURS = {
    "green": ("safe to shred", "no paper", "checked", "digital", "corrected", "accepted"),
    "yellow": ("look at it", "keep the paper", "keep for now", "disputed", "unverified", "waiting", "kept", "warning"),
    "red": ("failed", "scan again", "unsupported", "refused", "error"),
    "cyan": ("reading", "queued", "quick"),
}


def colour_of(word: str | None) -> str:
    """The colour of a state, a verdict or a level; empty if it has none."""
    return next((colour for colour, words in _COLOURS.items() if word in words), "")


def coloured(word: str) -> Text:
    """A state or a verdict in its colour."""
    return Text(word, colour_of(word))


def document_row(document: Document, *, is_new: bool = False) -> list[Text]:
    """A document's cells under `DOCUMENT_HEADINGS`."""
    mark = "• " if is_new else ""
    kind_and_labels = ", ".join(filter(None, (document["kind"], *document["labels"])))
    values = [
        document["id"],
        document["date"],
        mark + wording.heading_of(document) + _privacy(document),
        textwrap.shorten(kind_and_labels, _LABELS_WIDTH, placeholder="…"),
        wording.total_of(document),
        document["page_count"],
    ]
    cells = [Text(str(value or "")) for value in values]
    standing = coloured(wording.standing_of(document))
    if document.get("purged_on"):
        standing.append(f" until {document['purged_on']}")
    return [*cells, standing]


def _privacy(document: Document | Json) -> str:
    return f" (only for {document['owner']})" if document["owner"] else ""


def snippet(hit: Hit) -> Text:
    """A snippet with its hits marked."""
    text = Text(hit["snippet"])
    for start, end in hit["marks"]:
        text.stylize("bold yellow", start, end)
    return text


def due_row(entry: Json) -> list[Text]:
    """An entry of the agenda under `DUE_HEADINGS`."""
    when = wording.when_of(entry)
    cells = [
        Text(str(entry["document"])),
        Text(entry["day"]),
        Text(when, "red" if when.endswith("late") else ""),
        Text(entry["title"] + _privacy(entry)),
        Text.assemble(wording.what_is_due(entry), (" (to check)" if entry["unsure"] else "", "yellow")),
    ]
    if entry["later"]:
        for cell in cells:
            cell.stylize("dim")
    return cells


def amounts(found: Json) -> Text:
    """Draw a sender's totals, each with a bar from a common zero. A credit's bar goes to the left."""
    cents = [cents_of(each["total"]) or 0 for each in found["amounts"]]
    if not cents:
        return Text("No document of this sender has a date and a total.")
    lowest, highest = min(*cents, 0), max(*cents, 0)
    cents_a_cell = (highest - lowest or 1) / _LONGEST_BAR
    zero = round(-lowest / cents_a_cell)
    lines = []
    for each, value in zip(found["amounts"], cents, strict=True):
        length = round(abs(value) / cents_a_cell)
        indent = zero - length if value < 0 else zero
        label = f"{each['date']} {each['total']:>10} {found['currency'] or ''} {' ' * indent}"
        lines.append(Text.assemble(label, ("▇" * length, "green" if value < 0 else "cyan")))
    return Text("\n").join(lines)


def payment_code(text: str) -> Text:
    """An EPC code, black on white whatever the terminal's colours are."""
    drawn = io.StringIO()
    payment_symbol(text).terminal(drawn, compact=True)
    return Text(drawn.getvalue().rstrip("\n"), "#ffffff on #000000", no_wrap=True)
