"""The documents, and search."""

import os
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import DataTable, Input, OptionList, Select, Static

from scanward.daemon.basics.text import counted
from scanward.daemon.export.document_answers import Hit
from scanward.daemon.export.public_json import Json
from scanward.daemon.service.listing import SORTS, STATES, VERDICTS
from scanward.dashboard import exporting, styles, wording
from scanward.dashboard.client import Client
from scanward.dashboard.tui.actions import FILE_KEYS
from scanward.dashboard.tui.dialogs import Question
from scanward.dashboard.tui.pane import DocumentTable, Marked, Opened, Pane, attempt
from scanward.dashboard.tui.rules import open_rule_form

_ROWS_AT_ONCE, _HITS_AT_ONCE = 100, 50
# One character more than a search may have, so that a longer one is refused.
_MAX_QUERY = 501
_NO_DOCUMENTS = "No documents yet. Drop a scan into the inbox that the monitor names, or run `scanward add FILE`."
_SHOWN: dict[str, Json] = {
    "new": {"new": 1},
    "today's paper to keep": {"keep": 1, "arrived": "today", "sort": "fed"},
    "all paper to keep": {"keep": 1},
    "paper to shred": {"paper": "shred"},
    "paper to look at": {"paper": "look"},
    "paper to scan again": {"paper": "rescan"},
    "fields to check": {"check": 1},
    "unpaid bills": {"unpaid": 1, "sort": "due"},
    "the trash": {"trash": 1},
}


def _by_document(hits: list[Hit]) -> list[Hit]:
    """The hits, with each document's together at the place of its first."""
    ids = dict.fromkeys(hit["document"] for hit in hits)
    return [hit for id in ids for hit in hits if hit["document"] == id]


class ListTable(DocumentTable):
    """A list in which several documents can be marked."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "mark", "Select"),
        Binding("d", "send('details')", "Details"),
        Binding("c", "send('confirm')", "Confirm the fields", show=False),
        Binding("m", "send('merge')", "Merge", show=False),
        Binding("x", "send('delete')", "Delete"),
        Binding("u", "app.take_back", "Undo", show=False),
        Binding("shift+down", "extend(1)", "Select downwards", show=False),
        Binding("shift+up", "extend(-1)", "Select upwards", show=False),
        Binding("N", "send('seen')", "Mark as seen", show=False),
        *FILE_KEYS,
    ]


class DocumentsPane(Pane):
    """The one list, with its filters and its sums."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f", "filter", "Filter"),
        Binding("n", "choose('sender')", "Choose a sender", show=False),
        Binding("l", "choose('label')", "Choose a label", show=False),
        Binding("k", "choose('kind')", "Choose a kind", show=False),
        Binding("s", "choose('state')", "Choose a state", show=False),
        Binding("v", "choose('verdict')", "Choose a verdict", show=False),
        Binding("S", "choose('sort')", "Sort", show=False),
        Binding("t", "choose('show')", "Show new, unpaid, trash…", show=False),
        Binding("a", "mark_all", "Select all, or none", show=False),
        Binding("E", "export", "Export", show=False),
        Binding("w", "save_search", "Save this search", show=False),
        Binding("b", "choose('saved')", "Choose a saved search", show=False),
        Binding("M", "make_rule", "Make a rule of this search", show=False),
        Binding("escape", "to_list", "To the list", show=False),
    ]

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._table = ListTable(
            client, styles.DOCUMENT_HEADINGS, "Document", spare=("Pages", "Kind and labels", "Date")
        )
        self._words = Input(placeholder="f filters, / searches", compact=True)
        self._words.cursor_blink = False
        fixed = {"state": STATES, "verdict": VERDICTS, "sort": SORTS, "show": tuple(_SHOWN)}
        self._filters: dict[str, Select[str]] = {
            name: Select.from_values(fixed.get(name, ()), prompt=name.capitalize(), compact=True)
            for name in ("sender", "label", "kind", *fixed, "saved")
        }
        self._count = Static(classes="count")
        self._summary: list[str] = []
        self._limit = _ROWS_AT_ONCE

    def compose(self) -> ComposeResult:
        yield Horizontal(*self._filters.values(), id="choices", classes="filters")
        yield Horizontal(self._words, self._count, classes="filters")
        yield self._table

    def on_mount(self) -> None:
        self._show_choices()

    def on_descendant_focus(self) -> None:
        self._show_choices()

    def _show_choices(self, wanted: Select[str] | None = None) -> None:
        """Show only the menus that are in use, so that each has room for its value."""
        for select in self._filters.values():
            select.display = bool(select.selection) or select is wanted or select.has_focus_within
        self.query_one("#choices").display = any(select.display for select in self._filters.values())

    @property
    def _chosen(self) -> Json:
        chosen: Json = {name: select.selection for name, select in self._filters.items()}
        show = chosen.pop("show")
        chosen |= _SHOWN.get(show, {})
        chosen["q"] = f"{chosen.pop('saved') or ''} {self._words.value}".strip()[:_MAX_QUERY]
        chosen["sender_is"] = chosen.pop("sender")
        return chosen

    async def load(self) -> None:
        chosen = self._chosen
        answer = await self.client.get("documents", limit=_ROWS_AT_ONCE, **chosen)
        found, new = answer["documents"], {*answer["new"]}
        for offset in range(_ROWS_AT_ONCE, min(self._limit, answer["count"]), _ROWS_AT_ONCE):
            more = await self.client.get("documents", limit=_ROWS_AT_ONCE, offset=offset, **chosen)
            found, new = found + more["documents"], new | {*more["new"]}
        self._table.show({each["id"]: styles.document_row(each, is_new=each["id"] in new) for each in found})
        self._table.hint = "No document matches." if any(chosen.values()) else _NO_DOCUMENTS
        self._table.versions = {document["id"]: document["version"] for document in found}
        await self._unmark_those_that_left(chosen)
        sums = wording.sums_of(answer["sums"], answer["uncounted"])
        self._summary = [wording.for_screen(answer["hint"] or counted(answer["count"], "document")), sums]
        self._show_count()

    async def _unmark_those_that_left(self, chosen: Json) -> None:
        """A document that has left the list cannot be seen, so it must not stay selected."""
        if self._table.marked:
            listed = set((await self.client.get("documents/ids", **chosen))["ids"])
            if not listed.issuperset(self._table.marked):
                self._table.mark([id for id in self._table.marked if id in listed])

    @on(Marked)
    def _show_count(self) -> None:
        marked = f"{len(self._table.marked)} selected" if self._table.marked else ""
        self._count.update(Text(" · ".join(filter(None, (marked, *self._summary)))))

    @on(DataTable.RowHighlighted)
    def _load_more(self, event: DataTable.RowHighlighted) -> None:
        if event.cursor_row == self._limit - 1:
            self._limit += _ROWS_AT_ONCE
            self.reload()

    @on(Select.Changed)
    @on(Input.Submitted)
    def _filter(self) -> None:
        self._limit = _ROWS_AT_ONCE
        self._table.mark([])
        self.set_active(self._is_active)

    @on(Input.Changed)
    def _narrow(self) -> None:
        self._table.mark([])
        self.reload()

    async def action_mark_all(self) -> None:
        if found := await attempt(self.app, self.client.get("documents/ids", **self._chosen)):
            self._table.mark([] if {*found["ids"]} <= {*self._table.marked} else found["ids"])

    def action_export(self) -> None:
        async def export(typed: str) -> str:
            out = Path(os.path.expanduser(typed))
            return f"{counted(await exporting.export(self.client, out, **self._chosen), 'document')} written to {out}."

        hint = "The PDFs of this list, and index.csv. A name that ends in .zip gives a zip."
        self.app.push_screen(Question("folder_or_zip", hint, export, "~/Scanward export.zip"))

    async def action_make_rule(self) -> None:
        await open_rule_form(self, wording.query_for(**self._chosen))

    def action_save_search(self) -> None:
        query = wording.query_for(**self._chosen)

        async def save(name: str) -> str:
            await self.client.send("searches", name=name, query=query)
            return "Saved. b chooses it."

        self.app.push_screen(Question("name", query, save))

    def action_filter(self) -> None:
        self._words.focus()

    def action_to_list(self) -> None:
        self._table.focus()

    async def action_choose(self, name: str) -> None:
        select = self._filters[name]
        if options := await attempt(self.app, self._options(name)):
            chosen = select.selection
            with select.prevent(Select.Changed):
                select.set_options((text, value) for value, text in options.items())
                select.value = chosen if chosen and chosen in options else Select.NULL
        self._show_choices(select)
        select.focus().action_show_overlay()

    async def _options(self, name: str) -> dict[str, Text]:
        """By value. A choice that never changes has none here."""
        if name == "saved":
            return {each["query"]: Text(each["name"]) for each in (await self.client.get("searches"))["searches"]}
        names = (await self.client.get("names")).get(f"{name}s", [])
        return {each["name"]: Text(f"{each['name']} ({each['count']})") for each in names}


