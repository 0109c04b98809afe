"""The HTTP API, and who may use it."""

import http.client
import json
import tomllib

import pytest
from prometheus_client.parser import text_string_to_metric_families
from support import paper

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
    assert [each["id"] for each in home.api("documents?before=2")["documents"]] == [1]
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
        ("GET", "documents?until=31.12.2020", 400),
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
