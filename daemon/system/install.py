"""Setting Scanward up under systemd. Each step is safe to take twice."""

import grp
import os
import pwd
import shlex
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import platformdirs
import tomli_w

from scanward.daemon.basics.files import PRIVATE_FOLDER, put_in_place, scratch_file
from scanward.daemon.config import loading
from scanward.daemon.config.dialects import DEFAULT, DIALECTS
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.date_order import locale_date_order
from scanward.daemon.model.errors import ScanwardError
from scanward.daemon.system import password
from scanward.daemon.system.unit import unit_text, writable_paths

ACCOUNT = "scanward"
UNIT = "scanward.service"

_SYSTEM_DEFAULTS = {"archive": "/srv/scanward/archive", "state": "/var/lib/scanward", "models": "/var/cache/scanward"}
_SYSTEM_INBOX = "/srv/scanward/inbox"
_GPU_GROUPS = ("video", "render")
_HEADER = (
    "# Scanward's config. config.example.toml shows every key. After changing a path, run `scanward setup` again.\n"
)


@dataclass(frozen=True)
class Wishes:
    """What the owner has said of a new config."""

    inbox: Path | None = None
    archive: Path | None = None
    date_order: DateOrder | None = None
    names: tuple[str, ...] = ()
    has_text_model: bool = False
    backup_to: Path | None = None
    has_own_backup: bool = False


def config_file(given: Path | None, *, is_user: bool) -> Path:
    """Give the config that `setup` uses or writes."""
    named = given or os.environ.get("SCANWARD_CONFIG")
    return Path(named or (loading.user_file() if is_user else loading.SYSTEM_FILE)).absolute()


@dataclass(frozen=True)
class Step:
    """One thing that `setup` does, and the file's content if it writes one. `perform` may return news for the owner."""

    description: str
    perform: Callable[[], str | None]
    content: str = ""


