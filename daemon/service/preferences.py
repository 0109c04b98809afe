"""Saved searches, and the types of the owner's own fields."""

from scanward.daemon.basics.text import one_line
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.errors import BadValue, NotFound, UsageError
from scanward.daemon.model.settings import OwnField, SavedSearch
from scanward.daemon.service.core import Service
from scanward.daemon.service.details import checked
from scanward.daemon.service.listing import Listing
from scanward.daemon.service.questions import every_id

_MOST_OF_A_KIND = 100


def searches(service: Service) -> list[Json]:
    """The saved searches, oldest first."""
    return [
        {"id": id, "name": each.name, "query": one_line(each.query)}
        for id, each in service.store.settings.searches.all().items()
    ]


def save_search(service: Service, name: str, query: str) -> None:
    """Save a search. One of the same name is replaced if it is the user's own."""
    if not (name := checked("name", name)) or not query.strip():
        raise BadValue("name", "a saved search needs a name and some words.")
    every_id(service, Listing.parse([("q", query), ("limit", "1")]))
    saved = service.store.settings.searches
    own = {id: each for id, each in saved.all().items() if each.user == service.user}
    with service.changing_settings(can_be_undone=True):
        saved.put(SavedSearch(name, one_line(query), service.user), _place_for(name, own))


def remove_search(service: Service, id: int) -> None:
    """Forget a saved search."""
    if id not in service.store.settings.searches.all():
        raise NotFound(f"there is no saved search {id}.")
    with service.changing_settings(can_be_undone=True):
        service.store.settings.searches.remove(id)


def fields(service: Service) -> list[Json]:
    """The owner's own fields that have been given a type."""
    return [
        {"name": each.name, "type": each.type, "reminds": each.reminds}
        for each in service.store.settings.fields.all().values()
    ]


def define_field(service: Service, field: OwnField) -> None:
    """Give a field a type, for the whole household. Values that are set already stay as they are."""
    if not (name := checked("name", field.name)) or (field.reminds and field.type != "date"):
        raise BadValue("name", "a field needs a name, and only a date can remind.")
    known = service.store.settings.fields
    with service.changing_settings(can_be_undone=True):
        known.put(OwnField(name, field.type, field.reminds), _place_for(name, known.all()))


def _place_for(name: str, known: dict[int, SavedSearch] | dict[int, OwnField]) -> int | None:
    id = next((id for id, each in known.items() if each.name == name), None)
    if id is None and len(known) >= _MOST_OF_A_KIND:
        raise UsageError(f"there may be {_MOST_OF_A_KIND} of these at most.")
    return id
