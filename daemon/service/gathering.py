"""Files that belong together: the fronts and backs of two-pass duplex, and photos taken one after another."""

from datetime import datetime
from itertools import pairwise

from scanward.daemon.basics.text import counted
from scanward.daemon.model.document import Document
from scanward.daemon.model.findings import Finding
from scanward.daemon.service.arranging import arranging, collated, note_backs, record
from scanward.daemon.service.core import Service


def arrived_at(document: Document) -> float:
    """In seconds since the epoch."""
    return datetime.fromisoformat(document.arrival.received).timestamp()


def belong_together(one: Document, other: Document) -> bool:
    """Whether two documents wait for the same files, and have the same owner."""
    return (one.progress.gather, one.owner.user) == (other.progress.gather, other.owner.user)


def group_of(waiting: list[Document]) -> tuple[list[Document], bool]:
    """The first document with those that belong to it, and whether that group is complete."""
    gather = waiting[0].progress.gather
    assert gather
    same = [each for each in waiting if belong_together(each, waiting[0])]
    if gather.kind == "duplex":
        return same[:2], len(same) > 1
    for count, (earlier, later) in enumerate(pairwise(same), 1):
        pause = arrived_at(later) - arrived_at(earlier)
        if gather.kind == "photos" and pause > gather.seconds:
            return same[:count], True
    return same, False


async def put_together(service: Service, ids: list[int]) -> None:
    """Make one document, in the oldest, of these in their order. Fronts without their backs stay, with a warning."""
    async with arranging(service, ids) as (pages, lists):
        documents = [pages.documents[id] for id in ids if service.store.queue.has(id, "gather")]
        parts = [pages.keys(each.id) for each in documents]
        is_duplex = any(each.progress.gather and each.progress.gather.kind == "duplex" for each in documents)
        note = _why_not_collated(documents) if is_duplex else None
        for document in documents:
            document.progress.gather = None
            if note:
                document.add_findings([Finding("not_collated", f"Not collated as fronts and backs: {note}")])
            service.commit(document)
        readable = {each.id: keys for each, keys in zip(documents, parts, strict=True) if keys}
        if len(readable) > 1 and not note:
            keys = collated(*parts) if is_duplex else [key for part in parts for key in part]
            oldest = pages.documents[min(readable)]
            stack, may_be_several = oldest.progress.stack, oldest.progress.may_be_several
            lists |= {id: [] for id in sorted(readable)}
            lists[oldest.id] = keys
            if is_duplex:
                note_backs(oldest, *parts)
            record(service, pages, lists, is_of_one_paper=True)
            oldest.progress.stack, oldest.progress.may_be_several = stack, may_be_several  # it is still to be split


def _why_not_collated(documents: list[Document]) -> str | None:
    if len(documents) == 1:
        return "no file with its backs followed. Scan them and merge the two as duplex, or approve its pages."
    fronts, backs = (each.progress.page_count for each in documents)
    if fronts != backs or not fronts:
        pages = f"{counted(fronts, 'page')} and document {documents[1].id} has {backs}"
        return f"document {documents[0].id} has {pages}."
    return None
