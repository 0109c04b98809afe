"""The household's users."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from scanward.daemon.export.public_json import Json
from scanward.daemon.model.errors import BadValue, Forbidden, NotFound, UsageError
from scanward.daemon.model.settings import Account
from scanward.daemon.service.core import Service

# The account that the password and the token of a household without accounts become.
FIRST = "admin"
# The hash of the password that `scanward setup` makes is in this file of the state folder.
SETUP_PASSWORD = "web-password"

_NAME = re.compile(r"\w[\w.@-]{0,63}")
_HEIR = Account(FIRST, None, is_admin=True, has_the_configs=True)
SHORTEST_PASSWORD = 8


def by_name(service: Service) -> dict[str, Account]:
    """Every account."""
    return {each.name: each for each in service.store.settings.accounts.all().values()}


def listed(service: Service) -> list[Json]:
    """Every user, oldest first."""
    return [
        {"id": id, "name": each.name, "admin": each.is_admin}
        for id, each in service.store.settings.accounts.all().items()
    ]


def is_admin(service: Service) -> bool:
    """Whoever asks without an account is."""
    return service.user is None or any(each.is_admin for name, each in by_name(service).items() if name == service.user)


def require_admin(service: Service, unless_self: str | None = None) -> None:
    """Refuse what only an administrator may do, unless it is about the user themself."""
    if not is_admin(service) and unless_self != service.user:
        raise Forbidden("only an administrator may do that.")


def owner_of_upload(service: Service, typed: str | None) -> str | None:
    """Users upload for themselves or for the household, since a duplicate would tell what another has."""
    name = (typed or "").strip().lower() or None
    if name and name not in by_name(service):
        raise BadValue("owner", f"there is no user {name}.")
    if name and service.user not in (None, name):
        raise Forbidden("upload it for yourself, and then give it away.")
    return name


def is_password(hashed: str | None, given: str) -> bool:
    """This takes a moment, on purpose."""
    with suppress(VerificationError, InvalidHashError):
        return PasswordHasher().verify(hashed or "", given.encode(errors="replace"))
    return False


async def _hashed(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise BadValue("password", f"a password needs {SHORTEST_PASSWORD} characters or more.")
    return await asyncio.to_thread(PasswordHasher().hash, password.encode(errors="replace"))


async def add(service: Service, name: str, password: str, *, admin: bool = False) -> None:
    """The first account is an administrator's. If there was a password or a token, the first account is theirs."""
    require_admin(service)
    if not _NAME.fullmatch(name := name.strip().lower()):
        raise BadValue("name", "a user's name is letters and digits, perhaps with . - _ or @ between them.")
    hashed, accounts, web = await _hashed(password), service.store.settings.accounts, service.config.web
    if name in by_name(service):
        raise BadValue("name", f"there is a user {name} already.")
    inherits = not accounts.all() and bool(
        web.password_hash or web.token_file or (service.config.state / SETUP_PASSWORD).exists()
    )
    with service.store.transaction():
        if inherits and name != FIRST:
            accounts.put(_HEIR)
        accounts.put(Account(name, hashed, admin or not accounts.all(), inherits and name == FIRST))
    service.config.accounts_marker.touch()
    service.secure_settings()


def adopt_the_configs(service: Service) -> str:
    """Make the first account of the password and the token that there are. Returns its name."""
    service.store.settings.accounts.put(_HEIR)
    service.config.accounts_marker.touch()
    service.secure_settings()
    return FIRST


async def set_password(service: Service, name: str, password: str, old: str = "") -> None:
    """Users change their own. Only the command can change another's, since that opens their documents."""
    id, account = _account(service, name)
    if service.user is not None and service.user != name:
        raise Forbidden("another user's password is set with `scanward user password`, on the server.")
    if service.user and account.password_hash and not await asyncio.to_thread(is_password, account.password_hash, old):
        raise BadValue("old", "that is not your present password.")
    service.store.settings.accounts.put(replace(account, password_hash=await _hashed(password)), id)
    service.secure_settings()


def remove(service: Service, name: str) -> None:
    """Their tokens, links, rules and searches go too. One who owns documents stays, so that none changes hands."""
    require_admin(service)
    (id, account), everything = _account(service, name), service.asked_by(None, {}).store
    others = [each for each in by_name(service).values() if each != account]
    if everything.documents.owned_by(name):
        raise UsageError(f"{name} still owns documents, perhaps in the trash. Give them to someone else first.")
    if others and not any(each.is_admin for each in others):
        raise UsageError(f"{name} is the only administrator. Add another first.")
    settings = everything.settings
    with everything.transaction():
        settings.accounts.remove(id)
        for records in (settings.secrets, settings.rules, settings.searches, settings.made_names):
            for own in [own for own, each in records.all().items() if each.user == name]:
                records.remove(own)
    service.secure_settings()


def _account(service: Service, name: str) -> tuple[int, Account]:
    for id, account in service.store.settings.accounts.all().items():
        if account.name == name:
            return id, account
    raise NotFound(f"there is no user {name}. `scanward user list` shows them.")
