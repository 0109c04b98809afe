"""A scratch installation, used through its commands and its API as an owner would."""

import http.client
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import psutil
import tomli_w


class Installation:
    def __init__(self, root: Path, settings: dict[str, Any]) -> None:
        self.root, self.inbox, self._port = root, root / "inbox", 0
        self.inbox.mkdir()
        base = {"archive": "archive", "state": "state", "web": {"port": 0}, "ocr": {"server": "none"}}
        base["inbox"] = [{"path": "inbox", "settle_seconds": 0.2}]
        (root / "config.toml").write_text(tomli_w.dumps(base | settings))
        self.command = [sys.executable, "-P", "-m", "scanward.dashboard.cli", "--config", str(root / "config.toml")]

    def read(self, files: list[Path], *options: str) -> list[dict[str, Any]]:
        result = subprocess.run([*self.command, "read", "--json", *options, *files], stdout=subprocess.PIPE)
        return [json.loads(line) for line in result.stdout.splitlines()]

    @contextmanager
    def daemon(self) -> Iterator[psutil.Process]:
        with (self.root / "log").open("w") as log, psutil.Popen([*self.command, "run"], stderr=log) as process:
            try:
                found = until(lambda: re.search(r"view is at http://.*:(\d+)/", (self.root / "log").read_text()))
                self._port = int(found[1])
                yield process
            finally:
                process.terminate()

    def request(self, path: str, method: str = "GET", body: bytes | None = None) -> bytes:
        connection = http.client.HTTPConnection("127.0.0.1", self._port)
        connection.request(method, path, body)
        response = connection.getresponse()
        assert response.status in (200, 201), path
        return response.read()

    def status(self) -> dict[str, Any]:
        return self.json("status")

    def json(self, path: str, method: str = "GET", **body: Any) -> dict[str, Any]:
        return json.loads(self.request(f"/api/v1/{path}", method, json.dumps(body).encode() if body else None))

    def upload(self, name: str, content: bytes) -> int:
        return json.loads(self.request(f"/api/v1/documents?name={quote(name)}", "POST", content))["id"]

    def milliseconds(self, path: str) -> float:
        started = time.perf_counter()
        self.request(path)
        return 1000 * (time.perf_counter() - started)


@contextmanager
def scratch_installation(**settings: Any) -> Iterator[Installation]:
    with tempfile.TemporaryDirectory() as folder:
        yield Installation(Path(folder), settings)


def until(condition: Callable[[], Any], pause: float = 0.2) -> Any:
    while not (result := condition()):
        time.sleep(pause)
    return result


def percentile_95(values: list[float]) -> float:
    return sorted(values)[int(0.95 * len(values))]
