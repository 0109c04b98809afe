"""A document, without its pages: those are handled one at a time, so that length costs no memory.

Its fields are grouped by who writes them.
"""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from typing import Literal, NamedTuple

from scanward.daemon.basics.names import sender_key
from scanward.daemon.model.changes import OwnerChanges
from scanward.daemon.model.fields import Fields
from scanward.daemon.model.findings import SEVERITIES, Code, Finding
from scanward.daemon.model.mail import Mail
from scanward.daemon.model.page import PageKey
from scanward.daemon.model.standing import OF_DEBTS, Standing

FORMAT = 4
# How the error of a locked file starts.
NEEDS_A_PASSWORD = "needs a password"


State = Literal["queued", "reading", "done", "failed"]
Paper = Literal["shred", "look", "rescan", "keep", "wait", "none"]


def now() -> str:
    """The time in the form that records hold it."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@dataclass(frozen=True, slots=True)
class KeptFile:
    """An original that is kept with a document and has none of its pages, such as the zip that it came in."""

    original: str
    name: str


@dataclass(slots=True)
class Arrival:
    """What intake knows. `may_extend` is the original that last lay at the same path in the inbox."""

    name: str
    sha256: str
    received: str
    other_names: list[str] = field(default_factory=list)
    may_extend: str | None = None
    # What another program knew of it, such as its notes, and that program's text. Once there is our own,
    # only the words that ours lacks stay.
    imported: dict[str, str] = field(default_factory=dict)
    imported_text: str = ""
    is_imported: bool = False
    is_backlog: bool = False
    mails: list[Mail] = field(default_factory=list)
    kept_files: list[KeptFile] = field(default_factory=list)
    # What tells two documents of an import apart that have the same file.
    import_key: str | None = None
    # The user that its inbox, mailbox or upload gave it to. Its owner may have changed since.
    came_for: str | None = None
    # The names of the files that its PDF carries, and that have become documents.
    taken_out: list[str] = field(default_factory=list)
    # Once its pages have been arranged: the names that its originals came under, by their hashes.
    file_names: dict[str, str] = field(default_factory=dict)
    # Whether it belongs to a batch of paper. An import does not, nor what came before there were batches.
    is_fed: bool = False
    # Its pages that were scanned in a second pass, each with the page whose back it is.
    backs: list[tuple[PageKey, PageKey]] = field(default_factory=list)

    @property
    def came_as(self) -> str:
        """The hash of the file that it came in, whatever pages it has now."""
        return next(iter(self.names_by_hash))

    @property
    def names_by_hash(self) -> dict[str, str]:
        """The names that its originals came under."""
        return self.file_names or {self.sha256: self.name}

    def was_attached_to(self, sha256: str) -> bool:
        """Tell whether a stored file is a mail that it came with. That mail's text may be a document too."""
        return sha256 != self.sha256 and any(sha256 in mail.original for mail in self.mails)

    @property
    def other_originals(self) -> list[str]:
        """The paths of its mails and kept files."""
        return [each.original for each in self.mails] + [each.original for each in self.kept_files]


