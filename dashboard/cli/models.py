"""`scanward models`: listing, downloading, planning and comparing models."""

import asyncio
import logging
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from scanward.daemon.config.dialects import DEFAULT, NO_SERVER
from scanward.daemon.config.loading import suggestion
from scanward.daemon.config.profiles import all_profiles
from scanward.daemon.config.settings import Config, Server
from scanward.daemon.inference.host import Host
from scanward.daemon.inference.programs import can_be_fetched
from scanward.daemon.inference.weights import Weights
from scanward.daemon.model.errors import ScanwardError, UsageError
from scanward.dashboard.cli.compare import corrected_pages, trial
from scanward.dashboard.cli.fetching import Yes, fetch_weights, has_room_for_text_model, offer_program
from scanward.dashboard.cli.options import AsJson, ConfigFile, become_owner, load, use_for_subcommands
from scanward.dashboard.cli.output import complain, print_json, print_table, remark, say
from scanward.dashboard.logs import log_to_standard_error

subcommands = typer.Typer()
commands = typer.Typer()
commands.add_typer(subcommands, name="models")

Settings = TypeVar("Settings", bound=Server)


def _choosing(config: Config, settings: Settings, choice: str) -> Settings:
    """The settings with another model, given as NAME or NAME:QUANTIZATION."""
    name, _, quantization = choice.partition(":")
    name = name.lower()
    known = all_profiles(config.profiles)
    if name not in known:
        raise UsageError(f"`{name}` is not a profile. {suggestion(name, known)}")
    if name == settings.model and quantization in ("", settings.quantization):
        return settings
    # These were set for the configured model, and would be wrong for any other.
    unset = {"weights": None, "projector": None, "served_name": None, "trust_remote_code": False}
    return settings.model_copy(update=unset | {"model": name, "quantization": quantization or None})


def _weights(config: Config, choice: str) -> Weights:
    server = config.describe if choice == config.describe.model else config.ocr
    settings = _choosing(config, server, choice)
    return Weights(config, config.profile(settings.model), settings)


@subcommands.callback(invoke_without_command=True)
def models(context: typer.Context, as_json: AsJson = False, config: ConfigFile = None) -> None:
    """List, download and compare models."""
    if context.invoked_subcommand is None:
        list_models(as_json, config)
    elif as_json:
        raise UsageError(f"put --json after `{context.invoked_subcommand}`.")
    use_for_subcommands(config)


@subcommands.command("list")
def list_models(as_json: AsJson = False, config: ConfigFile = None) -> None:
    """List the models with their size and licence, and whether they are downloaded."""
    settings, rows = load(config), []
    for profile in map(settings.profile, all_profiles(settings.profiles)):
        local = _weights(settings, profile.name).local()
        size = round(sum(path.stat().st_size for path in local) / 1e9, 1) if local else profile.gigabytes
        row = {"name": profile.name, "for": "ocr" if profile.sees else "describe", "gigabytes": size}
        rows.append(row | {"downloaded": bool(local), "licence": profile.licence})
    if as_json:
        print_json({"models": rows})
        return
    print_table(
        ("Model", "For", "GB", "Downloaded", "Licence"),
        ((row["name"], row["for"], row["gigabytes"], row["downloaded"] and "yes", row["licence"]) for row in rows),
    )


@subcommands.command()
def pull(
    names: Annotated[list[str] | None, typer.Argument(help="NAME or NAME:F16; by default those in use.")] = None,
    yes: Yes = False,
    config: ConfigFile = None,
) -> None:
    """Download models for llama.cpp, and offer to fetch llama-server if there is none. A download resumes."""
    settings = load(config)
    become_owner(settings)
    chosen = {name: _weights(settings, name) for name in names or _usual_models(settings)}
    offer_program(settings, is_wanted=yes)
    for name, weights in chosen.items():
        for path in fetch_weights(weights, name, only_if_it_fits=not names):
            say(str(path))
    if not names and settings.describe.server == NO_SERVER and has_room_for_text_model():
        remark(
            f"There is memory for a text model too, which helps to name documents. To use one, run "
            f'`scanward models pull {settings.describe.model}`, and set server = "{DEFAULT}" under [describe].'
        )


def _usual_models(settings: Config) -> list[str]:
    """List the vision model, and the text model if Scanward runs one."""
    if can_be_fetched(settings.describe):
        return [settings.ocr.model, settings.describe.model]
    return [settings.ocr.model]


@subcommands.command()
def plan(as_json: AsJson = False, config: ConfigFile = None) -> None:
    """Show the memory, context and slots that each managed model gets. This downloads the models."""
    settings = load(config)
    become_owner(settings)
    log_to_standard_error(logging.WARNING)
    servers = asyncio.run(_planned(settings)).by_role
    if as_json:
        print_json({role: server.plan and asdict(server.plan) for role, server in servers.items()})
        return
    for role, server in servers.items():
        say(f"{role}: {server.name}: {server.plan or 'its server plans its own memory'}")


async def _planned(config: Config) -> Host:
    host = Host(config, lambda: None)
    try:
        for server in host.by_role.values():
            await server.prepare()
    finally:
        await host.close()
    return host


@subcommands.command()
def compare(
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Scans; by default those that you corrected or approved.", exists=True, dir_okay=False),
    ] = None,
    names: Annotated[
        list[str] | None, typer.Option("--model", help="NAME or NAME:F16; repeat it. By default all that are here.")
    ] = None,
    pages: Annotated[int, typer.Option(min=1, help="How many of the latest corrected pages to use.")] = 20,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Run models over the same scans, and tabulate speed, retries, and accuracy against your corrections."""
    settings = load(config)
    if not files:
        become_owner(settings)
    seeing = [name for name in all_profiles(settings.profiles) if settings.profile(name).sees]
    names = names or [name for name in seeing if name == settings.ocr.model or _weights(settings, name).local()]
    choices = {name: _choosing(settings, settings.ocr, name) for name in names}
    if blind := [name for name, choice in choices.items() if choice.model not in seeing]:
        raise UsageError(f"{blind[0]} cannot see images.")
    rows = []
    with nullcontext(dict.fromkeys(files)) if files else corrected_pages(settings, pages) as scans:
        for name, choice in choices.items():
            try:
                rows.append(trial(name, settings, choice, scans))
            except ScanwardError as error:
                complain(f"{name}: {error}")
    if as_json:
        print_json({"models": rows})
    elif rows:
        headings = [key.replace("_", " ").capitalize() for key in rows[0]]
        print_table(headings, ([str(value) for value in row.values()] for row in rows))
    if len(rows) < len(choices):
        raise typer.Exit(1)
