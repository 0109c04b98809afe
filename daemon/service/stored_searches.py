"""Keeping rules and saved searches in step with a name that is changed."""

from dataclasses import replace

from scanward.daemon.basics.names import sender_key
from scanward.daemon.basics.terms import Term, groups_in, written
from scanward.daemon.basics.text import letters_only
from scanward.daemon.model.settings import Rule
from scanward.daemon.service.core import Service
from scanward.daemon.service.learning import unique


def follow_rename(service: Service, key: str, old: str, new: str) -> None:
    """Give the user's rules and searches a new name for a "sender", a "label", a "kind" or, with "has", a field."""
    settings = service.store.settings
    with service.changing_settings(can_be_undone=True):
        for id, search in settings.searches.all().items():
            query = _renamed_in(search.query, key, old, new)
            if query != search.query:
                settings.searches.put(replace(search, query=query), id)
        for id, rule in settings.rules.all().items():
            changed = replace(_with_renamed_gift(rule, key, old, new), query=_renamed_in(rule.query, key, old, new))
            if changed != rule:
                settings.rules.put(changed, id)


def _is_same(key: str, one: str | None, other: str) -> bool:
    if one is None:
        return False
    return (
        (sender_key(one) or one) == (sender_key(other) or other)
        if key == "sender"
        else one.casefold() == other.casefold()
    )


def _with_renamed_gift(rule: Rule, key: str, old: str, new: str) -> Rule:
    if key == "label":
        return replace(rule, labels=unique([new if _is_same(key, label, old) else label for label in rule.labels]))
    if key == "sender" and _is_same(key, rule.sender, old):
        return replace(rule, sender=new)
    return replace(rule, kind=new) if key == "kind" and _is_same(key, rule.kind, old) else rule


def _renamed_in(query: str, key: str, old: str, new: str) -> str:
    before = groups_in(query)
    after: list[list[Term]] = []
    for group in before:
        after.append([])
        more_groups = []
        for term in group:
            is_part_of_a_name = term.key == "sender" and not term.is_whole
            if term.key == key and not is_part_of_a_name and _is_same(key, term.value, old):
                term = term._replace(value=new)
            after[-1].append(term)
            # A part of a name may find other senders too, so it stays, and the new name joins it.
            if key == "sender" and is_part_of_a_name and _holds(old, term.value) and not _holds(new, term.value):
                whole = Term(new, key, term.is_negated, is_whole=True)
                if term.is_negated:
                    more_groups.append([whole if each == term else each for each in group])
                else:
                    after[-1].append(whole)
        after += more_groups
    return query if after == before else written(after)


def _holds(name: str, part: str) -> bool:
    return letters_only(part) in letters_only(name)
