"""The `scanward` command."""

import gc
import signal
import sqlite3
from importlib.metadata import version
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from scanward.daemon.model.errors import ScanwardError, UsageError
from scanward.dashboard.cli import (
    change,
    control,
    doctor,
    due,
    household,
    importing,
    models,
    notes,
    read,
    report,
    review,
    rules,
    run,
    setup,
    trash,
    upkeep,
)
from scanward.dashboard.cli.options import ConfigFile, use_for_subcommands
from scanward.dashboard.cli.output import complain


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """Turn an expected error into a message and an exit status."""
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (ScanwardError, OSError, sqlite3.Error) as error:
            complain(str(error))
            raise typer.Exit(2 if isinstance(error, UsageError) else 1) from None


app = typer.Typer(cls=_Commands, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for module in (run, read, report, review, due, change, trash, notes, household, control, setup, doctor, upkeep):
    app.add_typer(module.commands)
app.add_typer(models.commands, name="models")
app.add_typer(household.users, name="user")
app.add_typer(rules.commands, name="rule")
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
    """Run the command that the arguments name."""
    gc.freeze()  # collecting the modules at the exit takes a quarter of a short command's time
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))  # so that a command cleans up
    app(prog_name="scanward")
