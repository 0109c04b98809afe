"""The documents, and search."""

from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import DataTable, Input, OptionList, Select, Static

from scanward.daemon.basics.text import counted
from scanward.dashboard import reports, styles, wording
from scanward.dashboard.client import Client
from scanward.dashboard.reports import Json
from scanward.dashboard.tui.pane import DocumentTable, Opened, Pane

_ROWS_AT_ONCE = 100


class DocumentsPane(Pane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "choose('state')", "State"),
        Binding("v", "choose('verdict')", "Verdict"),
    ]

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._table = DocumentTable(client, styles.DOCUMENT_HEADINGS, "Document")
        self._filters = {
            name: Select.from_values(values, prompt=f"Any {name}", compact=True)
            for name, values in (("state", reports.STATES), ("verdict", reports.VERDICTS))
        }
        self._count = Static(classes="count")
        self._limit = _ROWS_AT_ONCE

    def compose(self) -> ComposeResult:
        yield Horizontal(*self._filters.values(), self._count, classes="filters")
        yield self._table

    async def load(self) -> None:
        chosen = {name: select.selection for name, select in self._filters.items()}
        found: list[Json] = []
        while len(found) < self._limit:
            before = found[-1]["id"] if found else 0
            more = (await self.client.get("documents", limit=_ROWS_AT_ONCE, before=before, **chosen))["documents"]
            found += more
            if len(more) < _ROWS_AT_ONCE:
                break
        self._table.show({document["id"]: styles.document_row(document) for document in found})
        self._count.update(f"the newest {len(found)}" if len(found) == self._limit else counted(len(found), "document"))

    @on(DataTable.RowHighlighted)
    def _load_more(self, event: DataTable.RowHighlighted) -> None:
        if event.cursor_row == self._limit - 1:
            self._limit += _ROWS_AT_ONCE
            self.reload()

    @on(Select.Changed)
    def _filter(self) -> None:
        self._limit = _ROWS_AT_ONCE
        self.set_active(self._is_active)

    def action_choose(self, name: str) -> None:
        self._filters[name].focus().action_show_overlay()


class SearchPane(Pane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "to_hits", "Hits"),
        Binding("escape", "to_hits", "Leave the box"),
    ]

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        hint = 'Part of a word or number, "a phrase", label:tax, date:2026-03'
        self._query = Input(placeholder=hint, classes="first")
        self._query.cursor_blink = False
        self._list = OptionList(markup=False)
        self._hits: list[Json] = []

    def compose(self) -> ComposeResult:
        yield self._query
        yield self._list

    async def load(self) -> None:
        hits = (await self.client.get("search", q=self._query.value[:500], limit=50))["hits"]
        self._query.border_subtitle = counted(len(hits), "hit") if self._query.value else ""
        if hits != self._hits:
            self._hits = hits
            self._list.set_options(
                Text.assemble((hit["title"], "bold"), (f"  {wording.place_of(hit)}\n  ", "dim"), styles.snippet(hit))
                for hit in hits
            )
            self._list.highlighted = 0 if hits else None

    @on(Input.Changed)
    def _search(self) -> None:
        self.reload()

    @on(Input.Submitted)
    @on(OptionList.OptionSelected)
    def _open(self) -> None:
        if self._list.highlighted is not None:
            hit = self._hits[self._list.highlighted]
            self.post_message(Opened(hit["document"], hit["page"]))

    def action_to_hits(self) -> None:
        self._list.focus()
