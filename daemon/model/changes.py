"""What the owner has decided about a document, and the steps by which they did."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from scanward.daemon.model.fields import DETAILS, PAYMENT_DETAILS, PERIOD_DETAILS
from scanward.daemon.model.findings import Finding
from scanward.daemon.model.mail import Mail
from scanward.daemon.model.page import PageKey

CUSTOM = "custom:"


StepKind = Literal[
    "edit", "turn", "photo", "details", "confirmation", "arrangement",
    "answer", "comment", "comment removal", "deletion", "restoration", "blanks",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Comment:
    """A note on a document. Its `id` counts within the document."""

    id: int
    text: str
    author: str | None
    created: str


@dataclass(frozen=True, slots=True)
class Unopened:
    """A document's original and why that has no pages, such as a password."""

    original: str
    error: str | None


@dataclass(slots=True)
class Change:
    """One step of the owner's history: what was done, when, `by` whom, and what it takes to undo it.

    Apart from `labels_after`, it holds things as they were before, and None or nothing for what it left alone.
    """

    kind: StepKind
    time: str = ""
    by: str | None = None
    # The action that it is a part of. The daemon's own steps, and those of earlier releases, have none.
    action: int | None = None
    # These documents have a step of the same time, and those steps are one, as the marks on a debt's papers are.
    together: list[int] = field(default_factory=list)

    # An edit, a turn, or a switch between a photo plain and flat. A page that is set aside has no number.
    page: int | None = None
    page_key: PageKey | None = None
    turn: int = 0

    # `details` has those of the changed `keys` that the owner had set already.
    keys: list[str] = field(default_factory=list)
    details: dict[str, str | bool | None] = field(default_factory=dict)
    labels: list[str] | None = None
    labels_after: list[str] | None = None
    had_set_labels: bool = False

    # An arrangement: the pages of each document that it touched, and the pages that it `made` out of another.
    page_lists: dict[int, list[PageKey]] = field(default_factory=dict)
    made: list[PageKey] = field(default_factory=list)
    # The pages that it set aside because other scans of their sheets took their place.
    fed_again: list[PageKey] = field(default_factory=list)
    # The name of the better scan that took the place of the pages.
    new_name: str | None = None
    separators: list[int] = field(default_factory=list)
    imported: dict[str, str] | None = None
    mails: list[Mail] | None = None
    comments: list[Comment] | None = None
    kept_originals: list[str] | None = None
    # The findings that it ended.
    findings: list[Finding] = field(default_factory=list)
    unopened: Unopened | None = None
    # Whether all the pages that it put together are known to be of one paper, as fronts and backs are.
    is_of_one_paper: bool = False

    # The texts of the findings that it accepted.
    accepted: list[str] = field(default_factory=list)
    # The comment that it added or removed.
    comment: Comment | None = None
    # A deletion or a restoration.
    deleted: str | None = None
    absorbed_by: int | None = None

    def builds_on(self, earlier: "Change") -> bool:
        """Whether an earlier step cannot be undone while this one stands, because both changed the same thing."""
        if self.page_key or earlier.page_key:
            return self.page_key == earlier.page_key
        if self.kind == "arrangement" and earlier.kind == "arrangement":
            return True
        of_the_trash = ("deletion", "restoration")
        if self.kind in of_the_trash and earlier.kind in of_the_trash:
            return True
        return bool(set(self.keys) & set(earlier.keys))

    @property
    def is_a_merge(self) -> bool:
        """Whether it put the pages of several documents together."""
        lists_with_pages = [keys for keys in self.page_lists.values() if keys]
        return len(lists_with_pages) > 1


@dataclass(slots=True)
class OwnerChanges:
    """What the owner decided. `absorbed_by` is the document that has this one's pages, while this is in the trash.

    `details` has what they set of `Fields`, their own fields after `CUSTOM`, and under "owner" the user whose it is.
    """

    labels: list[str] = field(default_factory=list)
    has_set_labels: bool = False
    details: dict[str, str | bool | None] = field(default_factory=dict)
    history: list[Change] = field(default_factory=list)
    keep_blanks: bool = False
    deleted: str | None = None
    absorbed_by: int | None = None
    edited: str = ""
    comments: list[Comment] = field(default_factory=list)

    @property
    def user(self) -> str | None:
        """Whose it is. None stands for the household."""
        return str(self.details.get("owner") or "") or None

    @property
    def custom(self) -> dict[str, str]:
        """Their own fields, by name."""
        own = ((key, value) for key, value in self.details.items() if key.startswith(CUSTOM) and value is not None)
        return {key.removeprefix(CUSTOM): str(value) for key, value in own}

    @property
    def fields(self) -> dict[str, Any]:
        """The details that stand over found ones."""
        return {key: value for key, value in self.details.items() if key in (*DETAILS, "keep", "paid")}

    def add_comment(self, text: str, author: str | None, created: str) -> None:
        """Add a comment, unless it is there."""
        if (text, author, created) not in [(each.text, each.author, each.created) for each in self.comments]:
            id = max((each.id for each in self.comments), default=0) + 1
            self.comments = [*self.comments, Comment(id, text, author, created)]

    def put_back_comment(self, comment: Comment) -> None:
        """Put a removed comment back in its place. It gets a new id if another has taken its own."""
        ids = [each.id for each in self.comments]
        if comment.id in ids:
            comment = replace(comment, id=max(ids) + 1)
        self.comments = sorted([*self.comments, comment], key=lambda each: each.created)

    @property
    def last_regrouping(self) -> Change | None:
        """The last step that split the document or merged others into it, unless they were one paper."""
        for step in reversed(self.history):
            if len(step.page_lists) > 1 and not step.is_of_one_paper:
                return step
        return None

    @property
    def last_change(self) -> Change | None:
        """What an undo would take back. A step on a page that is set aside waits until the page is back."""
        return next((each for each in reversed(self.history) if each.page or not each.page_key), None)

    @property
    def checked(self) -> str | None:
        """When the owner last set or confirmed a field that later documents from its source learn from."""
        untaught = ("title", "addressee", *PAYMENT_DETAILS, *PERIOD_DETAILS)
        times = (self.time_of_setting(key) for key in self.details if key in DETAILS and key not in untaught)
        return max((time for time in times if time is not None), default=None)

    def time_of_setting(self, key: str) -> str | None:
        """When the owner last set a field: None if they have not, and "" if the history does not say."""
        if key not in self.details:
            return None
        return max((change.time for change in self.history if key in change.keys), default="")
