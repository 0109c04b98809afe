"""Whose a password or a token is."""

import asyncio
import hmac
import secrets as randomness
import time
from collections import deque
from contextlib import suppress
from typing import NamedTuple

from aiohttp import web

from scanward.daemon.config.loading import api_token
from scanward.daemon.service import accounts, secrets
from scanward.daemon.service.core import Service
from scanward.daemon.system.password import stored_hash

_FAILURES_A_MINUTE_FROM_ONE = 5
_FAILURES_A_MINUTE = 30


class Identity(NamedTuple):
    """A user, or None where there are no accounts, with a `proof` of what they signed in by.

    The proof is the digest of a token, or of a password's hash. The identity ends when that changes.
    """

    user: str | None
    proof: str | None = None


class _Failure(NamedTuple):
    when: float
    address: str | None


class Credentials:
    """Checks passwords and tokens.

    Those under [web] in the config are the one owner's, and once there are accounts the first account's.
    """

    def __init__(self, service: Service) -> None:
        self._service, settings = service, service.config.web
        self._token = api_token(settings)
        self._are_configured = bool(self._token or settings.password_hash)
        self._password_hash = settings.password_hash if self._are_configured else stored_hash(service.config)
        self._failures: deque[_Failure] = deque()
        self._hashing = asyncio.Lock()
        # Basic authentication sends the password with every request, and to hash it takes a tenth of a second.
        self._key = randomness.token_bytes()
        self._checked: dict[bytes, Identity] = {}

    @property
    def has_accounts(self) -> bool:
        return any(each.can_sign_in for each in accounts.by_name(self._service).values())

    @property
    def admit_own_user(self) -> bool:
        """Whether the user that the daemon runs as needs none."""
        return not (self._are_configured or self.has_accounts)

    @property
    def exist(self) -> bool:
        return bool(self._token or self._password_hash or self.has_accounts)

    def is_current(self, identity: Identity) -> bool:
        """Whether what someone signed in by still holds."""
        if identity.proof is None:
            return not self.has_accounts
        return identity in (self._by_password(identity.user), self._by_token_digest(identity.proof))

    def of_token(self, given: str) -> Identity | None:
        return self._by_token_digest(secrets.digest_of(given))

    def _by_token_digest(self, digest: str) -> Identity | None:
        """Give the identity of whoever has a token: the config's, or one that was made for a user."""
        if self._is_the_configs_token(digest):
            user = self._user_of_the_config()
            if user is None and self.has_accounts:
                return None  # there are accounts, and none has taken over the config's credentials
            return Identity(user, digest)
        secret = secrets.with_digest(self._service, "token", digest)
        if secret is None:
            return None
        if secret.proof and not self.is_current(Identity(secret.user, secret.proof)):
            return None  # an app got it by a password that has changed since
        return Identity(secret.user, digest)

    def _is_the_configs_token(self, digest: str) -> bool:
        if self._token is None:
            return False
        return hmac.compare_digest(digest, secrets.digest_of(self._token.decode(errors="replace")))

    def _by_password(self, user: str | None) -> Identity | None:
        """Give the identity of whoever knows a user's present password."""
        hashed = self._password_hash_of(user)
        return Identity(user, secrets.digest_of(hashed)) if hashed else None

    def _password_hash_of(self, user: str | None) -> str | None:
        if user is None:
            return None if self.has_accounts else self._password_hash
        account = accounts.by_name(self._service).get(user)
        if account is None:
            return None
        return account.password_hash or (self._password_hash if account.has_the_configs else None)

    async def of_password(self, name: str, given: str, address: str | None) -> Identity | None:
        """Give the identity that a name and a password, or a token, stand for. Raises 429 after too many failures."""
        key = hmac.digest(self._key, repr((name, given)).encode(), "sha256")
        self._refuse_after_failures(address)
        identity = self._checked.get(key)
        if identity and self.is_current(identity):
            return identity
        # It counts as failed until it succeeds, so that attempts made at once cannot pass the limit.
        attempt = _Failure(time.monotonic(), address)
        self._failures.append(attempt)
        async with self._hashing:
            identity = self.of_token(given) or await self._verified(name.strip().lower(), given)
        if identity:
            self._checked = {old: each for old, each in self._checked.items() if each != identity}
            self._checked[key] = identity
            with suppress(ValueError):
                self._failures.remove(attempt)
        return identity

    async def _verified(self, name: str, given: str) -> Identity | None:
        known = accounts.by_name(self._service)
        user = (name or self._user_of_the_config() or "") if self.has_accounts else None
        hashed = self._password_hash_of(user)
        # Another's hash is checked in vain, so that the time taken does not tell which names exist.
        decoy = next(filter(None, (each.password_hash for each in known.values())), None)
        is_right = await asyncio.to_thread(accounts.is_password, hashed or decoy, given)
        return Identity(user, secrets.digest_of(hashed)) if hashed and is_right else None

    def _user_of_the_config(self) -> str | None:
        return next((name for name, each in accounts.by_name(self._service).items() if each.has_the_configs), None)

    def _refuse_after_failures(self, address: str | None) -> None:
        while self._failures and self._failures[0].when < time.monotonic() - 60:
            self._failures.popleft()
        own = sum(failure.address == address for failure in self._failures)
        if own >= _FAILURES_A_MINUTE_FROM_ONE or len(self._failures) >= _FAILURES_A_MINUTE:
            raise web.HTTPTooManyRequests(text="Too many attempts. Wait a minute.")
