"""Notifications."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support import paper


@pytest.fixture
def messages(home):
    received = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        home.configure(notify={"urls": [f"json://127.0.0.1:{server.server_port}"], "quiet_seconds": 0.5})
        yield received
        server.shutdown()


def test_a_backlog_is_one_message_and_a_failure_another(home, messages):
    for word in "abcdef":
        home.drop(f"{word}.pdf", paper.letter(word))
    home.drop("broken.pdf", b"%PDF-1.4\n%%EOF\n")
    home.start().wait(lambda: len(messages) == 2)
    assert sorted(each["title"] for each in messages) == [
        "Scanward: 1 problem",
        "Scanward: 6 documents done, 6 to review",
    ]


def test_a_stall_is_reported_once(home, messages, stand_in):
    server = stand_in(*[{"status": 503, "body": {}}] * 5, "\n\n".join(paper.BILL))
    home.attach(server).configure(notify={"stall_seconds": 0.1}).start().add("a.png", paper.scan(paper.BILL))
    home.wait(lambda: any("done" in each["title"] for each in messages))
    assert ["is waiting" in each["message"] for each in messages] == [True, False]
