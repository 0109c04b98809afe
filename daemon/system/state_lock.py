"""The lock on the state folder."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scanward.daemon.basics.files import PRIVATE_FOLDER
from scanward.daemon.model.errors import ScanwardError


@contextmanager
def state_lock(state: Path) -> Iterator[None]:
    """Whoever holds this writes. The kernel lets go of it however the process ends."""
    state.mkdir(parents=True, exist_ok=True, mode=PRIVATE_FOLDER)
    with (state / "lock").open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ScanwardError(f"Scanward is already running on {state}. Stop it first.") from None
        yield