class SearchPane(Pane):
    """The hits, best first, under their documents' names."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "to_hits", "Hits"),
        Binding("escape", "to_hits", "Leave the box"),
    ]

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        hint = 'Part of a word or number, "a phrase", sender:water, label:tax, date:2026-03'
        self._query = Input(placeholder=hint, classes="first")
        self._query.cursor_blink = False
        self._list = OptionList(markup=False)
        self._hits: list[Hit] = []
        self._limit = _HITS_AT_ONCE

    def compose(self) -> ComposeResult:
        yield self._query
        yield self._list

    async def load(self) -> None:
        hits: list[Hit] = []
        typed = self._query.value[:_MAX_QUERY]
        for offset in range(0, self._limit, _HITS_AT_ONCE):
            answer = await self.client.get("search", q=typed, limit=_HITS_AT_ONCE, offset=offset)
            hits += _by_document(answer["hits"])
        found = answer["hint"] or counted(answer["count"], "hit")
        self._query.border_subtitle = Text(wording.for_screen(found)) if typed else ""
        if hits != self._hits:
            has_only_grown = hits[: len(self._hits)] == self._hits
            position = (self._list.highlighted or 0) if has_only_grown else 0
            self._hits = hits
            self._list.set_options(
                Text.assemble((hit["title"], "bold"), (f"  {wording.place_of(hit)}\n  ", "dim"), styles.snippet(hit))
                for hit in hits
            )
            self._list.highlighted = position if hits else None

    @on(Input.Changed)
    def _search(self) -> None:
        self._limit = _HITS_AT_ONCE
        self.reload()

    @on(OptionList.OptionHighlighted)
    def _load_more(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_index == self._limit - 1:
            self._limit += _HITS_AT_ONCE
            self.reload()

    @on(Input.Submitted)
    @on(OptionList.OptionSelected)
    def _open(self) -> None:
        if self._list.highlighted is not None:
            hit = self._hits[self._list.highlighted]
            self.post_message(Opened(hit["document"], hit["page"]))

    def action_to_hits(self) -> None:
        self._list.focus()
