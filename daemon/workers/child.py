"""A child process: it runs the jobs that arrive on standard input, one at a time."""

import ctypes
import errno
import os
import pickle
import resource
import signal
import sqlite3
import struct
import sys
import traceback

from scanward.daemon.errors import BadFile, ScanwardError, Unavailable
from scanward.daemon.limits import CHILD_MEMORY_BYTES

HEADER = struct.Struct("!Q")
_PR_SET_PDEATHSIG = 1
# EIO is not among them: a bad sector under one file must not hold up the queue.
_DISK_ERRORS = (
    *(errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EMFILE),
    *(errno.ESTALE, errno.ENOTCONN, errno.EHOSTDOWN, errno.ETIMEDOUT),
)


def framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return HEADER.pack(len(data)) + data


def _blamed(error: Exception) -> ScanwardError:
    if isinstance(error, ScanwardError):
        return error
    # MuPDF reports the system's errors as text only.
    if isinstance(error, sqlite3.OperationalError) or any(os.strerror(code) in str(error) for code in _DISK_ERRORS):
        return Unavailable(f"the disk: {error}")
    if isinstance(error, OSError) and error.errno:
        return BadFile(f"could not be read from the disk ({error.strerror}). Run `scanward verify`, and retry.")
    if isinstance(error, MemoryError):
        return BadFile("needs more memory than a page is allowed. Scan it at a lower resolution.")
    if os.environ.get("SCANWARD_DEBUG"):
        traceback.print_exception(error)
    return BadFile(f"could not be decoded ({type(error).__name__}: {str(error)[:200]}). Scan or export it again.")


def main() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
    resource.setrlimit(resource.RLIMIT_DATA, (hard if 0 < hard < CHILD_MEMORY_BYTES else CHILD_MEMORY_BYTES, hard))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not land among the results
    while header := sys.stdin.buffer.read(HEADER.size):
        job, arguments = pickle.loads(sys.stdin.buffer.read(HEADER.unpack(header)[0]))
        try:
            reply = framed((job(*arguments), None))
        except Exception as error:
            reply = framed((None, _blamed(error)))
        results.write(reply)
        results.flush()


if __name__ == "__main__":
    main()
