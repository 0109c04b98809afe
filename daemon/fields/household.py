"""What is known of the owner, and what they have taught."""

from dataclasses import dataclass, field

from scanward.daemon.model.mail import Mail
from scanward.daemon.model.view import PageView


@dataclass(frozen=True)
class Lesson:
    """An earlier document from the same source, and the `values` that the owner set or confirmed for it."""

    pages: list[PageView]
    values: dict[str, str | None]


@dataclass(frozen=True)
class Household:
    """The owner's names and addresses, and the words that earn each label. `recipients` are names that get post."""

    names: list[str] = field(default_factory=list)
    addresses: list[str] = field(default_factory=list)
    rules: list[tuple[str, list[str]]] = field(default_factory=list)
    recipients: list[str] = field(default_factory=list)
    lesson: Lesson | None = None
    mails: list[Mail] = field(default_factory=list)
    # The kind that the owner has given to papers of this form.
    kind: str | None = None
