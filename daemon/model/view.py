"""A page as people and programs see it. It is derived from the page's layers, and never edited itself."""

from dataclasses import dataclass, field
from operator import not_
from typing import Annotated

from pydantic import Field

from scanward.daemon.model.page import (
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
    """A block with its plain text. Only a table has `rows`, and perhaps `spans`, or `goes_on`."""

    kind: BlockKind
    box: Box
    text: str
    rows: Annotated[list[list[str]] | None, Field(exclude_if=lambda rows: rows is None)] = None
    spans: Annotated[list[Span], Field(exclude_if=not_)] = field(default_factory=list)
    goes_on: Annotated[bool, Field(exclude_if=not_)] = False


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
    damaged_at: Box | None = None
    damaged_places: list[Box] = field(default_factory=list)
    needs_a_look: bool = False
    blocks: list[BlockView] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    width: float = 0
    height: float = 0
    separator: bool = False
    own_data: list[OwnData] = field(default_factory=list)
    ink_checked: bool = False
    concealed_text: bool = False
    quick_text: str = ""
    lines: list[Line] = field(default_factory=list)
    # Whether the owner changed a PDF's own text, so that this must give way to our text layer.
    overrules_own_text: Annotated[bool, Field(exclude=True)] = False

    @property
    def doubts(self) -> list[Doubt]:
        return self.disputes + self.unverified

    @property
    def plain(self) -> str:
        """The text without markup, on one line."""
        return " ".join(word for block in self.blocks for word in block.text.split())
