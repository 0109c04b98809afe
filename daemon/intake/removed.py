"""Files removed from an inbox while a writer may still have had them open."""

import os
import time
from dataclasses import replace
from typing import NamedTuple

from scanward.daemon.basics.files import put_in_place, scratch_file
from scanward.daemon.db.intake_log import Signature
from scanward.daemon.intake.accept import write_copy
from scanward.daemon.intake.take import Opened, chunks_of, free_name

# Holding more files for longer catches slower writers, and costs descriptors and disk space.
_HOLD_SECONDS = 3600
_MAX_HELD = 200


class _Held(NamedTuple):
    opened: Opened
    since: float


class Removed:
    """Holding a removed file open keeps its content alive. If it grows, it is put back into the inbox."""

    def __init__(self) -> None:
        self._held: list[_Held] = []

    def hold(self, opened: Opened) -> None:
        """Keep a file that has just been removed open for a while."""
        file = os.fdopen(os.dup(opened.file.fileno()), "rb", buffering=0)
        self._held.append(_Held(replace(opened, file=file), time.monotonic()))
        if len(self._held) > _MAX_HELD:
            self._check(0)
            self._held.pop(0).opened.file.close()

    def check(self) -> None:
        """Put back those that grew, and let go of the old."""
        for at in reversed(range(len(self._held))):
            self._check(at)
            if time.monotonic() - self._held[at].since > _HOLD_SECONDS:
                self._held.pop(at).opened.file.close()

    def _check(self, at: int) -> None:
        opened = self._held[at].opened
        try:
            if opened.is_untouched():
                return
        except OSError:
            return  # a file server has let go of it, so no one can write to it any more
        signature = Signature.of(os.fstat(opened.file.fileno()))
        opened.path.parent.mkdir(parents=True, exist_ok=True)
        with scratch_file(opened.path.parent) as scratch:
            write_copy(chunks_of(opened.file), scratch)
            put_in_place(scratch, opened.path if _is_start_of(opened) else free_name(opened.path))
        self._held[at] = _Held(replace(opened, signature=signature), time.monotonic())


def _is_start_of(opened: Opened) -> bool:
    """Whether the file's old name holds a copy put back earlier, which the new copy contains."""
    size = opened.path.stat().st_size if opened.path.is_file() else 0
    # A new scan that has only just begun under the same name starts like any other.
    if not max(opened.signature.size, 1) <= size <= os.fstat(opened.file.fileno()).st_size:
        return False
    with opened.path.open("rb") as copy:
        return all(whole.startswith(part) for part, whole in zip(chunks_of(copy), chunks_of(opened.file), strict=False))
