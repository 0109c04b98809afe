"""Errors, sorted by whose fault they are: that decides whether work fails or waits."""

import sqlite3

_BUG_CHARACTERS_SHOWN = 200


class ScanwardError(Exception):
    """Its message is written for the owner and, where there is one, names the next step."""


class UsageError(ScanwardError):
    """The command or request makes no sense as given."""


class ConfigError(UsageError):
    """The configuration cannot be used."""


class TooNew(ScanwardError):
    """A later release wrote this, and nothing here may touch it."""


class Damaged(ScanwardError):
    """The database is corrupt, and can be rebuilt from the archive."""


class NotFound(ScanwardError):
    """There is no such document, page or doubt."""


class Forbidden(ScanwardError):
    """It is not for this user to do."""


class BadFile(ScanwardError):
    """The file or page cannot be read, and trying again would not help."""


class PastLimit(BadFile):
    """A container holds more than is opened, so none of it is taken."""


class Unavailable(ScanwardError):
    """Something outside the page is missing for now. Work waits and spends nothing."""


class ServerFault(Unavailable):
    """The model server took a request and failed on it."""


class ServerDied(ServerFault):
    """The model server crashed or stalled during a request."""


class RequestRefused(ScanwardError):
    """The model server will never accept this request."""


class Stale(ScanwardError):
    """A change was made on a version of the page that has since been replaced."""


class Bug(Exception):
    """An unexpected exception in a child process: Scanward's own fault. Its note is the traceback there."""


def is_bug(error: BaseException) -> bool:
    """Whether an exception is Scanward's fault, and not that of a file, a disk or a server."""
    return not isinstance(error, (ScanwardError, OSError, sqlite3.OperationalError))


def blame_for(bug: BaseException) -> str:
    """What the owner is told of a bug."""
    name = str(bug) if isinstance(bug, Bug) else repr(bug)
    shown = name[:_BUG_CHARACTERS_SHOWN]
    return f"met an internal error, which is Scanward's fault: {shown}. Please report it, with the log."


class BadValue(UsageError):
    """What was typed for a `field` cannot be taken."""

    def __init__(self, field: str, reason: str) -> None:
        super().__init__(reason)
        self.field = field
