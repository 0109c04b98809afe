"""What a document takes from earlier ones of its source, and the labels that rules give it."""

from collections.abc import Iterator

from rapidfuzz import fuzz

from scanward.daemon.basics.names import sender_key
from scanward.daemon.basics.text import letters_only
from scanward.daemon.db.store import Store
from scanward.daemon.fields.lexicon import languages
from scanward.daemon.model.document import Document
from scanward.daemon.model.fields import BY_RULE, DETAILS, Fields
from scanward.daemon.model.forms import has_same_wording, title_for
from scanward.daemon.model.sources import is_same_source, shares_a_telling_key

# In percent: a name that is this alike to some words of a page was misread there.
_SAME_NAME = 85


def model_for(store: Store, document: Document, found: Fields) -> Document | None:
    """The document from the same source whose fields the owner checked last. One of the same kind comes first."""
    earlier = _of_same_source(store, document, found, store.names.checked(found.source_keys))
    checked = [each for each in earlier if each.owner.details.keys() & set(DETAILS) - {"title"}]
    return max(checked, key=lambda each: found.kind in (each.found.kind, each.fields.kind), default=None)


def _of_same_source(store: Store, document: Document, found: Fields, ids: list[int]) -> Iterator[Document]:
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
    _learn_from_its_form(store, document, found)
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


def _is_a_pupil(document: Document, key: str, taught: str) -> bool:
    """Whether a correction at some time holds for a document. One that was filed before it keeps what it has."""
    is_new = document.status.state != "done" and not document.fields.source_keys
    return is_new or key in document.fields.learnt or taught < document.arrival.received


def _learn_sender(store: Store, document: Document, found: Fields) -> bool:
    """The latest correction wins."""
    for teacher in _of_same_source(store, document, found, store.names.teachers(found.source_keys)):
        taught = teacher.taught("sender")
        if taught is not None and _is_a_pupil(document, "sender", taught):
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
    if sender_key(name or "") == sender_key(found.sender or ""):
        found.sender = name  # another spelling keeps its place
    found.settle("sender", name, confidence)


def _learn_from_its_form(store: Store, document: Document, found: Fields) -> None:
    """Give found fields the kind and the title that the owner gave to an earlier paper of the same sender and form."""
    earlier = _of_same_source(store, document, found, store.names.checked(found.source_keys))
    teachers = [each for each in earlier if _is_of_same_form(store, each, document.id, found)]
    for key in ("kind", "title"):
        times = {each.id: time for each in teachers if (time := each.taught(key)) is not None}
        teacher = max((each for each in teachers if each.id in times), key=lambda each: times[each.id], default=None)
        if teacher is None or key in document.owner.details or not _is_a_pupil(document, key, times[teacher.id]):
            continue
        value = getattr(teacher.fields, key)
        if key == "title" and value is not None:
            value = _title_like(teacher, found, store.pages.first_words(document.id))
            if value is None:
                continue
        if value != getattr(found, key):
            found.learnt[key] = teacher.id
        found.settle(key, value, BY_RULE)


def _is_of_same_form(store: Store, known: Document, id: int, found: Fields) -> bool:
    """An earlier release noted no form, so its papers go by their wording alone."""
    if known.found.form and known.found.form != found.form:
        return False
    return has_same_wording(store.pages.first_words(known.id), store.pages.first_words(id))


def _title_like(teacher: Document, found: Fields, text: str) -> str | None:
    """A title that the owner only confirmed makes the new paper's own title sure, with its own period."""
    if teacher.fields.title == teacher.found.title and "title" not in teacher.found.learnt:
        return found.title if teacher.found.form else None
    months = [cues["months"] for cues in languages().values() if "months" in cues]
    return title_for(teacher.fields.title or "", teacher.fields, found, text, [languages()["en"]["months"], *months])
