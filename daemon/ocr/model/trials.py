"""What was asked of a model, and what the page supports of each answer."""

from dataclasses import dataclass, field
from typing import Literal

from scanward.daemon.config.profiles import RegionKind
from scanward.daemon.model.page import Attempt, Block, Line


@dataclass(slots=True)
class Step:
    """One request: which lines the model is shown, and how it samples.

    A "region" shows them where they stand, and "lines" one below the other.
    """

    lines: list[int]
    temperature: float
    seed: int
    view: Literal["page", "region", "lines"] = "page"
    is_fallback: bool = False
    kind: RegionKind = "text"


@dataclass(slots=True)
class Supported:
    """What the page supports of one answer: the lines that it read, as merged, and its blocks of their words.

    Of the lines in `skimmed`, it left out more than half.
    """

    blocks: list[Block] = field(default_factory=list)
    lines: dict[int, Line] = field(default_factory=dict)
    skimmed: list[int] = field(default_factory=list)
    supported_words: int = 0
    longest_invention: int = 0


@dataclass(slots=True)
class Trial:
    """A step and its result."""

    step: Step
    attempt: Attempt
    supported: Supported
