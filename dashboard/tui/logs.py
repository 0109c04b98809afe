"""The daemon's log and the model server's."""

import time
from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import RichLog

from scanward.daemon.export.public_json import Json
from scanward.dashboard import styles
from scanward.dashboard.client import Client
from scanward.dashboard.tui.pane import Pane

_KEPT_LINES = 2000
# In cells: what a log's frame and scroll bar take of the screen's width, and the least that a line gets.
_FRAME_WIDTH, _LEAST_WIDTH = 5, 20


class LogsPane(Pane):
    """The two logs, each in its own box."""

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._logs = {
            source: RichLog(max_lines=_KEPT_LINES, wrap=True, min_width=70, id=f"{source}-log", classes=classes)
            for source, classes in (("daemon", "box first"), ("server", "box"))
        }

    def compose(self) -> ComposeResult:
        for log, title in zip(self._logs.values(), ("Daemon", "Model server"), strict=True):
            log.border_title = title
            yield log

    def hear(self, kind: str, data: Any) -> None:
        if kind == "connected":
            for log in self._logs.values():
                log.clear()
        elif kind == "log":
            for line in data["lines"]:
                self._write_line(line)

    def focus_on_the_server(self) -> None:
        """Give the model server's log the keys, and most of the room."""
        self._logs["server"].focus()

    def _write_line(self, line: Json) -> None:
        clock = time.strftime("%H:%M:%S ", time.localtime(line["time"]))
        text = Text.assemble((clock, "dim"), (line["text"], styles.colour_of(line["level"])))
        self._logs[line["source"]].write(text, width=max(self.app.size.width - _FRAME_WIDTH, _LEAST_WIDTH))
