"""Moving over from another program."""

import asyncio
import zipfile
from collections import Counter
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from scanward.daemon.config.settings import Config
from scanward.daemon.intake.kinds import HEAD_BYTES, checked_kind
from scanward.daemon.intake.paperless import Export
from scanward.daemon.intake.paperless_records import Entry, Records
from scanward.daemon.model.errors import ScanwardError, UsageError
from scanward.daemon.model.settings import Rule
from scanward.dashboard.cli.direct import client_of, send
from scanward.dashboard.cli.options import AsJson, ConfigFile, load
from scanward.dashboard.cli.output import print_json, progress_bar, say
from scanward.dashboard.client import Client, DaemonDown

subcommands = typer.Typer(no_args_is_help=True, help="Take over another program's archive.")
commands = typer.Typer()
commands.add_typer(subcommands, name="import")

_OF_A_RULE = ("query", "labels", "kind", "sender")
_OUTCOMES = {
    "imported": "imported",
    "importable": "can be imported",
    "present": "here already",
    "deleted": "deleted here earlier",
    "in_trash": "in paperless-ngx's trash",
    "failed": "not taken",
}


@subcommands.command()
def paperless(
    path: Annotated[Path, typer.Argument(exists=True, help="The folder or zip that `document_exporter` wrote.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be taken.")] = False,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Import a paperless-ngx export. It is safe to run again, and goes on where it stopped."""
    export = Export(path)
    counts, problems = Counter({"failed": len(export.problems)}), list(export.problems)
    rules = asyncio.run(_import_all(export, None if dry_run else load(config), counts, problems))
    if as_json:
        print_json(
            {"documents": counts.total(), "problems": problems, "rules": rules}
            | {key: counts[key] for key in _OUTCOMES}
        )
    else:
        for problem in problems:
            say(problem, "yellow")
        parts = ", ".join(f"{counts[key]} {words}" for key, words in _OUTCOMES.items() if counts[key])
        say(f"Documents in the export: {counts.total()}. {parts}. Rules: {rules}.")
        users = [] if dry_run else send(config, "users", "GET")["users"]
        dormant_names = [each["name"] for each in users if not each["can_sign_in"]]
        for name in dormant_names:
            say(f"{name}'s documents are private. `scanward user password {name}` lets that user sign in.", "yellow")
    if problems:
        raise typer.Exit(1)


async def _import_all(export: Export, config: Config | None, counts: Counter[str], problems: list[str]) -> int:
    """Without a config, all is only checked. Returns the number of rules."""
    records = Records(export)
    async with client_of(config) if config else nullcontext() as client:
        with progress_bar() as bar:
            for entry in bar.track(list(records.entries()), description="Importing"):
                try:
                    counts[await _import(export, entry, client)] += 1
                except DaemonDown:
                    raise
                except (ScanwardError, OSError, zipfile.BadZipFile) as error:
                    counts["failed"] += 1
                    problems.append(f"{entry.title} ({entry.files[0]}): {error}")
        return await _import_settings(records, client, problems)


async def _import(export: Export, entry: Entry, client: Client | None) -> str:
    """One of `_OUTCOMES`."""
    if entry.is_in_trash:
        return "in_trash"
    with ExitStack() as stack:
        files = [stack.enter_context(export.open(name)) for name in entry.files]
        checked_kind(files[0].read(HEAD_BYTES), export.size_of(entry.files[0]), entry.files[0])
        files[0].seek(0)
        return str((await client.import_files(files, entry.about))["outcome"]) if client else "importable"


async def _import_settings(records: Records, client: Client | None, problems: list[str]) -> int:
    problems += [each for each in records.rules() if isinstance(each, str)]
    rules = [{key: getattr(each, key) for key in _OF_A_RULE} for each in records.rules() if isinstance(each, Rule)]
    if client is None:
        return len(rules)
    known = {each["name"] for each in (await client.get("fields"))["fields"]}
    for field in (each for each in records.own_fields() if each.name not in known):
        await client.send("fields", name=field.name, type=field.type)
    present, count = (
        [repr([each[key] for key in _OF_A_RULE]).lower() for each in (await client.get("rules"))["rules"]],
        0,
    )
    for rule in rules:
        try:
            if repr(list(rule.values())).lower() not in present:
                await client.send("rules", "POST", **rule)
            count += 1
        except UsageError as error:
            problems.append(f"The rule {rule['query']}: {error}")
    return count
