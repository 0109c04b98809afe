"""A scripted model server, to cause a named failure or to check a request.

As a program, it takes its script from the JSON file that STAND_IN names, and records its start beside it.
"""

import json
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        if self.path.endswith("/props"):
            settings = {"n_ctx": self.server.context}
            return self._json(200, {"total_slots": self.server.slots, "default_generation_settings": settings})
        if self.path == "/api/ps":
            loaded = self.server.models if self.server.requests else []
            models = [{"model": name, "context_length": self.server.context} for name in loaded]
            return self._json(200, {"models": models})
        models = [{"id": name, "max_model_len": self.server.context} for name in self.server.models]
        return self._json(200, {"data": models})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        self.server.headers.append(dict(self.headers))
        script = self.server.script
        reply = script(body) if callable(script) else script[min(len(self.server.requests), len(script)) - 1]
        reply = {"text": reply} if isinstance(reply, str) else reply
        busy_until = time.monotonic() + reply.get("compute", 0)
        while time.monotonic() < busy_until:
            pass
        if reply.get("die"):
            os._exit(9)
        self.server.ballast = b"x" * reply.get("grow", 0)
        if "endless_error" in reply:
            return self._endless_error()
        if "status" in reply:
            return self._json(reply["status"], reply["body"])
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        try:
            self._stream(reply)
        except ConnectionError:
            self.server.cancelled.set()
        return None

    def _stream(self, reply):
        for word in reply.get("text", "").splitlines(keepends=True):
            self._event({"delta": {"content": word}})
        while "forever" in reply:
            self._event({"delta": {"content": reply["forever"]}})
        while "deltas_forever" in reply:
            self._event({"delta": reply["deltas_forever"]})
        for delta in reply.get("deltas", []):
            self._event({"delta": delta})
        if "error" in reply:
            self.wfile.write(f"data: {json.dumps({'error': {'code': 500, 'message': reply['error']}})}\n\n".encode())
        if reply.get("hold"):
            self.server.released.wait()
        if not reply.get("break_off"):
            self._event({"delta": {}, "finish_reason": reply.get("finish", "stop")})

    def _endless_error(self):
        self.send_response(400)
        self.end_headers()
        with suppress(ConnectionError):
            while True:
                self.wfile.write(b"x" * 65536)

    def _event(self, choice):
        self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())

    def _json(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


class StandIn(ThreadingHTTPServer):
    """`script` is a list of replies, of which the last repeats, or a function of the request."""

    def __init__(self, script, port=0, slots=1, models=("ocr",)):
        super().__init__(("127.0.0.1", port), Handler)
        self.script, self.slots, self.models = script, slots, models
        self.requests, self.headers, self.context = [], [], None
        self.cancelled, self.released = threading.Event(), threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.released.set()
        self.shutdown()
        self.server_close()


class Program:
    """The stand-in as a server for the daemon to start. Each start takes the next of `scripts`."""

    def __init__(self, home, *scripts):
        self._file = home.root / "stand-in.json"
        self._file.write_text(json.dumps(scripts))
        self.path = home.root / "stand-in-server"
        self.path.write_text(f'#!/bin/sh\nSTAND_IN="{self._file}" exec "{sys.executable}" -I "{__file__}" "$@"\n')
        self.path.chmod(0o755)
        for name in ("model.gguf", "mmproj.gguf"):
            (home.root / name).write_bytes(bytes(64))
        self.settings = {"server": "llama.cpp", "model": "generic", "program": str(self.path)}
        self.settings |= {"weights": "model.gguf", "projector": "mmproj.gguf"}

    @property
    def starts(self):
        return _starts(self._file)


def _starts(file):
    log = file.with_suffix(".starts")
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


if __name__ == "__main__" and "--list-devices" in sys.argv:
    print(os.environ.get("STAND_IN_DEVICES", ""))
if __name__ == "__main__" and "--port" in sys.argv:
    file = Path(os.environ["STAND_IN"])
    scripts = json.loads(file.read_text())
    script = scripts[min(len(_starts(file)), len(scripts) - 1)]
    with file.with_suffix(".starts").open("a") as record:
        print(json.dumps({"pid": os.getpid(), "arguments": sys.argv[1:], "environment": dict(os.environ)}), file=record)
    if script == "out of memory":
        sys.exit("ggml_backend_cuda_buffer_type_alloc_buffer: cudaMalloc failed: out of memory")
    if script == "has own code" and "--trust-remote-code" not in sys.argv:
        sys.exit("the repository contains custom code")
    if script == "crashes when it repacks" and "--no-repack" not in sys.argv:
        os.kill(os.getpid(), signal.SIGSEGV)
    if script == "fail":
        sys.exit("error loading model")
    StandIn(["read"] if isinstance(script, str) else script, int(sys.argv[sys.argv.index("--port") + 1]))
    threading.Event().wait()
