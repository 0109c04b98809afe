"""How the commands and the TUI show the same things in a terminal. Every cell is text, never markup."""

import textwrap

from rich.text import Text

from scanward.daemon.export.public_json import Json
from scanward.dashboard import wording

DOCUMENT_HEADINGS = ("Id", "Date", "Document", "Kind and labels", "Total", "Pages", "Standing")

_LABELS_WIDTH = 18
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
