"""The log: to a terminal or the journal, and its latest lines to the screens."""

import logging
import os
import sys
import time
from collections import deque
from collections.abc import Callable

from scanward.daemon.basics.text import printable
from scanward.daemon.export.public_json import Json
from scanward.daemon.inference.managed import output_log

_SYSLOG_PRIORITIES = {logging.CRITICAL: 2, logging.ERROR: 3, logging.WARNING: 4}
_SYSLOG_INFO = 6
_STDERR = 2
_KEPT_LINES = 500


class _Formatter(logging.Formatter):
    """The journal adds the time itself, and takes a line's priority from its prefix."""

    def format(self, record: logging.LogRecord) -> str:
        message = printable(super().format(record))
        if _is_journal():
            priority = _SYSLOG_PRIORITIES.get(record.levelno, _SYSLOG_INFO)
            return "\n".join(f"<{priority}>{line}" for line in message.split("\n"))
        level = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        return f"{time.strftime('%H:%M:%S', time.localtime(record.created))} {level}{message}"


def _is_journal() -> bool:
    stream = os.fstat(_STDERR)
    return os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}"


class _StandardError(logging.Handler):
    """Looks the stream up for each line, since a progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        try:
            print(self.format(record), file=sys.stderr, flush=True)
        except OSError:
            self.handleError(record)


def log_to_standard_error(level: int, *, with_server: bool = False, only: str = "") -> None:
    """Print the log, or that of the logger `only`. The model server's output is left out unless asked for."""
    handler = _StandardError(level)
    handler.setFormatter(_Formatter())
    handler.addFilter(logging.Filter(only))
    handler.addFilter(lambda record: with_server or record.name != output_log.name)
    logging.getLogger().addHandler(handler)
    logging.getLogger("scanward").setLevel(logging.INFO)


class Tail(logging.Handler):
    """The latest lines. The model server's are kept apart, so that they do not crowd out the daemon's."""

    def __init__(self, on_line: Callable[[], object]) -> None:
        super().__init__()
        self._on_line = on_line
        self._count = 0
        self._lines = {source: deque[Json](maxlen=_KEPT_LINES) for source in ("daemon", "server")}

    def emit(self, record: logging.LogRecord) -> None:
        self._count += 1
        source = "server" if record.name == output_log.name else "daemon"
        line = {"number": self._count, "source": source, "time": record.created, "level": record.levelname.lower()}
        self._lines[source].append(line | {"text": printable(record.getMessage())})
        self._on_line()

    def after(self, number: int) -> list[Json]:
        """The kept lines that came after the one with this number."""
        assert self.lock
        with self.lock:
            lines = [line for kept in self._lines.values() for line in kept if line["number"] > number]
        return sorted(lines, key=lambda line: line["number"])
