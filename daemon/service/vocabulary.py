"""Senders, labels and kinds as things of their own, which can be made before any document has them."""

from dataclasses import dataclass, replace

from scanward.daemon.db.filters import Filter
from scanward.daemon.db.names import KEYS
from scanward.daemon.db.names import Group as Group
from scanward.daemon.model.errors import BadValue, NotFound, UsageError
from scanward.daemon.model.settings import MadeName
from scanward.daemon.service import details, stored_searches
from scanward.daemon.service.core import Service

# The filter that finds the documents with a name.
FILTERS: dict[Group, str] = {"senders": "sender_is", "labels": "label", "kinds": "kind"}

_MOST_MADE = 5000


@dataclass(frozen=True)
class Term:
    id: int
    name: str
    count: int = 0
    colour: str | None = None


class Vocabulary:
    """The names of one group that a user sees."""

    def __init__(self, service: Service, group: Group) -> None:
        self.group, self._service, self._key = group, service, KEYS[group]
        names, self._records = service.store.names, service.store.settings.made_names
        self._made = {id: each for id, each in self._records.all().items() if each.group == group}
        self._terms = {self._key(name): Term(id, name, count) for id, name, count in names.in_use(group)}
        for each in self._made.values():
            term = self._terms.get(self._key(each.name)) or Term(names.id_of(group, each.name), each.name)
            self._terms[self._key(each.name)] = replace(term, colour=each.colour)

    @property
    def terms(self) -> list[Term]:
        """From A to Z."""
        return sorted(self._terms.values(), key=lambda each: each.name.casefold())

    def id_of(self, name: str | None) -> int | None:
        term = self._terms.get(self._key(name)) if name else None
        return term.id if term else None

    def get(self, id: int) -> Term:
        for term in self._terms.values():
            if term.id == id:
                return term
        raise NotFound(f"there is no {self.group[:-1]} {id}.")

    def make(self, typed: str, colour: str | None) -> int:
        """It is the user's alone until a document of the household has it. Returns its id."""
        name = self._checked(typed)
        if self.id_of(name):
            raise BadValue("name", f"there is a {self.group[:-1]} {name} already.")
        if len(self._made) >= _MOST_MADE:
            raise UsageError(f"there may be {_MOST_MADE} of these at most.")
        return self._keep(name, colour)

    async def change(self, id: int, typed: str, colour: str | None) -> int:
        """Rename it in every document. Returns its id, which is another if it has merged with another."""
        old, name = self.get(id).name, self._checked(typed)
        if name != old and (ids := self._documents_with(old)):
            if self.group == "kinds":
                self._service.store.names.rename(self.group, old, name)
                await details.set_details(self._service, ids, {"kind": name})
                stored_searches.follow(self._service, stored_searches.Renaming("kind", old, name), ids)
            else:
                await details.rename(self._service, self.group[:-1], old, name)
        self._forget(old)
        return self._keep(name, colour)

    async def remove(self, id: int) -> None:
        """Take it off every document."""
        name = self.get(id).name
        given, labels = ({}, [name]) if self.group == "labels" else ({self.group[:-1]: None}, [])
        await details.set_details(self._service, self._documents_with(name), given, remove=labels)
        with self._service.changing_settings():
            self._forget(name)

    def _checked(self, typed: str) -> str:
        if not (name := details.checked(self.group[:-1], typed)):
            raise BadValue("name", "the name is empty.")
        return str(name)

    def _documents_with(self, name: str) -> list[int]:
        return self._service.store.documents.select(Filter(((FILTERS[self.group], name),))).ids()

    def _keep(self, name: str, colour: str | None) -> int:
        with self._service.changing_settings():
            self._records.put(MadeName(self.group, name, colour, self._service.user))
        return self._service.store.names.id_of(self.group, name)

    def _forget(self, name: str) -> None:
        for id, each in self._made.items():
            if self._key(each.name) == self._key(name):
                self._records.remove(id)
