"""`scanward doctor`: checks, then a real reading of a sample page."""

import asyncio
import logging
import tempfile
import time
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import typer
from rich.text import Text

from scanward.daemon.basics.text import printable
from scanward.daemon.config.dialects import DIALECTS
from scanward.daemon.config.settings import Config
from scanward.daemon.inference.managed import output_log
from scanward.daemon.inference.programs import cards_for_reading, is_managed
from scanward.daemon.model.errors import ConfigError, ScanwardError
from scanward.daemon.service import showing
from scanward.daemon.system import checkup, server_checks
from scanward.daemon.system.checkup import Check
from scanward.dashboard.cli.batch import read_all
from scanward.dashboard.cli.options import AsJson, ConfigFile, become_owner, load
from scanward.dashboard.cli.output import print_json, say
from scanward.dashboard.client import Client

commands = typer.Typer()

_COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}


@commands.command()
def doctor(as_json: AsJson = False, config: ConfigFile = None) -> None:
    """Check the config, folders, disks and model server, then read a sample page and time it."""
    try:
        settings = load(config)
    except ConfigError as error:
        if as_json:
            print_json({"findings": [asdict(Check("problem", str(error), "Correct the config."))]})
        raise
    become_owner(settings)
    logging.getLogger().addHandler(logging.NullHandler())
    findings = []
    for finding in _findings(settings):
        findings.append(finding)
        if not as_json:
            _print_finding(finding)
    if as_json:
        print_json({"findings": [asdict(finding) for finding in findings]})
    if any(finding.level == "problem" for finding in findings):
        raise typer.Exit(1)


def _print_finding(finding: Check) -> None:
    say(Text.assemble((f"{finding.level:9}", _COLOURS[finding.level]), printable(finding.text)))
    if finding.fix:
        say(f"{'':9}{finding.fix}")


def _findings(config: Config) -> Iterator[Check]:
    yield from checkup.of_machine(config)
    yield from server_checks.of_cards([card.name for card in cards_for_reading(config)], _cards_of_daemon(config))
    yield from asyncio.run(_read_sample(config))


def _cards_of_daemon(config: Config) -> list[str] | None:
    try:
        return [card["name"] for card in asyncio.run(Client(config.state).get("devices"))["gpus"]]
    except ScanwardError:
        return None


class _Lines(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(record.getMessage())


async def _read_sample(config: Config) -> list[Check]:
    from scanward.daemon.system.sample import write_sample

    output_log.setLevel(logging.INFO)
    output = _Lines()
    output_log.addHandler(output)
    verbose = DIALECTS[config.ocr.server].verbose_flags if is_managed(config.ocr) else ()
    ocr = config.ocr.model_copy(update={"when": "always", "fallback": None, "args": [*verbose, *config.ocr.args]})
    with tempfile.TemporaryDirectory(prefix="scanward-") as folder:
        path = Path(folder, "sample.png")
        write_sample(path)
        started = time.time()
        async with read_all(config.model_copy(update={"ocr": ocr}), [path]) as (daemon, results):
            [(_, document)] = results
            page = next(showing.pages(daemon.service, document.id), None)
            return [
                *checkup.of_sample(daemon.pipeline, document, page, started),
                *server_checks.of_device(output.lines, daemon.host.ocr.plan if daemon.host.ocr else None),
                *server_checks.of_build(output.lines, Path("/proc/cpuinfo").read_text()),
                *checkup.of_pace(config, page),
            ]
