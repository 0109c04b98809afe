"""Giving a document the sender that the owner set for others from its source, and the labels that rules give it."""

from scanward.daemon.db.store import Store
from scanward.daemon.model.document import Document, Fields


def is_same_source(ours: list[str], theirs: list[str]) -> bool:
    """Whether two documents' source keys are of one sender.

    Strangers print the same web address, such as an ombudsman's, so that alone never joins two documents.
    """

    def of_kind(kind: str) -> tuple[set[str], set[str]]:
        return {key for key in ours if key.startswith(kind)}, {key for key in theirs if key.startswith(kind)}

    kinds = {kind: of_kind(f"{kind}:") for kind in ("number", "iban", "web", "head")}
    shared = {kind for kind, (a, b) in kinds.items() if a & b}
    differing = {kind for kind, (a, b) in kinds.items() if a and b and not a & b}
    if "number" in differing:
        return False
    if "head" in differing:
        return {"number", "iban"} <= shared
    if "head" in shared:
        return len(shared) > 1 or not differing
    return bool(shared & {"number", "iban"})


def take_fields(store: Store, document: Document, found: Fields) -> None:
    """Give a document the fields found on its pages, with a sender that was learnt and the labels of rules."""
    if found.sender:
        found.sender = store.names.spelling_of("senders", found.sender, document.id)
    if "sender" not in document.owner.details:
        _learn_sender(store, document, found)
    if document.owner.has_set_labels:
        found.automatic_labels = document.found.automatic_labels
    else:
        own = [label for label in document.owner.labels if label not in document.found.automatic_labels]
        found.automatic_labels = [label for label in unique(own + found.automatic_labels) if label not in own]
        document.owner.labels = own + found.automatic_labels
    document.found = found


def unique(labels: list[str]) -> list[str]:
    """Labels that differ only in case are one, in the first spelling."""
    spellings: dict[str, str] = {}
    for label in labels:
        spellings.setdefault(label.casefold(), label)
    return list(spellings.values())


def _learn_sender(store: Store, document: Document, found: Fields) -> None:
    """The latest correction wins. A document that was filed before it keeps its sender, until the owner says."""
    is_new = document.status.state != "done" and not document.fields.source_keys
    for teacher in map(store.documents.get, store.names.teachers(found.source_keys)):
        taught = teacher.owner.time_of_setting("sender")
        if taught is None or not is_same_source(found.source_keys, teacher.fields.source_keys):
            continue
        if is_new or "sender" in document.fields.learnt or taught < document.arrival.received:
            found.sender, found.learnt["sender"] = teacher.fields.sender, teacher.id
            found.evidence.pop("sender", None)
            return
