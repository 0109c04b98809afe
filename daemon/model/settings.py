"""What the household sets without the config. What has a `user` is that user's alone, and otherwise everyone's."""

from dataclasses import dataclass, field
from typing import Literal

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
class Account:
    """One that `has_the_configs` credentials also takes the password and token under [web]."""

    name: str
    password_hash: str | None
    is_admin: bool = False
    has_the_configs: bool = False
    user: None = None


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
