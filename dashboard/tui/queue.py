"""The queue: progress, pace, the model server, and the text as the model writes it."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Sparkline, Static

from scanward.daemon.basics.text import counted
from scanward.daemon.export.public_json import Json
from scanward.dashboard import styles, wording
from scanward.dashboard.client import Client
from scanward.dashboard.tui.pane import DocumentTable, Pane, attempt

_BAR_CELLS = 16


def _bar(row: Json) -> Text:
    """Finished pages, then those that are searchable, then the rest."""
    pages = row["pages"] or 1
    finished = _BAR_CELLS * row["finished"] // pages
    searchable = _BAR_CELLS * row["searchable"] // pages
    return Text.assemble(
        ("━" * finished, "green"),
        ("━" * (searchable - finished), "cyan"),
        ("─" * (_BAR_CELLS - searchable), "dim"),
    )


def _cells(row: Json, now: str) -> list[Text]:
    pages = f"{row['finished']}/{row['pages'] or '?'}"
    return [Text(str(row["id"])), Text(str(row["name"])), _bar(row), Text(pages), Text(now)]


def _facts(status: Json) -> Text:
    lines = [Text(wording.server_line(server)) for server in status["servers"]]
    lines += [Text(note, "dim") for note in status["notes"]]
    lines += [Text(f"Waiting for {reason}", "yellow") for reason in status["waiting_for"]]
    if status["files_settling"]:
        lines.append(Text(f"{counted(status['files_settling'], 'file')} arriving", "cyan"))
    lines += [
        Text(f"{file['path']} {file['reason']}", styles.colour_of(file["state"]))
        for file in status["files"]
        if file["state"] != "settling"
    ]
    lines += [Text(f"{each['name']} failed: {each['error']}", "red") for each in status["failed"]]
    if more := wording.more_in_queue(status, len(status["queue"])):
        lines.append(Text(f"The queue below, {more}", "dim"))
    if not status["queue"]:
        lines += [Text(f"Drop scans into {inbox['path']}", "dim") for inbox in status["inboxes"]]
    return Text("\n").join(Text(wording.for_screen(line.plain), line.style) for line in lines)


class QueueTable(DocumentTable):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "send('cancel')", "Cancel"),
        Binding("f", "send('front')", "Read next"),
    ]


class QueuePane(Pane):
    """The first tab: what is being read, and what waits."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("C", "clear_refused", "Clear the refused files", show=False)]

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._table = QueueTable(client, ("Id", "File", "Progress", "Pages", "Now"), "File")
        self._facts, self._live = Static(id="facts"), Static(id="live", markup=False)
        self._pace = Sparkline([0])
        self._writing = VerticalScroll(self._live, id="writing")

    def compose(self) -> ComposeResult:
        with Horizontal(id="top"):
            yield VerticalScroll(self._facts, id="server", classes="box")
            yield Horizontal(self._pace, id="pace", classes="box")
        yield self._table
        yield self._writing

    def on_mount(self) -> None:
        self.query_one("#server").border_title = "Readers and inbox"
        self.query_one("#pace").border_title = "Last 30 minutes"
        self._writing.anchor()

    async def action_clear_refused(self) -> None:
        await attempt(self.app, self.client.send("refused", "DELETE"))

    def hear(self, kind: str, data: Json) -> None:
        if kind != "status":
            return
        self._facts.update(_facts(data))
        self._pace.data = data["history"]
        now = {each["document"]: f"page {each['page']}, {each['reader']}" for each in data["reading"]}
        self._table.show({row["id"]: _cells(row, now.get(row["id"], "")) for row in data["queue"]})
        writing = next((each for each in data["reading"] if each["reader"] != "quick"), None)
        self._writing.display = writing is not None
        if writing:
            self._writing.border_title = Text(f"{writing['name']}, page {writing['page']}: not checked yet")
            self._live.update(writing["unchecked_text"] or "The model is looking at the page…")
