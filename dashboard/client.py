"""The daemon's API, over its Unix socket."""

import json
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from typing import IO, Any

import aiohttp

from scanward.daemon.basics.text import display_name, printable
from scanward.daemon.export.answers import Status
from scanward.daemon.export.document_answers import Document
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.errors import BadValue, Forbidden, NotFound, ScanwardError, Stale, UsageError

SOCKET = "scanward.sock"
_CHUNK = 1 << 18
# An event is one line, and the first of the log holds all that was kept.
_LONGEST_EVENT = 2**24
# A daemon that sends nothing for this long counts as down.
_SILENCE_SECONDS = 300
_ERRORS: dict[int, type[ScanwardError]] = {400: UsageError, 403: Forbidden, 404: NotFound, 409: Stale}


class DaemonDown(ScanwardError):
    """Nothing answers on the socket."""


@contextmanager
def socket_path(state: Path) -> Iterator[str]:
    """A path to the socket through its open folder, since a socket's path may be only 107 bytes long."""
    folder = os.open(state, os.O_PATH | os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{folder}/{SOCKET}"
    finally:
        os.close(folder)


def query_of(parameters: dict[str, Any]) -> list[tuple[str, str]]:
    """A parameter that is a list is repeated, and one that is empty or 0 is left out."""
    lists = {key: value if isinstance(value, list) else [value] for key, value in parameters.items()}
    return [(key, printable(str(value))) for key, values in lists.items() for value in values if value]


def _error_of(status: int, answer: Json) -> ScanwardError:
    if "field" in answer:
        return BadValue(answer["field"], answer["error"])
    return _ERRORS.get(status, ScanwardError)(answer["error"])


class Client:
    """Paths are below /api/v1. A refusal is raised as the error that it was in the daemon."""

    def __init__(self, state: Path) -> None:
        self._state = state

    async def get(self, path: str, **parameters: Any) -> Json:
        """GET some JSON."""
        answer: Json = json.loads(await self.read(path, **parameters))
        return answer

    async def status(self) -> Status:
        """GET how the daemon and the queue stand."""
        answer: Status = json.loads(await self.read("status"))
        return answer

    async def document(self, id: int, *, with_pages: bool = False) -> Document:
        """GET a document."""
        answer: Document = json.loads(await self.read(f"documents/{id}", pages="" if with_pages else "none"))
        return answer

    async def read(self, path: str, **parameters: Any) -> bytes:
        """GET some bytes."""
        async with self._request("GET", path, params=query_of(parameters)) as response:
            return await response.read()

    async def download(self, path: str, file: IO[bytes], **parameters: Any) -> None:
        """GET into a file, a piece at a time."""
        async with self._request("GET", path, params=query_of(parameters)) as response:
            async for chunk in response.content.iter_chunked(_CHUNK):
                file.write(chunk)

    async def send(self, path: str, method: str = "POST", **body: Any) -> Json:
        """Send the keywords as a JSON body, and return the answer."""
        async with self._request(method, path, json=body) as response:
            answer: Json = await response.json()
            return answer

    async def upload(self, paths: list[Path], labels: list[str], *, join: bool, owner: str | None = None) -> Json:
        """Send files in one request."""
        with ExitStack() as files:
            form = aiohttp.FormData(quote_fields=False)
            for path in paths:
                form.add_field("file", files.enter_context(path.open("rb")), filename=display_name(path.name))
            parameters = query_of({"label": labels, "join": int(join), "owner": owner})
            async with self._request("POST", "documents", data=form, params=parameters) as response:
                answer: Json = await response.json()
                return answer

    async def import_files(self, files: list[IO[bytes]], about: Json) -> Json:
        """Send a document of another program's archive."""

        async def chunks(file: IO[bytes]) -> AsyncIterator[bytes]:
            while chunk := file.read(_CHUNK):
                yield chunk

        form = aiohttp.FormData({"about": json.dumps(about)})
        for file in files:
            form.add_field("file", chunks(file), filename="file")
        async with self._request("POST", "imports", data=form) as response:
            answer: Json = await response.json()
            return answer

    async def events(self) -> AsyncIterator[tuple[str, Any]]:
        """Each event's kind and data, as it comes. Ends only with `DaemonDown`."""
        async with self._request("GET", "events", params={"logs": "1"}, read_bufsize=_LONGEST_EVENT) as response:
            kind = ""
            async for line in response.content:
                name, _, value = line.decode().partition(": ")
                if name == "event":
                    kind = value.strip()
                elif name == "data":
                    yield kind, json.loads(value)
        raise DaemonDown("the daemon has stopped.")

    @asynccontextmanager
    async def _request(self, method: str, path: str, **options: Any) -> AsyncIterator[aiohttp.ClientResponse]:
        try:
            with socket_path(self._state) as socket:
                connector = aiohttp.UnixConnector(socket)
                timeout = aiohttp.ClientTimeout(sock_read=_SILENCE_SECONDS)
                async with (
                    aiohttp.ClientSession(connector=connector, timeout=timeout) as session,
                    session.request(method, f"http://localhost/api/v1/{path}", **options) as response,
                ):
                    if not response.ok:
                        raise _error_of(response.status, await response.json())
                    yield response
        except TimeoutError as error:
            raise ScanwardError("the daemon is busy and did not answer in time. See `scanward status`.") from error
        except (OSError, aiohttp.ClientError) as error:
            if isinstance(getattr(error, "os_error", error), PermissionError):
                raise ScanwardError(
                    f"you may not use {self._state / SOCKET}. Join its group and log in again."
                ) from error
            raise DaemonDown("the daemon is not running. Start it with `scanward run` or systemctl.") from error
