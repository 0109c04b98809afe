import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest


@pytest.fixture
def receiver():
    """A server that notifications are sent to. It answers with its `status`, and keeps the `messages` that it took."""
    state = SimpleNamespace(messages=[], refused=0, status=200)

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if state.status == 200:
                state.messages.append(message)
            else:
                state.refused += 1
            self.send_response(state.status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        state.url = f"json://127.0.0.1:{server.server_port}"
        yield state
        server.shutdown()
