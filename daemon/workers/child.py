"""A child process: it runs the jobs that arrive on standard input, one at a time."""

import ctypes
import errno
import os
import pickle
import re
import resource
import signal
import sqlite3
import struct
import sys
import traceback

from scanward.daemon.basics.limits import CHILD_MEMORY_BYTES
from scanward.daemon.model.errors import BadFile, Bug, ScanwardError, Unavailable

HEADER = struct.Struct("!Q")
_PR_SET_PDEATHSIG = 1
# OpenCV and onnxruntime raise errors of their own for it.
_OUT_OF_MEMORY = re.compile("bad_alloc|Insufficient memory|Failed to allocate")
# EIO is not among them: a bad sector under one file must not hold up the queue.
_DISK_ERRORS = (
    *(errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EMFILE),
    *(errno.ESTALE, errno.ENOTCONN, errno.EHOSTDOWN, errno.ETIMEDOUT),
)


def framed(message: object) -> bytes:
    """A message with its length before it."""
    data = pickle.dumps(message)
    return HEADER.pack(len(data)) + data


def _blamed(error: Exception) -> ScanwardError | Bug:
    """What is neither the file's fault nor the disk's is Scanward's. `sources/decoding.py` names the file's."""
    cause = error.__cause__ if isinstance(error, BadFile) and error.__cause__ else error
    # MuPDF reports the system's errors as text only.
    if isinstance(cause, sqlite3.OperationalError) or any(os.strerror(code) in str(cause) for code in _DISK_ERRORS):
        return Unavailable(f"the disk: {cause}")
    if isinstance(error, ScanwardError):
        return error
    if isinstance(error, OSError) and error.errno:
        return BadFile(f"could not be read from the disk ({error.strerror}). Run `scanward verify`, and retry.")
    if isinstance(error, MemoryError) or _OUT_OF_MEMORY.search(str(error)):
        return BadFile("needs more memory than a page is allowed. Scan it at a lower resolution.")
    bug = Bug(repr(error))
    bug.add_note("".join(traceback.format_exception(error)))
    return bug


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # with the daemon gone, there is nothing to report
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    _, hard = resource.getrlimit(resource.RLIMIT_DATA)
    soft = hard if 0 < hard < CHILD_MEMORY_BYTES else CHILD_MEMORY_BYTES
    resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not land among the results
    while header := sys.stdin.buffer.read(HEADER.size):
        (size,) = HEADER.unpack(header)
        job, arguments = pickle.loads(sys.stdin.buffer.read(size))
        try:
            reply = framed((job(*arguments), None))
        except Exception as error:
            reply = framed((None, _blamed(error)))
        results.write(reply)
        results.flush()


if __name__ == "__main__":
    main()
