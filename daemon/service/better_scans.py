"""Poor scans: telling of one early, and finding the better scan that can take its place."""

from scanward.daemon.basics.text import searchable
from scanward.daemon.db.filters import Filter
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.document import Document
from scanward.daemon.model.shredding import faults_of_pages, looks_of
from scanward.daemon.service.core import Service

# A scan is compared with this many of the latest poor ones, and offered for so many.
_MOST_COMPARED = 100
_MOST_OFFERED = 5
# Two scans are of one paper if this share of the poorer one's words is on the other.
_SAME_WORDS = 0.6


def poorer_than(service: Service, id: int) -> list[int]:
    """List the earlier poor scans that seem to be of the same paper as this one, also those that were accepted."""
    new = service.document(id)
    if new.owner.deleted or not _may_be_better(new):
        return []
    poor = service.store.documents.select(Filter(flags=("poor_scan",))).documents(_MOST_COMPARED)
    return [old.id for old in poor if old.id < id and _is_same_paper(service, old, new)][:_MOST_OFFERED]


def better_than(service: Service, id: int) -> list[int]:
    """List the documents that came after a poor scan, and seem to be of the same paper."""
    old = service.document(id)
    if old.owner.deleted or not old.progress.is_scan_poor:
        return []
    latest = service.store.documents.select(Filter.of(state="done")).documents(_MOST_COMPARED)
    later = [each for each in latest if each.id > id and _may_be_better(each)]
    return [each.id for each in later if _is_same_paper(service, old, each)][:_MOST_OFFERED]


def _may_be_better(document: Document) -> bool:
    return document.status.state == "done" and document.status.paper != "rescan"


def _is_same_paper(service: Service, old: Document, new: Document) -> bool:
    """Two bills of one sender share most words, so a sure date or reference that differs settles it."""
    if new.progress.written_pages < old.progress.written_pages:  # it is at most a part of the paper
        return False
    for key in ("date", "reference"):
        values = {getattr(each.fields, key) for each in (old, new) if key not in each.fields.to_check} - {None}
        if len(values) > 1:
            shorter, longer = sorted(values, key=len)
            if shorter not in longer:  # a poor scan may have lost a part of it
                return False
    words = _words(service, old.id)
    return bool(words) and len(words & _words(service, new.id)) >= _SAME_WORDS * len(words)


def _words(service: Service, id: int) -> set[str]:
    return set(searchable(service.store.pages.first_words(id)).split())


def early_verdict(service: Service, id: int) -> Json:
    """Tell whether a scan has been `judged`, its `faults`, and what it is `unsure` of. This needs no model.

    It judges the images alone. That another page is missing is no fault of a photo of this one.
    """
    document, waiting = service.document(id), service.store.queue.page_counts(id)
    if document.status.state == "failed":
        return {"judged": True, "faults": document.status.shred_blockers, "unsure": []}
    if document.status.state == "queued" or waiting["quick"]:
        return {"judged": False, "faults": [], "unsure": []}
    pages = service.store.pages.by_status(id)
    damaged = [each.text for each in document.findings_with("damaged_file") if not each.is_accepted]
    return {"judged": True, "faults": faults_of_pages(pages) + damaged, "unsure": looks_of(pages)}
