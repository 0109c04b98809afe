"""One document, a page at a time."""

from contextlib import suppress
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import Screen
from textual.widgets import Footer, Markdown, Static

from scanward.daemon.basics.markup import PARSER
from scanward.daemon.records.errors import ScanwardError
from scanward.dashboard import styles, wording
from scanward.dashboard.client import Client
from scanward.dashboard.reports import Json
from scanward.dashboard.tui.pane import DONE, attempt


def _marked(doubt: Json, _: str) -> str:
    """As inline code, which is drawn in the colour of a doubt. A bar would end a table's cell."""
    shown = f"{doubt['text']} ⇄ {doubt['other']}" if doubt["other"] else f"{doubt['text']} ?"
    return f"`{shown.replace('`', 'ˋ').replace('|', '¦')}`\u200b"


def _about(page: Json, count: int) -> Text:
    verdict = styles.coloured(page["verdict"] or "unread")
    lines = [Text.assemble((f"Page {page['number']} of {count}  ", "bold"), verdict, f"  {wording.verdict_of(page)}")]
    return Text("\n").join(lines + [Text(wording.attempt_line(each), "dim") for each in page["attempts"]])


class DocumentScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "app.pop_screen", "Back"),
        Binding("left", "turn(-1)", "Previous", priority=True),
        Binding("right", "turn(1)", "Next", priority=True),
        Binding("a", "approve", "Approve"),
        Binding("u", "send('undo')", "Undo"),
        Binding("r", "send('retry')", "Retry"),
        Binding("R", "send('reread')", "Reread"),
    ]

    def __init__(self, client: Client, id: int, page: int) -> None:
        super().__init__()
        self._client, self._document, self._page, self._count = client, id, page, page
        self._version: int | None = None
        self._heading, self._about = Static(id="heading"), Static(id="about")
        self._text = Markdown(parser_factory=lambda: PARSER, open_links=False)

    def compose(self) -> ComposeResult:
        yield self._heading
        yield VerticalScroll(self._about, self._text)
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self._load()

    def hear(self, kind: str, data: Json) -> None:
        if kind == "connected" or (kind == "documents" and self._document in data["changed"]):
            self._load()

    @work(exclusive=True)
    async def _load(self) -> None:
        path = f"documents/{self._document}"
        if not (document := await attempt(self.app, self._client.get(path, pages="none"))):
            return
        lines = [Text(wording.heading_of(document), "bold"), Text(wording.details_of(document), "dim")]
        lines.append(Text(wording.shredding_of(document), styles.colour_of(wording.standing_of(document))))
        lines += [Text(note, "yellow") for note in document["notes"]]
        self._heading.update(Text("\n").join(lines))
        self._count = document["page_count"]
        with suppress(ScanwardError):  # it may have no pages
            page = await self._client.get(f"{path}/pages/{self._page}")
            self._version = page["version"]
            self._about.update(_about(page, self._count))
            if (text := wording.with_doubts_marked(page, _marked)) != self._text.source:
                self._text.update(text)

    def action_turn(self, step: int) -> None:
        if 1 <= self._page + step <= self._count:
            self._page += step
            self.query_one(VerticalScroll).scroll_home(animate=False)
            self._load()

    async def action_approve(self) -> None:
        path = f"documents/{self._document}/pages/{self._page}/approve"
        await attempt(self.app, self._client.send(path, based_on=self._version), "Approved.")

    async def action_send(self, action: str) -> None:
        await attempt(self.app, self._client.send(f"documents/{self._document}/{action}"), DONE[action])
