"""The shapes of the API's answers about documents. docs/api.md says what each key means."""

from typing import Any, NotRequired, TypedDict


class Finding(TypedDict):
    code: str
    severity: str
    text: str
    page: int | None
    box: list[float] | None
    other: int | None


class Comment(TypedDict):
    id: int
    text: str
    author: str | None
    created: str


class Files(TypedDict):
    original: str
    json: str
    pdf: str | None
    markdown: str | None


class Document(TypedDict):
    """A document. Only `GET documents/ID` gives its `pages`, and only a list gives `counted` and `purged_on`."""

    format: int
    id: int
    version: int
    name: str
    other_names: list[str]
    sha256: str
    received: str
    imported: dict[str, str]
    mails: list[dict[str, Any]]
    kept_files: list[dict[str, Any]]
    owner: str | None
    comments: list[Comment]
    custom: dict[str, str]
    title: str | None
    date: str | None
    sender: str | None
    kind: str | None
    total: str | None
    currency: str | None
    reference: str | None
    due_date: str | None
    iban: str | None
    addressee: str | None
    amount_due: str | None
    payment_means: str | None
    payment_reference: str | None
    payee: str | None
    period_start: str | None
    period_end: str | None
    summary: str | None
    tags: list[str]
    confidence: dict[str, float]
    to_check: list[str]
    paid: bool | None
    why_not_due: str | None
    instalments: list[dict[str, str]]
    evidence: dict[str, dict[str, Any]]
    alternatives: dict[str, list[dict[str, Any]]]
    described_by: str | None
    learnt: dict[str, int]
    labels: list[str]
    automatic_labels: list[str]
    owner_set: list[str]
    undo: str | None
    deleted: str | None
    absorbed_by: int | None
    state: str
    error: str | None
    waiting_for: str | None
    paper: str
    shred_blockers: list[str]
    omitted_pages: list[int]
    ink_checked: bool
    findings: list[Finding]
    warnings: list[str]
    notes: list[str]
    disagreements: list[str]
    page_count: int
    separators: list[int]
    files: Files
    checksums: dict[str, str]
    revision: int
    counted: NotRequired[str | None]
    purged_on: NotRequired[str | None]
    pages: NotRequired[list[dict[str, Any]]]
    set_aside: NotRequired[list[dict[str, Any]]]


class Hit(TypedDict):
    """A page that a search found. `marks` are the spans of the words in the `snippet`."""

    document: int
    page: int
    snippet: str
    marks: list[list[int]]
    title: str
    date: str | None
    verdict: str | None
    near: bool
    by_meaning: bool


def field_of(document: Document, key: str) -> str | None:
    """Give a field whose name is not known beforehand."""
    value = document.get(key)
    return value if isinstance(value, str) else None
