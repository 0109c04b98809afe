"""A page in its three layers: the evidence, the reading, and the owner's edits.

All that a person sees of a page is derived from these; see `text/view.py`.
"""

from dataclasses import dataclass, field
from operator import not_
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

from pydantic import Field

# Left, top, right and bottom, as fractions of the upright page.
Box = tuple[float, float, float, float]
Point = tuple[float, float]
# A line's corners, clockwise from the top of its first letter.
Quad = tuple[Point, Point, Point, Point]
# An original's hash and a page's index in it. Unlike its number, this stays when a page moves.
PageKey = tuple[str, int]
WHOLE_PAGE: Box = (0, 0, 1, 1)

Verdict = Literal["digital", "blank", "checked", "disputed", "quick", "unverified", "corrected", "failed"]
Reason = Literal["pending", "no_model", "not_doubtful", "model_rejected", "partly_checked", "cancelled"]
Outcome = Literal["accepted", "loop", "cut_off", "empty", "refusal", "invented", "skipped", "error"]
BlockKind = Literal["paragraph", "heading", "item", "table", "formula", "figure", "page_header", "page_footer"]
DoubtKind = Literal["disputed", "unverified"]
# What is wrong with a page as a whole. `model/shredding.py` has the words for each.
Concern = Literal[
    "failed", "illegible", "no_text", "other_letters", "cut_left", "cut_right", "cut_top", "cut_bottom",
    "faded", "folded", "streak", "blurred", "curled", "too_small", "glare", "covered",
]  # fmt: skip
Medium = Literal["paper", "digital"]
# What is still to be done for a page: a reading from the start, its layout, or a reading by the fallback model.
Wanted = Literal["reading", "layout", "fallback"]
# What stands between two runs. At a line's end, "hyphen" keeps the hyphen of well-known and "word" drops treat-ment's.
Join = Literal["space", "row", "hyphen", "word"]

_OMITTED_IF_EMPTY = Field(exclude_if=not_)


@dataclass(frozen=True, slots=True)
class Word:
    """A word and its place. One that carries a doubt may be several words, if the readers part them differently.

    A cell's date or number `stands_for` a form that cannot be misread, if its file says which of two it means.
    """

    text: str
    box: Box
    confidence: float = 1.0
    doubt: Annotated[DoubtKind | None, _OMITTED_IF_EMPTY] = None
    other: Annotated[str, _OMITTED_IF_EMPTY] = ""
    is_glued: Annotated[bool, _OMITTED_IF_EMPTY] = False
    is_math: Annotated[bool, _OMITTED_IF_EMPTY] = False
    is_struck: Annotated[bool, _OMITTED_IF_EMPTY] = False
    stands_for: Annotated[str, _OMITTED_IF_EMPTY] = ""


@dataclass(frozen=True, slots=True)
class Line:
    """A run of ink. It `is_unread` if it looks like writing and the quick reader could make nothing of it.

    One that `is_aside` gives no field, as the note of someone who forwards a bill.
    """

    quad: Quad
    words: list[Word]
    confidence: float = 1.0
    digital: bool = False
    is_unread: Annotated[bool, _OMITTED_IF_EMPTY] = False
    is_aside: Annotated[bool, _OMITTED_IF_EMPTY] = False


@dataclass(frozen=True, slots=True)
class Flattening:
    """How a photo becomes a flat sheet of this size in points.

    `mesh` has rows of evenly spaced points of the sheet. Each says where it lies, in fractions of the photo.
    """

    width: float
    height: float
    mesh: tuple[tuple[Point, ...], ...]


@dataclass(frozen=True, slots=True)
class Source:
    """Where a page comes from, and the turn that makes it upright. `original` is a path in the archive.

    A photo is flattened before its turn, unless the owner wants it kept plain.
    A page `has_structure` if Scanward printed it of an office file, a mail or the like, and kept its words in it.
    """

    sha256: str
    index: int
    rotation: int = 0
    rotation_set_by_owner: bool = False
    original: str = ""
    flattening: Annotated[Flattening | None, _OMITTED_IF_EMPTY] = None
    keep_plain: Annotated[bool, _OMITTED_IF_EMPTY] = False
    has_structure: Annotated[bool, _OMITTED_IF_EMPTY] = False

    @classmethod
    def of(cls, original: str, index: int) -> "Source":
        """A page of a stored original, whose name is its hash."""
        return cls(PurePosixPath(original).stem, index, original=original)


@dataclass(frozen=True, slots=True)
class Original:
    """A stored file, with what it takes to open it."""

    path: Path
    passwords: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class OwnData:
    """Fields that a document gives for machines."""

    origin: Literal["payment code", "embedded invoice"]
    values: dict[str, str]


@dataclass(slots=True)
class Evidence:
    """What recognition found on a page. `kind` is None until then. The size is in points.

    It `is_audited` if all its ink was accounted for. Its `medium` is None until it has been judged for damage, and
    a scan that an earlier release judged has no `is_verdict_current`.
    """

    kind: Literal["digital", "scan", "blank"] | None = None
    width: float = 0
    height: float = 0
    lines: list[Line] = field(default_factory=list)
    concerns: list[Concern] = field(default_factory=list)
    is_separator: bool = False
    figures: list[Box] = field(default_factory=list)
    # Where streaks run from edge to edge, as fractions of the side that they cross.
    streaks: list[float] = field(default_factory=list)
    own_data: list[OwnData] = field(default_factory=list)
    is_audited: bool = False
    has_concealed_text: bool = False
    medium: Medium | None = None
    is_verdict_current: bool = False
    # The worst damage, and the rest. Where it `is_loss_in_doubt`, the print may as well be sound.
    damaged_at: Annotated[Box | None, _OMITTED_IF_EMPTY] = None
    also_damaged_at: list[Box] = field(default_factory=list)
    is_loss_in_doubt: bool = False
    # Where print is worn too little to matter, unless a number there is in doubt.
    worn_at: list[Box] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Run:
    """The words of one line from `start` up to `end`, and how they join the run before."""

    line: int
    start: int
    end: int
    join: Join = "space"


