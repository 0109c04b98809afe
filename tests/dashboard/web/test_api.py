"""The HTTP API, and who may use it."""

import http.client
import json
import os
import subprocess
import tomllib
import types
import typing

import pytest
from prometheus_client.parser import text_string_to_metric_families
from support import installed, paper, post

from scanward.daemon.config.loading import load
from scanward.daemon.export.answers import Status, WorkRow
from scanward.daemon.export.document_answers import Document, Hit
from scanward.daemon.system import password

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def test_uploads_paging_downloads_and_metrics(home):
    content = paper.digital(paper.BILL)
    body = b"".join(
        b'--x\r\nContent-Disposition: form-data; name="file"; filename="%s"\r\n\r\n%s\r\n' % part
        for part in ((b"../../a.pdf", content), (b"b.pdf", paper.digital(paper.LETTER)))
    )
    home.configure(web={"max_upload": "1MB"}).start()
    multipart = {"Content-Type": "multipart/form-data; boundary=x"}
    assert home.request("POST", "/api/v1/documents", body + b"--x--\r\n", multipart).status == 201
    assert home.finished(1)["name"] == "a.pdf"
    assert [each["id"] for each in home.api("documents?limit=1")["documents"]] == [2]
    assert [each["id"] for each in home.api("documents?offset=1")["documents"]] == [1]
    assert home.request("GET", "/api/v1/documents/1/files/original").data == content
    assert home.request("GET", "/api/v1/documents/1/pages/1/image").data.startswith(b"\xff\xd8")
    assert home.request("POST", "/api/v1/documents", b"words").status == 415
    assert home.request("POST", "/api/v1/documents", iter([content, bytes(1_000_001)])).status == 413
    home.finished(2)
    assert not list(home.archive.glob(".scanward/scratch/*"))
    families = text_string_to_metric_families(home.request("GET", "/metrics").data.decode())
    documents = next(family for family in families if family.name == "scanward_documents")
    assert {each.labels["state"]: each.value for each in documents.samples}["done"] == 2


def test_events_tell_of_a_new_document(shared_daemon):
    connection = http.client.HTTPConnection("127.0.0.1", shared_daemon.port, timeout=60)
    connection.request("GET", "/api/v1/events")
    stream = connection.getresponse()
    assert stream.readline() == b"event: status\n"
    id = shared_daemon.upload("new.pdf", paper.digital(paper.BILL))
    assert b"event: documents\n" in iter(stream.readline, b"")
    assert json.loads(stream.readline().removeprefix(b"data: ")) == {"changed": [id]}
    connection.close()


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "documents/999", 404),
        ("GET", f"documents/{'9' * 25}", 404),
        ("GET", "documents/x", 404),
        ("GET", "documents?limit=-1", 400),
        ("GET", "documents?state=lost", 400),
        ("GET", "documents?until=31.13.2020", 400),
        ("PATCH", "documents/999", 400),
        ("DELETE", "status", 405),
    ],
)
def test_an_error_is_json_with_a_fitting_status(shared_daemon, method, path, status):
    assert shared_daemon.api(path, method, status)["error"]


@pytest.mark.parametrize(
    ("method", "headers"),
    [
        ("GET", {"Host": "elsewhere.example"}),
        ("POST", {"Origin": "http://elsewhere.example"}),
        ("POST", {"Origin": "null"}),
        ("POST", {"Sec-Fetch-Site": "cross-site"}),
    ],
)
def test_a_foreign_host_or_a_cross_site_write_is_forbidden(shared_daemon, method, headers):
    path = "/api/v1/status" if method == "GET" else "/api/v1/pause"
    assert shared_daemon.request(method, path, headers=headers).status == 403
    assert not shared_daemon.api("status")["paused"]


def test_a_password_or_a_token_guards_all_but_health(home):
    (home.root / "token").write_text("0123456789abcdef\n")
    hashed = tomllib.loads(home.run("password", input="open sesame\n").stdout)
    home.configure(web=hashed | {"token_file": "token", "allowed_hosts": ["scans.example"]}).start()

    def status_with(**headers):
        return home.request("GET", "/api/v1/status", headers=headers).status

    assert home.request("GET", "/healthz").status == 200
    assert home.request("GET", "/").getheader("Location") == "/login"
    assert status_with() == status_with(Authorization="Bearer wrong") == 401
    assert status_with(Authorization="Bearer 0123456789abcdef", Host="scans.example") == 200
    cookie = home.request("POST", "/login", "password=open+sesame", FORM).getheader("Set-Cookie")
    assert status_with(Cookie=cookie.partition(";")[0]) == 200
    assert [home.request("POST", "/login", "password=guess", FORM).status for _ in range(6)] == [401] * 5 + [429]
    assert home.json("status")["running"]


