"""A document, without its pages: those are handled one at a time, so that length costs no memory.

Its fields are grouped by who writes them.
"""

import zlib
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from scanward.daemon.records.page import Box, PageKey

FORMAT = 2

CREDIT_NOTE = "credit note"

State = Literal["queued", "reading", "done", "failed"]


def now() -> str:
    """The time in the form that records hold it."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@dataclass(frozen=True, slots=True)
class Mail:
    """The e-mail that a scan was attached to. `attachments` names its other attachments that are no documents."""

    original: str
    sender: str
    subject: str
    date: str
    text: str
    attachments: list[str]


@dataclass(slots=True)
class Arrival:
    """What intake knows. `may_extend` is the original that last lay at the same path in the inbox."""

    name: str
    sha256: str
    received: str
    other_names: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    may_extend: str | None = None
    # What another program knew of it, such as its notes, and that program's text until there is our own.
    imported: dict[str, str] = field(default_factory=dict)
    imported_text: str = ""
    is_imported: bool = False
    is_backlog: bool = False
    mails: list[Mail] = field(default_factory=list)

    def take_in(self, other: "Arrival") -> None:
        """Keep what came with another document, whose pages this one now has."""
        self.warnings = list(dict.fromkeys(self.warnings + other.warnings))
        self.mails += [mail for mail in other.mails if mail not in self.mails]
        for name, text in other.imported.items():
            own = self.imported.get(name, "")
            self.imported[name] = own if text in own.split("\n") else f"{own}\n{text}".strip()


@dataclass(frozen=True, slots=True)
class Citation:
    """Where a field's value stands."""

    page: int
    box: Box
    text: str


@dataclass(slots=True)
class Fields:
    """What a document is about, as found on its pages or set by its owner."""

    title: str | None = None
    date: str | None = None
    sender: str | None = None
    kind: str | None = None
    total: str | None = None
    currency: str | None = None
    summary: str | None = None
    tags: list[str] = field(default_factory=list)
    evidence: dict[str, Citation] = field(default_factory=dict)
    reference: str | None = None
    due_date: str | None = None
    iban: str | None = None
    # What speaks against the paper's being whole and right, such as a missing page.
    cautions: list[str] = field(default_factory=list)
    # Where the document's own data and its pages differ.
    disagreements: list[str] = field(default_factory=list)
    # What its source is known by, such as "web:example.org"; see `fields/source.py`.
    source_keys: list[str] = field(default_factory=list)
    # The document that a learnt sender is from, and the labels that a rule gave.
    learnt: dict[str, int] = field(default_factory=dict)
    automatic_labels: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Action:
    """One step of the owner's history, with what it takes to undo it.

    An edit, a turn, or a switch between a photo plain and flat names its page.
    The rest is as it was before: `page_lists` has the pages of each
    document that an arrangement touched.
    """

    kind: Literal["edit", "turn", "photo", "details", "arrangement"]
    time: str = ""
    page: int | None = None
    page_key: PageKey | None = None
    turn: int = 0
    fields: dict[str, str | None] = field(default_factory=dict)
    owner_set: list[str] = field(default_factory=list)
    page_lists: dict[int, list[PageKey]] = field(default_factory=dict)
    separators: list[int] = field(default_factory=list)
    labels: list[str] | None = None
    imported: dict[str, str] | None = None
    mails: list[Mail] | None = None


@dataclass(slots=True)
class Choices:
    """What the owner decided. `absorbed_by` is the document that has this one's pages, while this is in the trash."""

    labels: list[str] = field(default_factory=list)
    owner_set: list[str] = field(default_factory=list)
    history: list[Action] = field(default_factory=list)
    keep_blanks: bool = False
    accepted_warnings: list[str] = field(default_factory=list)
    deleted: str | None = None
    absorbed_by: int | None = None
    edited: str = ""

    def time_of_setting(self, key: str) -> str | None:
        """When the owner last set a field: None if they have not, and "" if the history does not say."""
        if key not in self.owner_set:
            return None
        return max((action.time for action in self.history if key in action.fields), default="")


@dataclass(frozen=True, slots=True)
class Gather:
    """A document waits this long for other files of its `group`, such as its inbox folder, to be joined with."""

    kind: Literal["duplex", "photos", "upload"]
    group: str
    seconds: float


@dataclass(slots=True)
class Progress:
    """What the pipeline has done, which `plan` reads.

    `claims` are the text model's fields, which are checked against the pages again whenever those change.
    `fault` is an error of Scanward's own, which holds up this document until it is retried.
    """

    opening: Literal["due", "done", "given_up"] = "due"
    opening_error: str | None = None
    page_count: int = 0
    gather: Gather | None = None
    stack: Literal["unchecked", "checked", "joined"] = "unchecked"
    separators: list[int] = field(default_factory=list)
    described_by: str | None = None
    claims: Fields | None = None
    fault: str | None = None


@dataclass(slots=True)
class Standing:
    """How a document stands. Only `plan` decides it."""

    state: State = "queued"
    error: str | None = None
    waiting_for: str | None = None
    shred_blockers: list[str] = field(default_factory=lambda: ["It has not been read yet."])
    omitted_pages: list[int] = field(default_factory=list)
    ink_checked: bool = False


@dataclass(frozen=True, slots=True)
class Files:
    """Paths from the archive's root. `original` is that of the first page."""

    original: str
    json: str
    pdf: str | None = None
    markdown: str | None = None

    @property
    def stem(self) -> str:
        return self.json.removesuffix(".json")


@dataclass(slots=True)
class Filed:
    """What filing last wrote. Names follow the fields until the document is done, and again after an edit."""

    files: Files
    format: int = FORMAT
    revision: int = 0
    checksums: dict[str, str] = field(default_factory=dict)
    naming: Literal["follows_fields", "settled", "by_hand"] = "follows_fields"
    pdf_problem: str | None = None
    notes: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Document:
    """A list of pages that belong together, and all that is known of them as a whole."""

    id: int
    arrival: Arrival
    filed: Filed
    fields: Fields = field(default_factory=Fields)
    owner: Choices = field(default_factory=Choices)
    progress: Progress = field(default_factory=Progress)
    standing: Standing = field(default_factory=Standing)

    @property
    def name(self) -> str:
        """The name of the file that it came in."""
        return self.arrival.name

    @property
    def files(self) -> Files:
        return self.filed.files

    @property
    def heading(self) -> str:
        """What to call it in a list."""
        return " - ".join(filter(None, (self.fields.sender, self.fields.title))) or self.name

    @property
    def about(self) -> str:
        """All that it is found by, apart from its pages."""
        fields = self.fields
        known = [self.name, fields.title, fields.sender, *fields.tags, *self.arrival.imported.values()]
        mails = [f"{mail.sender} {mail.subject} {mail.text}" for mail in self.arrival.mails]
        return " ".join(filter(None, [*known, fields.reference, *mails]))

    @property
    def version(self) -> int:
        """What a change may say that it was based on. It differs after each change of the owner's."""
        return zlib.crc32(repr((self.owner.edited, self.owner.labels)).encode())

    @property
    def age(self) -> tuple[str, int]:
        """What orders two records of one document: the later one compares as greater."""
        return self.owner.edited, self.filed.revision

    @property
    def warnings(self) -> list[str]:
        """What speaks against shredding the paper, apart from its pages."""
        return [*self.arrival.warnings, *self.fields.cautions, *filter(None, [self.filed.pdf_problem])]
