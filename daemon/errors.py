"""Errors, sorted by whose fault they are: that decides whether work fails or waits."""


class ScanwardError(Exception):
    """Its message is written for the owner and, where there is one, names the next step."""


class UsageError(ScanwardError):
    """The command or request makes no sense as given."""


class ConfigError(UsageError):
    """The configuration cannot be used."""


class TooNew(ScanwardError):
    """A later release wrote this, and nothing here may touch it."""


class NotFound(ScanwardError):
    """There is no such document, page or doubt."""


class BadFile(ScanwardError):
    """The file or page cannot be read, and trying again would not help."""


class Unavailable(ScanwardError):
    """Something outside the page is missing for now. Work waits and spends nothing."""


class ServerFault(Unavailable):
    """The model server took a request and failed on it."""


class ServerDied(ServerFault):
    """The model server crashed or stalled during a request."""


class RequestRefused(ScanwardError):
    """The model server will never accept this request."""
