"""What the tabs share."""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from textwrap import wrap
from typing import Any, ClassVar, TypeVar

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import work
from textual.app import App
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.message import Message
from textual.strip import Strip
from textual.widgets import DataTable

from scanward.daemon.model.errors import ScanwardError
from scanward.dashboard.client import Client, DaemonDown
from scanward.dashboard.tui.actions import perform

Result = TypeVar("Result")

_DONE_SECONDS = 2
# In cells of the screen.
_SCROLL_BAR = 1
_COLUMN_PADDING = 2
_LEAST_WIDE_COLUMN = 12
_ROOM_FOR_A_NAME = 36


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

    def hear(self, kind: str, data: Any) -> None:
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
    """Rows keyed by document id. The column called `wide` takes the width that the others leave.

    Where that is too little for a name, the `spare` columns go, in their order, and `also_wide` shares the room.
    An empty table shows its `hint`.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "select_cursor", "Open"),
        Binding("r", "send('retry')", "Retry"),
        Binding("R", "send('reread')", "Reread", show=False),
    ]

    def __init__(
        self,
        client: Client,
        headings: Sequence[str],
        wide: str,
        *,
        spare: Sequence[str] = (),
        also_wide: str | None = None,
        is_first: bool = True,
    ) -> None:
        super().__init__(cursor_type="row", classes="first" if is_first else "")
        self.hint = ""
        self._spare = [headings.index(heading) for heading in spare]
        self._also_wide = headings.index(also_wide) if also_wide else None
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
        elif not rows:
            self.refresh()  # the hint may have changed

    def on_resize(self) -> None:
        self._draw(self._shown)

    def _draw(self, rows: dict[int, list[Text]]) -> None:
        selected, row, scrolled = self.selected, self.cursor_row, self.scroll_y
        widths = self._column_widths(rows)
        self.clear(columns=True)
        self._shown = rows
        for column, width in widths.items():
            self.add_column(self._headings[column], width=width)
        for id, cells in rows.items():
            shown = []
            for column, width in widths.items():
                mark = "● " if column == self._wide and id in self._marked else ""
                shown.append(Text.assemble((mark, "bold cyan"), cells[column]))
                shown[-1].truncate(width, overflow="ellipsis")
            self.add_row(*shown)
        self.scroll_y = scrolled
        if selected and selected in rows and self.has_focus:  # or the next key would act on a newcomer
            row = list(rows).index(selected)
        self.move_cursor(row=row, scroll=False)

    def _column_widths(self, rows: dict[int, list[Text]]) -> dict[int, int]:
        """Give the width of each column that is shown, by its place among the headings."""
        widths: dict[int, int] = {}
        for column, heading in enumerate(self._headings):
            widths[column] = max([len(heading), *(cells[column].cell_len for cells in rows.values())])
        wanted = min(widths[self._wide], _ROOM_FOR_A_NAME)
        for column in self._spare:
            if self._room_left(widths) < wanted:
                del widths[column]
        if self._also_wide is not None:
            lacking = max(min(wanted, self.size.width // 3) - self._room_left(widths), 0)
            widths[self._also_wide] = max(widths[self._also_wide] - lacking, _LEAST_WIDE_COLUMN)
        widths[self._wide] = max(self._room_left(widths), _LEAST_WIDE_COLUMN)
        return widths

    def _room_left(self, widths: dict[int, int]) -> int:
        others = sum(widths.values()) - widths[self._wide]
        return self.size.width - _SCROLL_BAR - _COLUMN_PADDING * len(widths) - others

    def render_line(self, y: int) -> Strip:
        """Draw the hint in the place of the rows, if there are none."""
        header_lines = 1 if self.show_header else 0
        if self.row_count or y < header_lines:
            return super().render_line(y)
        hint_lines = wrap(self.hint, max(self.size.width - _COLUMN_PADDING, 1))
        at = y - header_lines
        text = f" {hint_lines[at]}" if at < len(hint_lines) else ""
        strip = Strip([Segment(text, self.rich_style + Style(dim=True))])
        return strip.adjust_cell_length(self.size.width, self.rich_style)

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