class Installation:
    """An existing config is used as it is, and existing folders keep their owners and modes."""

    def __init__(self, file: Path, wishes: Wishes, *, is_user: bool) -> None:
        self._is_user, self._file = is_user, file
        self._ignores_options = self._file.exists() and wishes != Wishes()
        self._new_text = None if self._file.exists() else self._config_text(wishes)
        self.config = (
            loading.parse(tomllib.loads(self._new_text), self._file) if self._new_text else loading.load(self._file)
        )
        self._member = None if is_user else os.environ.get("SUDO_USER")
        self._systemctl = ["systemctl", "--user"] if is_user else ["systemctl"]

    def _config_text(self, wishes: Wishes) -> str:
        data: dict[str, Any] = {"archive": "~/Scans/archive"} if self._is_user else dict(_SYSTEM_DEFAULTS)
        if wishes.archive:
            data["archive"] = os.path.abspath(wishes.archive)
        if program := shutil.which(str(DIALECTS[DEFAULT].program)):
            data["ocr"] = {"program": program}  # a service has a PATH of its own
        if wishes.has_text_model:
            data["describe"] = {"server": DEFAULT, **data.get("ocr", {})}
        if order := wishes.date_order or locale_date_order():
            data.setdefault("describe", {})["date_order"] = order
        if wishes.names:
            data["owner"] = {"names": list(wishes.names)}
        if wishes.backup_to:
            data["upkeep"] = {"backup_to": os.path.abspath(wishes.backup_to)}
        if wishes.has_own_backup:
            data["shredding"] = {"own_backup": True}
        default_inbox = "~/Scans/inbox" if self._is_user else _SYSTEM_INBOX
        path = os.path.abspath(wishes.inbox) if wishes.inbox else default_inbox
        return f"{_HEADER}{tomli_w.dumps(data)}\n[[inbox]]\n{tomli_w.dumps({'path': path})}"

    def problems(self) -> list[str]:
        """What would keep the service from working."""
        if self._is_user:
            return []
        return [*self._program_problems(), *self._folder_problems()]

    def _program_problems(self) -> Iterator[str]:
        if part := _closed_part(Path(sys.executable), os.X_OK) or _closed_part(Path(__file__), os.R_OK):
            yield (
                f"the service user could not run Scanward, because {part} is closed to it. "
                "Install it under /opt as docs/deployment.md shows, or use `scanward setup --user`."
            )
        for program in filter(None, (self.config.ocr.program, self.config.describe.program)):
            if not (found := shutil.which(program)):
                yield f"{program} is not a program that can be run. Correct `program` in {self._file}."
            elif part := _closed_part(Path(found), os.X_OK):
                yield (
                    f"the service user could not run {program}, because {part} is closed to it. "
                    "Put it under /opt, where all can run it."
                )

    def _folder_problems(self) -> Iterator[str]:
        for path in {self._file, *(inbox.path for inbox in self.config.inbox), *writable_paths(self.config)}:
            if part := _closed_part(path, os.R_OK):
                yield (
                    f"the service user could not reach {path}, because {part} is closed to it. "
                    "Open it with chmod, name another place in the config, or use `scanward setup --user`."
                )

    def steps(self) -> Iterator[Step]:
        """What is left to do."""
        if not self._is_user:
            yield from self._account_steps()
        if self._new_text:
            yield Step(f"write {self._file}", partial(self._write, self._file, self._new_text, 0o640), self._new_text)
        inboxes = {inbox.path for inbox in self.config.inbox}
        for path in dict.fromkeys([*inboxes, *writable_paths(self.config)]):
            if not path.exists():
                yield Step(f"create {path}", partial(self._create, path, 0o2770 if path in inboxes else 0o2750))
        if not self._is_user and password.is_needed(self.config):
            yield Step("make a password for the web view", self._make_password)
        folder = platformdirs.user_config_path() / "systemd/user" if self._is_user else Path("/etc/systemd/system")
        text = unit_text(self.config, self._file, is_user=self._is_user)
        yield Step(f"write {folder / UNIT}", partial(self._write, folder / UNIT, text, 0o644), text)
        for arguments in (["daemon-reload"], ["enable", UNIT], ["restart", UNIT]):
            yield _command(*self._systemctl, *arguments)

    def _account_steps(self) -> Iterator[Step]:
        groups = {group.gr_name: group.gr_mem for group in grp.getgrall()}
        try:
            pwd.getpwnam(ACCOUNT)
        except KeyError:
            own_group = ("--gid", ACCOUNT) if ACCOUNT in groups else ("--user-group",)
            home = ("--no-create-home", "--home-dir", str(self.config.state), "--shell", "/usr/sbin/nologin")
            yield _command("useradd", "--system", *own_group, *home, ACCOUNT)
        for group in _GPU_GROUPS:
            if group in groups and ACCOUNT not in groups[group]:
                yield _command("usermod", "--append", "--groups", group, ACCOUNT)
        if self._member and self._member not in ("root", *groups.get(ACCOUNT, [])):
            yield _command("usermod", "--append", "--groups", ACCOUNT, self._member)

    def _write(self, path: Path, text: str, mode: int) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with scratch_file(path.parent) as scratch:
            scratch.write_text(text, encoding="utf-8")
            scratch.chmod(mode)
            if not self._is_user:
                shutil.chown(scratch, group=ACCOUNT)
            put_in_place(scratch, path)

    def _create(self, path: Path, mode: int) -> None:
        path.mkdir(mode=PRIVATE_FOLDER, parents=True, exist_ok=True)
        if not self._is_user:
            with suppress(PermissionError):  # a share that squashes root sets owners itself; `doctor` checks the result
                shutil.chown(path, ACCOUNT, ACCOUNT)
                path.chmod(mode)

    def _make_password(self) -> str:
        made = password.make(self.config)
        return f"The web view's password is {made} and is shown only now. `scanward password` sets your own."

    def next_steps(self) -> list[str]:
        """What to tell the owner afterwards."""
        lines = [f"Scanward is running. Drop scans into {inbox.path}" for inbox in self.config.inbox[:1]]
        lines.append(f"The web view is at http://{self.config.web.host}:{self.config.web.port}/")
        if not self._is_user:
            lines += self._access_to_grant()
        if self._ignores_options:
            lines.append(
                f"{self._file} was there already, so the options changed nothing. Edit it, and run this again."
            )
        if self._is_user:
            lines.append("To keep it running while you are logged out: loginctl enable-linger")
        elif self._member:
            lines.append("Log in again, so that `scanward tui` can reach it.")
        return [*lines, f"Check it with: {'' if self._is_user else 'sudo '}scanward doctor"]

    def _access_to_grant(self) -> Iterator[str]:
        for path in writable_paths(self.config):
            if _closed_part(path, os.W_OK):
                grant = f"sudo setfacl -R -m u:{ACCOUNT}:rwX,d:u:{ACCOUNT}:rwX {shlex.quote(str(path))}"
                yield f"It may not write to {path} yet. Allow that with: {grant}"


def _closed_part(path: Path, access: int) -> Path | None:
    """The first folder on the way that the service user may not enter, or `path` itself if it denies `access`."""
    users = {user.pw_uid for user in pwd.getpwall() if user.pw_name == ACCOUNT}
    groups = {group.gr_gid for group in grp.getgrall() if group.gr_name == ACCOUNT or ACCOUNT in group.gr_mem}
    for end in (path, path.resolve()):
        for part in (*reversed(end.parents), end):
            with suppress(OSError):
                found = part.stat()
                mode = _mode_for(found, users, groups)
                needed = access if part == end else os.X_OK
                if mode & needed != needed and "system.posix_acl_access" not in os.listxattr(part):
                    return part
    return None


def _mode_for(found: os.stat_result, users: set[int], groups: set[int]) -> int:
    """A file's mode, shifted so that its last three bits are those that apply: the owner's, the group's or others'."""
    if found.st_uid in users:
        return found.st_mode >> 6
    if found.st_gid in groups:
        return found.st_mode >> 3
    return found.st_mode


def _command(*words: str) -> Step:
    def perform() -> None:
        try:
            result = subprocess.run(words, capture_output=True, errors="replace")
        except FileNotFoundError:
            raise ScanwardError(f"{words[0]} was not found. Without systemd, start `scanward run` yourself.") from None
        if result.returncode:
            raise ScanwardError(
                f"`{shlex.join(words)}` failed: {result.stderr.strip()}\nMend that, and run this again."
            )

    return Step(f"run {shlex.join(words)}", perform)
