"""The TUI: a client of the daemon's API that redraws when the event stream says so."""

import asyncio
from collections.abc import Iterable
from functools import partial
from typing import Any, ClassVar, NamedTuple

from textual import on, work
from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.screen import Screen
from textual.widgets import Footer, Static, TabbedContent, TabPane

from scanward.daemon.basics.text import capitalized
from scanward.daemon.export.answers import Status
from scanward.daemon.model.errors import ScanwardError
from scanward.dashboard import status_wording, wording
from scanward.dashboard.client import Client
from scanward.dashboard.tui.actions import take_back
from scanward.dashboard.tui.dialogs import Changed, Form
from scanward.dashboard.tui.document import DocumentScreen
from scanward.dashboard.tui.due import DuePane
from scanward.dashboard.tui.forms import KeysScreen
from scanward.dashboard.tui.household import SettingsPane
from scanward.dashboard.tui.lists import DocumentsPane, SearchPane
from scanward.dashboard.tui.logs import LogsPane
from scanward.dashboard.tui.monitor import MonitorPane
from scanward.dashboard.tui.pane import Opened, Pane, attempt
from scanward.dashboard.tui.review import ReviewPane
from scanward.dashboard.tui.rules import RulesPane
from scanward.dashboard.tui.words import WordsPane

_RECONNECT_SECONDS = 1


class _Tab(NamedTuple):
    """One that is not `is_fixed` shows only while it is open, and is found in the palette or by its `key`."""

    title: str
    pane: type[Pane]
    key: str
    is_fixed: bool = False


_TABS = {
    "monitor": _Tab("Monitor", MonitorPane, "1", is_fixed=True),
    "documents": _Tab("Documents", DocumentsPane, "2", is_fixed=True),
    "search": _Tab("Search", SearchPane, "3", is_fixed=True),
    "review": _Tab("Review", ReviewPane, "4", is_fixed=True),
    "logs": _Tab("Log", LogsPane, "5", is_fixed=True),
    "words": _Tab("Words", WordsPane, "6"),
    "rules": _Tab("Rules", RulesPane, "7"),
    "due": _Tab("Due", DuePane, "8"),
    "settings": _Tab("Settings", SettingsPane, "9"),
}


def _own_actions(node: DOMNode) -> set[str]:
    """The actions that Scanward's own classes bind on a widget."""
    own_classes = [kind for kind in type(node).__mro__ if kind.__module__.startswith("scanward")]
    return {binding.action for kind in own_classes for binding in kind.__dict__.get("BINDINGS", [])}


def _own_keys(screen: Screen[Any]) -> list[tuple[DOMNode, Binding]]:
    """Scanward's keys that work on a screen, each action once, without those that Textual's widgets bring."""
    found: dict[str, tuple[DOMNode, Binding]] = {}
    for node, binding, is_enabled, _ in screen.active_bindings.values():
        if is_enabled and binding.action in _own_actions(node):
            found.setdefault(binding.description, (node, binding))
    return list(found.values())


