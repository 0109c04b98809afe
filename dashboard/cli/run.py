"""The commands that keep running: the daemon and the TUI."""

import asyncio
import gc
import logging
import signal
from typing import Annotated

import typer

from scanward.dashboard.cli.options import ConfigFile, load
from scanward.dashboard.logs import log_to_standard_error

commands = typer.Typer()


@commands.command()
def run(
    verbose: Annotated[bool, typer.Option("--verbose", help="Also log the model server's output.")] = False,
    config: ConfigFile = None,
) -> None:
    """Run the daemon: watch the inboxes, read, file, and serve the web view."""
    from scanward.daemon.app import serve
    from scanward.dashboard.web.server import interfaces

    async def until_a_signal() -> None:
        stop = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        await serve(load(config), interfaces, stop)

    log_to_standard_error(logging.INFO, with_server=verbose)
    gc.freeze()  # the modules stay for good, and going through them is most of a collection's pause
    asyncio.run(until_a_signal())


@commands.command()
def tui(config: ConfigFile = None) -> None:
    """Watch the queue, find documents and settle doubts in the terminal."""
    from scanward.dashboard.client import Client
    from scanward.dashboard.tui.app import Dashboard

    Dashboard(Client(load(config).state)).run()