Cell = list[Run]


@dataclass(frozen=True, slots=True)
class Span:
    """A table's cell that covers several rows or columns. Its text stands in the first of them."""

    row: int
    column: int
    rows: int
    columns: int


@dataclass(slots=True)
class Block:
    """A heading, a paragraph, a table and so on, as pointers to words. Only a table has more than one cell.

    A table `goes_on` from the page before if its file says so.
    """

    kind: BlockKind
    rows: list[list[Cell]]
    level: int = 0
    spans: list[Span] = field(default_factory=list)
    goes_on: bool = False

    @property
    def cells(self) -> list[Cell]:
        return [cell for row in self.rows for cell in row]

    @property
    def first_line(self) -> int:
        """The index of the line that it starts in."""
        return next(cell[0].line for cell in self.cells if cell)


@dataclass(frozen=True, slots=True)
class Doubt:
    """A span of a page's Markdown. A dispute has the `other` reading; unverified text may have none."""

    text: str
    other: str
    box: Box
    start: int
    end: int
    line: int
    kind: DoubtKind = "unverified"


@dataclass(slots=True)
class Attempt:
    """One request to a model, and how it ended."""

    model: str
    temperature: float
    outcome: Outcome
    seconds: float
    detail: str | None = None
    region: Box | None = None
    agreement: float = 0.0


@dataclass(frozen=True, slots=True)
class Mark:
    """The doubt on a run of tokens. Each of its `length` tokens carries it."""

    kind: DoubtKind
    text: str
    other: str
    box: Box
    length: int = 1


@dataclass(frozen=True, slots=True)
class Token:
    """A word in a page's text: the space and markup before it, and how it is `written` in Markdown.

    The id of a word that was read is its line and its position there, as in "3.0".
    One that the owner typed has its edit and its position in that, as in "+2.0".
    Writing that nobody has read is a token with a doubt and nothing written.
    """

    id: str
    gap: str
    written: str
    word: Word
    line: int = 0
    kind: BlockKind = "paragraph"
    mark: Mark | None = None

    @property
    def is_owners(self) -> bool:
        return self.id.startswith("+")


# The last token of every text. Its gap is the markup that closes the text.
END = Token("end", "", "", Word("", (0, 0, 0, 0)))


@dataclass(slots=True)
class Reading:
    """A page's blocks in reading order. `lines` are those that the merge changed, by their index in the evidence.

    A reading that has `tokens` gives its text word for word, whatever its blocks are.
    """

    blocks: list[Block] = field(default_factory=list)
    lines: dict[int, Line] = field(default_factory=dict)
    is_checked: bool = False
    attempts: list[Attempt] = field(default_factory=list)
    quick_text: str | None = None
    tokens: list[Token] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Anchor:
    """A word that the owner acted on. After a new reading its id may be another word's, and its box finds it."""

    id: str
    word: Word


@dataclass(frozen=True, slots=True)
class Rewording:
    """Words that the owner put instead of those `at` a place, or beside one. With no place, they end the text.

    An addition `is_repeat` if the same words stood there already.
    """

    at: list[Anchor]
    tokens: list[Token]
    side: Literal["instead", "before", "after"] = "instead"
    is_repeat: bool = False


@dataclass(frozen=True, slots=True)
class Respacing:
    """The owner's change to the space and markup before a word."""

    at: Anchor
    old: str
    new: str


@dataclass(frozen=True, slots=True)
class Edit:
    """One action of the owner's on a page. Its size is that of what changed.

    "accept" and "reject" are their word on the scan, and leave the text as it is.
    """

    kind: Literal["text", "settle", "approve", "accept", "reject"]
    rewordings: list[Rewording] = field(default_factory=list)
    respacings: list[Respacing] = field(default_factory=list)
    accepts: list[Concern] = field(default_factory=list)


@dataclass(slots=True)
class Page:
    """All that is stored of a page. `reason` says why the model has not checked it.

    The places `in_question` are those of unsure fields, which the model is shown as it is shown doubts.
    """

    number: int
    source: Source
    evidence: Evidence = field(default_factory=Evidence)
    reading: Reading = field(default_factory=Reading)
    edits: list[Edit] = field(default_factory=list)
    wanted: Wanted | None = None
    reason: Reason | None = None
    error: str | None = None
    in_question: Annotated[list[Box], _OMITTED_IF_EMPTY] = field(default_factory=list)

    @property
    def key(self) -> PageKey:
        return self.source.sha256, self.source.index

    @property
    def is_read(self) -> bool:
        return self.evidence.kind is not None or self.error is not None

    @property
    def needs_layout(self) -> bool:
        """Whether its first look leaves tables and headings to be found."""
        return len(self.evidence.lines) > 1 and not self.source.has_structure

    @property
    def lines(self) -> list[Line]:
        """The lines as the readers left them, without the owner's edits."""
        return [self.reading.lines.get(index, line) for index, line in enumerate(self.evidence.lines)]
