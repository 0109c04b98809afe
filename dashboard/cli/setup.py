"""The commands that set Scanward up."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from scanward.daemon.basics.text import capitalized
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.model.errors import ScanwardError, UsageError
from scanward.daemon.service.accounts import SHORTEST_PASSWORD
from scanward.dashboard.cli.fetching import Yes, offer_program, wants_text_model
from scanward.dashboard.cli.options import ConfigFile, become_owner
from scanward.dashboard.cli.output import complain, say
from scanward.dashboard.typed_lists import names_in

commands = typer.Typer()

Folder = Annotated[Path | None, typer.Option(metavar="DIR", help="For a new config.")]


@commands.command()
def setup(
    user: Annotated[bool, typer.Option("--user", help="Install a user unit, without root.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would be done.")] = False,
    inbox: Folder = None,
    archive: Folder = None,
    date_order: Annotated[DateOrder | None, typer.Option(help="For a new config; by default the locale's.")] = None,
    name: Annotated[list[str] | None, typer.Option(help="For a new config: somebody who gets post. Repeat it.")] = None,
    text_model: Annotated[bool | None, typer.Option(help="For a new config: let a text model help.")] = None,
    backup_to: Folder = None,
    own_backup: Annotated[bool, typer.Option("--own-backup", help="For a new config: you make backups.")] = False,
    yes: Yes = False,
    config: ConfigFile = None,
) -> None:
    """Write the config, create the folders and the service user, and install and start the systemd unit."""
    from scanward.daemon.system.install import Installation, Wishes, config_file

    if not (user or dry_run) and os.geteuid() != 0:
        raise UsageError("a system unit needs root. Run `sudo scanward setup`, or `scanward setup --user`.")
    file = config_file(config, is_user=user)
    if sys.stdin.isatty() and not (dry_run or yes or file.exists()):
        name = name or _ask_for_names()
        text_model = wants_text_model() if text_model is None else text_model
        if not (backup_to or own_backup):
            backup_to, own_backup = _ask_for_a_second_copy()
    wishes = Wishes(inbox, archive, date_order, tuple(name or ()), bool(text_model), backup_to, own_backup)
    installation = Installation(file, wishes, is_user=user)
    problems = installation.problems()
    for problem in problems:
        complain(problem)
    if problems and not dry_run:
        raise ScanwardError("nothing was changed.")
    for step in installation.steps():
        say(f"Would {step.description}" if dry_run else capitalized(step.description))
        if not dry_run and (news := step.perform()):
            say(news, "bold")
        elif dry_run and step.content:
            say("".join(f"    {line}\n" for line in step.content.splitlines()), "dim")
    if not dry_run:
        say("\n".join(["", *installation.next_steps()]), "bold")
        become_owner(installation.config)
        try:
            offer_program(installation.config, is_wanted=yes)
        except ScanwardError as error:
            complain(f"{error}\nScanward reads without a model until `scanward models pull` succeeds.")


def _ask_for_names() -> list[str]:
    question = "Who gets post here? Scanward never takes them for a sender. Full names, with commas between"
    typed = typer.prompt(question, default="", show_default=False, err=True)
    return names_in(typed)


def _ask_for_a_second_copy() -> tuple[Path | None, bool]:
    """Give the folder for backups, and whether the owner makes their own."""
    question = "Paper is safe to shred only once its scan has a second copy. A folder on another disk for backups"
    if typed := typer.prompt(question, default="", show_default=False, err=True).strip():
        return Path(typed).expanduser(), False
    return None, typer.confirm("Do you back the archive up by other means?", default=False, err=True)


@commands.command()
def password(config: ConfigFile = None) -> None:
    """Ask for a web password, and print the config line that holds its hash."""
    from argon2 import PasswordHasher

    if sys.stdin.isatty():
        given = typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        given = sys.stdin.readline().rstrip("\r\n")
    if len(given) < SHORTEST_PASSWORD:
        raise UsageError(f"a password needs {SHORTEST_PASSWORD} characters or more.")
    print("Put this line under [web] in the config, and restart:", file=sys.stderr)
    print(f'password_hash = "{PasswordHasher().hash(given)}"')
