"""What has come out of a container, such as a mail or a zip."""

from dataclasses import dataclass, field
from pathlib import Path

from scanward.daemon.model.mail import Mail
from scanward.daemon.model.settings import Refused


@dataclass(frozen=True)
class Member:
    """A file that can be a document, and the mail that it was attached to."""

    name: str
    file: Path
    kind: str
    sha256: str
    is_complete: bool
    mail: Mail | None


@dataclass
class Contents:
    """The `members` of a container and of those within it, and all that is `refused`.

    A PDF `is_only_a_cover` if it is a portfolio that says nothing itself.
    """

    members: list[Member] = field(default_factory=list)
    refused: list[Refused] = field(default_factory=list)
    is_only_a_cover: bool = False
