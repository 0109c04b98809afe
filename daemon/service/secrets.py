"""Tokens for the API, and links that work without an account. Each is shown once, when it is made."""

import hashlib
import secrets
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Literal

from scanward.daemon.db.visibility import HOUSEHOLD
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.document import now
from scanward.daemon.model.errors import BadValue, Forbidden, NotFound
from scanward.daemon.model.settings import Secret
from scanward.daemon.service import accounts
from scanward.daemon.service.core import Service, require_alive
from scanward.daemon.service.details import checked

Kind = Literal["token", "share", "calendar"]

_DAYS = range(1, 366)
_RANDOM_BYTES = 20
# A phone app asks for a new token at each sign-in. Beyond this many of one name, the oldest go.
_TOKENS_OF_A_NAME = 20


def digest_of(secret: str) -> str:
    """Give what is stored in the place of a secret."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _make(service: Service, record: Secret) -> Json:
    """Store a record under the digest of a new secret, and return that secret."""
    secret = secrets.token_hex(_RANDOM_BYTES)
    with service.changing_settings():
        id = service.store.settings.secrets.put(replace(record, digest=digest_of(secret)))
    return {"id": id, "secret": secret, "expires": record.expires}


def make_token(service: Service, user: str, name: str = "", proof: str | None = None) -> Json:
    """Make a token for the API. One with the `proof` of a password ends when that password changes.

    Users make their own. Only the command can make another's, since that opens their documents.
    """
    if service.user not in (None, user):
        raise Forbidden("another user's token is made with `scanward user token`, on the server.")
    if user not in accounts.by_name(service):
        raise NotFound(f"there is no user {user}. `scanward user list` shows them.")
    name = checked("name", name) or ""
    records = service.store.settings.secrets
    alike = [id for id, each in records.all().items() if (each.kind, each.user, each.name) == ("token", user, name)]
    with service.store.transaction():
        if name:
            earlier_ones_kept = _TOKENS_OF_A_NAME - 1
            for id in alike[:-earlier_ones_kept]:
                records.remove(id)
        return _make(service, Secret("token", "", user, now(), name, proof=proof))


def share(service: Service, id: int, days: int) -> Json:
    """A link to one document's PDF, which ends after some days."""
    require_alive(service.document(id))
    if days not in _DAYS:
        raise BadValue("days", f"a link lasts from {_DAYS[0]} to {_DAYS[-1]} days.")
    expires = (datetime.now(UTC) + timedelta(days)).isoformat(timespec="seconds")
    made = _make(service, Secret("share", "", service.user, now(), document=id, expires=expires))
    return made | {"path": f"/share/{made['secret']}"}


def calendar_link(service: Service) -> Json:
    """A link to the user's due dates, for a calendar that cannot sign in."""
    made = _make(service, Secret("calendar", "", service.user, now()))
    return made | {"path": f"/calendar/{made['secret']}.ics"}


def find(service: Service, kind: Kind, given: str) -> Secret | None:
    """What a secret stands for, unless it has expired or been revoked."""
    return with_digest(service, kind, digest_of(given))


def with_digest(service: Service, kind: Kind, digest: str) -> Secret | None:
    """Find a secret that is current by what is stored of it."""
    return next((each for each in _current(service).values() if (each.kind, each.digest) == (kind, digest)), None)


def behind_link(service: Service, kind: Kind, given: str) -> tuple[Service, int]:
    """Give the service of whoever made a link, and the id of its document, or 0 for a calendar.

    A link ends when its document is in the trash, or its maker can no longer see it.
    """
    if secret := find(service, kind, given):
        user = secret.user
        if not user:
            # A calendar that was made without an account must not show what is private to any user.
            user = HOUSEHOLD if kind == "calendar" else None
        own = service.asked_by(user, {})
        if not secret.document:
            return own, 0
        with suppress(NotFound):
            if not own.document(secret.document).owner.deleted:
                return own, secret.document
    raise NotFound("this link has expired, or was revoked.")


def listed(service: Service, *kinds: Kind, document: int | None = None) -> list[Json]:
    """List the user's own secrets of some kinds. With a `document`, list the links to it, whoever made them."""
    found = _current(service.asked_by(None, {}) if document else service).items()
    return [
        {
            "id": id,
            "kind": each.kind,
            "user": each.user,
            "name": each.name,
            "made": each.made,
            "expires": each.expires,
            "document": each.document,
        }
        for id, each in found
        if each.kind in kinds and (document is None or each.document == service.document(document).id)
        if each.document is None or service.store.documents.exists(each.document)
    ]


def revoke(service: Service, id: int) -> None:
    """End one of the user's own, or a link to a document that they see."""
    secret = _current(service.asked_by(None, {})).get(id)
    if secret and secret.document:
        may_revoke = service.store.documents.exists(secret.document)
    else:
        may_revoke = id in _current(service)
    if not may_revoke:
        raise NotFound(f"there is no token or link {id}.")
    with service.changing_settings():
        service.store.settings.secrets.remove(id)


def _current(service: Service) -> dict[int, Secret]:
    """Give the secrets that have not expired, by id."""
    every = service.store.settings.secrets.all()
    return {id: each for id, each in every.items() if not each.expires or each.expires > now()}
