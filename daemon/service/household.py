"""The names of the household's members. They are never a sender, and may be an addressee."""

from scanward.daemon.fields.household import Household
from scanward.daemon.model.errors import BadValue
from scanward.daemon.model.settings import Member
from scanward.daemon.service.core import Service
from scanward.daemon.service.details import checked

_MOST_NAMES = 20


def names(service: Service) -> list[str]:
    """List the names under `[owner]` in the config, and those that were given since."""
    given = [each.name for each in service.store.settings.members.all().values()]
    return list(dict.fromkeys([*service.config.owner.names, *given]))


def set_names(service: Service, typed: list[str]) -> None:
    """Replace the names that were given. Those of the config stay."""
    wanted = list(dict.fromkeys(filter(None, (checked("name", name) for name in typed))))
    if len(wanted) > _MOST_NAMES:
        raise BadValue("names", f"a household may have {_MOST_NAMES} names at most.")
    members = service.store.settings.members
    with service.changing_settings(can_be_undone=True):
        for id in members.all():
            members.remove(id)
        for name in wanted:
            members.put(Member(name))


def household_of(service: Service) -> Household:
    """Give all that finding fields needs to know of the household."""
    config = service.config
    return Household(names(service), config.owner.addresses, [(rule.label, rule.words) for rule in config.rule])
