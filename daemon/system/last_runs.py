"""When the last backup and the last verification ended, and how. The daemon and the commands both note theirs."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from scanward.daemon.basics.files import replace_text
from scanward.daemon.export.answers import LastRun
from scanward.daemon.model.document import now

Job = Literal["backup", "verification"]


def note(state: Path, job: Job, problem: str | None) -> None:
    """Note that a job has just ended. Someone who may not write the state leaves no note."""
    path = _path(state, job)
    with suppress(OSError):
        replace_text(path, [json.dumps(LastRun(at=now(), problem=problem))], state)
        if os.geteuid() == 0:
            folder = state.stat()
            os.chown(path, folder.st_uid, folder.st_gid)


def last(state: Path, job: Job) -> LastRun | None:
    """Give the last run of a job, if it has had one."""
    try:
        run: LastRun = json.loads(_path(state, job).read_bytes())
    except (OSError, ValueError):
        return None
    return run


def _path(state: Path, job: Job) -> Path:
    return state / f"last-{job}.json"
