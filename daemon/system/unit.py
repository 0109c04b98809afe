"""The systemd unit, with this installation's program and paths filled in."""

import re
import sys
from importlib.resources import files
from pathlib import Path

from scanward.daemon.config.settings import Config


def writable_paths(config: Config) -> list[Path]:
    """The folders that the service may write to."""
    inboxes = [inbox.path for inbox in config.inbox if inbox.mode == "move"]
    paths = [*inboxes, config.archive, config.state, config.models, config.filing.copy_to, config.upkeep.backup_to]
    return list(dict.fromkeys(filter(None, paths)))


def _quoted(word: object) -> str:
    text = re.sub(r'["\\]', r"\\\g<0>", str(word)).replace("\n", "\\n").replace("%", "%%")
    return text if re.fullmatch(r"[\w/.@+-]+", text) else f'"{text}"'


def unit_text(config: Config, file: Path, *, is_user: bool) -> str:
    """The unit file for this installation."""
    template = files("scanward") / "systemd" / ("user" if is_user else "system") / "scanward.service"
    arguments = " ".join(map(_quoted, ("-P", "-m", "scanward.dashboard.cli", "run", "--config", file)))
    values = {
        "ExecStart": f"{_quoted(sys.executable)} {arguments.replace('$', '$$')}",
        # With the dash, a mount that is absent does not keep the service from starting.
        "ReadWritePaths": " ".join(_quoted(f"-{path}") for path in writable_paths(config)),
    }
    text = template.read_text(encoding="utf-8")
    return re.sub(rf"(?m)^({'|'.join(values)})=.*", lambda line: f"{line[1]}={values[line[1]]}", text)