class Tombstone(NamedTuple):
    """That a document with pages of an original was `deleted` for good at some time, and whose it was."""

    id: int
    sha256: str
    deleted: str
    owner: str | None = None
    came_for: str | None = None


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
    `surveyed` is how many pages it had when all of them were last searched for fields.
    `is_up_to_date` is false until the fields that an earlier release found have been added to.
    Whether such a bill is old is judged as of `due_since`.
    `fault` is an error of Scanward's own, which holds up this document until it is retried.
    """

    opening: Literal["due", "done", "given_up"] = "due"
    opening_error: str | None = None
    page_count: int = 0
    gather: Gather | None = None
    stack: Literal["unchecked", "checked", "joined"] = "unchecked"
    # Whether it is yet to be asked if it is several documents with no separators between them.
    may_be_several: bool = False
    # Whether that holds for a digital PDF too. Release 0.3 filed those whole, and their owner knows them so.
    splits_digital_pdf: bool = False
    separators: list[int] = field(default_factory=list)
    described_by: str | None = None
    claims: Fields | None = None
    surveyed: int = 0
    is_backed_up: bool = False
    # Whether its scan has a fault or may have one, even if the owner has accepted that. `plan` decides it.
    is_scan_poor: bool = False
    # How many of its pages are not blank. `plan` counts them.
    written_pages: int = 0
    fault: str | None = None
    is_up_to_date: bool = False
    due_since: str | None = None


@dataclass(slots=True)
class Status:
    """How a document stands. Only `plan` decides it."""

    state: State = "queued"
    error: str | None = None
    waiting_for: str | None = None
    paper: Paper = "wait"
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


@dataclass(slots=True)
class Document:
    """A list of pages that belong together, and all that is known of them as a whole.

    `found` are the fields as Scanward found them. They stay beneath whatever the owner sets.
    """

    id: int
    arrival: Arrival
    filed: Filed
    found: Fields = field(default_factory=Fields)
    owner: OwnerChanges = field(default_factory=OwnerChanges)
    progress: Progress = field(default_factory=Progress)
    status: Status = field(default_factory=Status)
    findings: list[Finding] = field(default_factory=list)
    standing: Standing = field(default_factory=Standing)

    @property
    def fields(self) -> Fields:
        """The fields as they count, to read only: what the owner set, and otherwise what was found."""
        return self.found.overruled(self.owner.fields)

    @property
    def needs_owner(self) -> bool:
        """Whether it has failed, is to be scanned again, or has a field to check or a question to answer."""
        is_finished = self.status.state in ("done", "failed")
        return is_finished and (self.status.paper == "rescan" or bool(self.fields.to_check or self.questions))

    @property
    def is_locked(self) -> bool:
        """Whether it waits for its password."""
        return (self.status.error or "").startswith(NEEDS_A_PASSWORD)

    @property
    def questions(self) -> list[Finding]:
        """The findings that wait for the owner's answer."""
        return [each for each in self.findings if each.severity == "question" and not each.is_accepted]

    @property
    def source_keys(self) -> list[str]:
        """What its source is known by: the keys on its pages, and the name that the owner gave it."""
        named = sender_key(str(self.owner.details.get("sender") or ""))
        if named and self.taught("sender") is not None:
            return [*self.found.source_keys, f"head:{named}"]
        return self.found.source_keys

    @property
    def is_one_paper(self) -> bool:
        """Whether it is neither a merge nor perhaps a stack. Only one paper teaches anything about its sender."""
        regrouping = self.owner.last_regrouping
        if regrouping and regrouping.is_a_merge:
            return False
        if self.progress.page_count > 1 and self.progress.may_be_several and self.status.state != "done":
            return False
        if self.progress.page_count > 1 and self.found.confidence and not self.progress.is_up_to_date:
            return False  # an earlier release took its keys from all its pages
        return not any(each.code == "several_documents" for each in self.questions)

    def taught(self, key: str | None = None) -> str | None:
        """Tell when the owner last set a field, or any, that later documents learn from. None if that teaches nothing.

        What was set before a split may have been meant for another part.
        """
        time = self.owner.time_of_setting(key) if key else self.owner.checked
        regrouping = self.owner.last_regrouping
        if time is None or not self.is_one_paper or (regrouping and time <= regrouping.time):
            return None
        return time

    @property
    def name(self) -> str:
        """The name of the file that it came in, or of the better scan that has replaced that."""
        return next((step.new_name for step in reversed(self.owner.history) if step.new_name), self.arrival.name)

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
        known = [self.name, fields.title, fields.sender, fields.kind, *fields.tags, *self.arrival.imported.values()]
        mails = [f"{mail.sender} {mail.subject} {mail.text}" for mail in self.arrival.mails]
        own = [*(each.text for each in self.owner.comments), self.arrival.imported_text]
        own += [f"{name} {value} {_in_words(value)}" for name, value in self.owner.custom.items()]
        return " ".join(filter(None, [*known, fields.reference, *mails, *own]))

    @property
    def version(self) -> int:
        """What a change may say that it was based on. It differs after each change of the owner's."""
        return zlib.crc32(repr((self.owner.edited, self.owner.labels)).encode())

    @property
    def age(self) -> tuple[str, int]:
        """What orders two records of one document: the later one compares as greater."""
        return self.owner.edited, self.filed.revision

    def findings_with(self, *codes: Code) -> list[Finding]:
        """The findings that have one of these codes."""
        return [finding for finding in self.findings if finding.code in codes]

    def add_findings(self, findings: Iterable[Finding]) -> None:
        """Add those that the document does not have yet."""
        by_text = {finding.text: finding for finding in self.findings}
        for finding in findings:
            by_text.setdefault(finding.text, replace(finding, is_accepted=False))
        self.findings = sorted(by_text.values(), key=lambda finding: list(SEVERITIES).index(finding.code))

    def set_findings(self, code: Code, findings: list[Finding]) -> None:
        """Replace the findings with one code. One that is found again stays as the owner left it."""
        texts = {finding.text for finding in findings}
        self.findings = [each for each in self.findings if each.code != code or each.text in texts]
        self.add_findings(findings)

    def take_standing(self, standing: Standing) -> None:
        """Take on how it stands in its debt, with the findings of that. A question that was dismissed stays so."""
        self.standing = standing
        self.findings = [each for each in self.findings if each.code not in OF_DEBTS or each.is_accepted]
        self.add_findings(standing.findings)

    def take_in(self, other: "Document") -> None:
        """Keep the comments, mails and files that came with another document, whose pages this one now has."""
        self.arrival.mails += [mail for mail in other.arrival.mails if mail not in self.arrival.mails]
        self.arrival.kept_files += [each for each in other.arrival.kept_files if each not in self.arrival.kept_files]
        self.arrival.backs += [each for each in other.arrival.backs if each not in self.arrival.backs]
        for comment in other.owner.comments:
            self.owner.add_comment(comment.text, comment.author, comment.created)
        for name, text in other.arrival.imported.items():
            own = self.arrival.imported.get(name, "")
            self.arrival.imported[name] = own if f"\n{text}\n" in f"\n{own}\n" else f"{own}\n{text}".strip()


def _in_words(value: str) -> str:
    """Write a day as "1 March 2026". Any other value gives nothing."""
    try:
        day = date.fromisoformat(value)
    except ValueError:
        return ""
    return f"{day.day} {day:%B %Y}"
