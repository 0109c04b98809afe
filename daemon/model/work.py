"""The kinds of work that the queue holds, and which must wait for which."""

from collections.abc import Collection
from typing import Literal, NamedTuple

# These names are stored, and the API shows them.
Kind = Literal[
    "open", "gather", "quick", "layout", "split", "model", "fallback", "later", "describe", "fields", "file",
    "compare", "judge", "update", "copy", "command", "notice", "due notice",
    # No step takes this: it stands for a document that has failed as a whole.
    "read",
]  # fmt: skip

# What a page may wait for before its document is done. "later" is the model too, for a page that was read without one.
PAGE_KINDS: tuple[Kind, ...] = ("quick", "layout", "model", "fallback", "later")
# These follow from something that happened, such as a correction, and stay until they are done.
# All others of a document follow from how it stands, so `plan` decides them anew at each change.
REQUESTED: tuple[Kind, ...] = ("fields", "file", "compare", "copy", "command")
# These add to a document that is done. If one fails, the document stays done, and the failure stays in the queue.
AFTERWARDS: tuple[Kind, ...] = ("compare", "judge", "update", "copy", "command", "notice", "due notice")
_READING: tuple[Kind, ...] = ("open", "gather", "quick", "layout", "split", "model", "fallback", "describe")
_AFTER: dict[Kind, tuple[Kind, ...]] = {
    "layout": ("quick",),  # the whole document is searchable first
    "fields": ("split",),
    "file": ("split", "fields"),
    "compare": (*_READING, "file"),
    "copy": ("file",),
    "command": ("file",),
}

_SMALL_DOCUMENT_PAGES = 10
# Ranks from here up are those of documents that the owner moved to the front.
FRONT = 2**40


class Work(NamedTuple):
    """A row of the queue. `page` is a page's number, or 0, and a notice has the `document` 0.

    Its `turn` goes up when it is asked for again, so that a step that is under way does not count for that.
    """

    id: int
    kind: Kind
    document: int
    page: int
    turn: int
    fault_points: int
    failure: str | None


class Need(NamedTuple):
    """Work that a plan calls for. One with a `failure` is only listed, until the owner retries it."""

    kind: Kind
    page: int = 0
    failure: str | None = None


def is_ready(kind: Kind, waiting: Collection[Kind]) -> bool:
    """Tell whether a document's work of one kind can start, given all the kinds that it waits for."""
    if kind == "fields" and "file" not in waiting:
        return False  # they are found only for a filing, and not after every page
    return not any(earlier in waiting for earlier in _AFTER.get(kind, ()))


def rank_of_document(id: int, pages: int, *, is_backlog: bool) -> int:
    """Give a document its place in the queue, in which the highest rank goes first.

    Small documents go newest first, so that today's letter overtakes a backlog. Large ones follow, oldest first, and an
    import comes last. A file that is not yet opened counts as small, as most are.
    """
    if is_backlog:
        return -FRONT - id
    return id if pages <= _SMALL_DOCUMENT_PAGES else -id


def rank_of_work(kind: Kind, id: int, document_rank: int, *, is_due: bool) -> int:
    """Give a document's work its place among that of its kind. The highest rank goes first.

    So `id` puts the newest document first, and `-id` the oldest.
    """
    if kind in PAGE_KINDS:
        return document_rank
    if kind in ("fields", "file", "judge"):
        return id
    if kind == "update":
        return FRONT - id if is_due else -id
    # The rest goes oldest first, so that the versions of a growing file meet in order.
    is_moved_to_front_or_backlog = abs(document_rank) >= FRONT
    return document_rank if is_moved_to_front_or_backlog else -id
