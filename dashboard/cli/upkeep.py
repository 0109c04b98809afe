"""The commands that look after the archive."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from scanward.daemon.errors import UsageError
from scanward.daemon.store.database import state_lock
from scanward.daemon.text import counted, display_name
from scanward.daemon.upkeep import backup as backups
from scanward.daemon.upkeep.reindex import reindex as rebuild
from scanward.daemon.upkeep.verify import verify as compare
from scanward.dashboard.cli.options import AsJson, ConfigFile, become_owner, load
from scanward.dashboard.cli.output import complain, print_json, say

commands = typer.Typer()


def _fail_on(problems: list[str]) -> None:
    for problem in problems:
        complain(problem)
    if problems:
        raise typer.Exit(1)


@commands.command()
def backup(
    destination: Annotated[Path | None, typer.Argument(metavar="DEST", help="By default `backup_to`.")] = None,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Copy the archive, the database and the config. The daemon may be running."""
    settings = load(config)
    os.umask(0o027)
    if not (destination := destination or settings.upkeep.backup_to):
        raise UsageError("name the folder to back up to, or set `backup_to` under [upkeep].")
    result = backups.back_up(settings, destination.absolute())
    folder = display_name(result.folder)
    if as_json:
        print_json(asdict(result) | {"folder": folder})
    else:
        say(f"Backed up to {folder}: {counted(result.copied, 'file')} copied, {result.unchanged} unchanged.")
    _fail_on(result.problems)


@commands.command()
def restore(
    source: Annotated[Path, typer.Argument(help="The folder given to `backup`, or one backup in it.")],
    config: ConfigFile = None,
) -> None:
    """Put a backup at the archive and state that the config names. Both must be empty or gone."""
    settings = load(config)
    os.umask(0o027)
    with state_lock(settings.state):
        used = backups.restore(settings, source.absolute())
    owner = settings.state.stat()
    if os.geteuid() == 0 and owner.st_uid:
        for path in (settings.archive, *settings.archive.rglob("*"), *settings.state.iterdir()):
            os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)
    say(f"Restored {display_name(used)} to {display_name(settings.archive)}.")
    if (used / backups.CONFIG).exists():
        say(f"The config of that time is {display_name(used / backups.CONFIG)}.")


@commands.command()
def verify(as_json: AsJson = False, config: ConfigFile = None) -> None:
    """Check every file's hash, and report missing and stray files."""
    findings = compare(load(config))
    if as_json:
        print_json(asdict(findings))
    else:
        for kind in ("missing", "changed", "stray"):
            for name in getattr(findings, kind):
                say(f"{kind:8}{display_name(name)}")
        say(f"Checked {counted(findings.checked, 'file')}: {len(findings.damage) or 'none'} missing or changed.")
        if findings.damage:
            say("Drop a scan again to mend its original. `scanward reread ID` writes a document's files anew.")
    if findings.damage:
        raise typer.Exit(1)


@commands.command()
def reindex(config: ConfigFile = None) -> None:
    """Rebuild the database from the archive. Stop the daemon first."""
    settings = load(config)
    become_owner(settings)
    with state_lock(settings.state):
        count, problems = rebuild(settings)
    say(f"Indexed {counted(count, 'document')}.")
    _fail_on(problems)
