"""A page as people and programs see it. It is derived from the page's layers, and never edited itself."""

from dataclasses import dataclass, field
from operator import not_
from typing import Annotated

from pydantic import Field

from scanward.daemon.records.page import (
    Attempt,
    BlockKind,
    Box,
    Concern,
    Doubt,
    Line,
    OwnData,
    Reason,
    Source,
    Span,
    Verdict,
)


@dataclass(frozen=True, slots=True)
class BlockView:
    """A block with its plain text. Only a table has `rows`, and perhaps `spans`."""

    kind: BlockKind
    box: Box
    text: str
    rows: Annotated[list[list[str]] | None, Field(exclude_if=lambda rows: rows is None)] = None
    spans: Annotated[list[Span], Field(exclude_if=not_)] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Correction:
    """What a page held before one of the owner's edits. `lines` are those that the edit changed."""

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
class PageView:
    """The page's fields in the JSON, which docs/api.md explains."""

    number: int
    source: Source
    version: int = 0
    verdict: Verdict | None = None
    reason: Reason | None = None
    error: str | None = None
    text: str = ""
    disputes: list[Doubt] = field(default_factory=list)
    unverified: list[Doubt] = field(default_factory=list)
    concerns: list[Concern] = field(default_factory=list)
    blocks: list[BlockView] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    width: float = 0
    height: float = 0
    legible: bool = True
    separator: bool = False
    own_data: list[OwnData] = field(default_factory=list)
    ink_checked: bool = False
    concealed_text: bool = False
    quick_text: str = ""
    corrections: list[Correction] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)

    @property
    def doubts(self) -> list[Doubt]:
        return self.disputes + self.unverified

    @property
    def plain(self) -> str:
        """The text without markup, on one line."""
        return " ".join(word for block in self.blocks for word in block.text.split())
