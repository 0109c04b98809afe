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

from scanward.daemon.export.public_json import Json
from scanward.daemon.model.errors import ScanwardError
from scanward.dashboard.client import Client, DaemonDown
from scanward.dashboard.tui.actions import perform

Result = TypeVar("Result")

_DONE_SECONDS = 2
# In cells of the screen.
_SCROLL_BAR, _COLUMN_PADDING, _LEAST_WIDE_COLUMN = 1, 2, 12


@dataclass
class Opened(Message):
    """The owner wants to see a page."""

    document: int
    page: int = 1


class Marked(Message):
    """Other documents are marked now."""


async def attempt(app: App[Any], request: Awaitable[Result], done: str = "") -> Result | None:
    """A request's result. If the daemon refuses, the owner is told and the result is None."""
    try:
        result = await request
    except ScanwardError as error:
        app.notify(str(error), severity="error", markup=False)
        return None
    if done:
        app.notify(done, timeout=_DONE_SECONDS)
    return result


class Pane(Vertical):
    """A tab. It asks the daemon only while it is shown."""

    def __init__(self, client: Client) -> None:
        super().__init__()
        self.client = client
        self._is_active = self._is_loading = False
        self._is_stale = True

    def hear(self, kind: str, data: Json) -> None:
        """Take an event from the daemon."""
        if kind in ("connected", "documents"):
            self.reload()

    async def load(self) -> None:
        """Fetch and show what the tab holds."""

    def set_active(self, is_active: bool) -> None:
        """Say whether this tab is the one that is shown."""
        self._is_active = is_active
        if is_active:
            self.call_after_refresh(self._take_focus)
            self.reload()

    def _take_focus(self) -> None:
        if self._is_active:
            self.screen.set_focus(self.query(".first").first())  # at once, or it could bring back a tab just left

    def reload(self) -> None:
        """Load the tab again, now or when it is next shown."""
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
        self._marked: dict[int, None] = {}
        self.versions: dict[int, int] = {}

    @property
    def selected(self) -> int | None:
        """The id of the document under the cursor."""
        return list(self._shown)[self.cursor_row] if self.row_count else None

    def show(self, rows: dict[int, list[Text]]) -> None:
        """Draw these rows, unless they are there already."""
        if list(rows.items()) != list(self._shown.items()) or not self.columns:
            self._draw(rows)

    def on_resize(self) -> None:
        self._draw(self._shown)

    def _draw(self, rows: dict[int, list[Text]]) -> None:
        selected, row, scrolled = self.selected, self.cursor_row, self.scroll_y
        widths = self._column_widths(rows)
        self.clear(columns=True)
        self._shown = rows
        for heading, width in zip(self._headings, widths, strict=True):
            self.add_column(heading, width=width)
        for id, cells in rows.items():
            mark = "● " if id in self._marked else ""
            cut = Text.assemble((mark, "bold cyan"), cells[self._wide])
            cut.truncate(widths[self._wide], overflow="ellipsis")
            self.add_row(*cells[: self._wide], cut, *cells[self._wide + 1 :])
        self.scroll_y = scrolled
        if selected and selected in rows and self.has_focus:  # or the next key would act on a newcomer
            row = list(rows).index(selected)
        self.move_cursor(row=row, scroll=False)

    def _column_widths(self, rows: dict[int, list[Text]]) -> list[int]:
        columns = zip(map(Text, self._headings), *rows.values(), strict=True)
        widths = [max(cell.cell_len for cell in column) for column in columns]
        others = sum(widths) - widths[self._wide]
        room = self.size.width - _SCROLL_BAR - _COLUMN_PADDING * len(widths) - others
        widths[self._wide] = max(_LEAST_WIDE_COLUMN, room)
        return widths

    def on_data_table_row_selected(self) -> None:
        if self.selected:
            self.post_message(Opened(self.selected))

    async def action_send(self, action: str) -> None:
        ids = list(self._marked or filter(None, [self.selected]))
        await perform(self.app, self._client, action, ids, self.versions)
        if action in ("merge", "delete", "undelete", "seen"):
            self.mark([])

    @property
    def marked(self) -> list[int]:
        """In the order of marking. Some may lie beyond the rows that are loaded."""
        return list(self._marked)

    def mark(self, ids: list[int]) -> None:
        """Mark these documents, and no others."""
        self._marked = dict.fromkeys(ids)
        self._draw(self._shown)
        self.post_message(Marked())

    def action_mark(self) -> None:
        if id := self.selected:
            self.mark([each for each in self._marked if each != id] if id in self._marked else [*self._marked, id])
            self.action_cursor_down()

    def action_extend(self, step: int) -> None:
        first = self.selected
        self.move_cursor(row=max(self.cursor_row + step, 0))
        self.mark([*self._marked, *filter(None, (first, self.selected))])
