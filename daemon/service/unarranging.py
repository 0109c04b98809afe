"""Undoing a split, a merge, a new order of pages or the replacement of a scan."""

from scanward.daemon.model.changes import CUSTOM, Change, Comment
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
    of_all_users = service.asked_by(None, {}).store.documents
    other_ids = [id for id in change.page_lists if id != document.id and of_all_users.exists(id)]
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
            _take_back_keep(document, pages.documents[id], change)
            _take_back_part(document, pages.documents[id])
    if change.unopened:
        del lists[document.id]
        pages.close(document, change.unopened)
    pages.give(lists)


def _put_back(pages: PageLists, document: Document, change: Change) -> Lists:
    """Work out the lists of pages that undo an arrangement, and restore what else it changed in its document.

    Pages that have since been deleted or moved on stay where they are.
    """
    lists: Lists = {}
    arranged = set(change.made).union(*change.page_lists.values())
    for id, keys_before in change.page_lists.items():
        other = pages.documents.get(id)
        at_hand = [key for key in keys_before if key in pages.pages]
        is_still_absorbed = other is not None and other.owner.absorbed_by == document.id
        if id == document.id or (at_hand and is_still_absorbed):
            lists[id] = at_hand
        elif at_hand:
            # The document that had these pages is no longer the merged one in the trash, so a new one gets them.
            lists[pages.new_document(document)] = at_hand
        elif not keys_before and other and not other.owner.deleted:
            # A split made this part. It keeps only the pages that it has got since.
            lists[id] = [key for key in pages.keys(id) if key not in arranged]
    for id in lists:
        pages.documents[id].progress.separators = change.separators if lists[id] else []
    document.add_findings(change.findings)
    others = [each for each in pages.documents.values() if each is not document]
    if change.comments is not None:
        _give_back_comments(document, others, change.comments)
    if change.kept_originals is not None:
        _give_back_kept_files(document, others, change.kept_originals)
    if change.imported is not None and change.mails is not None:
        _give_back_mails(document, others, change.mails)
        document.arrival.imported = change.imported
    return lists


def _give_back_comments(document: Document, others: list[Document], own_before: list[Comment]) -> None:
    """Remove from a document the comments that came with those it absorbed. One that was made since stays."""
    theirs: set[tuple[str, str]] = set()
    for other in others:
        theirs.update((each.text, each.created) for each in other.owner.comments)
    document.owner.comments = [
        each for each in document.owner.comments if each in own_before or (each.text, each.created) not in theirs
    ]


def _give_back_mails(document: Document, others: list[Document], own_before: list[Mail]) -> None:
    """Remove from a document the mails that came with those it absorbed. One that has come since stays."""
    theirs = []
    for other in others:
        theirs += other.arrival.mails
    document.arrival.mails = [mail for mail in document.arrival.mails if mail in own_before or mail not in theirs]


def _give_back_kept_files(document: Document, others: list[Document], own_before: list[str]) -> None:
    """Remove from a document the zips and the like that came with those it absorbed."""
    theirs = []
    for other in others:
        theirs += other.arrival.kept_files
    arrival = document.arrival
    arrival.kept_files = [each for each in arrival.kept_files if each.original in own_before or each not in theirs]


def _take_back_keep(whole: Document, part: Document, split: Change) -> None:
    """Keep the whole's paper if a part's is kept. What the owner let go of since the split was only the first part."""
    own, of_the_part = whole.owner.details.get("keep"), part.owner.details.get("keep")
    is_set_since = (whole.owner.time_of_setting("keep") or "") > split.time
    if of_the_part:
        whole.owner.details["keep"] = True
    elif own is False and of_the_part is None and is_set_since:
        del whole.owner.details["keep"]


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
            left_over.append(_detail_in_words(key, value))
    if left_over:
        whole.owner.add_comment(f"Set for document {part.id}, a part of this one. {'; '.join(left_over)}", None, now())


def _detail_in_words(key: str, value: str | bool | None) -> str:
    name = key.removeprefix(CUSTOM).replace("_", " ")
    if isinstance(value, bool):
        return f"{name}: yes" if value else f"{name}: no"
    return f"{name}: {value}"


def _holds_for_the_whole(whole: Document, key: str) -> bool:
    """Whether a detail that the owner set for a part may be taken over by the whole.

    One part's sum is not the whole's, and its payment does not pay another part's bill.
    """
    if key == "paid":
        return paid(whole) is not False
    if key == "keep":
        return False  # that one part's paper may go says nothing of the others'
    return key == "title" or key.startswith(CUSTOM) or getattr(whole.fields, key, None) is None
