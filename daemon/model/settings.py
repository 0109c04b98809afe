"""What the household sets without the config. What has a `user` is that user's alone, and otherwise everyone's."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

FieldType = Literal["text", "date", "amount"]


@dataclass(frozen=True)
class Rule:
    """What the documents that a query finds are given, if they came after it was `made`."""

    query: str
    labels: list[str] = field(default_factory=list)
    kind: str | None = None
    keep: bool = False
    sender: str | None = None
    made: str = ""
    user: str | None = None
    # Whether its user made it for their own documents alone. Release 0.3 had no such choice.
    is_private: bool = False
    # It may have the placeholders of `[filing] name`.
    title: str | None = None


@dataclass(frozen=True)
class SavedSearch:
    name: str
    query: str
    user: str | None = None


@dataclass(frozen=True)
class OwnField:
    """How one of the owner's own fields is typed, and whether its date `reminds` as a due date does."""

    name: str
    type: FieldType = "text"
    reminds: bool = False
    user: str | None = None


@dataclass(frozen=True)
class MadeName:
    """A sender, label or kind that was made for its own sake, and stays while no document has it."""

    group: str
    name: str
    colour: str | None = None
    user: str | None = None


@dataclass(frozen=True)
class Member:
    """The name of somebody in the household, as their post has it."""

    name: str
    user: None = None


@dataclass(frozen=True)
class OwnBackup:
    """The owner's word that they back the archive up by other means."""

    user: None = None


@dataclass(frozen=True)
class ClosedBatch:
    """A user has sorted the paper that came `until` this time."""

    until: str
    user: str | None = None


@dataclass(frozen=True)
class DestroyedScan:
    """The pages of an original that were purged, and when that came. Their sheets may still lie in a pile."""

    sha256: str
    indexes: list[int]
    blank: list[int]
    received: str
    user: str | None = None


@dataclass(frozen=True)
class Account:
    """One that `has_the_configs` credentials also takes the password and token under [web].

    One with neither those nor a password cannot sign in. It holds the private documents of an import.
    """

    name: str
    password_hash: str | None
    is_admin: bool = False
    has_the_configs: bool = False
    user: None = None
    made: str = ""

    @property
    def can_sign_in(self) -> bool:
        return bool(self.password_hash or self.has_the_configs)


@dataclass(frozen=True)
class Secret:
    """A token for the API, a share link to a `document`, or a calendar's link. Only its SHA-256 is kept."""

    kind: Literal["token", "share", "calendar"]
    digest: str
    user: str | None
    made: str
    name: str = ""
    document: int | None = None
    expires: str | None = None
    # For a token that an app got by signing in: what stands for that password. It ends when the password changes.
    proof: str | None = None


@dataclass(frozen=True)
class UnfiledFile:
    """A file that `came_in` a container and could not be filed. It is stored as `file`.

    What is stored `is_the_container` if the file could not be taken out of that.
    """

    name: str
    came_in: str
    reason: str
    file: str
    is_the_container: bool
    received: str
    user: str | None = None


class Refused(NamedTuple):
    """A file in a container, why it was not taken, and a copy of it if it could be taken out."""

    name: str
    reason: str
    copy: Path | None


class Login(NamedTuple):
    """A `proof` stands for the password or token that was given. `end` is in seconds since the epoch."""

    user: str | None
    proof: str | None
    end: float
