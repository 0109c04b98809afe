"""The owner's rules: a query that gives documents labels or a kind, or keeps their paper."""

from dataclasses import asdict, replace

from scanward.daemon.basics.text import one_line
from scanward.daemon.db.filters import Filter
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.document import Document, now
from scanward.daemon.model.errors import NotFound, UsageError
from scanward.daemon.model.fields import BY_RULE
from scanward.daemon.model.settings import Rule
from scanward.daemon.service.core import Service
from scanward.daemon.service.details import checked, set_details
from scanward.daemon.service.learning import unique
from scanward.daemon.service.listing import Listing
from scanward.daemon.service.questions import every_id

_MAX_RULES = 200


def listed(service: Service) -> list[Json]:
    """Each rule, with how many filed documents it matches."""
    return [described(service, id) for id in service.store.settings.rules.all()]


def described(service: Service, id: int) -> Json:
    rule = _rule(service, id)
    return {"id": id, **asdict(rule), "query": one_line(rule.query), "matches": len(_matching(service, rule))}


def add(service: Service, rule: Rule, *, for_household: bool = False) -> int:
    """Store a rule, which holds for what comes from now on. Returns its id.

    A user's own rule holds only for their own documents, since what it gives would show on the household's.
    """
    rule = replace(rule, labels=checked("labels", rule.labels), kind=checked("kind", rule.kind))
    rule = replace(rule, sender=checked("sender", rule.sender), query=one_line(rule.query), made=now())
    user = None if for_household else service.user
    rule = replace(rule, user=user, is_private=user is not None)
    if not (rule.query.strip() and (rule.labels or rule.kind or rule.keep or rule.sender)):
        raise UsageError("a rule needs a search, and a label, a kind, a sender or keep to give to what that finds.")
    if len(service.store.settings.rules.all()) >= _MAX_RULES:
        raise UsageError(f"there may be {_MAX_RULES} rules at most. Join some with OR.")
    _matching(service, rule)
    with service.changing_settings(can_be_undone=True):
        return service.store.settings.rules.put(rule)


def remove(service: Service, id: int) -> None:
    """What it has given stays."""
    _rule(service, id)
    with service.changing_settings(can_be_undone=True):
        service.store.settings.rules.remove(id)


async def apply_to_filed(service: Service, id: int) -> list[int]:
    """Give what a rule gives to all that it matches, as the owner's change. Returns the ids that changed."""
    rule = _rule(service, id)
    given = {key: value for key, value in (("kind", rule.kind), ("keep", rule.keep), ("sender", rule.sender)) if value}
    return await set_details(service, _matching(service, rule), given, rule.labels)


def apply_all(service: Service, document: Document) -> None:
    """Give a document whose fields were just found, and saved, what the rules of its time give."""
    store, found, owner = service.store, document.found, document.owner
    for rule in store.seen_by(None).settings.rules.all().values():
        if rule.user is not None and owner.user not in _owners_reached(service, rule):
            continue
        match = store.search.match(rule.query, Filter().among([document.id]), service.date_order)
        if rule.made > document.arrival.received or not store.documents.select(match.wanted, match.documents()).count():
            continue
        if not owner.has_set_labels:
            labels = unique(owner.labels + rule.labels)
            found.automatic_labels, owner.labels = found.automatic_labels + labels[len(owner.labels) :], labels
        for key in (key for key in ("kind", "sender") if getattr(rule, key)):
            setattr(found, key, getattr(rule, key))
            found.confidence[key], found.to_check = BY_RULE, [each for each in found.to_check if each != key]
        found.keep = found.keep or rule.keep


def _rule(service: Service, id: int) -> Rule:
    if rule := service.store.settings.rules.all().get(id):
        return rule
    raise NotFound(f"there is no rule {id}. `scanward rule list` shows them.")


def _matching(service: Service, rule: Rule) -> list[int]:
    ids = every_id(service, Listing.parse([("q", rule.query)]))
    if rule.user is None or None in _owners_reached(service, rule):
        return ids
    own = set(service.store.documents.owned_by(rule.user))
    return [id for id in ids if id in own]


def _owners_reached(service: Service, rule: Rule) -> list[str | None]:
    """List whose documents a user's rule holds for. None stands for the household.

    Release 0.3 had no rules of the household beside its admins' own, so those go on filing its post.
    """
    accounts = service.store.settings.accounts.all().values()
    is_an_admins = any(each.name == rule.user and each.is_admin for each in accounts)
    if is_an_admins and not rule.is_private:
        return [rule.user, None]
    return [rule.user]
