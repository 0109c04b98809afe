"""The `scanward` command."""

import gc
import sqlite3
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from scanward.daemon.records.errors import ScanwardError, UsageError
from scanward.dashboard.cli import change, control, doctor, importing, models, read, report, run, setup, upkeep
from scanward.dashboard.cli.options import ConfigFile, use_for_subcommands
from scanward.dashboard.cli.output import complain

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for module in (run, read, report, change, control, setup, doctor, upkeep):
    app.add_typer(module.commands)
app.add_typer(models.commands, name="models")
app.add_typer(importing.commands, name="import")


def _print_version(wanted: bool) -> None:
    if wanted:
        print("scanward", version("scanward"))
        raise typer.Exit


@app.callback()
def scanward(
    config: ConfigFile = None,
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Turn a folder of scans into searchable PDFs and Markdown."""
    use_for_subcommands(config)


def main() -> None:
    """Run a command, and turn an expected error into a message and an exit status."""
    gc.freeze()  # collecting the modules at the exit takes a quarter of a short command's time
    try:
        app(prog_name="scanward")
    except (ScanwardError, OSError, sqlite3.Error) as error:
        complain(str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
