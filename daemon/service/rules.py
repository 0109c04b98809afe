"""The owner's rules: a query that gives documents labels, a kind, a sender or a title, or keeps their paper."""

from dataclasses import asdict, replace
from typing import Any

from scanward.daemon.archive.names import title_for
from scanward.daemon.basics.terms import terms_in
from scanward.daemon.basics.text import one_line
from scanward.daemon.config.name_template import check_placeholders
from scanward.daemon.db.filters import Filter
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.document import Document, now
from scanward.daemon.model.errors import BadValue, NotFound, UsageError
from scanward.daemon.model.fields import BY_RULE
from scanward.daemon.model.settings import Rule
from scanward.daemon.service.core import Service
from scanward.daemon.service.details import Details, checked, set_as_owner
from scanward.daemon.service.learning import unique
from scanward.daemon.service.listing import Listing
from scanward.daemon.service.questions import every_id

_MAX_RULES = 200


def listed(service: Service) -> list[Json]:
    """Each rule, with how many filed documents it matches."""
    return [described(service, id) for id in service.store.settings.rules.all()]


def described(service: Service, id: int) -> Json:
    rule = stored(service, id)
    return {"id": id, **asdict(rule), "query": one_line(rule.query), "matches": len(_matching(service, rule))}


def stored(service: Service, id: int) -> Rule:
    """Give one of the rules that the user may see."""
    if rule := service.store.settings.rules.all().get(id):
        return rule
    raise NotFound(f"there is no rule {id}. `scanward rule list` shows them.")


def drafted(service: Service, rule: Rule, *, for_household: bool = False) -> Rule:
    """Check a new rule, and give it as it would be stored. It holds for what comes from now on.

    A user's own rule holds only for their own documents, since what it gives would show on the household's.
    """
    user = None if for_household else service.user
    return _checked(service, replace(rule, made=now(), user=user, is_private=user is not None))


def redrafted(service: Service, id: int, changes: dict[str, Any]) -> Rule:
    """Check some changes to a rule, and give it as it would be stored."""
    return _checked(service, replace(stored(service, id), **changes))


def _checked(service: Service, rule: Rule) -> Rule:
    rule = replace(rule, labels=checked("labels", rule.labels), kind=checked("kind", rule.kind))
    rule = replace(rule, sender=checked("sender", rule.sender), title=checked("title", rule.title))
    rule = replace(rule, query=one_line(rule.query))
    if not (rule.query and (rule.labels or rule.kind or rule.keep or rule.sender or rule.title)):
        raise UsageError("a rule needs a search, and a label, a kind, a sender, a title or keep to give.")
    try:
        check_placeholders(rule.title or "")
    except ValueError as error:
        raise BadValue("title", f"{error}.") from None
    for term in terms_in(rule.query):
        if term.key in ("state", "paper") or (term.key == "is" and term.value.lower() in ("keep", "trash")):
            raise BadValue(
                "query", f"a rule cannot ask for `{term}`, since that is known only after the rules have run."
            )
    _matching(service, rule)
    return rule


def save(service: Service, rule: Rule, id: int | None = None) -> int:
    """Store a rule that has been drafted, in the place of the one with this id if there is one. Returns its id."""
    if id is None and len(service.store.settings.rules.all()) >= _MAX_RULES:
        raise UsageError(f"there may be {_MAX_RULES} rules at most. Join some with OR.")
    with service.changing_settings(can_be_undone=True):
        return service.store.settings.rules.put(rule, id)


def remove(service: Service, id: int) -> None:
    """Remove a rule. What it has given stays."""
    stored(service, id)
    with service.changing_settings(can_be_undone=True):
        service.store.settings.rules.remove(id)


def preview(service: Service, rule: Rule) -> Json:
    """Say how many filed documents a rule `matches`, and what applying it would change in each."""
    ids = _matching(service, rule)
    changes = []
    for document in map(service.document, ids):
        if given := _differences(rule, document):
            changes.append({"document": document.id, "heading": document.heading, "gets": given})
    return {"matches": len(ids), "changes": changes}


async def apply_to_filed(service: Service, id: int) -> list[int]:
    """Give what a rule gives to all that it matches, as the owner's change. Returns the ids that changed."""
    rule = stored(service, id)
    ids = [each["document"] for each in preview(service, rule)["changes"]]
    async with service.editing_all(ids) as documents:
        for document in documents:
            set_as_owner(service, document, _differences(rule, document))
    return ids


def _differences(rule: Rule, document: Document) -> Details:
    """Give the details that a rule would change or make sure in a document."""
    fields, owner = document.fields, document.owner
    values: Details = {key: getattr(rule, key) for key in ("kind", "sender") if getattr(rule, key)}
    if rule.title:
        # The title's placeholders may stand for the kind and the sender that this same rule gives.
        with_the_values = replace(document, owner=replace(owner, details=owner.details | values))
        values["title"] = title_for(with_the_values, rule.title)
    differing = {}
    for key, value in values.items():
        if value and (value != getattr(fields, key) or key in fields.to_check):
            differing[key] = checked(key, value)
    if rule.keep and not owner.details.get("keep"):
        differing["keep"] = True
    labels = checked("labels", owner.labels + rule.labels)
    return differing if labels == owner.labels else differing | {"labels": labels}


def apply_all(service: Service, document: Document) -> None:
    """Give a document whose fields were just found, and saved, what the rules of its time give."""
    store, found, owner = service.store, document.found, document.owner
    rules = store.seen_by(None).settings.rules.all().values()
    if rules:
        service.commit(document, refile=False)  # a rule may ask what follows from the fields, such as `is:unpaid`
    for rule in rules:
        if rule.user is not None and owner.user not in _owners_reached(service, rule):
            continue
        match = store.search.match(rule.query, Filter().among([document.id]), service.date_order)
        if rule.made > document.arrival.received or not store.documents.select(match.wanted, match.documents()).count():
            continue
        if not owner.has_set_labels:
            labels = unique(owner.labels + rule.labels)
            added = labels[len(owner.labels) :]
            found.automatic_labels = found.automatic_labels + added
            owner.labels = labels
        for key in ("kind", "sender"):
            _give(document, key, getattr(rule, key))
        if rule.title:
            _give(document, "title", title_for(document, rule.title))
        found.keep = found.keep or rule.keep
        store.pages.refresh_title(document)
        service.commit(document, refile=False)  # the next rule may ask for what this one gave


def _give(document: Document, key: str, value: str | None) -> None:
    if value:
        found = document.found
        setattr(found, key, value)
        found.confidence[key] = BY_RULE
        found.to_check = [each for each in found.to_check if each != key]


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
