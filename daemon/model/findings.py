"""What the owner should know of a document."""

from dataclasses import dataclass
from typing import Literal

from scanward.daemon.model.page import Box

Code = Literal[
    "damaged_file", "not_collated", "missing_page", "pdf_problem",
    "other_account", "duplicate", "better_scan", "several_documents", "unusual_amount", "seems_paid", "arrears_paid",
    "statement_missing",
    "copy_kept", "not_archival", "disagreement", "plain_setting", "reminder", "not_due",
]  # fmt: skip
# A blocker speaks against shredding the paper, a question waits for the owner's answer, and a note does neither.
Severity = Literal["blocker", "question", "note"]

# In the order in which they are shown.
SEVERITIES: dict[Code, Severity] = {
    "damaged_file": "blocker",
    "not_collated": "blocker",
    "missing_page": "blocker",
    "pdf_problem": "blocker",
    "other_account": "question",
    "duplicate": "question",
    "better_scan": "question",
    "several_documents": "question",
    "unusual_amount": "question",
    "seems_paid": "question",
    "arrears_paid": "question",
    "statement_missing": "question",
    "copy_kept": "note",
    "not_archival": "note",
    "disagreement": "note",
    "plain_setting": "note",
    "reminder": "note",
    "not_due": "note",
}
# These are about the file as it came, so they go wherever its pages go.
OF_ARRIVAL: tuple[Code, ...] = ("damaged_file", "not_collated")


@dataclass(slots=True)
class Finding:
    """One thing to know, and its place or the `other` document that it is about.

    It `is_accepted` if the owner approved a page in sight of it, or dismissed it as a question.
    """

    code: Code
    text: str
    page: int | None = None
    box: Box | None = None
    is_accepted: bool = False
    other: int | None = None

    @property
    def severity(self) -> Severity:
        return SEVERITIES[self.code]
