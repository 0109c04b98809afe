"""Logins to the web view. They outlive a restart."""

import secrets
import time

from scanward.daemon.model.settings import Login
from scanward.daemon.service.core import Service
from scanward.daemon.service.secrets import digest_of


def start(service: Service, user: str | None, proof: str | None, seconds: float) -> str:
    """Sign someone in, and return the value of their cookie."""
    cookie, now = secrets.token_urlsafe(), time.time()
    service.store.logins.add(digest_of(cookie), Login(user, proof, now + seconds), now)
    return cookie


def find(service: Service, cookie: str) -> Login | None:
    """Give the login of a cookie, unless it has ended."""
    return service.store.logins.get(digest_of(cookie), time.time()) if cookie else None


def end(service: Service, cookie: str) -> None:
    """Sign someone out."""
    service.store.logins.remove(digest_of(cookie))
