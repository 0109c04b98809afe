"""Rules: the tab that lists them, and the form that makes one."""

from typing import ClassVar

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, OptionList

from scanward.daemon.basics.text import counted
from scanward.daemon.export.public_json import Json
from scanward.dashboard import wording
from scanward.dashboard.client import Client
from scanward.dashboard.tui.dialogs import Changed, Form
from scanward.dashboard.tui.forms import box_for
from scanward.dashboard.tui.pane import Pane, attempt
from scanward.dashboard.typed_lists import as_typed, names_in

_MATCHES_SHOWN = 5


class RuleForm(Form):
    """Shows what the search matches while it is typed."""

    def __init__(self, client: Client, query: str, labels: list[str], names: Json) -> None:
        values = {"search": query, "labels": as_typed(labels), "kind": "", "keep_paper": "no", "filed_too": "no"}
        super().__init__({key: box_for(key, value, names) for key, value in values.items()}, "")
        self._client = client

    def on_mount(self) -> None:
        self.boxes["labels" if self.typed["search"] else "search"].focus()

    @on(Input.Changed, "#search")
    @work(exclusive=True)
    async def _show_matches(self) -> None:
        if found := await attempt(
            self.app, self._client.get("documents", q=self.typed["search"], limit=_MATCHES_SHOWN)
        ):
            count = wording.for_screen(found["hint"] or f"It matches {counted(found['count'], 'filed document')}.")
            self.message.update("\n".join([count, *map(wording.heading_of, found["documents"])]))

    async def save(self) -> None:
        typed = self.typed
        rule = {"query": typed["search"], "labels": names_in(typed["labels"]), "kind": typed["kind"]}
        rule |= {"keep": typed["keep_paper"] or "no", "filed_too": typed["filed_too"] or "no"}
        self.app.post_message(
            Changed.of_many("The rule is saved. It changed", await self._client.send("rules", "POST", **rule))
        )


async def open_rule_form(pane: Pane, query: str = "") -> None:
    """Offer to make a rule of a search."""
    if names := await attempt(pane.app, pane.client.get("names")):
        pane.app.push_screen(RuleForm(pane.client, query, [], names), lambda _: pane.reload())


class RulesPane(Pane):
    """The owner's rules, each with what it matches."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "add", "New"),
        Binding("a", "apply", "Apply to what is filed"),
        Binding("x", "remove", "Remove"),
        Binding("u", "app.take_back", "Undo"),
    ]

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._list = OptionList(markup=False, classes="first")
        self._rules: list[Json] = []

    def compose(self) -> ComposeResult:
        yield self._list

    async def load(self) -> None:
        self._rules, position = (await self.client.get("rules"))["rules"], self._list.highlighted or 0
        self._list.set_options(
            Text.assemble(
                (each["query"], "bold"),
                f" gives {wording.effect_of(each)}  ",
                (counted(each["matches"], "document"), "dim"),
            )
            for each in self._rules
        )
        self._list.highlighted = min(position, len(self._rules) - 1) if self._rules else None

    @property
    def _path(self) -> str | None:
        return None if self._list.highlighted is None else f"rules/{self._rules[self._list.highlighted]['id']}"

    async def action_add(self) -> None:
        await open_rule_form(self)

    async def action_apply(self) -> None:
        if self._path and (answer := await attempt(self.app, self.client.send(f"{self._path}/apply"))):
            self.app.post_message(Changed.of_many("Changed", answer))

    async def action_remove(self) -> None:
        if self._path and (answer := await attempt(self.app, self.client.send(self._path, "DELETE"))):
            self.app.post_message(Changed.of("Removed. What it has given stays.", answer))
            self.reload()
