"""The commands that look after the archive."""

import asyncio
import os
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from scanward.daemon import once
from scanward.daemon.archive import backup as backups
from scanward.daemon.archive.folder import Archive
from scanward.daemon.archive.reindex import reindex as rebuild
from scanward.daemon.archive.restore import mend_originals
from scanward.daemon.archive.restore import restore as put_back
from scanward.daemon.archive.verify import Report
from scanward.daemon.archive.verify import verify as compare
from scanward.daemon.basics.text import counted, display_name
from scanward.daemon.config.settings import Config
from scanward.daemon.model.errors import ScanwardError, UsageError
from scanward.daemon.service import questions, showing
from scanward.daemon.service.core import Service
from scanward.daemon.system import last_runs
from scanward.daemon.system.state_lock import state_lock
from scanward.dashboard.cli import direct
from scanward.dashboard.cli.options import AsJson, ConfigFile, become_owner, load
from scanward.dashboard.cli.output import complain, print_json, progress_bar, say
from scanward.dashboard.client import Client, DaemonDown

commands = typer.Typer()

_GROUP_MAY_READ = 0o027
_REFILED_AT_ONCE = 50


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
    os.umask(_GROUP_MAY_READ)
    destination = destination or settings.upkeep.backup_to
    if not destination:
        raise UsageError("name the folder to back up to, or set `backup_to` under [upkeep].")
    try:
        result = backups.back_up(settings, destination.absolute())
    except (ScanwardError, OSError) as error:
        last_runs.note(settings.state, "backup", str(error))
        raise
    last_runs.note(settings.state, "backup", next(iter(result.problems), None))
    _tell_of_backup(settings, destination.absolute())
    folder = display_name(result.folder)
    if as_json:
        print_json(asdict(result) | {"folder": folder})
    else:
        say(f"Backed up to {folder}: {counted(result.copied, 'file')} copied, {result.unchanged} unchanged.")
    _fail_on(result.problems)


def _tell_of_backup(settings: Config, destination: Path) -> None:
    """Let the paper go that waited for this. A stopped daemon finds a backup in `backup_to` at its next start."""
    with suppress(DaemonDown):
        asyncio.run(Client(settings.state).send("backed-up", folder=str(destination)))


@commands.command()
def restore(
    source: Annotated[Path, typer.Argument(help="The folder given to `backup`, or one backup in it.")],
    config: ConfigFile = None,
) -> None:
    """Put a backup at the archive and state that the config names. Both must be empty or gone."""
    settings = load(config)
    os.umask(_GROUP_MAY_READ)
    with state_lock(settings.state):
        used = put_back(settings, source.absolute())
    owner = settings.state.stat()
    if os.geteuid() == 0 and owner.st_uid:
        for path in (settings.archive, *settings.archive.rglob("*"), *settings.state.iterdir()):
            os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)
    say(f"Restored {display_name(used)} to {display_name(settings.archive)}.")
    if (used / backups.CONFIG).exists():
        say(f"The config of that time is {display_name(used / backups.CONFIG)}.")


@commands.command()
def verify(
    repair: Annotated[bool, typer.Option("--repair", help="Write missing or changed files again.")] = False,
    source: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Backups with the originals; by default `backup_to`.")
    ] = None,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Check the database and every file's hash, and report missing, changed, moved and stray files."""
    settings = load(config)
    report = compare(settings)
    repaired = []
    if repair and (report.damage or report.moved):
        become_owner(settings)
        was_damaged = _repair(settings, report, source or settings.upkeep.backup_to)
        report = compare(settings)
        repaired = [name for name in was_damaged if name not in report.damage]
    last_runs.note(settings.state, "verification", report.problem)
    if as_json:
        print_json(asdict(report) | {"repaired": repaired})
    else:
        _print_report(report, repaired, was_repairing=repair)
    if report.damage:
        raise typer.Exit(1)


def _repair(config: Config, report: Report, source: Path | None) -> list[str]:
    """Mend what can be mended, and return what was damaged. A running daemon writes the files itself."""
    damage = report.damage
    if report.database:
        with state_lock(config.state):
            rebuild(config)
        report = compare(config)
    if source:
        mend_originals(Archive(config.archive), report.damage, source.absolute())
    with Service.for_questions(config) as service:
        without_pdf = [each.id for each in questions.every_document(service) if each.findings_with("pdf_problem")]
    _refile(config, report.documents + without_pdf, rename=False)
    return list(dict.fromkeys(damage + report.damage))


def _refile(config: Config, ids: list[int], *, rename: bool) -> None:
    try:
        asyncio.run(Client(config.state).send("refile", ids=ids, rename=rename))
    except DaemonDown:
        with state_lock(config.state):
            asyncio.run(once.refile(config, ids, rename=rename))


def _print_report(report: Report, repaired: list[str], *, was_repairing: bool) -> None:
    lists = {"mended": repaired} | {kind: getattr(report, kind) for kind in ("missing", "changed", "moved", "stray")}
    for kind, names in lists.items():
        for name in names:
            say(f"{kind:8}{display_name(name)}")
    if report.database:
        say(f"The database {report.database}. Stop the daemon, and run `scanward verify --repair`.")
        return
    say(f"Checked {counted(report.checked, 'file')}: {len(report.damage) or 'none'} missing or changed.")
    if report.damage and was_repairing:
        say("Drop a scan again to mend its original, or name a backup that has it with --from.")
    elif report.damage:
        say("`scanward verify --repair` writes them again, and keeps a changed file beside the new one.")


@commands.command()
def refile(
    ids: Annotated[list[int] | None, typer.Argument(min=0, help="Documents; by default all.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the files that would move.")] = False,
    config: ConfigFile = None,
) -> None:
    """Write documents' files again, under the names that `[filing] name` gives them today.

    Nothing is read again, no field changes, and files that you have moved stay where they are.
    """
    settings = load(config)
    moves = [move for move in direct.get(settings, "refile")["moves"] if not ids or move["document"] in ids]
    if dry_run:
        for move in moves:
            say(f"{move['document']}  {move['old']} -> {move['new']}")
        say(f"The files of {counted(len(moves), 'document')} would move.")
        return
    become_owner(settings)
    with Service.for_questions(settings) as service:
        ids = [each.id for each in (map(service.document, ids) if ids else questions.every_document(service))]
    with progress_bar() as bar:
        for start in bar.track(range(0, len(ids), _REFILED_AT_ONCE), description="Writing"):
            _refile(settings, ids[start : start + _REFILED_AT_ONCE], rename=True)
    with Service.for_questions(settings) as service:
        waiting = [id for id in ids if not showing.is_filed(service, id)]
    moved = sum(move["document"] not in waiting for move in moves)
    written = f"Wrote the files of {counted(len(ids) - len(waiting), 'document')}"
    say(f"{written}, and moved those of {moved}." if moved else f"{written}.")
    _fail_on([f"document {id} could not be filed. See `scanward status`." for id in waiting])


@commands.command()
def reindex(config: ConfigFile = None) -> None:
    """Rebuild the database from the archive. Stop the daemon first."""
    settings = load(config)
    become_owner(settings)
    with state_lock(settings.state):
        outcome = rebuild(settings)
    for note in outcome.notes:
        say(display_name(note))
    say(f"Indexed {counted(outcome.count, 'document')}.")
    _fail_on(outcome.problems)
