"""Telling a bad file from a bug: only what a decoder itself raises is the file's fault."""

import errno
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from scanward.daemon.model.errors import BadFile, ScanwardError

_DECODERS = ("PIL", "pillow_heif", "pymupdf", "zipfile")
_MAX_DETAIL = 200


@contextmanager
def decoding() -> Iterator[None]:
    """Turn a decoder's error into `BadFile`. It also serves as a decorator."""
    try:
        yield
    except (ScanwardError, MemoryError):
        raise
    except Exception as error:
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        is_decoders = frame.f_globals.get("__name__", "").partition(".")[0] in _DECODERS
        is_the_disks = isinstance(error, OSError) and error.errno not in (None, 0, errno.EINVAL)  # a seek before 0
        if is_the_disks or not is_decoders:
            raise
        detail = str(error)[:_MAX_DETAIL] or "it is damaged"
        raise BadFile(f"could not be decoded ({detail}). Scan or export it again.") from error


@contextmanager
def parsing() -> Iterator[None]:
    """Turn an error in reading a file's structure into `BadFile`. It also serves as a decorator.

    The libraries for office files name no errors of their own, and fail on a damaged one in any way.
    """
    try:
        yield
    except (ScanwardError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise BadFile("is damaged. Save it again, or as PDF.") from error
