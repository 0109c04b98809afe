"""Keeping rules and saved searches in step with a name that is changed."""

from dataclasses import replace
from typing import NamedTuple

from scanward.daemon.basics.names import sender_key
from scanward.daemon.basics.terms import Term, groups_in, written
from scanward.daemon.basics.text import letters_only
from scanward.daemon.db.query import Query
from scanward.daemon.model.settings import Rule
from scanward.daemon.service.core import Service
from scanward.daemon.service.learning import unique


class Renaming(NamedTuple):
    """`key` is "sender", "label", "kind" or, for a field of the owner's, "has"."""

    key: str
    old: str
    new: str

    def is_old(self, name: str | None) -> bool:
        if name is None:
            return False
        if self.key == "sender":
            return (sender_key(name) or name) == (sender_key(self.old) or self.old)
        return name.casefold() == self.old.casefold()


def follow(service: Service, renaming: Renaming, ids: list[int]) -> None:
    """Give the new name to the rules and searches of all who can see one of the documents that have got it."""
    everything = service.asked_by(None, {}).store
    owners = {everything.documents.get(id).owner.user for id in ids} or {service.user}

    def query_of(query: str, user: str | None) -> str:
        # Another user's private documents still have the old name.
        return _renamed_in(query, renaming, keeps_old=service.user is not None and user not in (None, service.user))

    with service.changing_settings(can_be_undone=True):
        for id, search in everything.settings.searches.all().items():
            query = query_of(search.query, search.user)
            if query != search.query and (None in owners or search.user in owners):
                everything.settings.searches.put(replace(search, query=query), id)
        for id, rule in everything.settings.rules.all().items():
            if None in owners or rule.user in owners:
                changed = replace(_giving_the_new_name(rule, renaming), query=query_of(rule.query, rule.user))
                if changed != rule:
                    everything.settings.rules.put(changed, id)


def _giving_the_new_name(rule: Rule, renaming: Renaming) -> Rule:
    """Change a rule that gives documents the old label, sender or kind, so that it gives the new one."""
    if renaming.key == "label":
        labels = [renaming.new if renaming.is_old(label) else label for label in rule.labels]
        return replace(rule, labels=unique(labels))
    if renaming.key == "sender" and renaming.is_old(rule.sender):
        return replace(rule, sender=renaming.new)
    if renaming.key == "kind" and renaming.is_old(rule.kind):
        return replace(rule, kind=renaming.new)
    return rule


def _renamed_in(query: str, renaming: Renaming, *, keeps_old: bool) -> str:
    """Give a query that finds the same after a renaming. One that would become too long stays as it is."""
    before = groups_in(query)
    after: list[list[Term]] = []
    for group in before:
        after += _renamed_group(group, renaming, keeps_old=keeps_old)
    if after == before or Query.parse(written(after)).is_unusable:
        return query
    return written(after)


def _renamed_group(group: list[Term], renaming: Renaming, *, keeps_old: bool) -> list[list[Term]]:
    """Rename the terms in one group of alternatives. Returns the groups that take its place.

    Where the old term must stay, `a` becomes `a OR new`, and `-a` becomes `-a -new`, which is a second group.
    """
    own: list[Term] = []
    more: list[list[Term]] = []
    for term in group:
        new = Term(renaming.new, term.key, term.is_negated, is_whole=term.key == "sender")
        is_part_of_a_name = term.key == "sender" and not term.is_whole
        if not _loses_documents(term, renaming):
            own.append(term)
        elif not (keeps_old or is_part_of_a_name):
            own.append(new)
        elif term.is_negated:
            own.append(term)
            more.append([new if each == term else each for each in group])
        else:
            own += [term, new]
    return [own, *more]


def _loses_documents(term: Term, renaming: Renaming) -> bool:
    """Tell whether a term found the old name, and would not find the new one."""
    if term.key != renaming.key:
        return False
    if term.key == "sender" and not term.is_whole:
        part = letters_only(term.value)
        return part in letters_only(renaming.old) and part not in letters_only(renaming.new)
    return renaming.is_old(term.value) and not renaming.is_old(renaming.new)
