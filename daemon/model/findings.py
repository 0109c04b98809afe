"""What the owner should know of a document."""

from dataclasses import dataclass
from typing import Literal

from scanward.daemon.model.page import Box

Code = Literal[
    "damaged_file", "not_collated", "missing_page", "pdf_problem", "copy_kept", "not_archival", "disagreement"
]
# A blocker speaks against shredding the paper, and a note does not.
Severity = Literal["blocker", "note"]

# In the order in which they are shown.
SEVERITIES: dict[Code, Severity] = {
    "damaged_file": "blocker",
    "not_collated": "blocker",
    "missing_page": "blocker",
    "pdf_problem": "blocker",
    "copy_kept": "note",
    "not_archival": "note",
    "disagreement": "note",
}
# These are about the file as it came, so they go wherever its pages go.
OF_ARRIVAL: tuple[Code, ...] = ("damaged_file", "not_collated")


@dataclass(slots=True)
class Finding:
    """One thing to know, and its place if it has one. It `is_accepted` if the owner approved a page in sight of it."""

    code: Code
    text: str
    page: int | None = None
    box: Box | None = None
    is_accepted: bool = False

    @property
    def severity(self) -> Severity:
        return SEVERITIES[self.code]
