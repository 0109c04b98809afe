"""The household's users."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from scanward.daemon.basics.text import counted
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.document import now
from scanward.daemon.model.errors import BadValue, Forbidden, NotFound, Unavailable, UsageError
from scanward.daemon.model.settings import Account
from scanward.daemon.service.core import Service

# The account that the password and the token of a household without accounts become.
FIRST = "admin"
# The hash of the password that `scanward setup` makes is in this file of the state folder.
SETUP_PASSWORD = "web-password"

# The name of the token that an app gets by signing in.
APP_TOKEN = "an app"

_LONGEST_NAME = 64
_NAME = re.compile(rf"\w[\w.@-]{{0,{_LONGEST_NAME - 1}}}")
_ACCOUNT_OF_THE_CONFIG = Account(FIRST, None, is_admin=True, has_the_configs=True)
SHORTEST_PASSWORD = 8


def by_name(service: Service) -> dict[str, Account]:
    """Every account."""
    return {each.name: each for each in service.store.settings.accounts.all().values()}


def listed(service: Service) -> list[Json]:
    """Every user, oldest first."""
    return [
        {"id": id, "name": each.name, "admin": each.is_admin, "can_sign_in": each.can_sign_in}
        for id, each in service.store.settings.accounts.all().items()
    ]


def is_admin(service: Service) -> bool:
    """Whether the one who asks is an administrator. Whoever asks without an account counts as one."""
    if service.user is None:
        return True
    account = by_name(service).get(service.user)
    return account is not None and account.is_admin


def require_admin(service: Service, unless_self: str | None = None) -> None:
    """Refuse what only an administrator may do, unless it is about the user themself."""
    if not is_admin(service) and unless_self != service.user:
        raise Forbidden("only an administrator may do that.")


def owner_of_upload(service: Service, typed: str | None) -> str | None:
    """Check the name of the user that an upload is for, and give it. None stands for the household.

    Users cannot upload for each other, since a duplicate would tell what the other has.
    """
    name = (typed or "").strip().lower() or None
    if name and name not in by_name(service):
        raise BadValue("owner", f"there is no user {name}.")
    if name and service.user not in (None, name):
        raise Forbidden("upload it for yourself, and then give it away.")
    return name


def is_password(hashed: str | None, given: str) -> bool:
    """Check a password against its hash. This takes a moment, on purpose."""
    with suppress(VerificationError, InvalidHashError):
        return PasswordHasher().verify(hashed or "", given.encode(errors="replace"))
    return False


async def _hashed(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise BadValue("password", f"a password needs {SHORTEST_PASSWORD} characters or more.")
    return await asyncio.to_thread(PasswordHasher().hash, password.encode(errors="replace"))


async def add(service: Service, name: str, password: str, *, admin: bool = False) -> None:
    """Add a user. The first who can sign in is an administrator."""
    require_admin(service)
    if not _NAME.fullmatch(name := name.strip().lower()):
        raise BadValue("name", "a user's name is letters and digits, perhaps with . - _ or @ between them.")
    hashed = await _hashed(password)
    if known := by_name(service).get(name):
        advice = "" if known.can_sign_in else f" `scanward user password {name}` lets them sign in."
        raise BadValue("name", f"there is a user {name} already.{advice}")
    _put_new(service, Account(name, hashed, admin))


def holder_for(service: Service, foreign_name: str) -> str:
    """Give the account for a user of another program. If there is none, one is made that cannot sign in."""
    name = re.sub(r"[^\w.@-]+", "-", foreign_name.strip().lower()).lstrip(".@-")[:_LONGEST_NAME] or "unknown"
    if name not in by_name(service):
        _put_new(service, Account(name, None))
    return name


def close_names_of_lost_owners(service: Service) -> None:
    """Give each owner of documents who has no account one that cannot sign in, so that no newcomer inherits them."""
    for name in set(service.store.documents.owners()) - by_name(service).keys():
        _put_new(service, Account(name, None))


def _put_new(service: Service, account: Account) -> None:
    """Store a new account. If there was a password or a token before the first, they become those of `FIRST`."""
    accounts, web = service.store.settings.accounts, service.config.web
    has_credentials = bool(web.password_hash or web.token_file or (service.config.state / SETUP_PASSWORD).exists())
    inherits = has_credentials and not accounts.all()
    with service.changing_settings():
        if inherits and account.name != FIRST:
            accounts.put(_ACCOUNT_OF_THE_CONFIG)
        account = replace(account, has_the_configs=inherits and account.name == FIRST, made=now())
        # Whoever had the config's password is likely to be this user, and must not be locked out of the settings.
        account = replace(account, is_admin=account.is_admin or (inherits and account.can_sign_in))
        accounts.put(_as_admin_if_first(service, account))
    _mark_accounts(service)


def _as_admin_if_first(service: Service, account: Account) -> Account:
    """Make an account an administrator if it can sign in and there is none yet."""
    has_an_admin = any(each.is_admin for each in by_name(service).values())
    return replace(account, is_admin=account.is_admin or (account.can_sign_in and not has_an_admin))


def _mark_accounts(service: Service) -> None:
    if any(each.can_sign_in for each in by_name(service).values()):
        service.config.accounts_marker.touch()


def adopt_the_configs(service: Service) -> str:
    """Make the first account of the password and the token that there are. Returns its name."""
    with service.changing_settings():
        service.store.settings.accounts.put(_ACCOUNT_OF_THE_CONFIG)
    _mark_accounts(service)
    return FIRST


def require_user(service: Service, name: str | None) -> None:
    """Make what comes for a user wait while they have no account, since nobody would see it."""
    if name is not None and name not in by_name(service):
        raise Unavailable(f"its owner, {name}, has no account. Run `scanward user add {name}`, or change `owner`.")


def require_user_of(service: Service, name: str | None, time: str) -> None:
    """Refuse to give a document back to its owner of some time, if that user has been removed since."""
    account = by_name(service).get(name or "")
    if name is not None and (account is None or account.made > time):
        raise UsageError(f"the user {name}, whose it was, has been removed. So that cannot be undone.")


async def set_password(service: Service, name: str, password: str, old: str = "") -> None:
    """Set a password, and sign out the apps that signed in with the old one.

    Users change their own. Only the command can change another's, since that opens their documents.
    """
    id, account = _account(service, name)
    if service.user is not None and service.user != name:
        raise Forbidden("another user's password is set with `scanward user password`, on the server.")
    if service.user and account.password_hash and not await asyncio.to_thread(is_password, account.password_hash, old):
        raise BadValue("old", "that is not your present password.")
    account, settings = replace(account, password_hash=await _hashed(password)), service.store.settings
    with service.changing_settings():
        settings.accounts.put(_as_admin_if_first(service, account), id)
        for token, secret in settings.secrets.all().items():
            if (secret.kind, secret.user, secret.name) == ("token", name, APP_TOKEN):
                settings.secrets.remove(token)
    _mark_accounts(service)


def remove(service: Service, name: str, *, with_settings: bool = False) -> None:
    """Remove a user with their tokens. Their rules, searches and links go only if that is asked for.

    One who owns documents or gets post stays, so that none changes hands.
    """
    require_admin(service)
    id, account = _account(service, name)
    everything = service.asked_by(None, {}).store
    settings = everything.settings
    config = service.config
    others = [each for each in by_name(service).values() if each != account and each.can_sign_in]
    if everything.documents.owned_by(name):
        raise UsageError(f"{name} still owns documents, perhaps in the trash. Give them to someone else first.")
    if any(each.user == name for each in settings.unfiled.all().values()):
        raise UsageError(f"{name} still has files that could not be filed. Save and remove them first.")
    if name in [*(each.owner for each in config.inbox), *(each.owner for each in config.mailbox)]:
        raise UsageError(f"{name} is the `owner` of an inbox or a mailbox. Change the config and restart first.")
    if others and not any(each.is_admin for each in others):
        raise UsageError(f"{name} is the only administrator. Add another first.")
    if not with_settings and (lost := settings_of(service, name)):
        raise BadValue("with_settings", f"removing {name} also removes {lost}.")
    with service.changing_settings():
        settings.accounts.remove(id)
        for records in (settings.secrets, settings.rules, settings.searches, settings.made_names):
            for record_id, record in records.all().items():
                if record.user == name:
                    records.remove(record_id)
        everything.passwords.forget_those_of(name)
        everything.actions.forget_those_of(name)


def settings_of(service: Service, name: str) -> str:
    """Count a user's own rules, saved searches and links, in words. Empty if they have none."""
    settings = service.asked_by(None, {}).store.settings
    links = [each for each in settings.secrets.all().values() if each.kind != "token"]
    counts = {
        "rule": sum(each.user == name for each in settings.rules.all().values()),
        "saved search": sum(each.user == name for each in settings.searches.all().values()),
        "link": sum(each.user == name for each in links),
    }
    return ", ".join(counted(count, noun) for noun, count in counts.items() if count)


def _account(service: Service, name: str) -> tuple[int, Account]:
    for id, account in service.store.settings.accounts.all().items():
        if account.name == name:
            return id, account
    raise NotFound(f"there is no user {name}. `scanward user list` shows them.")
