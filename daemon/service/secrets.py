"""Tokens for the API, and links that work without an account. Each is shown once, when it is made."""

import hashlib
import secrets
from contextlib import suppress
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


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _make(service: Service, kind: Kind, user: str | None, name: str, document: int | None, expires: str | None) -> Json:
    secret = secrets.token_hex(_RANDOM_BYTES)
    id = service.store.settings.secrets.put(Secret(kind, _digest(secret), user, now(), name, document, expires))
    service.secure_settings()
    return {"id": id, "secret": secret, "expires": expires}


def make_token(service: Service, user: str, name: str = "") -> Json:
    """Users make their own. Only the command can make another's, since that opens their documents."""
    if service.user not in (None, user):
        raise Forbidden("another user's token is made with `scanward user token`, on the server.")
    if user not in accounts.by_name(service):
        raise NotFound(f"there is no user {user}. `scanward user list` shows them.")
    name, records = checked("name", name) or "", service.store.settings.secrets
    alike = [id for id, each in records.all().items() if (each.kind, each.user, each.name) == ("token", user, name)]
    for id in alike[: 1 - _TOKENS_OF_A_NAME] if name else ():
        records.remove(id)
    return _make(service, "token", user, name, None, None)


def share(service: Service, id: int, days: int) -> Json:
    """A link to one document's PDF, which ends after some days."""
    require_alive(service.document(id))
    if days not in _DAYS:
        raise BadValue("days", f"a link lasts from {_DAYS[0]} to {_DAYS[-1]} days.")
    expires = (datetime.now(UTC) + timedelta(days)).isoformat(timespec="seconds")
    made = _make(service, "share", service.user, "", id, expires)
    return made | {"path": f"/share/{made['secret']}"}


def calendar_link(service: Service) -> Json:
    """A link to the user's due dates, for a calendar that cannot sign in."""
    made = _make(service, "calendar", service.user, "", None, None)
    return made | {"path": f"/calendar/{made['secret']}.ics"}


def find(service: Service, kind: Kind, given: str) -> Secret | None:
    """What a secret stands for, unless it has expired or been revoked."""
    digest = _digest(given)
    return next((each for each in _current(service).values() if (each.kind, each.digest) == (kind, digest)), None)


def behind_link(service: Service, kind: Kind, given: str) -> tuple[Service, int]:
    """The service of whoever made a link, and its document if it has one. A calendar of nobody's is the household's."""
    if secret := find(service, kind, given):
        own = service.asked_by(secret.user or (HOUSEHOLD if kind == "calendar" else None), {})
        with suppress(NotFound):
            if not (secret.document and own.document(secret.document).owner.deleted):
                return own, secret.document or 0
    raise NotFound("this link has expired, or was revoked.")


def listed(service: Service, *kinds: Kind, document: int | None = None) -> list[Json]:
    """The user's own. The links to a document are shown to all who see it."""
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
    shared = secret.document if secret else None
    if not (service.store.documents.exists(shared) if shared else id in _current(service)):
        raise NotFound(f"there is no token or link {id}.")
    service.store.settings.secrets.remove(id)
    service.secure_settings()


def _current(service: Service) -> dict[int, Secret]:
    return {id: each for id, each in service.store.settings.secrets.all().items() if (each.expires or "~") > now()}
