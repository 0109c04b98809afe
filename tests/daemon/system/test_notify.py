"""Notifications."""

import pytest
from support import paper


@pytest.fixture
def messages(home, receiver):
    home.configure(notify={"urls": [receiver.url], "quiet_seconds": 0.5})
    return receiver.messages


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
