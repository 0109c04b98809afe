"""Who may use the web address."""

import asyncio
import base64
import ipaddress
import os
import re
import socket
import time
from contextlib import suppress
from urllib.parse import urlencode, urlsplit
from weakref import WeakSet

from aiohttp import web
from aiohttp.typedefs import Handler

from scanward.daemon.config.loading import is_loopback
from scanward.daemon.service import logins
from scanward.daemon.service.core import Service
from scanward.dashboard.api.credentials import Credentials, Identity
from scanward.dashboard.api.request import IDENTITY
from scanward.dashboard.web import sharing, views
from scanward.dashboard.web.peer import user_of

_COOKIE = "scanward"
_SESSION_SECONDS = 30 * 86400
_SET_A_PASSWORD = "To let others in, run `scanward user add NAME`, or `scanward password` for one password."
_OPEN = re.compile(r"/(?:healthz|login|logout|api/token/|(?:static|share|calendar)/.*)")


def _hostname(address: str) -> str:
    with suppress(ValueError):
        return urlsplit(address).hostname or ""
    return ""


def _own_path(asked: str) -> str:
    """Where to go after signing in. It is never another site."""
    return asked if re.fullmatch(r"/(?![/\\])[!-~]*", asked) else "/"


class Guard:
    """Checks every request, and signs people in and out."""

    def __init__(self, service: Service, credentials: Credentials) -> None:
        config = service.config
        self.routes = [web.get("/login", self._show_login), web.post("/login", self._log_in)]
        self.routes += [web.post("/logout", self._log_out), web.get("/logout", self._to_front_page)]
        self._settings, self._credentials = config.web, credentials
        self._proxies = {_hostname(f"//{name}") for name in config.web.allowed_hosts} - {""}
        self._service = service
        self._under_way: dict[str, list[asyncio.Transport]] = {}
        self._own_connections: WeakSet[asyncio.Transport] = WeakSet()

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Refuse a foreign host name, a write from another site, and whoever is not signed in."""
        if not self._is_own_name(_hostname(f"//{request.host}")):
            raise web.HTTPForbidden(text="this host name is not allowed. See `allowed_hosts` under [web].")
        if request.method not in ("GET", "HEAD") and self._is_cross_site(request):
            raise web.HTTPForbidden(text="another site may not change anything here.")
        if self._is_open(request):
            return await handler(request)
        key = request.cookies.get(_COOKIE, "")
        login = logins.find(self._service, key)
        if login and self._credentials.is_current(Identity(login.user, login.proof)):
            request[IDENTITY], request[views.HAS_SESSION] = Identity(login.user, login.proof), True
            return await self._within(key, login.end, request, handler)
        if identity := await self._in_header(request) or await self._own_user(request):
            request[IDENTITY] = identity
            return await handler(request)
        if not self._credentials.exist:
            raise web.HTTPUnauthorized(text=f"only the user that Scanward runs as may use this. {_SET_A_PASSWORD}")
        if (request.method, request.path) == ("POST", sharing.PATH):
            request[sharing.IS_ANONYMOUS] = True
            return await handler(request)
        if views.is_for_a_person(request):
            can_return = request.method == "GET" and request.path_qs != "/"
            raise web.HTTPSeeOther(f"/login?{urlencode({'next': request.raw_path})}" if can_return else "/login")
        advice = f" {_SET_A_PASSWORD}" if self._credentials.admit_own_user else ""
        raise web.HTTPUnauthorized(text=f"log in, or send the API token as `Authorization: Bearer TOKEN`.{advice}")

    async def _within(self, session: str, end: float, request: web.Request, handler: Handler) -> web.StreamResponse:
        """A download or an event stream ends with its session."""
        if request.transport is None or request.method != "GET":
            return await handler(request)
        transports, transport = self._under_way.setdefault(session, []), request.transport
        transports.append(transport)
        expiry = asyncio.get_running_loop().call_later(end - time.time(), transport.close)
        try:
            return await handler(request)
        finally:
            expiry.cancel()
            transports.remove(transport)

    def _is_open(self, request: web.Request) -> bool:
        """The metrics hold only counts, so a Prometheus on this machine needs no token where nothing else does."""
        is_metrics = request.path == "/metrics" and self._credentials.admit_own_user
        is_an_apps_probe = request.path == "/api/" and "Authorization" not in request.headers
        return is_metrics or is_an_apps_probe or bool(_OPEN.fullmatch(request.path))

    async def _in_header(self, request: web.Request) -> Identity | None:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() in ("bearer", "token"):
            return self._credentials.of_token(given.strip())
        # A proxy may send on a password of its own.
        if scheme.lower() == "basic" and self._credentials.exist and not views.is_for_a_person(request):
            with suppress(ValueError):
                name, _, password = base64.b64decode(given).decode().partition(":")
                return await self._credentials.of_password(name, password, request.remote)
        return None

    async def _own_user(self, request: web.Request) -> Identity | None:
        """Let in the daemon's own user on this machine, while there is no password."""
        connection = request.transport
        peer, own = request.get_extra_info("peername"), request.get_extra_info("sockname")
        if not (self._credentials.admit_own_user and connection and peer):
            return None
        # The kernel lists all of the machine's connections for this, so it is asked only once for each.
        if connection not in self._own_connections and await asyncio.to_thread(user_of, peer, own) == os.geteuid():
            self._own_connections.add(connection)
        return Identity(None) if connection in self._own_connections else None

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
        site = request.headers.get("Sec-Fetch-Site")
        if site not in (None, "same-origin"):
            return site != "none"  # which is the user's own doing, such as sharing a photo
        origin = request.headers.get("Origin")
        return bool(origin and origin.partition("://")[2] != request.host and _hostname(origin) not in self._proxies)

    async def _show_login(self, request: web.Request, status: int = 200, message: str | None = None) -> web.Response:
        return views.render(request, "login.html", status, message=message, has_accounts=self._credentials.has_accounts)

    async def _to_front_page(self, _: web.Request) -> web.Response:
        raise web.HTTPSeeOther("/")

    async def _log_out(self, request: web.Request) -> web.Response:
        session = request.cookies.get(_COOKIE, "")
        logins.end(self._service, session)
        for transport in self._under_way.pop(session, []):
            transport.abort()
        response = web.Response(status=303, headers={"Location": "/login"})
        response.del_cookie(_COOKIE)
        return response

    async def _log_in(self, request: web.Request) -> web.Response:
        form = await request.post()
        name, password = str(form.get("username", "")), str(form.get("password", ""))
        try:
            identity = await self._credentials.of_password(name, password, request.remote)
        except web.HTTPTooManyRequests as error:
            return await self._show_login(request, error.status, error.text)
        if identity is None:
            return await self._show_login(request, 401, "That is not the password.")
        return self._start_session(request, identity)

    def _start_session(self, request: web.Request, identity: Identity) -> web.Response:
        session = logins.start(self._service, *identity, _SESSION_SECONDS)
        response = web.Response(status=303, headers={"Location": _own_path(request.query.get("next", ""))})
        is_https = request.headers.get("Origin", "").startswith("https:")
        response.set_cookie(_COOKIE, session, max_age=_SESSION_SECONDS, httponly=True, samesite="Lax", secure=is_https)
        return response
