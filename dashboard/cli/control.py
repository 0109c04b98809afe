"""The commands that tell a running daemon what to do."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from scanward.daemon.basics.text import counted
from scanward.daemon.export.public_json import Json
from scanward.dashboard.cli.options import ConfigFile, load
from scanward.dashboard.cli.output import say
from scanward.dashboard.client import Client

commands = typer.Typer()


def _send(config: Path | None, path: str) -> Json:
    return asyncio.run(Client(load(config).state).send(path))


def _queue_again(config: Path | None, action: str, ids: list[int]) -> None:
    for id in ids:
        document = _send(config, f"documents/{id}/{action}")
        say(f"{document['name']} is in the queue again.")


@commands.command()
def retry(
    ids: Annotated[list[int] | None, typer.Argument(min=0, help="Documents; by default all that need it.")] = None,
    config: ConfigFile = None,
) -> None:
    """Read again what failed or was rejected, and end any wait at once."""
    if ids:
        _queue_again(config, "retry", ids)
    else:
        retried = _send(config, "retry")["retried"]
        say(f"Retrying {counted(len(retried), 'document')}.")


@commands.command()
def reread(ids: Annotated[list[int], typer.Argument(min=0, help="Documents.")], config: ConfigFile = None) -> None:
    """Read whole documents again. Your corrections are laid over the new reading."""
    _queue_again(config, "reread", ids)


@commands.command()
def pause(config: ConfigFile = None) -> None:
    """Stop reading after the pages in hand. New files are still stored."""
    _send(config, "pause")
    say("Paused. `scanward resume` goes on.")


@commands.command()
def resume(config: ConfigFile = None) -> None:
    """Go on reading."""
    _send(config, "resume")
    say("Resumed.")
