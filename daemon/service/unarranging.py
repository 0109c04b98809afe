"""Undoing a split, a merge, a new order of pages or the replacement of a scan."""

from scanward.daemon.model.changes import CUSTOM, Change
from scanward.daemon.model.document import Document, now
from scanward.daemon.model.errors import UsageError
from scanward.daemon.model.mail import Mail
from scanward.daemon.model.owing import paid
from scanward.daemon.service.arranging import Lists, require_one_owner
from scanward.daemon.service.core import Service, require_alive
from scanward.daemon.service.details import restore_details
from scanward.daemon.service.learning import unique
from scanward.daemon.service.page_lists import PageLists


def undo_arrangement(service: Service, document: Document, change: Change) -> None:
    """Give the documents of an arrangement their earlier pages, and commit them. The step is off the history."""
    require_alive(document)
    still_there = filter(service.asked_by(None, {}).store.documents.exists, change.page_lists)
    other_ids = [id for id in still_there if id != document.id]
    if not all(map(service.store.documents.exists, other_ids)):
        raise UsageError("a part of that arrangement is another user's now, so it cannot be undone.")
    pages = PageLists(service, [document, *map(service.store.documents.get, other_ids)])
    require_one_owner(pages, list(pages.documents))
    restore_details(service.store, document, change)
    lists = _put_back(pages, document, change)
    if not any(lists.values()):
        raise UsageError("the pages of that arrangement are no longer here, so it cannot be undone.")
    for id, keys in lists.items():
        if not keys and id != document.id:
            _take_back_part(document, pages.documents[id])
    if change.unopened:
        del lists[document.id]
        pages.close(document, change.unopened)
    pages.give(lists)


def _put_back(pages: PageLists, document: Document, change: Change) -> Lists:
    """The lists that undo an arrangement. Pages that have since been deleted or moved on stay where they are."""
    lists: Lists = {}
    wanted = {key for keys in (*change.page_lists.values(), change.made) for key in keys}
    for id, keys in change.page_lists.items():
        other = pages.documents.get(id)
        at_hand = [key for key in keys if key in pages.pages]
        if id == document.id or (at_hand and other and other.owner.absorbed_by == document.id):
            lists[id] = at_hand
        elif at_hand:
            lists[pages.new_document(document)] = at_hand
        elif not keys and other and not other.owner.deleted:
            lists[id] = [key for key in pages.keys(id) if key not in wanted]
    for id in lists:
        pages.documents[id].progress.separators = change.separators if lists[id] else []
    document.add_findings(change.findings)
    if change.comments is not None:
        theirs = {
            (each.text, each.created)
            for other in pages.documents.values()
            if other is not document
            for each in other.owner.comments
        }
        kept = document.owner.comments
        document.owner.comments = [
            each for each in kept if each in change.comments or (each.text, each.created) not in theirs
        ]
    if change.imported is not None and change.mails is not None:
        _give_back_notes(pages, document, change.imported, change.mails)
    return lists


def _give_back_notes(pages: PageLists, document: Document, imported: dict[str, str], own_mails: list[Mail]) -> None:
    """What came with the absorbed documents goes with them. A mail that has come since stays."""
    theirs = [mail for each in pages.documents.values() if each is not document for mail in each.arrival.mails]
    document.arrival.mails = [mail for mail in document.arrival.mails if mail in own_mails or mail not in theirs]
    document.arrival.imported = imported


def _take_back_part(whole: Document, part: Document) -> None:
    """Keep in a whole what the owner gave a part of it. What the whole cannot hold becomes a comment."""
    whole.take_in(part)
    whole.owner.labels = unique([*whole.owner.labels, *part.owner.labels])
    whole.owner.has_set_labels |= part.owner.has_set_labels
    left_over = []
    for key, value in part.owner.details.items():
        if value in (None, whole.owner.details.get(key)):
            continue
        if key not in whole.owner.details and _holds_for_the_whole(whole, key):
            whole.owner.details[key] = value
        else:
            shown = {True: "yes", False: "no"}[value] if isinstance(value, bool) else value
            left_over.append(f"{key.removeprefix(CUSTOM).replace('_', ' ')}: {shown}")
    if left_over:
        whole.owner.add_comment(f"Set for document {part.id}, a part of this one. {'; '.join(left_over)}", None, now())


def _holds_for_the_whole(whole: Document, key: str) -> bool:
    """One part's sum is not the whole's, and its payment does not pay another part's bill."""
    if key == "paid":
        return paid(whole) is not False
    return key in ("title", "keep") or key.startswith(CUSTOM) or getattr(whole.fields, key, None) is None
