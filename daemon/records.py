"""Plain typed data. `Document` and `Page`, with all that they hold, are the archive's JSON format."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

FORMAT = 1

# Left, top, right and bottom, as fractions of the upright page.
Box = tuple[float, float, float, float]
Point = tuple[float, float]
# A line's corners, clockwise from the top of its first letter.
Quad = tuple[Point, Point, Point, Point]

State = Literal["queued", "reading", "done", "failed"]
Verdict = Literal["digital", "blank", "checked", "disputed", "quick", "unverified", "corrected", "failed"]
Reason = Literal["pending", "no_model", "not_doubtful", "model_rejected", "cancelled"]
Outcome = Literal["accepted", "loop", "cut_off", "empty", "refusal", "invented", "skipped", "error"]
BlockKind = Literal["paragraph", "heading", "item", "table", "formula"]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@dataclass(slots=True)
class Word:
    text: str
    box: Box
    confidence: float = 1.0


@dataclass(slots=True)
class Line:
    """A run of ink. It has no words if the quick reader could make nothing of it."""

    quad: Quad
    words: list[Word]
    confidence: float = 1.0
    digital: bool = False


@dataclass(slots=True)
class Doubt:
    """A span of a page's `text`. A dispute has the `other` reading; unverified text may have none."""

    text: str
    other: str
    box: Box
    start: int
    end: int
    line: int


@dataclass(slots=True)
class Attempt:
    model: str
    temperature: float
    outcome: Outcome
    seconds: float
    detail: str | None = None
    region: Box | None = None
    agreement: float = 0.0


@dataclass(slots=True)
class Source:
    sha256: str
    index: int
    rotation: int = 0
    rotation_set_by_owner: bool = False


@dataclass(slots=True)
class Correction:
    """What a page held before its owner changed it, so that the change can be undone."""

    time: str
    text: str
    verdict: Verdict | None
    reason: Reason | None
    disputes: list[Doubt]
    unverified: list[Doubt]
    line_count: int
    lines: dict[int, Line]
    is_of_whole_page: bool = False


@dataclass(slots=True)
class Page:
    number: int
    source: Source
    verdict: Verdict | None = None
    reason: Reason | None = None
    error: str | None = None
    text: str = ""
    disputes: list[Doubt] = field(default_factory=list)
    unverified: list[Doubt] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    width: float = 0
    height: float = 0
    legible: bool = True
    separator: bool = False
    quick_text: str = ""
    corrections: list[Correction] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)

    @property
    def is_approved(self) -> bool:
        """Settling a doubt shows the owner one word, and so vouches for nothing else."""
        return any(each.is_of_whole_page for each in self.corrections)


@dataclass(slots=True)
class Files:
    original: str
    json: str
    pdf: str | None = None
    markdown: str | None = None


@dataclass(slots=True)
class Evidence:
    """Where a field's value stands."""

    page: int
    box: Box
    text: str


@dataclass(slots=True)
class Fields:
    title: str | None = None
    date: str | None = None
    sender: str | None = None
    kind: str | None = None
    total: str | None = None
    currency: str | None = None
    summary: str | None = None
    tags: list[str] = field(default_factory=list)
    evidence: dict[str, Evidence] = field(default_factory=dict)


@dataclass(slots=True)
class Edit:
    """One step of the owner's undo history: a page's text, a page's turn, or the fields as they were."""

    page: int | None = None
    turn: int = 0
    fields: dict[str, str | None] = field(default_factory=dict)
    owner_set: list[str] = field(default_factory=list)


@dataclass(slots=True, kw_only=True)
class Document(Fields):
    """All of a document but its pages, which are handled one at a time so that length costs no memory."""

    format: int = FORMAT
    id: int
    name: str
    sha256: str
    files: Files
    received: str
    state: State = "queued"
    error: str | None = None
    waiting_for: str | None = None
    revision: int = 0
    page_count: int = 0
    labels: list[str] = field(default_factory=list)
    other_names: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    shred_blockers: list[str] = field(default_factory=lambda: ["It has not been read yet."])
    checksums: dict[str, str] = field(default_factory=dict)
    owner_set: list[str] = field(default_factory=list)
    history: list[Edit] = field(default_factory=list)
    described_by: str | None = None
    name_is_final: bool = False
    may_extend: str | None = None
    separators: list[int] = field(default_factory=list)
    keep_whole: bool = False
    keep_blanks: bool = False
    omitted_pages: list[int] = field(default_factory=list)
    deleted: str | None = None

    @property
    def heading(self) -> str:
        return " - ".join(filter(None, (self.sender, self.title))) or self.name

    @property
    def stem(self) -> str:
        return self.files.json.removesuffix(".json")


@dataclass(frozen=True, slots=True)
class Original:
    """A stored file, with what it takes to open it."""

    path: Path
    passwords: tuple[str, ...] = ()


@dataclass(slots=True)
class Block:
    """A piece of a model's answer. Only a table has more than one cell."""

    kind: BlockKind
    rows: list[list[str]]
    level: int = 0


@dataclass(slots=True)
class Token:
    """Settled text within one line. `glue` is what stands between it and the token before."""

    text: str
    box: Box
    glue: str = " "
    doubt: Literal["disputed", "unverified"] | None = None
    other: str = ""
    math: bool = False


@dataclass(slots=True)
class Fragment:
    """The part of one line that lies in one cell."""

    line: int
    tokens: list[Token]
    starts_row: bool = False
    keeps_hyphen: bool = False


@dataclass(slots=True)
class Passage:
    """A block whose every word is tied to ink."""

    kind: BlockKind
    rows: list[list[list[Fragment]]]
    level: int = 0


@dataclass(slots=True)
class Reading:
    """What the page supports of one answer."""

    passages: list[Passage] = field(default_factory=list)
    lines: dict[int, Line] = field(default_factory=dict)
    supported_words: int = 0
    longest_invention: int = 0
    has_structure: bool = True


@dataclass(slots=True)
class Step:
    """One request: which lines the model is shown, and how it samples."""

    lines: list[int]
    temperature: float
    seed: int
    view: Literal["page", "region"] = "page"
    is_fallback: bool = False


@dataclass(slots=True)
class Trial:
    step: Step
    attempt: Attempt
    reading: Reading
