"""The kind and the title that a paper takes from an earlier one of the same sender and form."""

from scanward.daemon.db.store import Store
from scanward.daemon.fields.lexicon import languages, languages_of
from scanward.daemon.model.document import Document
from scanward.daemon.model.fields import BY_RULE, KINDS, Fields
from scanward.daemon.model.forms import has_same_wording, title_for
from scanward.daemon.service.learning import is_a_pupil, of_same_source


def kind_taught_for(store: Store, document: Document, found: Fields) -> str | None:
    """Give the kind whose fields a paper has instead of those found, by the owner's correction of an earlier one."""
    teacher = _teacher_of("kind", store, document, found)
    kind = teacher.fields.kind if teacher else None
    return kind if kind in KINDS and kind != found.kind else None


def learn_from_its_form(store: Store, document: Document, found: Fields) -> None:
    """Give found fields the kind and the title that the owner gave. What they only confirmed makes those sure."""
    for key in ("kind", "title"):
        teacher = _teacher_of(key, store, document, found)
        if teacher is None:
            continue
        if _was_corrected(teacher, key):
            if key == "kind":
                value = teacher.fields.kind
            else:
                value = _title_like(teacher, found, store.pages.first_words(document.id))
            if value is not None:
                found.settle(key, value, BY_RULE)
                found.learnt[key] = teacher.id
        elif getattr(found, key) is not None:
            found.settle(key, getattr(found, key), BY_RULE)


def _teacher_of(key: str, store: Store, document: Document, found: Fields) -> Document | None:
    """Find the paper of the same form whose field the owner set last."""
    if key in document.owner.details:
        return None
    earlier = of_same_source(store, document, found, store.names.named(found.source_keys))
    taught = []
    for each in earlier:
        time = each.taught(key)
        if time is not None:
            taught.append((time, each))
    for time, teacher in sorted(taught, key=lambda each: each[0], reverse=True):
        if _has_same_form(store, teacher, key, document.id, found):
            return teacher if is_a_pupil(document, key, time) else None
    return None


def _was_corrected(teacher: Document, key: str) -> bool:
    return bool(getattr(teacher.fields, key) != getattr(teacher.found, key)) or key in teacher.found.learnt


def _has_same_form(store: Store, teacher: Document, key: str, id: int, found: Fields) -> bool:
    """Whether a paper is of the same form as a teacher's.

    An earlier release noted no form. Its papers go by their wording alone, and teach only what was corrected.
    """
    looks_the_same = teacher.found.form == found.form if teacher.found.form else _was_corrected(teacher, key)
    return looks_the_same and has_same_wording(store.pages.first_words(teacher.id), store.pages.first_words(id))


def _title_like(teacher: Document, found: Fields, text: str) -> str | None:
    """Make the teacher's title fit a paper with these fields and this text. None if it cannot be made to."""
    title = teacher.fields.title
    if not title:
        return title
    # Many languages share a month's name, so the paper's own language comes first, and then English.
    own_language = list(languages_of([text]))[:1]
    by_likelihood = dict.fromkeys([*own_language, "en", *languages()])
    months = [languages()[each]["months"] for each in by_likelihood if "months" in languages()[each]]
    return title_for(title, teacher.fields, found, text, months)
