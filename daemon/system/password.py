"""The web password that `setup` makes for a system service, whose owner is another user than the daemon's."""

import os
import secrets

from argon2 import PasswordHasher

from scanward.daemon.basics.files import put_in_place, scratch_file
from scanward.daemon.config.settings import Config
from scanward.daemon.service.accounts import SETUP_PASSWORD

_RANDOM_BYTES = 12


def is_needed(config: Config) -> bool:
    """Whether no one but the daemon's own user could use the web view."""
    return not (config.web.password_hash or config.web.token_file or os.path.exists(config.state / SETUP_PASSWORD))


def make(config: Config) -> str:
    """A new password. Only its hash is stored, for the state folder's owner alone."""
    password, owner = secrets.token_urlsafe(_RANDOM_BYTES), config.state.stat()
    with scratch_file(config.state) as scratch:
        scratch.touch(mode=0o600, exist_ok=False)
        scratch.write_text(PasswordHasher().hash(password))
        os.chown(scratch, owner.st_uid, owner.st_gid)
        put_in_place(scratch, config.state / SETUP_PASSWORD)
    return password


def stored_hash(config: Config) -> str | None:
    """The hash of the password that `make` gave, if there is one."""
    file = config.state / SETUP_PASSWORD
    return file.read_text() if file.exists() else None
