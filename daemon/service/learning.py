"""What a document takes from earlier ones of its source, and the labels that rules give it."""

from collections.abc import Iterator

from scanward.daemon.basics.names import sender_key
from scanward.daemon.db.store import Store
from scanward.daemon.model.document import Document
from scanward.daemon.model.fields import BY_RULE, Fields
from scanward.daemon.model.sources import is_same_source


def model_for(store: Store, document: Document, found: Fields) -> Document | None:
    """The document from the same source whose fields the owner checked last. One of the same kind comes first."""
    checked = list(_of_same_source(store, document, found, store.names.checked(found.source_keys)))
    return max(checked, key=lambda each: found.kind in (each.found.kind, each.fields.kind), default=None)


def _of_same_source(store: Store, document: Document, found: Fields, ids: list[int]) -> Iterator[Document]:
    others = (store.documents.get(id) for id in ids if id != document.id)
    return (each for each in others if is_same_source(found.source_keys, each.source_keys))


def take_fields(store: Store, document: Document, found: Fields) -> None:
    """Give a document the fields found on its pages, with a sender that was learnt and the labels of rules."""
    if "sender" not in document.owner.details and not _learn_sender(store, document, found):
        _recognise_sender(store, document, found)
    if found.sender:
        found.sender = store.names.spelling_of("senders", found.sender, document.id)
    if document.owner.has_set_labels:
        found.automatic_labels = document.found.automatic_labels
    else:
        own = [label for label in document.owner.labels if label not in document.found.automatic_labels]
        found.automatic_labels = [label for label in unique(own + found.automatic_labels) if label not in own]
        document.owner.labels = own + found.automatic_labels
    if document.status.state != "done":
        document.progress.has_payment_fields = True
    # A document of an earlier release goes by this until its pages' own data has been read again.
    found.paid = document.found.paid
    document.found = found


def unique(labels: list[str]) -> list[str]:
    """Labels that differ only in case are one, in the first spelling."""
    spellings: dict[str, str] = {}
    for label in labels:
        spellings.setdefault(label.casefold(), label)
    return list(spellings.values())


def _learn_sender(store: Store, document: Document, found: Fields) -> bool:
    """The latest correction wins. A document that was filed before it keeps its sender, until the owner says."""
    is_new = document.status.state != "done" and not document.fields.source_keys
    for teacher in _of_same_source(store, document, found, store.names.teachers(found.source_keys)):
        taught = teacher.owner.time_of_setting("sender")
        if taught is not None and (is_new or "sender" in document.fields.learnt or taught < document.arrival.received):
            found.learnt["sender"] = teacher.id
            _set_sender(found, teacher.fields.sender, BY_RULE)
            return True
    return False


def _recognise_sender(store: Store, document: Document, found: Fields) -> None:
    """A source keeps the first name that was sure, though this paper shows another or a misread one."""
    for known in _of_same_source(store, document, found, store.names.before(found.source_keys, document.id)):
        theirs = known.found
        if "sender" in theirs.confidence and "sender" not in [*theirs.to_check, *known.owner.details, *theirs.learnt]:
            _set_sender(found, theirs.sender, max(theirs.confidence["sender"], found.confidence.get("sender", 0)))
            return


def _set_sender(found: Fields, name: str | None, confidence: float) -> None:
    if sender_key(name or "") != sender_key(found.sender or ""):
        found.evidence.pop("sender", None)
    found.sender = name
    found.to_check = [field for field in found.to_check if field != "sender"]
    found.alternatives.pop("sender", None)
    found.confidence.pop("sender", None)
    if name:
        found.confidence["sender"] = confidence
