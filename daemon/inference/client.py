"""A streaming client for OpenAI-style chat servers. Its time-outs measure lack of progress."""

import asyncio
import base64
import json
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import aiohttp

from scanward.daemon.basics.text import one_line
from scanward.daemon.config.dialects import DIALECTS, Dialect
from scanward.daemon.config.profiles import Profile
from scanward.daemon.inference.faults import Garbled, counts_max_tokens, error_for
from scanward.daemon.model.errors import RequestRefused, ServerDied, ServerFault, Unavailable

_PROBE_TIMEOUT = aiohttp.ClientTimeout(total=10)
_STREAM_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=10)
_MAX_ANSWER_CHARACTERS = 200_000
# A server that computes for this many times `first_token_seconds` without a token is caught in a loop.
_MOST_WAITS = 6
_MAX_BODY_BYTES = 1 << 20
_MAX_MESSAGE_CHARACTERS = 300


@dataclass(frozen=True)
class Request:
    """What to ask, whatever the server."""

    prompt: str
    temperature: float
    seed: int
    max_tokens: int
    image: bytes | None = None
    schema: dict[str, Any] | None = None


@dataclass(frozen=True)
class Answer:
    """What came back. `finish` is the server's reason for ending, or `loop` if it was cut off as one."""

    text: str
    finish: str
    seconds: float


@dataclass(frozen=True)
class Patience:
    """How long a server may show no progress, before its first token and after.

    While it takes in an image it sends nothing, which on a slow CPU is long. So it is waited for while it `is_working`.
    """

    first_token_seconds: float
    stall_seconds: float
    is_working: Callable[[], bool] = lambda: False


# Called with the text so far after each token. Returning True cancels the request as a loop.
Watcher = Callable[[str], bool]


def request_body(request: Request, profile: Profile, server: str, model: str) -> dict[str, Any]:
    """A request in the words of one kind of server."""
    dialect = DIALECTS[server]
    content: Any = request.prompt
    if request.image is not None:
        url = "data:image/jpeg;base64," + base64.b64encode(request.image).decode()
        content = [{"type": "image_url", "image_url": {"url": url}}]
        if request.prompt:
            content.insert(0 if profile.prompt_first else 1, {"type": "text", "text": request.prompt})
    messages = [] if profile.system is None else [{"role": "system", "content": profile.system}]
    wishes: dict[str, Any] = {str(name): value for name, value in profile.sampling.items()}
    wishes |= {"temperature": request.temperature, "seed": request.seed, "max_tokens": request.max_tokens}
    if request.temperature == 0:
        wishes["top_k"] = 1
    if profile.special_tokens:
        wishes["skip_special_tokens"] = False
    if request.schema:
        wishes["response_format"] = {"type": "json_schema", "json_schema": {"name": "answer", "schema": request.schema}}
    return {
        "model": model,
        "messages": [*messages, {"role": "user", "content": content}],
        "stream": True,
        **dialect.always,
        **profile.request_fields.get(server, {}),
        **(dialect.no_thinking if profile.thinks else {}),
        **{dialect.fields[name]: value for name, value in wishes.items() if name in dialect.fields},
    }


@dataclass
class _Stream:
    """What has come so far, and how much of the prompt the server has `taken_in`."""

    text: str = ""
    thought: str = ""
    taken_in: object = None

    @property
    def answer(self) -> str:
        """Some servers put the whole answer where a model's thoughts belong."""
        return self.text if self.text.strip() else self.thought or self.text

    def take(self, event: dict[str, Any]) -> bool:
        """Returns whether an event brings the answer nearer."""
        delta = _as_object(_first_object(event.get("choices")).get("delta"))
        token, thought = (
            _text_of(delta.get("content")),
            _text_of(delta.get("reasoning_content") or delta.get("reasoning")),
        )
        progress = _as_object(event.get("prompt_progress")).get("processed", self.taken_in)
        is_nearer = bool(token or (not self.text and (thought or progress != self.taken_in)))
        self.text, self.thought, self.taken_in = self.text + token, self.thought + thought, progress
        return is_nearer


async def _wait_while_it_works(stream: _Stream, deadline: asyncio.Timeout, patience: Patience) -> None:
    patience.is_working()
    for _ in range(2 * _MOST_WAITS):
        await asyncio.sleep(patience.first_token_seconds / 2)
        if not (stream.answer or deadline.expired()) and patience.is_working():
            deadline.reschedule(asyncio.get_running_loop().time() + patience.first_token_seconds)


