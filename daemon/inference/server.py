"""A model server that someone else runs."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

import aiohttp

from scanward.daemon.basics.text import letters_only, one_line
from scanward.daemon.config.dialects import DIALECTS
from scanward.daemon.config.profiles import Profile, built_in
from scanward.daemon.config.settings import Server
from scanward.daemon.inference.client import Answer, Client, Patience, Request, Watcher, request_body
from scanward.daemon.inference.memory import Plan
from scanward.daemon.model.errors import ServerDied, ServerFault, Unavailable

# With less context than this, a page's image has to be made smaller.
_CONTEXT_FOR_A_PAGE = 8192
# The first few tokens say little about a server's pace.
_TOKENS_BEFORE_TIMING = 4
_MODELS_LISTED = 20


class ModelServer:
    """One model on one server. `state` and `notes` are what the screens show of it."""

    is_managed = False

    def __init__(
        self, settings: Server, profile: Profile, session: aiohttp.ClientSession, on_change: Callable[[], None]
    ) -> None:
        self.settings = settings
        self.profile = profile
        self.dialect = DIALECTS[settings.server]
        self.state = "idle"
        self.progress: float | None = None
        self.notes: dict[str, str] = {}
        self.plan: Plan | None = None
        self.slots = settings.concurrency or 1
        self.tokens_a_second = 0.0
        self._session = session
        self._on_change = on_change
        self._client: Client | None = None
        self._model = ""
        self._served_context: int | None = None

    @property
    def name(self) -> str:
        return ":".join(filter(None, (self.profile.name, self.settings.quantization)))

    @property
    def context(self) -> int:
        """How many tokens one request may take."""
        if self.plan:
            return self.plan.context
        return min(self._served_context or self.dialect.default_context or self.profile.context, self.profile.context)

    @property
    def memory_bytes(self) -> int | None:
        """The memory that the server holds, where Scanward can see that."""
        return None

    def is_working(self) -> bool:
        """Whether a server that sends nothing can be seen to compute."""
        return False

    async def prepare(self) -> None:
        """Do what must come before the server can be given its share of memory."""

    async def stop(self) -> None:
        """Let go of the server."""
        self._client = None

    async def ready(self) -> Client:
        """A client for the server, once it answers."""
        if self._client is None:
            client = Client(
                self._session, self.settings.url or str(self.dialect.default_url), self.dialect, self._key()
            )
            try:
                self._model = await self._model_name(client)
                if self.dialect.reports_slots and not self.settings.concurrency:
                    self.slots = await client.slots() or 1
                await self._learn_context(client)
            except Unavailable:
                self._set_state("unreachable")
                raise
            self._client = client
            self._set_state("ready")
        return self._client

    async def ask(self, request: Request, watch: Watcher) -> Answer:
        """Send one request. A fault that turns out to be the server's death is raised as that."""
        client = await self.ready()
        patience = Patience(self.settings.first_token_seconds, self.settings.stall_seconds, self.is_working)
        first, tokens = 0.0, 0

        def count(text: str) -> bool:
            nonlocal first, tokens
            first = first or time.monotonic()
            tokens += 1
            if tokens > _TOKENS_BEFORE_TIMING:
                self.tokens_a_second = (tokens - 1) / max(time.monotonic() - first, 1e-3)
            return watch(text)

        body = request_body(request, self.profile, self.settings.server, self._model)
        try:
            answer = await client.complete(body, patience, count)
        except Unavailable as error:
            is_dead = isinstance(error, ServerDied) or not await client.is_healthy()
            if self._client is client and (is_dead or not self.is_managed):
                await self.stop()
                self._set_state("unreachable")
            if is_dead and isinstance(error, ServerFault):
                raise ServerDied(str(error)) from error
            raise
        if self.dialect.default_context:  # such a server knows the real one only while the model is loaded
            with suppress(Unavailable):
                await self._learn_context(client)
        return answer

    async def _learn_context(self, client: Client) -> None:
        self._served_context = await client.context(self._model) or self._served_context
        self.notes.pop("context", None)
        if self.profile.sees and self._served_context and self._served_context < _CONTEXT_FOR_A_PAGE:
            self.notes["context"] = (
                f"The server gives {self.name} only {self._served_context} tokens, so pages are shown smaller. "
                + self.dialect.how_to_enlarge
            )

    def _set_state(self, state: str, progress: float | None = None) -> None:
        if (state, progress) != (self.state, self.progress):
            self.state, self.progress = state, progress
            self._on_change()

    def _key(self) -> str | None:
        if file := self.settings.api_key_file:
            try:
                return file.read_text(encoding="utf-8-sig").strip()
            except OSError as error:
                raise Unavailable(f"cannot read `api_key_file` {file}: {error.strerror}") from error
        if (variable := self.settings.api_key_env) and variable not in os.environ:
            raise Unavailable("the variable that `api_key_env` names is not set.")
        return os.environ[variable].strip() if variable else None

    async def _model_name(self, client: Client) -> str:
        listed = await client.models()
        if self.settings.served_name:
            return self.settings.served_name
        if self.dialect.lists_cache:
            return str(self.settings.weights or self.profile.sources.get("safetensors", self.profile.name))
        if len(listed) == 1 and (other := _other_profile(listed[0], self.profile)):
            served = one_line(listed[0])
            self.notes["model"] = f'The server has {served}, not {self.profile.name}. Set `model = "{other}"`.'
        if len(listed) <= 1:
            return next(iter(listed), self.profile.name)
        known = [name.lower() for name in (self.profile.name, *self.profile.sources.values())]
        matching = [name for name in listed if any(each in name.lower() for each in known)]
        if len(matching) == 1:
            return matching[0]
        names = ", ".join(listed[:_MODELS_LISTED])
        raise Unavailable(f"the server has several models. Set `served_name` to one of: {names}")


def _other_profile(served: str, profile: Profile) -> str | None:
    """The profile that a served model is plainly named after, if that is not this one."""
    named = [name for name in built_in() if letters_only(name) in letters_only(served)]
    return None if profile.name in named or not profile.sources else next(iter(named), None)
