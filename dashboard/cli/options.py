"""The options that commands share."""

import os
import pwd
from pathlib import Path
from typing import Annotated

import typer

from scanward.daemon.config import loading
from scanward.daemon.config.settings import Config

ConfigFile = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="The config file.", readable=False)]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def use_for_subcommands(given: Path | None) -> None:
    """Hand on a `--config` that was given before the subcommand."""
    if given:
        os.environ["SCANWARD_CONFIG"] = str(given)


def load(given: Path | None) -> Config:
    """The config from the given file, or else from the usual places."""
    return loading.load(loading.find(given))


def become_owner(config: Config) -> None:
    """Under sudo, work as the service user, so that it can use whatever is written."""
    if os.geteuid() == 0 and config.state.exists() and (uid := config.state.stat().st_uid):
        owner = pwd.getpwuid(uid)
        os.initgroups(owner.pw_name, owner.pw_gid)
        os.setgid(owner.pw_gid)
        os.setuid(uid)
        os.umask(0o027)
        os.environ["HOME"] = owner.pw_dir
