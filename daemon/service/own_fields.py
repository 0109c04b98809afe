"""Renaming and removing the owner's own fields."""

from dataclasses import replace

from scanward.daemon.db.filters import Filter
from scanward.daemon.model.changes import CUSTOM
from scanward.daemon.model.errors import BadValue, NotFound
from scanward.daemon.service import stored_searches
from scanward.daemon.service.core import Service
from scanward.daemon.service.details import checked, set_as_owner


def names(service: Service) -> list[str]:
    """List the fields that have a type, and then the others that a document has."""
    typed = [each.name for each in service.store.settings.fields.all().values()]
    return list(dict.fromkeys([*typed, *service.store.documents.own_field_names()]))


async def rename(service: Service, old: str, typed: str) -> list[int]:
    """Give a field another name in every document, rule and saved search. Returns the ids of the documents."""
    new = checked("name", typed)
    if not new:
        raise BadValue("name", "the new name is empty.")
    if new in names(service):
        raise BadValue("name", f"there is a field {new} already.")
    ids = await _move(service, old, new)
    stored_searches.follow(service, stored_searches.Renaming("has", old, new), ids)
    return ids


async def remove(service: Service, name: str) -> list[int]:
    """Take a field off every document, and forget its type. Returns the ids of the documents."""
    return await _move(service, name, None)


async def _move(service: Service, old: str, new: str | None) -> list[int]:
    if old not in names(service):
        raise NotFound(f"there is no field {old}. `scanward fields` lists them.")
    ids = service.store.documents.select(Filter.of(has=old)).ids()
    async with service.editing_all(ids) as documents:
        for document in documents:
            if old in document.owner.custom:
                values: dict[str, str | None] = {CUSTOM + old: None}
                if new:
                    values[CUSTOM + new] = document.owner.custom[old]
                set_as_owner(service, document, values)
    _move_type(service, old, new)
    return ids


def _move_type(service: Service, old: str, new: str | None) -> None:
    """Give a field's type to its new name, or with None only forget it.

    A document in the trash, or another user's, keeps the old name. Its type then stays, so that it still reminds.
    """
    types, documents = service.store.settings.fields, service.asked_by(None, {}).store.documents
    is_left = any(documents.select(Filter((("has", old),), trash=trash)).count() for trash in (False, True))
    with service.changing_settings(can_be_undone=True):
        for id, field in types.all().items():
            if field.name != old:
                continue
            if new:
                types.put(replace(field, name=new))
            if not is_left:
                types.remove(id)
