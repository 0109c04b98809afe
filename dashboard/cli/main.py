"""The `scanward` command."""

import gc
import signal
import sqlite3
from difflib import get_close_matches
from importlib import import_module
from importlib.metadata import version
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from scanward.daemon.model.errors import ScanwardError, UsageError
from scanward.dashboard.cli import overview
from scanward.dashboard.cli.options import ConfigFile, use_for_subcommands
from scanward.dashboard.cli.output import complain

_NAME_COLUMNS = 8


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(overview.modules_by_command())

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        """Load the one module that has a command, so that each starts quickly and the daemon stays small."""
        modules = overview.modules_by_command()
        if cmd_name not in modules:
            close = get_close_matches(cmd_name, modules, n=1)
            ctx.fail(f"No such command {cmd_name!r}." + (f" Did you mean {close[0]!r}?" if close else ""))
        holder = typer.Typer(rich_markup_mode=None)
        holder.add_typer(import_module(f"scanward.dashboard.cli.{modules[cmd_name]}").commands)
        return typer.main.get_group(holder).commands[cmd_name]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, entries in overview.GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(entry.name.ljust(_NAME_COLUMNS), entry.summary) for entry in entries])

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
