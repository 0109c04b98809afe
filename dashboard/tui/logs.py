"""The daemon's log and the model server's."""

import time

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import RichLog

from scanward.dashboard import styles
from scanward.dashboard.client import Client
from scanward.dashboard.reports import Json
from scanward.dashboard.tui.pane import Pane


class LogsPane(Pane):
    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._logs = {
            source: RichLog(max_lines=2000, wrap=True, min_width=70, id=f"{source}-log", classes=classes)
            for source, classes in (("daemon", "box first"), ("server", "box"))
        }

    def compose(self) -> ComposeResult:
        for log, title in zip(self._logs.values(), ("Daemon", "Model server"), strict=True):
            log.border_title = title
            yield log

    def hear(self, kind: str, data: Json) -> None:
        for log in self._logs.values() if kind == "connected" else ():
            log.clear()
        for line in data["lines"] if kind == "log" else ():
            clock = time.strftime("%H:%M:%S ", time.localtime(line["time"]))
            text = Text.assemble((clock, "dim"), (line["text"], styles.colour_of(line["level"])))
            self._logs[line["source"]].write(text, width=max(self.app.size.width - 5, 20))
