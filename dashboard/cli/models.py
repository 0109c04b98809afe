"""`scanward models`: listing, downloading, planning and comparing models."""

import asyncio
import logging
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Annotated, TypeVar

import typer

from scanward.daemon.config.loading import suggestion
from scanward.daemon.config.profiles import all_profiles
from scanward.daemon.config.settings import Config, Server
from scanward.daemon.inference.host import Host
from scanward.daemon.inference.weights import Weights
from scanward.daemon.records.errors import ScanwardError, UsageError
from scanward.dashboard.cli.batch import read_all
from scanward.dashboard.cli.options import AsJson, ConfigFile, become_owner, load, use_for_subcommands
from scanward.dashboard.cli.output import complain, print_json, print_table, progress_bar, say
from scanward.dashboard.logs import log_to_standard_error
from scanward.dashboard.reports import Json

commands = typer.Typer()

Settings = TypeVar("Settings", bound=Server)


def _choosing(config: Config, settings: Settings, choice: str) -> Settings:
    """`choice` is NAME or NAME:QUANTIZATION. The config's own files belong to the config's own model."""
    name, _, quantization = choice.partition(":")
    if (name := name.lower()) not in (known := all_profiles(config.profiles)):
        raise UsageError(f"`{name}` is not a profile. {suggestion(name, known)}")
    if name == settings.model and quantization in ("", settings.quantization):
        return settings
    unset = dict.fromkeys(("weights", "projector", "served_name"))
    return settings.model_copy(update=unset | {"model": name, "quantization": quantization or None})


def _weights(config: Config, choice: str) -> Weights:
    settings = _choosing(config, config.describe if choice == config.describe.model else config.ocr, choice)
    return Weights(config, config.profile(settings.model), settings)


@commands.callback(invoke_without_command=True)
def models(context: typer.Context, as_json: AsJson = False, config: ConfigFile = None) -> None:
    """List, download and compare models."""
    if context.invoked_subcommand is None:
        list_models(as_json, config)
    elif as_json:
        raise UsageError(f"put --json after `{context.invoked_subcommand}`.")
    use_for_subcommands(config)


@commands.command("list")
def list_models(as_json: AsJson = False, config: ConfigFile = None) -> None:
    """List the models with their size and licence, and whether they are downloaded."""
    settings, rows = load(config), []
    for profile in map(settings.profile, all_profiles(settings.profiles)):
        local = _weights(settings, profile.name).local()
        size = round(sum(path.stat().st_size for path in local) / 1e9, 1) if local else profile.gigabytes
        row = {"name": profile.name, "for": "ocr" if profile.sees else "describe", "gigabytes": size}
        rows.append(row | {"downloaded": bool(local), "licence": profile.licence})
    if as_json:
        return print_json({"models": rows})
    return print_table(
        ("Model", "For", "GB", "Downloaded", "Licence"),
        ((row["name"], row["for"], row["gigabytes"], row["downloaded"] and "yes", row["licence"]) for row in rows),
    )


@commands.command()
def pull(
    names: Annotated[list[str] | None, typer.Argument(help="NAME or NAME:F16; by default the OCR model.")] = None,
    config: ConfigFile = None,
) -> None:
    """Download models for llama.cpp. A download that was cut off resumes."""
    settings = load(config)
    become_owner(settings)
    for name in names or [settings.ocr.model]:
        for path in _pull(_weights(settings, name), name):
            say(str(path))


def _pull(weights: Weights, name: str) -> list[Path]:
    with progress_bar() as bar:
        task = bar.add_task(name, total=None)
        return asyncio.run(weights.fetch(lambda done, total: bar.update(task, completed=done, total=total)))


@commands.command()
def plan(as_json: AsJson = False, config: ConfigFile = None) -> None:
    """Show the memory, context and slots that each managed model gets. This downloads the models."""
    settings = load(config)
    become_owner(settings)
    log_to_standard_error(logging.WARNING)
    servers = asyncio.run(_planned(settings)).by_role
    if as_json:
        return print_json({role: server.plan and asdict(server.plan) for role, server in servers.items()})
    for role, server in servers.items():
        say(f"{role}: {server.name}: {server.plan or 'its server plans its own memory'}")
    return None


async def _planned(config: Config) -> Host:
    host = Host(config, lambda: None)
    try:
        for server in host.by_role.values():
            await server.prepare()
    finally:
        await host.close()
    return host


@commands.command()
def compare(
    files: Annotated[list[Path], typer.Argument(help="Scans of your own.", exists=True, dir_okay=False)],
    names: Annotated[
        list[str] | None, typer.Option("--model", help="NAME or NAME:F16; repeat it. By default all that are here.")
    ] = None,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Run models over the same scans, and tabulate speed, agreement with the quick reader, and retries."""
    settings = load(config)
    seeing = [name for name in all_profiles(settings.profiles) if settings.profile(name).sees]
    names = names or [name for name in seeing if name == settings.ocr.model or _weights(settings, name).local()]
    choices = {name: _choosing(settings, settings.ocr, name) for name in names}
    if blind := [name for name, choice in choices.items() if choice.model not in seeing]:
        raise UsageError(f"{blind[0]} cannot see images.")
    rows, describe = [], settings.describe.model_copy(update={"server": "none"})
    for name, choice in choices.items():
        ocr = choice.model_copy(update={"when": "always", "fallback": None})
        try:
            rows.append(
                asyncio.run(_trial(name, settings.model_copy(update={"ocr": ocr, "describe": describe}), files))
            )
        except ScanwardError as error:
            complain(f"{name}: {error}")
    if as_json:
        print_json({"models": rows})
    elif rows:
        headings = [key.replace("_", " ").capitalize() for key in rows[0]]
        print_table(headings, ([str(value) for value in row.values()] for row in rows))
    if len(rows) < len(choices):
        raise typer.Exit(1)


async def _trial(name: str, config: Config, files: list[Path]) -> Json:
    async with read_all(config, files) as (parts, results):
        pages = [page for _, document in results for page in parts.store.pages.views(document.id) if page.attempts]
        if reasons := parts.pipeline.waiting_for() or (
            [] if pages else [*parts.host.notes, "no page needed the model."]
        ):
            raise ScanwardError(reasons[0])
    attempts = [attempt for page in pages for attempt in page.attempts]
    return {
        "model": name,
        "pages": len(pages),
        "seconds_a_page": round(sum(attempt.seconds for attempt in attempts) / len(pages), 1),
        "agreement": round(fmean(page.attempts[0].agreement for page in pages), 2),
        "retries": sum(attempt.outcome != "accepted" for page in pages for attempt in page.attempts[:-1]),
        "rejected_pages": sum(page.reason == "model_rejected" for page in pages),
        "doubts": sum(len(page.disputes) + len(page.unverified) for page in pages),
    }
