"""Moving over from another program."""

import asyncio
import zipfile
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from scanward.daemon.intake.accept import checked_kind
from scanward.daemon.intake.kinds import HEAD_BYTES
from scanward.daemon.intake.paperless import Entry, Export
from scanward.daemon.model.errors import ScanwardError
from scanward.dashboard.cli.options import AsJson, ConfigFile, load
from scanward.dashboard.cli.output import print_json, progress_bar, say
from scanward.dashboard.client import Client, DaemonDown

commands = typer.Typer(no_args_is_help=True, help="Take over another program's archive.")

_OUTCOMES = {
    "imported": "imported",
    "importable": "can be imported",
    "present": "here already",
    "deleted": "deleted here earlier",
    "in_trash": "in paperless-ngx's trash",
    "failed": "not taken",
}


@commands.command()
def paperless(
    path: Annotated[Path, typer.Argument(exists=True, help="The folder or zip that `document_exporter` wrote.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be taken.")] = False,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Import a paperless-ngx export. It is safe to run again, and goes on where it stopped."""
    export = Export(path)
    client = None if dry_run else Client(load(config).state)
    problems = list(export.problems)
    counts = Counter({"failed": len(problems)})
    with progress_bar() as bar:
        for entry in bar.track(list(export.entries()), description="Importing"):
            try:
                counts[_import(export, entry, client)] += 1
            except DaemonDown:
                raise
            except (ScanwardError, OSError, zipfile.BadZipFile) as error:
                counts["failed"] += 1
                problems.append(f"{entry.title} ({entry.file}): {error}")
    if as_json:
        print_json({"documents": counts.total(), "problems": problems} | {key: counts[key] for key in _OUTCOMES})
    else:
        for problem in problems:
            say(problem, "yellow")
        parts = ", ".join(f"{counts[key]} {words}" for key, words in _OUTCOMES.items() if counts[key])
        say(f"Documents in the export: {counts.total()}. {parts}")
    if problems:
        raise typer.Exit(1)


def _import(export: Export, entry: Entry, client: Client | None) -> str:
    """One of `_OUTCOMES`. Without a client, the entry is only checked."""
    if entry.is_in_trash:
        return "in_trash"
    with export.open(entry.file) as file:
        head = file.read(HEAD_BYTES)
        checked_kind(head, export.size_of(entry.file), entry.file)
        file.seek(0)
        if client is None:
            return "importable"
        answer = asyncio.run(client.import_file(file, entry.about))
        return str(answer["outcome"])