@dataclass
class Client:
    """One server's address, and how it is spoken to."""

    session: aiohttp.ClientSession
    url: str
    dialect: Dialect
    key: str | None = field(default=None, repr=False)

    @property
    def _root(self) -> str:
        return self.url.removesuffix("/v1")

    @property
    def _headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    async def _get(self, url: str) -> tuple[int, str]:
        try:
            async with self.session.get(url, headers=self._headers, timeout=_PROBE_TIMEOUT) as response:
                return response.status, await _start_of(response)
        except (aiohttp.ClientError, TimeoutError) as error:
            raise self._unreachable() from error

    def _unreachable(self) -> Unavailable:
        return Unavailable(f"the model server at {self.url} does not answer")

    async def is_healthy(self) -> bool:
        """Whether the server is there and has loaded its model."""
        url = self._root + self.dialect.health if self.dialect.health else f"{self.url}/models"
        try:
            status, _ = await self._get(url)
        except Unavailable:
            return False
        return status < 500

    async def models(self) -> list[str]:
        """The names of the models that the server lists."""
        status, body = await self._get(f"{self.url}/models")
        if status == 404:
            return []
        if status != 200:
            raise Unavailable(str(error_for(status, self._message(body))))
        entries = _object(body).get("data")
        return [str(each.get("id")) for each in entries if isinstance(each, dict)] if isinstance(entries, list) else []

    async def slots(self) -> int | None:
        """How many requests llama-server takes at once."""
        _, body = await self._get(f"{self._root}/props")
        count = _object(body).get("total_slots")
        return count if isinstance(count, int) and count > 0 else None

    async def context(self, model: str) -> int | None:
        """How many tokens the server allows one request, if it says."""
        _, body = await self._get(self._root + self.dialect.context_route)
        data = _object(body)
        listed = data.get("data") or data.get("models")
        entries = [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
        own = [each for each in entries if model in (each.get("id"), each.get("model"))]
        facts = own[0] if own else _as_object(data.get("default_generation_settings"))
        size = facts.get("max_model_len") or facts.get("context_length") or facts.get("n_ctx")
        return size if isinstance(size, int) and size > 0 else None

    async def complete(self, body: dict[str, Any], patience: Patience, watch: Watcher) -> Answer:
        """Send a request, and stream its answer past `watch`."""
        try:
            return await self._complete(body, patience, watch)
        except RequestRefused as error:
            if "max_tokens" not in body or not counts_max_tokens(error):
                raise
        return await self._complete({key: body[key] for key in body if key != "max_tokens"}, patience, watch)

    async def _complete(self, body: dict[str, Any], patience: Patience, watch: Watcher) -> Answer:
        started, stream, finish = time.monotonic(), _Stream(), "length"
        try:
            async with asyncio.timeout(patience.first_token_seconds) as deadline:
                waiting = asyncio.create_task(_wait_while_it_works(stream, deadline, patience))
                try:
                    finish = await self._post(body, stream, deadline, patience, watch)
                finally:
                    waiting.cancel()
        except Garbled:
            pass  # what came before is an answer that was cut off
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise self._unreachable() from error
        except TimeoutError as error:
            raise ServerDied("the model server stopped making progress") from error
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, ValueError) as error:
            raise ServerFault("the model server broke off its answer") from error
        return Answer(stream.answer, finish, time.monotonic() - started)

    async def _post(
        self, body: dict[str, Any], stream: _Stream, deadline: asyncio.Timeout, patience: Patience, watch: Watcher
    ) -> str:
        """Fills the stream, and returns why it ended."""
        url = f"{self.url}/chat/completions"
        async with self.session.post(url, json=body, headers=self._headers, timeout=_STREAM_TIMEOUT) as response:
            if response.status != 200:
                raise error_for(response.status, self._message(await _start_of(response)))
            with closing(response):  # closing the connection is what cancels the work on the server
                async for raw in response.content:
                    event = self._event(raw.decode(errors="replace"))
                    has_grown = stream.take(event)
                    if has_grown:
                        wait = patience.stall_seconds if stream.answer else patience.first_token_seconds
                        deadline.reschedule(asyncio.get_running_loop().time() + wait)
                    if finish := _first_object(event.get("choices")).get("finish_reason"):
                        return str(finish)
                    is_too_long = len(stream.text) + len(stream.thought) > _MAX_ANSWER_CHARACTERS
                    if is_too_long or (has_grown and stream.text and watch(stream.text)):
                        stream.thought = ""
                        return "loop"
                    await asyncio.sleep(0)  # a server that floods the stream must not keep the time-out from firing
        raise ServerFault("the model server broke off its answer")

    def _event(self, line: str) -> dict[str, Any]:
        """The data on one line of the stream. Raises the error that it reports, if it does."""
        name, _, data = line.partition(":")
        event = _object(data) if name in ("data", "error") else {}
        is_error = name == "error" or event.get("object") == "error"
        if problem := event.get("error") or (event if is_error else None):
            code = problem.get("code") if isinstance(problem, dict) else None
            raise error_for(code if isinstance(code, int) else 500, self._message(data))
        return event

    def _message(self, body: str) -> str:
        """Short, since an error can echo the whole image, and without the key."""
        data = _object(body)
        problem = data.get("error") or data.get("detail") or data or body
        if isinstance(problem, dict):
            problem = " ".join(
                str(problem[key]) for key in ("message", "type", "code") if isinstance(problem.get(key), str)
            )
        return one_line(str(problem).replace(self.key or "\0", "…"))[:_MAX_MESSAGE_CHARACTERS].rstrip(".")


async def _start_of(response: aiohttp.ClientResponse) -> str:
    """A body that is no stream, up to a size that no sound one reaches."""
    try:
        body = await response.content.readexactly(_MAX_BODY_BYTES)
    except asyncio.IncompleteReadError as short:
        body = short.partial
    return body.decode(errors="replace")


def _as_object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _first_object(values: object) -> dict[str, Any]:
    return _as_object(values[0]) if isinstance(values, list) and values else {}


def _text_of(content: object) -> str:
    """Some servers send a list of parts where others send a text."""
    if isinstance(content, list):
        return "".join(_text_of(part.get("text") if isinstance(part, dict) else part) for part in content)
    return content if isinstance(content, str) else ""


def _object(text: str) -> dict[str, Any]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return _as_object(data)
