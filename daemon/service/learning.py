"""What a document takes from earlier ones of its source, and the labels that rules give it."""

from collections.abc import Iterator

from rapidfuzz import fuzz

from scanward.daemon.basics.names import sender_key
from scanward.daemon.basics.text import letters_only
from scanward.daemon.db.store import Store
from scanward.daemon.model.document import Document
from scanward.daemon.model.fields import BY_RULE, Fields
from scanward.daemon.model.sources import is_same_source, shares_a_telling_key

# In percent: a name that is this alike to some words of a page was misread there.
_SAME_NAME = 85


def model_for(store: Store, document: Document, found: Fields) -> Document | None:
    """The document from the same source whose fields the owner checked last. One of the same kind comes first."""
    checked = list(of_same_source(store, document, found, store.names.checked(found.source_keys)))
    return max(checked, key=lambda each: found.kind in (each.found.kind, each.fields.kind), default=None)


def of_same_source(store: Store, document: Document, found: Fields, ids: list[int]) -> Iterator[Document]:
    """Give those of some documents that are one paper from the sender of the `found` fields."""
    others = (store.documents.get(id) for id in ids if id != document.id)
    return (each for each in others if each.is_one_paper and is_from_source_of(store, each, document.id, found))


def is_from_source_of(store: Store, known: Document, id: int, found: Fields) -> bool:
    """Whether a document with some `found` fields is from the sender of a known one.

    Strangers print the same heading. So where the known sender's name stands on its own paper, a heading is not
    enough: the name, an account or a number must be on both.
    """
    if not is_same_source(found.source_keys, known.source_keys):
        return False
    if shares_a_telling_key(found.source_keys, known.source_keys):
        return True
    name = sender_key(known.fields.sender or "")
    return not _is_printed(name, store.pages.first_words(known.id)) or _is_printed(name, store.pages.first_words(id))


def _is_printed(name: str, text: str) -> bool:
    return bool(name) and fuzz.partial_ratio(name, letters_only(text), score_cutoff=_SAME_NAME) > 0


def take_fields(store: Store, document: Document, found: Fields) -> None:
    """Give a document the fields found on its pages, with a sender that was learnt and the labels of rules."""
    name_the_sender(store, document, found)
    if found.sender:
        found.sender = store.names.spelling_of("senders", found.sender, document.id)
    if document.owner.has_set_labels:
        found.automatic_labels = document.found.automatic_labels
    else:
        own = [label for label in document.owner.labels if label not in document.found.automatic_labels]
        found.automatic_labels = [label for label in unique(own + found.automatic_labels) if label not in own]
        document.owner.labels = own + found.automatic_labels
    if document.status.state != "done":
        document.progress.is_up_to_date = True
    # A document of an earlier release goes by this until its pages' own data has been read again.
    found.paid = document.found.paid
    document.found = found


def name_the_sender(store: Store, document: Document, found: Fields) -> None:
    """Give found fields the sender that the owner taught for their source, or that the source is known by."""
    if "sender" not in document.owner.details and not _learn_sender(store, document, found):
        _recognise_sender(store, document, found)


def unique(labels: list[str]) -> list[str]:
    """Labels that differ only in case are one, in the first spelling."""
    spellings: dict[str, str] = {}
    for label in labels:
        spellings.setdefault(label.casefold(), label)
    return list(spellings.values())


def is_a_pupil(document: Document, key: str, taught: str) -> bool:
    """Whether a correction at some time holds for a document. One that was filed before it keeps what it has."""
    is_new = document.status.state != "done" and not document.fields.source_keys
    return is_new or key in document.fields.learnt or taught < document.arrival.received


def _learn_sender(store: Store, document: Document, found: Fields) -> bool:
    """Give found fields the sender that the owner last set for their source. Returns whether there was one."""
    for teacher in of_same_source(store, document, found, store.names.teachers(found.source_keys)):
        taught = teacher.taught("sender")
        if taught is not None and is_a_pupil(document, "sender", taught):
            found.learnt["sender"] = teacher.id
            _set_sender(found, teacher.fields.sender, BY_RULE)
            return True
    return False


def _recognise_sender(store: Store, document: Document, found: Fields) -> None:
    """Give found fields the first sure name of their source, even if this paper shows another or a misread one."""
    for known in of_same_source(store, document, found, store.names.before(found.source_keys, document.id)):
        theirs = known.found
        if "sender" in theirs.confidence and "sender" not in [*theirs.to_check, *known.owner.details, *theirs.learnt]:
            _set_sender(found, theirs.sender, max(theirs.confidence["sender"], found.confidence.get("sender", 0)))
            return


def _set_sender(found: Fields, name: str | None, confidence: float) -> None:
    if sender_key(name or "") == sender_key(found.sender or ""):
        found.sender = name  # another spelling keeps its place
    found.settle("sender", name, confidence)
