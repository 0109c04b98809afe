"""Giving a document what the owner set for others from its source, and the labels that rules give it."""

from scanward.daemon.records.document import Document, Fields
from scanward.daemon.store import Store

LEARNT = ("sender", "kind", "labels")


def is_same_source(ours: list[str], theirs: list[str]) -> bool:
    """Whether two documents' source keys are of one sender.

    One shared key is enough, unless the company numbers differ. A shared letterhead counts only if nothing differs.
    """

    def of_kind(kind: str) -> tuple[set[str], set[str]]:
        return {key for key in ours if key.startswith(kind)}, {key for key in theirs if key.startswith(kind)}

    kinds = {kind: of_kind(f"{kind}:") for kind in ("number", "iban", "web", "head")}
    shared = {kind for kind, (a, b) in kinds.items() if a & b}
    differing = {kind for kind, (a, b) in kinds.items() if a and b and not a & b}
    if "number" in differing:
        return False
    return bool(shared - {"head"}) or (bool(shared) and not differing)


def take_fields(store: Store, document: Document, found: Fields) -> None:
    """Give a document the fields found on its pages. What was learnt overrides them, and what the owner set wins."""
    if found.sender:
        found.sender = store.sources.spelling_of(found.sender, document.id)
    _learn(store, document, found)
    for key in document.owner.owner_set:
        if key != "labels":
            setattr(found, key, getattr(document.fields, key))
            found.evidence.pop(key, None)
    if "labels" in document.owner.owner_set:
        found.automatic_labels = []
    else:
        own = [label for label in document.owner.labels if label not in document.fields.automatic_labels]
        found.automatic_labels = [label for label in unique(own + found.automatic_labels) if label not in own]
        document.owner.labels = own + found.automatic_labels
    document.fields = found


def unique(labels: list[str]) -> list[str]:
    """Labels that differ only in case are one, in the first spelling."""
    spellings: dict[str, str] = {}
    for label in labels:
        spellings.setdefault(label.casefold(), label)
    return list(spellings.values())


def _learn(store: Store, document: Document, found: Fields) -> None:
    """The latest correction wins. A document that was filed before it keeps its values, until the owner says."""
    is_new = document.standing.state != "done" and not document.fields.source_keys
    wanted = {key for key in LEARNT if key not in document.owner.owner_set}
    for id in store.sources.teachers(found.source_keys):
        if id == document.id:
            continue
        teacher = store.documents.get(id)
        if not is_same_source(found.source_keys, teacher.fields.source_keys):
            continue
        for key in sorted(wanted.intersection(teacher.owner.owner_set)):
            if is_new or key in document.fields.learnt or _set_at(teacher, key) < document.arrival.received:
                wanted.remove(key)
                _take(found, key, teacher)


def _set_at(teacher: Document, key: str) -> str:
    """When the owner last set a detail, or "" if the history does not say."""
    for action in reversed(teacher.owner.history):
        if key in action.fields or (key == "labels" and action.labels is not None):
            return action.time
    return ""


def _take(found: Fields, key: str, teacher: Document) -> None:
    found.learnt[key] = teacher.id
    if key == "labels":
        found.automatic_labels += teacher.owner.labels
    else:
        setattr(found, key, getattr(teacher.fields, key))
        found.evidence.pop(key, None)