class Dashboard(App[None]):
    """The tabs, and the event stream that feeds them."""

    TITLE = "Scanward"
    CSS_PATH = "style.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(tab.key, f"show('{name}')", tab.title, show=False) for name, tab in _TABS.items()),
        Binding("slash", "show('search')", "Search", show=False),
        Binding("p", "pause", "Pause"),
        Binding("p", "resume", "Resume"),
        Binding("question_mark", "keys", "Keys"),
        Binding("q", "quit", "Quit"),
    ]

    def __init__(self, client: Client) -> None:
        super().__init__()
        self.animation_level = "none"  # each frame costs a round trip over SSH
        self._client = client
        self._is_paused = False
        self._last_change: Changed | None = None
        self._banner = Static("Connecting…", id="banner", markup=False)
        self._tabs = TabbedContent()
        self._panes = {name: tab.pane(client) for name, tab in _TABS.items()}

    def compose(self) -> ComposeResult:
        yield self._banner
        with self._tabs:
            for name, tab in _TABS.items():
                yield TabPane(f"{tab.key} {tab.title}", self._panes[name], id=name)
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self.theme = "tokyo-night"
        self._listen()

    @work
    async def _listen(self) -> None:
        while True:
            try:
                is_first = True
                async for kind, data in self._client.events():
                    if is_first:
                        self._each_pane("connected", {})
                    self._each_pane(kind, data)
                    is_first = False
            except ScanwardError as error:
                self._show_banner(f"{wording.for_screen(capitalized(str(error)))} Reconnecting…", is_down=True)
            await asyncio.sleep(_RECONNECT_SECONDS)

    def _each_pane(self, kind: str, data: Any) -> None:
        if kind == "status":
            self._show_status(data)
        for pane in self._panes.values():
            pane.hear(kind, data)
        for screen in self.screen_stack:
            if isinstance(screen, DocumentScreen):
                screen.hear(kind, data)

    def _show_status(self, status: Status) -> None:
        self._show_banner(status_wording.headline(status), is_down=False)
        self._tabs.get_tab("review").label = f"4 Review ({status['to_review']})" if status["to_review"] else "4 Review"
        if status["paused"] != self._is_paused:
            self._is_paused = status["paused"]
            self.refresh_bindings()

    def _show_banner(self, text: str, *, is_down: bool) -> None:
        if not is_down:
            text = f"Scanward · {text}"
        if text != self._banner.content:
            self._banner.update(text)
            self._banner.set_class(is_down, "down")

    @on(TabbedContent.TabActivated)
    def _activate(self) -> None:
        for name, pane in self._panes.items():
            pane.set_active(name == self._tabs.active)
            self._tabs.get_tab(name).display = _TABS[name].is_fixed or name == self._tabs.active

    @on(Opened)
    def _open(self, event: Opened) -> None:
        self.push_screen(DocumentScreen(self._client, event.document, event.page))

    @on(Changed)
    def _tell(self, change: Changed) -> None:
        self._last_change = change if change.actions else None
        self.notify(f"{change.text} u undoes that." if change.actions else change.text, markup=False)

    async def action_take_back(self) -> None:
        change, self._last_change = self._last_change, None
        if change:
            await take_back(self, self._client, change.actions)

    def notify(self, message: str, **options: Any) -> None:
        super().notify(wording.for_screen(message), **options)

    def check_action(self, action: str, parameters: tuple[Any, ...]) -> bool:
        if action in ("pause", "resume"):
            return not isinstance(self.screen, DocumentScreen) and self._is_paused == (action == "resume")
        if action == "show":  # a dialog may hold what was typed
            return not isinstance(self.screen, Form)
        return action != "take_back" or self._last_change is not None

    async def action_show(self, name: str) -> None:
        while len(self.screen_stack) > 1:
            await self.pop_screen()
        if self._tabs.active != name:
            self.screen.set_focus(None)  # or the tab that holds the focus would come back
        self._tabs.active = name
        self._activate()

    async def action_server_log(self) -> None:
        await self.action_show("logs")
        self.call_after_refresh(self.query_one(LogsPane).focus_on_the_server)

    def action_keys(self) -> None:
        bindings = (binding for _, binding in _own_keys(self.screen) if not binding.action.startswith("show("))
        keys = {self.get_key_display(binding): binding.description for binding in bindings}
        tabs = {tab.key: tab.title for tab in _TABS.values() if not tab.is_fixed}
        self.push_screen(KeysScreen(keys | {"/": "Search", "^p": "All commands"} | tabs))

    async def action_pause(self) -> None:
        await attempt(self, self._client.send("pause"))

    async def action_resume(self) -> None:
        await attempt(self, self._client.send("resume"))

    async def action_retry_all(self) -> None:
        await attempt(self, self._client.send("retry"), "Retrying all that failed.")

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """Whatever has a key is in the palette too."""
        yield SystemCommand("Retry all", "Read again all that failed, and end any wait", self.action_retry_all)
        for node, binding in _own_keys(screen):
            if binding.action not in ("quit", "keys"):
                yield SystemCommand(
                    binding.description,
                    f"Key: {self.get_key_display(binding)}",
                    partial(self.call_later, self.run_action, binding.action, node),
                )
        yield from super().get_system_commands(screen)
