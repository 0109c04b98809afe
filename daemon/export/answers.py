"""The shapes of the API's answers about the daemon and its queue. docs/api.md says what each key means."""

from typing import Any, Literal, NotRequired, TypedDict


class WorkRow(TypedDict):
    """A row of the queue. A notice has no `document`, and work on a whole document has no `page`."""

    id: int
    kind: str
    document: int | None
    name: str | None
    page: int | None
    state: Literal["waiting", "running", "failed"]
    reason: str | None


class QueuedDocument(TypedDict):
    """An unfinished document, with how many of its `pages` are `searchable` and `finished`."""

    id: int
    name: str
    state: str
    pages: int
    searchable: int
    finished: int


class FailedDocument(TypedDict):
    id: int
    name: str
    error: str | None


class FiledDocument(TypedDict):
    """A document that has just been filed, with the `file` that it became."""

    id: int
    name: str
    file: str


class Retry(TypedDict):
    """How the attempt before this one ended."""

    outcome: str
    temperature: float


class PageInHand(TypedDict):
    """A page that is being read. `attempt` counts the model's requests from 1, and the quick reader has none."""

    document: int
    name: str
    page: int
    pages: int
    reader: str
    step: str
    attempt: int | None
    temperature: float | None
    retry: Retry | None
    unchecked_text: str


class Server(TypedDict):
    """A model server. `memory` is in bytes, and is known only of one that Scanward runs."""

    role: str
    model: str
    server: str
    managed: bool
    state: str
    progress: float | None
    slots: int
    device: str | None
    plan: dict[str, Any] | None
    tokens_a_second: float
    memory: int | None


class AnswersToday(TypedDict):
    """The model's answers since midnight or the daemon's start. Those that failed a check are counted by cause."""

    accepted: int
    retried: dict[str, int]
    rejected: dict[str, int]


class Inbox(TypedDict):
    path: str
    mode: str
    method: str


class Mailbox(TypedDict):
    name: str
    problem: str | None


class InboxFile(TypedDict):
    """A file that has not been taken. One that Scanward keeps has the id by which it is `unfiled`."""

    path: str
    state: str
    reason: str | None
    unfiled: NotRequired[int]


class LastRun(TypedDict):
    """When a backup or a verification last ended, and what went wrong, if anything did."""

    at: str
    problem: str | None


class Status(TypedDict):
    """The answer to `GET status`, and the data of each `status` event."""

    running: bool
    paused: bool
    archive: str
    documents: dict[str, int]
    files_to_open: int
    pages_waiting: dict[str, int]
    work: dict[str, int]
    work_failed: int
    running_work: list[WorkRow]
    failed_work: list[WorkRow]
    to_review: int
    doubts: int
    queue: list[QueuedDocument]
    failed: list[FailedDocument]
    filed: list[FiledDocument]
    waiting_for: list[str]
    inboxes: list[Inbox]
    mailboxes: list[Mailbox]
    files: list[InboxFile]
    files_settling: int
    reading: list[PageInHand]
    servers: list[Server]
    answers_today: AnswersToday
    notes: list[str]
    second_copy: str
    free_disk: int | None
    last_backup: LastRun | None
    last_verification: LastRun | None
    pages_a_minute: float
    seconds_left: int | None
    history: list[int]
