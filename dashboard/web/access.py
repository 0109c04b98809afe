"""Who may use the web address."""

import asyncio
import hmac
import ipaddress
import os
import re
import secrets
import socket
import time
from collections import deque
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler
from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from scanward.daemon.config.loading import api_token, is_loopback
from scanward.daemon.config.settings import Config
from scanward.daemon.system.password import stored_hash
from scanward.dashboard.web import views
from scanward.dashboard.web.peer import user_of

_COOKIE = "scanward"
_SESSION_SECONDS = 30 * 86400
_SET_A_PASSWORD = "To let others in, run `scanward password`, and put its line under [web] in the config."
_FAILURES_A_MINUTE_FROM_ONE, _FAILURES_A_MINUTE = 5, 30


def _hostname(address: str) -> str:
    with suppress(ValueError):
        return urlsplit(address).hostname or ""
    return ""


def _own_path(asked: str) -> str:
    """Where to go after signing in. It is never another site."""
    return asked if re.fullmatch(r"/(?![/\\])[!-~]*", asked) else "/"


class _Failure(NamedTuple):
    when: float
    address: str | None


class Guard:
    """Checks every request, and signs people in and out."""

    def __init__(self, config: Config) -> None:
        self.routes = [web.get("/login", self._show_login), web.post("/login", self._log_in)]
        self.routes += [web.post("/logout", self._log_out), web.get("/logout", self._to_front_page)]
        self._settings = settings = config.web
        self._token = api_token(settings)
        self._is_for_own_user = not (self._token or settings.password_hash)
        self._password_hash = settings.password_hash or (stored_hash(config) if self._is_for_own_user else None)
        self._proxies = {_hostname(f"//{name}") for name in settings.allowed_hosts} - {""}
        self._sessions: dict[str, float] = {}
        self._under_way: dict[str, list[asyncio.Transport]] = {}
        self._failures: deque[_Failure] = deque()
        self._hashing = asyncio.Lock()

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Refuse a foreign host name, a write from another site, and whoever is not signed in."""
        if not self._is_own_name(_hostname(f"//{request.host}")):
            raise web.HTTPForbidden(text="this host name is not allowed. See `allowed_hosts` under [web].")
        if request.method not in ("GET", "HEAD") and self._is_cross_site(request):
            raise web.HTTPForbidden(text="another site may not change anything here.")
        session = request.cookies.get(_COOKIE, "")
        if self._sessions.get(session, 0) > time.time():
            request[views.HAS_SESSION] = True
            return await self._within(session, request, handler)
        if self._is_open(request.path) or self._has_token(request) or await self._is_own_user(request):
            return await handler(request)
        if not (self._token or self._password_hash):
            raise web.HTTPUnauthorized(text=f"only the user that Scanward runs as may use this. {_SET_A_PASSWORD}")
        if views.is_for_a_person(request):
            can_return = request.method == "GET" and request.path_qs != "/"
            raise web.HTTPSeeOther(f"/login?{urlencode({'next': request.raw_path})}" if can_return else "/login")
        advice = f" {_SET_A_PASSWORD}" if self._is_for_own_user else ""
        raise web.HTTPUnauthorized(text=f"log in, or send the API token as `Authorization: Bearer TOKEN`.{advice}")

    async def _within(self, session: str, request: web.Request, handler: Handler) -> web.StreamResponse:
        """A download or an event stream ends with its session."""
        if request.transport is None or request.method != "GET":
            return await handler(request)
        transports, transport = self._under_way.setdefault(session, []), request.transport
        transports.append(transport)
        expiry = asyncio.get_running_loop().call_later(self._sessions[session] - time.time(), transport.close)
        try:
            return await handler(request)
        finally:
            expiry.cancel()
            transports.remove(transport)

    def _is_open(self, path: str) -> bool:
        """The metrics hold only counts, so a Prometheus on this machine needs no token where nothing else does."""
        is_metrics = path == "/metrics" and self._is_for_own_user
        return is_metrics or path in ("/healthz", "/login", "/logout") or path.startswith("/static/")

    async def _is_own_user(self, request: web.Request) -> bool:
        peer, own = request.get_extra_info("peername"), request.get_extra_info("sockname")
        return bool(self._is_for_own_user and peer) and await asyncio.to_thread(user_of, peer, own) == os.geteuid()

    def _is_own_name(self, name: str) -> bool:
        """A name that someone else controls could be pointed here, to read the archive from their page."""
        if is_loopback(name) or name in self._proxies:
            return True
        if is_loopback(self._settings.host):
            return False
        with suppress(ValueError):
            return bool(ipaddress.ip_address(name))
        machine = socket.gethostname().lower()
        return name in (self._settings.host.lower(), machine, f"{machine}.local")

    def _is_cross_site(self, request: web.Request) -> bool:
        if request.headers.get("Sec-Fetch-Site") not in (None, "same-origin", "none"):
            return True
        origin = request.headers.get("Origin")
        return bool(origin and origin.partition("://")[2] != request.host and _hostname(origin) not in self._proxies)

    def _has_token(self, request: web.Request) -> bool:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        return scheme.lower() == "bearer" and self._is_token(given.strip())

    def _is_token(self, given: str) -> bool:
        return self._token is not None and hmac.compare_digest(given.encode(errors="replace"), self._token)

    def _is_password(self, given: str) -> bool:
        with suppress(VerificationError, InvalidHashError):
            return PasswordHasher().verify(self._password_hash or "", given.encode(errors="replace"))
        return False

    async def _show_login(self, request: web.Request) -> web.Response:
        return views.render(request, "login.html")

    async def _to_front_page(self, _: web.Request) -> web.Response:
        raise web.HTTPSeeOther("/")

    async def _log_out(self, request: web.Request) -> web.Response:
        session = request.cookies.get(_COOKIE, "")
        self._sessions.pop(session, None)
        for transport in self._under_way.pop(session, []):
            transport.abort()
        response = web.Response(status=303, headers={"Location": "/login"})
        response.del_cookie(_COOKIE)
        return response

    async def _log_in(self, request: web.Request) -> web.Response:
        given = str((await request.post()).get("password", ""))
        if self._has_failed_too_often(request.remote):
            return views.render(request, "login.html", status=429, message="Too many attempts. Wait a minute.")
        # It counts as failed until it succeeds, so that attempts made at once cannot pass the limit.
        attempt = _Failure(time.monotonic(), request.remote)
        self._failures.append(attempt)
        async with self._hashing:
            if not (self._is_token(given) or await asyncio.to_thread(self._is_password, given)):
                return views.render(request, "login.html", status=401, message="That is not the password.")
        with suppress(ValueError):
            self._failures.remove(attempt)
        return self._start_session(request)

    def _has_failed_too_often(self, address: str | None) -> bool:
        while self._failures and self._failures[0].when < time.monotonic() - 60:
            self._failures.popleft()
        own = sum(failure.address == address for failure in self._failures)
        return own >= _FAILURES_A_MINUTE_FROM_ONE or len(self._failures) >= _FAILURES_A_MINUTE

    def _start_session(self, request: web.Request) -> web.Response:
        self._sessions = {key: end for key, end in self._sessions.items() if end > time.time()}
        session = secrets.token_urlsafe()
        self._sessions[session] = time.time() + _SESSION_SECONDS
        response = web.Response(status=303, headers={"Location": _own_path(request.query.get("next", ""))})
        is_https = request.headers.get("Origin", "").startswith("https:")
        response.set_cookie(_COOKIE, session, max_age=_SESSION_SECONDS, httponly=True, samesite="Lax", secure=is_https)
        return response
