"""The first screen: whether the server is well, and what it is doing."""

from typing import Any, ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widget import Widget
from textual.widgets import Sparkline, Static

from scanward.daemon.export.answers import Status, WorkRow
from scanward.dashboard import status_wording
from scanward.dashboard.client import Client
from scanward.dashboard.tui import monitor_text
from scanward.dashboard.tui.pane import DocumentTable, Pane, attempt

_WORK_SHOWN = 100


class QueueTable(DocumentTable):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "send('cancel')", "Cancel"),
        Binding("f", "send('front')", "Read next", show=False),
    ]


class MonitorPane(Pane):
    """The model and the machine, what is in hand, the queue, and what has just been filed."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("M", "steer('restart')", "Restart model"),
        Binding("U", "steer('unload')", "Unload"),
        Binding("L", "app.server_log", "Its log"),
        Binding("C", "clear_refused", "Clear the refused files", show=False),
    ]

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._status: Status | None = None
        self._work: list[WorkRow] = []
        self._model, self._server, self._attention = Static(), Static(classes="cut"), Static()
        self._in_hand, self._live = Static(id="doing"), Static(id="live", markup=False)
        self._writing = VerticalScroll(self._live, id="writing", can_focus=False)
        self._pace = Sparkline([0])
        self._queue = QueueTable(client, ("Id", "Document", "State"), "Document", also_wide="State")
        self._filed = DocumentTable(client, ("Id", "Filed as"), "Filed as", is_first=False)
        self._queue.show_header = self._filed.show_header = False
        self._filed.hint = "Nothing has been filed since the daemon started."

    def compose(self) -> ComposeResult:
        with Horizontal(id="top"):
            yield _titled(VerticalScroll(self._model, id="model", classes="box"), "Model")
            yield _titled(VerticalScroll(self._server, id="server", classes="box"), "Server")
        with Horizontal(id="middle"):
            yield _titled(Vertical(self._in_hand, self._writing, id="in-hand", classes="box"), "In hand")
            yield _titled(Horizontal(self._pace, id="pace", classes="box"), "Pages a minute")
        yield VerticalScroll(self._attention, id="attention")
        yield _titled(Vertical(self._queue, id="queue-box", classes="ruled"), "Queue")
        yield _titled(Vertical(self._filed, id="filed-box", classes="ruled"), "Just filed")

    def on_mount(self) -> None:
        self._writing.anchor()

    def hear(self, kind: str, data: Any) -> None:
        if kind == "status":
            self._show(data)

    async def load(self) -> None:
        self._work = (await self.client.get("work", limit=_WORK_SHOWN))["work"]
        self._show_queue()

    def _show(self, status: Status) -> None:
        before, self._status = self._status, status
        if before is None or (before["work"], before["waiting_for"]) != (status["work"], status["waiting_for"]):
            self.reload()
        if before is None or bool(before["servers"]) != bool(status["servers"]):
            self.refresh_bindings()
        self._model.update(monitor_text.model_box(status))
        self._server.update(monitor_text.server_box(status))
        self._pace.data = status["history"]
        self.query_one("#pace").border_subtitle = f"30 min, top {max(status['history'])}"
        attention = monitor_text.attention(status)
        self._attention.update(attention)
        self.query_one("#attention").display = bool(attention)
        self._show_in_hand(status)
        self._show_queue()
        self._filed.show({each["id"]: [Text(str(each["id"])), Text(each["file"])] for each in status["filed"]})

    def _show_in_hand(self, status: Status) -> None:
        self._in_hand.update(Text("\n").join(monitor_text.in_hand(status)) or Text("Nothing.", "dim"))
        writing = next((each for each in status["reading"] if each["reader"] != "quick"), None)
        self._writing.display = writing is not None
        self.query_one("#in-hand").border_subtitle = "the model's text, not checked yet" if writing else ""
        if writing:
            self._live.update(writing["unchecked_text"] or "The model is looking at the page…")

    def _show_queue(self) -> None:
        if status := self._status:
            more = status_wording.more_in_queue(status, len(status["queue"]))
            self.query_one("#queue-box").border_title = f"Queue, {more} to read" if more else "Queue"
            self._queue.hint = monitor_text.how_to_fill(status)
            self._queue.show(monitor_text.queue_rows(status, self._work))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "steer" or bool(self._status and self._status["servers"])

    @work
    async def action_steer(self, action: str) -> None:
        """A load can take minutes, so this runs beside the screen."""
        done = "The model is loaded again." if action == "restart" else "The model is unloaded until a page needs it."
        servers = self._status["servers"] if self._status else []
        first, *others = servers
        for server in others:  # each is loaded again when it has work
            if server["managed"]:
                await attempt(self.app, self.client.send(f"servers/{server['role']}/unload"))
        await attempt(self.app, self.client.send(f"servers/{first['role']}/{action}"), done)

    async def action_clear_refused(self) -> None:
        await attempt(self.app, self.client.send("refused", "DELETE"))


def _titled(box: Widget, title: str) -> Widget:
    box.border_title = title
    return box
