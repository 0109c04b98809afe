"""Runs a command, and kills its whole process group once a pipe closes. The first argument is the pipe's descriptor.

The daemon holds the other end of that pipe, so a program and its children end with it, even after `kill -9`.
It runs as a bare script, with no package imported, to stay small.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading

_PR_SET_PDEATHSIG = 1
# The exit statuses that a shell would give.
_NOT_FOUND, _KILLED_BY_SIGNAL = 127, 128


def _end_with_parent() -> None:
    os.read(int(sys.argv[1]), 1)
    os.killpg(0, signal.SIGKILL)


def main() -> int:
    prctl = ctypes.CDLL(None).prctl
    signal.signal(signal.SIGTERM, lambda *_: None)  # the group's SIGTERM is for the program
    try:
        program = subprocess.Popen(sys.argv[2:], preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL))
    except OSError as error:
        print(f"cannot run {sys.argv[2]}: {error.strerror}", flush=True)
        return _NOT_FOUND
    threading.Thread(target=_end_with_parent, daemon=True).start()
    status = program.wait()
    return _KILLED_BY_SIGNAL - status if status < 0 else status


if __name__ == "__main__":
    os._exit(main())
