"""What a plan may count on."""

from dataclasses import dataclass
from typing import Literal

SecondCopy = Literal["backup", "own", "none"]


@dataclass(frozen=True)
class Keeping:
    """The owner's terms for letting paper go. The kinds and labels are in lower case.

    The `second_copy` of the archive is one of Scanward's backups, the owner's own, or none that Scanward knows of.
    """

    kinds: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    second_copy: SecondCopy = "none"


@dataclass(frozen=True)
class Setup:
    """What the config and the machine allow."""

    has_model: bool = False
    has_fallback: bool = False
    has_text_model: bool = False
    splits: bool = False
    omits_blanks: bool = False
    keeping: Keeping = Keeping()


@dataclass(frozen=True)
class Checks:
    """What the config adds to the reading of a page: the codes of separator sheets, and Tesseract's languages."""

    separator_codes: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
