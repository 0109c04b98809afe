"""A scratch installation: its folders and config, the real command, and the real daemon."""

import http.client
import json
import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from urllib.parse import quote

import psutil
import tomli_w
from support import in_process

from scanward.daemon.model.errors import ScanwardError
from scanward.daemon.system.state_lock import state_lock

COMMAND = [sys.executable, "-P", "-m", "scanward.dashboard.cli"]
PATIENCE_SECONDS = float(os.environ.get("SCANWARD_TEST_PATIENCE", 120))


def wait_for(condition, seconds=PATIENCE_SECONDS, explain=lambda: ""):
    start = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, f"waited {seconds} s in vain\n{explain()}"
        # Asking takes time from what is waited for, so a long wait asks less often.
        time.sleep(min(0.02 + waited / 10, 0.2))
    return result


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def public_part(stored):
    def public(data):
        return {key: value for key, value in data.items() if key != "record"}

    return public(stored) | {key: list(map(public, stored[key])) for key in ("pages", "set_aside") if key in stored}


class Home:
    """The daemon and the commands run in the test's process, unless it is `separate` or has another environment."""

    def __init__(self, root):
        self.root = root
        self.inbox, self.archive, self.state = root / "inbox", root / "archive", root / "state"
        self.config, self.log = root / "config.toml", root / "daemon.log"
        self.inbox.mkdir(parents=True, exist_ok=True)
        self.environment = os.environ | {"SCANWARD_CONFIG": str(self.config), "SCANWARD_DEBUG": "1"}
        self._usual_environment = dict(self.environment)
        self.process = self.port = self.token = None
        self._wants_processes = False
        self._connections = []
        self.expects_traceback = False
        self.settings = {
            "archive": "archive",
            "state": "state",
            "models": "models",
            "workers": 1,
            "inbox": [{"path": "inbox", "settle_seconds": 0.1}],
            "web": {"port": 0},
            "ocr": {"server": "none"},
            "shredding": {"own_backup": True},
        }
        self.configure()

    def configure(self, **sections):
        for key, value in sections.items():
            self.settings[key] = self.settings.get(key, {}) | value if isinstance(value, dict) else value
        self.config.write_text(tomli_w.dumps(self.settings))
        return self

    def separate(self):
        """For a test of which a process is the subject."""
        self._wants_processes = True
        return self

    def together(self):
        """End `separate`, for the part of a test that only looks at what a process has left."""
        self._wants_processes = False
        return self

    def set_variables(self, monkeypatch, **variables):
        """Set environment variables that are read when they are needed, so that no process of its own is started."""
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        self.environment |= variables
        self._usual_environment |= variables

    @property
    def _is_separate(self):
        return self._wants_processes or self.environment != self._usual_environment

    def attach(self, server, **keys):
        return self.configure(ocr={"server": "llama.cpp", "model": "generic", "url": server.url} | keys)

    def run(self, *arguments, status=0, **options):
        words = list(map(str, arguments))
        if self._is_separate or words[:1] == ["run"]:
            options |= {"env": self.environment, "cwd": self.root, "capture_output": True, "text": True}
            result = subprocess.run([*COMMAND, *words], **options)
        else:
            result = in_process.run_command(words, self.config, self.root, **options)
        assert result.returncode == status, result.stdout + result.stderr
        return result

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def read(self, files, *arguments, status=0):
        """`scanward read` over {name: content}, as {name: document}."""
        for name, content in files.items():
            (self.root / name).write_bytes(content)
        lines = self.run("read", "--json", *arguments, *files, status=status).stdout.splitlines()
        return {document["name"]: document for document in map(json.loads, lines)}

    def launch(self):
        self._close_connections()
        if not self._is_separate:
            self.process = in_process.Daemon(self.config, self.log)
            return
        with self.log.open("w") as log:
            self.process = subprocess.Popen([*COMMAND, "run"], env=self.environment, stdout=log, stderr=log)

    def start(self):
        self.launch()
        self.port = int(self.wait(lambda: re.search(r"web view is at http://.*:(\d+)/", self.log.read_text()))[1])
        return self

    def stop(self):
        self._close_connections()
        if self.process:
            process, self.process = self.process, None
            process.terminate()
            try:
                assert process.wait(10) == 0, self.log.read_text()
            finally:
                if isinstance(process, subprocess.Popen):
                    process.kill()
            assert self.expects_traceback or "Traceback" not in self.log.read_text(), self.log.read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process = None
        # A child that was being started shares the lock until it runs its own program.
        wait_for(self._is_unlocked)

    def _is_unlocked(self):
        with suppress(ScanwardError), state_lock(self.state):
            return True
        return False

    def wait(self, condition, seconds=PATIENCE_SECONDS):
        def while_alive():
            assert self.process is None or self.process.poll() is None, self.log.read_text()
            return condition()

        return wait_for(while_alive, seconds, lambda: self.log.read_text() if self.log.exists() else "")

    def request(self, method, path, body=None, headers=None):
        connection = self._free_connection()
        signed_in = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        connection.request(method, path, body, signed_in | (headers or {}))
        response = connection.getresponse()
        response.data = response.read()
        if response.status < 400:  # after a refusal, the daemon may close it
            self._connections.append(connection)
        else:
            connection.close()
        return response

    def _free_connection(self):
        try:
            return self._connections.pop()
        except IndexError:
            return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def _close_connections(self):
        while self._connections:
            self._connections.pop().close()

    def api(self, path, method="GET", status=200, **body):
        response = self.request(method, f"/api/v1/{path}", json.dumps(body) if body else None)
        assert response.status == status, response.data
        return json.loads(response.data)

    def post(self, path, **body):
        return self.api(path, "POST", **body)

    def drop(self, name, content):
        path = self.inbox / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def upload(self, name, content):
        response = self.request("POST", f"/api/v1/documents?name={quote(name)}", content)
        assert response.status == 201, response.data
        return json.loads(response.data)["id"]

    def add(self, name, content):
        return self.finished(self.upload(name, content))

    def add_poor(self, name, content):
        """Add a damaged scan. Where Scanward asks for a look, the owner cannot read it."""
        document = self.add(name, content)
        if document["paper"] == "look":
            self.post(f"documents/{document['id']}/pages/1/look", legible=False)
        return self.finished(document["id"])

    def documents(self):
        return self.api("documents?limit=1000")["documents"]

    def search(self, query):
        return [(hit["document"], hit["page"]) for hit in self.api(f"search?q={quote(query)}")["hits"]]

    def when(self, id, condition, seconds=PATIENCE_SECONDS):
        def check():
            response = self.request("GET", f"/api/v1/documents/{id}")
            return response.status == 200 and condition(document := json.loads(response.data)) and document

        return self.wait(check, seconds)

    def finished(self, id, seconds=PATIENCE_SECONDS):
        """The document, once it is done or failed and its files say the same."""
        return self.when(id, lambda each: each["state"] in ("done", "failed") and self.is_filed(each), seconds)

    def is_filed(self, document):
        try:
            return public_part(self.stored(document)) == document
        except (FileNotFoundError, json.JSONDecodeError):
            return False

    def stored(self, document):
        """A document's JSON file, with its private records."""
        return json.loads((self.archive / document["files"]["json"]).read_bytes())

    def page(self, id, number=1):
        return self.api(f"documents/{id}/pages/{number}")

    def retype(self, id, old, new, number=1, **body):
        """Replace some words of a page, as its editor would."""
        text = self.page(id, number)["text"]
        assert old in text
        return self.api(f"documents/{id}/pages/{number}/text", "PUT", text=text.replace(old, new), **body)

    def remove_database(self):
        for path in self.state.glob("scanward.db*"):
            path.unlink()

    def file_state(self, name):
        files = self.api("status")["files"]
        return next(((each["state"], each["reason"]) for each in files if each["path"].endswith(name)), ("", ""))

    def waiting_for(self):
        return " ".join(self.api("status")["waiting_for"])
