"""What the tabs share."""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from rich.text import Text
from textual import work
from textual.app import App
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.message import Message
from textual.widgets import DataTable

from scanward.daemon.records.errors import ScanwardError
from scanward.dashboard.client import Client, DaemonDown
from scanward.dashboard.reports import Json
from scanward.dashboard.tui.actions import perform

Result = TypeVar("Result")


@dataclass
class Opened(Message):
    """The owner wants to see a page."""

    document: int
    page: int = 1


async def attempt(app: App[Any], request: Awaitable[Result], done: str = "") -> Result | None:
    """None if the daemon refused, which the owner is told."""
    try:
        result = await request
    except ScanwardError as error:
        app.notify(str(error), severity="error", markup=False)
        return None
    if done:
        app.notify(done, timeout=2)
    return result


class Pane(Vertical):
    """A tab. It asks the daemon only while it is shown."""

    def __init__(self, client: Client) -> None:
        super().__init__()
        self.client = client
        self._is_active = self._is_loading = False
        self._is_stale = True

    def hear(self, kind: str, data: Json) -> None:
        if kind in ("connected", "documents"):
            self.reload()

    async def load(self) -> None:
        """Fetch and show what the tab holds."""

    def set_active(self, is_active: bool) -> None:
        self._is_active = is_active
        if is_active:
            self.call_after_refresh(self._take_focus)
            self.reload()

    def _take_focus(self) -> None:
        if self._is_active:
            self.screen.set_focus(self.query(".first").first())  # at once, or it could bring back a tab just left

    def reload(self) -> None:
        self._is_stale = True
        if self._is_active and not self._is_loading:
            self._is_loading = True
            self._load_while_stale()

    @work
    async def _load_while_stale(self) -> None:
        try:
            while self._is_stale:
                self._is_stale = False
                await self.load()
        except DaemonDown:
            pass  # the banner says so
        except ScanwardError as error:
            self.notify(str(error), severity="error", markup=False)
        finally:
            self._is_loading = False


class DocumentTable(DataTable[Text]):
    """Rows keyed by document id. The column called `wide` takes the width that the others leave."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "select_cursor", "Open"),
        Binding("r", "send('retry')", "Retry"),
        Binding("R", "send('reread')", "Reread", show=False),
    ]

    def __init__(self, client: Client, headings: Sequence[str], wide: str) -> None:
        super().__init__(cursor_type="row", classes="first")
        self._client, self._headings, self._wide = client, headings, headings.index(wide)
        self._shown: dict[int, list[Text]] = {}
        self._marked: list[int] = []

    @property
    def selected(self) -> int | None:
        return list(self._shown)[self.cursor_row] if self.row_count else None

    def show(self, rows: dict[int, list[Text]]) -> None:
        if list(rows.items()) != list(self._shown.items()) or not self.columns:
            self._draw(rows)

    def on_resize(self) -> None:
        self._draw(self._shown)

    def _draw(self, rows: dict[int, list[Text]]) -> None:
        selected, row, scrolled = self.selected, self.cursor_row, self.scroll_y
        columns = zip(map(Text, self._headings), *rows.values(), strict=True)
        widths = [max(cell.cell_len for cell in column) for column in columns]
        widths[self._wide] = max(12, self.size.width - 1 - sum(widths) - 2 * len(widths) + widths[self._wide])
        self.clear(columns=True)
        self._shown = rows
        for heading, width in zip(self._headings, widths, strict=True):
            self.add_column(heading, width=width)
        for id, cells in rows.items():
            cut = Text.assemble(("● " * (id in self._marked), "bold cyan"), cells[self._wide])
            cut.truncate(widths[self._wide], overflow="ellipsis")
            self.add_row(*cells[: self._wide], cut, *cells[self._wide + 1 :])
        self.scroll_y = scrolled
        self.move_cursor(row=list(rows).index(selected) if selected in rows and selected and row else row, scroll=False)

    def on_data_table_row_selected(self) -> None:
        if self.selected:
            self.post_message(Opened(self.selected))

    async def action_send(self, action: str) -> None:
        ids = [id for id in self._marked if id in self._shown] or list(filter(None, [self.selected]))
        await perform(self.app, self._client, action, ids)
        if action in ("merge", "delete", "undelete"):
            self._marked = []

    def action_mark(self) -> None:
        if id := self.selected:
            self._marked = [each for each in self._marked if each != id] + [id] * (id not in self._marked)
            self._draw(self._shown)
            self.action_cursor_down()
