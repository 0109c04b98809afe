"""Printing. Whatever came from a scan or a file name is printed as plain text."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Column, Table
from rich.text import Text

from scanward.daemon.basics.text import printable

_WIDTH_IN_A_PIPE = 1000


def say(text: str | Text, style: str = "") -> None:
    """Print part of a command's result."""
    Console(soft_wrap=True).print(Text(printable(text), style) if isinstance(text, str) else text)


def complain(message: str) -> None:
    """Say what went wrong, on standard error."""
    print(f"scanward: {printable(message)}", file=sys.stderr)


def remark(message: str) -> None:
    """Say something that is no part of a command's result."""
    print(printable(message), file=sys.stderr)


def print_json(data: object) -> None:
    """Print a result as JSON, on one line."""
    print(json.dumps(data))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print columns with no frame and no trailing spaces. A cell of None, 0 or False is empty."""
    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else Text(printable(str(cell or ""))) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else _WIDTH_IN_A_PIPE)
    for line in console.render_lines(table, pad=False):
        text = Text.assemble(*((part.text, part.style or "") for part in line))
        text.rstrip()
        console.print(text)


def progress_bar() -> Progress:
    """A bar on standard error. It is drawn only in a terminal, and vanishes at the end."""
    description = TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, max_width=50))
    columns = SpinnerColumn(), description, BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    options: dict[str, Any] = {
        "transient": True,
        "disable": not sys.stderr.isatty(),
        "redirect_stdout": sys.stdout.isatty(),
    }
    return Progress(*columns, console=Console(stderr=True), **options)
