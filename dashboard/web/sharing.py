"""What a phone's share sheet sends. It becomes its user's own, and waits a while for one who has yet to sign in."""

import asyncio
import mimetypes
import secrets
from contextlib import AsyncExitStack
from pathlib import Path
from typing import NamedTuple

from aiohttp import web

from scanward.daemon.intake.accept import Drop
from scanward.daemon.model.errors import BadFile, NotFound
from scanward.dashboard.api.request import service_of
from scanward.dashboard.api.uploads import one_document, received, take

PATH = "/shared"
# The key of a request that the guard has let through though nobody is signed in.
IS_ANONYMOUS = web.RequestKey("is_anonymous", bool)

_COOKIE = "scanward-shared"
_SECONDS_HELD = 900
# Anyone who reaches the web address can have files held, so their number is small.
_MOST_HELD = 3

Files = list[tuple[str, Path]]


class _Held(NamedTuple):
    files: Files
    scratches: AsyncExitStack


class Sharing:
    """Takes shared files, and holds those whose sender has yet to sign in."""

    def __init__(self) -> None:
        self.routes = [web.post(PATH, self._receive), web.get(PATH, self._take_held)]
        self._held: dict[str, _Held] = {}
        self._timers: set[asyncio.Task[None]] = set()

    async def _receive(self, request: web.Request) -> web.StreamResponse:
        if request.get(IS_ANONYMOUS):
            return await self._hold(request)
        async with received(request) as form:
            return await _take(request, form.files)

    async def _hold(self, request: web.Request) -> web.StreamResponse:
        if len(self._timers) >= _MOST_HELD:
            raise web.HTTPTooManyRequests(text="This file was not taken. Sign in, and share it again.")
        key, scratches = secrets.token_urlsafe(), AsyncExitStack()
        timer = asyncio.create_task(self._let_go_later(key), name=key)
        self._timers.add(timer)
        timer.add_done_callback(self._timers.discard)
        try:
            form = await scratches.enter_async_context(received(request))
            self._held[key] = _Held(form.files, scratches)
        except BaseException:
            timer.cancel()
            raise
        response = web.Response(status=303, headers={"Location": f"/login?next={PATH}"})
        response.set_cookie(_COOKIE, key, max_age=_SECONDS_HELD, path=PATH, httponly=True, samesite="Lax")
        return response

    async def _let_go_later(self, key: str) -> None:
        await asyncio.sleep(_SECONDS_HELD)
        if held := self._held.pop(key, None):
            await held.scratches.aclose()

    async def _take_held(self, request: web.Request) -> web.StreamResponse:
        key = request.cookies.get(_COOKIE, "")
        held = self._held.pop(key, None)
        if held is None:
            raise NotFound("the shared file is no longer here. Share it again, now that you are signed in.")
        for timer in self._timers:
            if timer.get_name() == key:
                timer.cancel()
        async with held.scratches:
            return await _take(request, held.files)


async def _take(request: web.Request, files: Files) -> web.StreamResponse:
    """Store some shared files, and redirect to their document. Several photos are one document."""
    service = service_of(request)
    gather = one_document() if len(files) > 1 and all(_is_a_photo(name) for name, _ in files) else None
    documents, problems = await take(service, files, Drop("", gather=gather, user=service.user))
    if problems:
        raise BadFile(" ".join(problems))
    is_one = bool(documents) and (gather or len(documents) == 1)
    return web.Response(status=303, headers={"Location": f"/documents/{documents[0]['id']}" if is_one else "/"})


def _is_a_photo(name: str) -> bool:
    return (mimetypes.guess_type(name)[0] or "").startswith("image/")