def asked_by_another_user(home, path, method="GET", body=""):
    request = f"{method} {path} HTTP/1.0\r\nHost: localhost\r\nContent-Type: {FORM['Content-Type']}\r\n"
    request += f"Content-Length: {len(body)}\r\n\r\n{body}"
    command = ["bash", "-c", f"exec 3<>/dev/tcp/127.0.0.1/{home.port}; head -c {len(request)} >&3; cat <&3"]
    answer = subprocess.check_output(command, input=request.encode(), user=60103, cwd="/", env={"PATH": os.defpath})
    return int(answer.split()[1]), answer.decode()


def test_without_a_password_only_the_daemons_own_user_gets_in(home):
    installed.require_root()
    home.start().add("a.pdf", paper.letter("apples"))
    for method, path in (("GET", "/"), ("GET", "/api/v1/documents/1"), ("DELETE", "/api/v1/documents/1")):
        status, answer = asked_by_another_user(home, path, method)
        assert status == 401
        assert "scanward password" in answer
    assert asked_by_another_user(home, "/healthz")[0] == 200
    assert not home.api("documents/1")["deleted"]
    assert home.archive.stat().st_mode & 0o007 == 0


def test_the_password_from_setup_lets_its_owner_in(home):
    installed.require_root()
    home.state.mkdir()
    made = password.make(load(home.config))
    assert "make a password" not in home.run("setup", "--dry-run").stdout
    home.start()
    assert asked_by_another_user(home, "/")[0] == 303
    assert asked_by_another_user(home, "/login", "POST", "password=guess")[0] == 401
    assert "Set-Cookie" in asked_by_another_user(home, "/login", "POST", f"password={made}")[1]


def test_signing_out_ends_an_open_event_stream(home):
    home.configure(web=tomllib.loads(home.run("password", input="open sesame\n").stdout)).start()
    cookie = home.request("POST", "/login", "password=open+sesame", FORM).getheader("Set-Cookie").partition(";")[0]
    connection = http.client.HTTPConnection("127.0.0.1", home.port, timeout=30)
    connection.request("GET", "/api/v1/events", headers={"Cookie": cookie})
    stream = connection.getresponse()
    assert stream.readline() == b"event: status\n"
    home.request("POST", "/logout", headers={"Cookie": cookie})
    with pytest.raises((http.client.IncompleteRead, ConnectionError)):
        stream.read()
    connection.close()


def test_the_answers_have_the_types_that_the_dashboards_count_on(home):
    home.start().add("a.pdf", post.pdf(post.bill(1001)))
    home.add("locked.pdf", paper.locked(paper.letter("pears"), "sesame"))
    home.api("documents/1/comments", "POST", 201, text="Rang them")
    for document in (home.api("documents/1"), *home.api("documents")["documents"]):
        assert has_type(document, Document)
    assert has_type(home.api("search?q=water")["hits"], list[Hit])
    assert has_type(home.api("work")["work"], list[WorkRow])
    assert has_type(home.api("status"), Status)


def has_type(value, kind):
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if typing.is_typeddict(kind):
        hints = typing.get_type_hints(kind)
        assert kind.__required_keys__ <= value.keys() <= hints.keys(), value.keys() ^ hints.keys()
        assert [key for key in value if not has_type(value[key], hints[key])] == []
        return True
    if origin in (types.UnionType, typing.Union):
        return any(has_type(value, each) for each in arguments) if value is not None else type(None) in arguments
    if origin in (list, dict):
        inner = value.values() if isinstance(value, dict) else value
        return isinstance(value, origin) and all(has_type(each, arguments[-1]) for each in inner)
    if origin is typing.Literal:
        return value in arguments
    return kind is typing.Any or isinstance(value, (int, float) if kind is float else kind)
