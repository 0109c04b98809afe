"""Accounts, and what one user may not learn of another."""

import base64
import http.client
import json
import re
import shutil
import tomllib
from types import SimpleNamespace

import pytest
from support import paper, post
from support.home import Home
from support.household import PASSWORD, User

from scanward.daemon.config.loading import load
from scanward.daemon.service.core import Service
from scanward.dashboard.logs import Tail
from scanward.dashboard.web.server import application

FORM = {"Content-Type": "application/x-www-form-urlencoded"}
# Everything that is Ann's holds one of these.
HERS = re.compile(rb"zanzibar|7654\.32", re.IGNORECASE)
HER_BILL = post.bill(9001, "7654.32", sender="Zanzibar Clinic Ltd", more=["A letter about the garden wall"])
HER_ID, HIS_ID = 1, 2

ONE = "/api/v1/documents/{id}"
PAGE = ONE + "/pages/{number}"
MANY = {"ids": ["{id}"]}
# Every route, with the body that it takes. In a route or a body with {id}, hers must answer as one that is not there.
# For the other parts of a path, each of the values in `CHOICES` is tried.
ROUTES = {
    **dict.fromkeys(
        f"GET {path}"
        for path in f"""/ /documents /search /rules /review /review/words /pile /settings /login /logout
        /unfiled /shared /api/v1/unfiled /api/v1/unfiled/{{id}} /api/v1/household
        /healthz /metrics /documents/{{id}} /documents/{{id}}/arrange /share/{{secret}} /calendar/{{secret}}.ics
        /api/v1/status /api/v1/devices /api/v1/search /api/v1/review /api/v1/documents /api/v1/documents/ids
        /api/v1/documents.csv /api/v1/documents.zip /api/v1/{{group}} /api/v1/rules /api/v1/pile /api/v1/due
        /api/v1/calendar.ics /api/v1/amounts /api/v1/searches /api/v1/fields /api/v1/users /api/v1/secrets
        {ONE} {ONE}/same-source {ONE}/split {ONE}/parts {ONE}/originals {ONE}/originals/{{number}} {ONE}/tables
        {ONE}/tables/{{number}}.csv {ONE}/files/{{kind}} {ONE}/{{aside}}/{{number}}/image {ONE}/replace {ONE}/scan
        {ONE}/history {ONE}/similar {ONE}/shares {ONE}/payment-code {ONE}/payment-code.png
        {PAGE} {PAGE}/image {PAGE}/values
        /api/ /api/ui_settings/ /api/users/ /api/statistics/ /api/status/ /api/remote_version/ /api/schema/ /api/config/
        /api/search/autocomplete/ /api/{{name}}/ /api/{{group}}/ /api/{{group}}/{{id}}/ /api/documents/ /api/trash/
        /api/documents/next_asn/ /api/documents/{{id}}/ /api/documents/{{id}}/{{what}}/ /api/documents/{{id}}/thumb/
        /api/documents/{{id}}/metadata/ /api/documents/{{id}}/suggestions/ /api/documents/{{id}}/notes/
        /api/tasks/ /api/tasks/{{id}}/""".split()
    ),
    **dict.fromkeys(  # noqa: RUF024
        (
            f"POST {path}"
            for path in f"""/api/v1/{{action}} /api/v1/retry /api/v1/relook /api/v1/backed-up /api/v1/pile/close
        /api/v1/imports
        /api/v1/calendar-links /api/v1/tokens /api/v1/rules/{{id}}/apply {ONE}/{{action}} {ONE}/same-source {ONE}/undo
        {ONE}/confirm {ONE}/dismiss {ONE}/shares {PAGE}/approve {PAGE}/reread /api/token/
        /api/v1/actions/{{id}}/undo""".split()
        ),
        {},
    ),
    **dict.fromkeys(
        f"DELETE {path}"
        for path in f"""/api/v1/refused /api/v1/rules/{{id}} /api/v1/searches/{{id}} /api/v1/secrets/{{id}} {ONE}
        /api/v1/users/{{name}} {ONE}/comments/{{number}} /api/{{group}}/{{id}}/ /api/documents/{{id}}/
        /api/documents/{{id}}/notes/ /api/v1/unfiled/{{id}}""".split()
    ),
    "POST /api/v1/documents/purge": MANY,
    "PATCH /api/v1/documents": MANY | {"title": "x"},
    "POST /api/v1/documents/{action}": MANY,
    "POST /api/v1/documents/merge": {"ids": [HIS_ID, "{id}"]},
    "POST /api/v1/refile": MANY,
    "POST /api/v1/{what}s/rename": {"old": "Zanzibar Clinic Ltd", "new": "x"},
    "POST /api/v1/rules": {"query": "garden", "labels": ["his"], "filed_too": True},
    "POST /api/v1/searches": {"name": "his", "query": "garden"},
    "PUT /api/v1/household": {"names": ["Bob Brook"]},
    "POST /api/v1/fields": {"name": "Shelf"},
    "POST /api/v1/users": {"name": "eve", "password": PASSWORD},
    "PUT /api/v1/users/{name}/password": {"password": "taken over"},
    f"PATCH {ONE}": {"owner": "bob"},
    f"POST {ONE}/unlock": {"password": "x"},
    f"POST {ONE}/split": {"before": [2]},
    f"PUT {ONE}/order": {"pages": [1]},
    f"POST {ONE}/replace": {"better": HIS_ID},
    f"POST {ONE}/comments": {"text": "x"},
    f"PUT {PAGE}/text": {"text": "x"},
    f"PUT {PAGE}/word": {"text": "x", "start": 0, "end": 1},
    f"POST {PAGE}/settle": {"text": "x", "start": 0},
    f"POST {PAGE}/rotate": {"degrees": 90},
    f"POST {PAGE}/look": {"legible": True},
    "PUT /api/v1/own-backup": {"own_backup": True},
    f"POST {PAGE}/photo": {"plain": True},
    "POST /api/{group}/": {"name": "his own"},
    "PUT /api/{group}/{id}/": {"name": "x"},
    "GET /api/v1/work": None,
    "PATCH /api/v1/rules/{id}": {"kind": "x"},
    "PATCH /api/v1/fields/{name}": {"name": "x"},
    "DELETE /api/v1/fields/{name}": None,
    "GET /api/v1/refile": None,
    "POST /api/v1/servers/{role}/{action}": None,
    "PATCH /api/{group}/{id}/": {"name": "x"},
    "PUT /api/documents/{id}/": {"title": "x"},
    "PATCH /api/documents/{id}/": {"title": "x"},
    "POST /api/documents/{id}/notes/": {"note": "x"},
    "POST /api/documents/bulk_edit/": {"documents": ["{id}"], "method": "delete"},
    "POST /api/trash/": {"documents": ["{id}"], "action": "restore"},
    "POST /api/tasks/acknowledge/": {"tasks": ["{id}"]},
    "POST /api/acknowledge_tasks/": {"tasks": ["{id}"]},
}
# These have tests of their own below, or hold only names of users.
TESTED_APART = {"GET /api/v1/events", "POST /api/v1/documents", "POST /api/documents/post_document/", "POST /shared"}
TESTED_APART |= {"POST /login", "POST /logout", "GET /static", "GET /api/users/{id}/"}
CHOICES = {"number": ["1"], "name": ["ann"], "secret": ["0"], "role": ["ocr"]}
QUERIES = {
    "/search": "?q=garden",
    "/rules": "?query=garden",
    "/api/v1/search": "?q=gardem",
    "/api/v1/amounts": "?sender=Zanzibar%20Clinic%20Ltd",
    f"{PAGE}/values": "?field=total",
}


@pytest.fixture(scope="module")
def household(tmp_path_factory):
    """Bob is the administrator, which lets him see nothing of Ann's."""
    home = Home(tmp_path_factory.mktemp("household"))
    inboxes = [{"path": "inbox", "settle_seconds": 0.1}, {"path": "hers", "settle_seconds": 0.1, "owner": "ann"}]
    (home.root / "hers").mkdir()
    bob, ann = User(home, "bob"), User(home, "ann")
    home.configure(inbox=inboxes).start()
    (home.root / "hers/zanzibar.pdf").write_bytes(post.pdf(HER_BILL, paper.LETTER))
    (home.root / "hers/zanzibar.exe").write_bytes(b"MZ")
    home.wait(lambda: ann.api("documents")["count"] and ann.api("status")["files"])
    assert ann.finished(HER_ID)["owner"] == "ann"
    ann.api("documents/1", "PATCH", labels=["zanzibar"], kind="zanzibar", sender="Zanzibar Clinic Ltd")
    ann.api("documents/1/comments", "POST", 201, text="Zanzibar")
    ann.api("rules", "POST", 201, query="zanzibar", labels=["zanzibar"])
    ann.api("searches", "POST", name="Zanzibar", query="zanzibar")
    ann.api("tokens", "POST", 201, name="zanzibar")
    ann.api("documents/1/shares", "POST", 201)
    ann.json("/api/tags/", "POST", 201, {"name": "Zanzibar unused"})
    bob.add("his.pdf", paper.digital(paper.LETTER))
    yield SimpleNamespace(home=home, ann=ann, bob=bob)
    home.stop()


def routes_of(home):
    """Each route's method and path, with the choices that its pattern names."""
    with Service.for_questions(load(home.config)) as service:
        app = application(SimpleNamespace(service=service, config=service.config), Tail(lambda: None), is_guarded=True)
    found = {}
    for route in app.router.routes():
        pattern = getattr(route.resource.get_info().get("pattern"), "pattern", "")
        choices = {name: each.split("|") for name, each in re.findall(r"\(\?P<(\w+)>([\w|-]+)\)", pattern)}
        found.setdefault(f"{route.method} {route.resource.canonical}", []).append(choices)
    return {route: choices for route, choices in found.items() if not route.startswith(("HEAD", "OPTIONS"))}


def paths_of(path, choices):
    paths = [path]
    for name, values in (CHOICES | choices).items():
        paths = list(dict.fromkeys(each.replace(f"{{{name}}}", value) for each in paths for value in values))
    return paths


def her_id_for(ann, path):
    """Rules, searches, secrets and names have ids of their own."""
    for group in ("rules", "searches", "secrets"):
        if path.startswith(f"/api/v1/{group}/"):
            return ann.api(group)[group][-1]["id"]
    if named := re.match("/api/(tags|correspondents|document_types)/", path):
        return ann.json(f"{named[0]}?name__icontains=zanzibar")["results"][0]["id"]
    return HER_ID


def test_no_route_shows_or_changes_another_users_document(household):
    home, ann, bob = household.home, household.ann, household.bob
    routes, before = routes_of(home), ann.finished(HER_ID)
    assert routes.keys() == ROUTES.keys() | TESTED_APART
    for route, body in ROUTES.items():
        method, template = route.split()
        for path in (path for choices in routes[route] for path in paths_of(template, choices)):
            answers = []
            for id in (her_id_for(ann, path), 9999)[: 1 + ("{id}" in path + str(body))]:
                sent = None if body is None else json.dumps(body).replace('"{id}"', str(id))
                response = bob.request(method, path.replace("{id}", str(id)) + QUERIES.get(template, ""), sent)
                assert response.status < 500, (method, path, response.data)
                assert not HERS.search(
                    response.data.replace(b"sender Zanzibar", b"").replace(b"label Zanzibar", b"")
                ), path
                answers.append((response.status, re.sub(rb"\d+", b"", response.data)))
            assert answers[0] == answers[-1], (method, path, answers)
            assert len(answers) == 1 or answers[0][0] == 404 or path == "/api/v1/refile", (method, path, answers)
    bob.api("resume", "POST")
    assert ann.finished(HER_ID) == before
    assert bob.api("status")["documents"]["done"] + bob.api("status")["documents"]["reading"] == 1
    assert bob.api("documents")["sums"] == {}


def test_events_and_uploads_tell_nothing_of_another_users_document(household):
    home, ann, bob = household.home, household.ann, household.bob
    connection = http.client.HTTPConnection("127.0.0.1", home.port, timeout=60)
    token = bob.api("tokens", "POST", 201)
    connection.request("GET", "/api/v1/events?logs=1", headers={"Authorization": f"Bearer {token['secret']}"})
    stream = connection.getresponse()
    ann.api("documents/1/comments", "POST", 201, text="More")
    bob.api("documents/2/comments", "POST", 201, text="Mine")
    heard = b"".join(iter(stream.readline, b"event: documents\n"))
    assert (HERS.search(heard), b"event: log" in heard) == (None, False)
    assert stream.readline() == b'data: {"changed": [2]}\n'
    bob.api(f"secrets/{token['id']}", "DELETE")
    stream.read()
    connection.close()
    own = bob.add("same.pdf", ann.request("GET", "/api/v1/documents/1/files/original").data, "bob")
    assert (own["findings"], own["learnt"], own["other_names"], "zanzibar" in own["labels"]) == ([], {}, [], False)
    assert bob.request("POST", "/api/v1/documents?owner=ann", paper.letter("probes")).status == 403
    bob.api(f"documents/{own['id']}", "PATCH", owner="ann")
    bob.api(f"documents/{own['id']}", status=404)


def test_only_an_administrator_manages_accounts_and_the_queue(household):
    ann = household.ann
    for path, body in (("pause", {}), ("users", {"name": "x", "password": PASSWORD}), ("tokens", {"user": "bob"})):
        ann.api(path, "POST", 403, **body)
    ann.api("users/bob", "DELETE", 403)
    assert "still owns" in household.bob.api("users/ann", "DELETE", 400)["error"]
    assert "ann, " in household.home.run("history", 1).stdout


def test_the_password_and_the_token_become_the_first_accounts(home):
    (home.root / "token").write_text("0123456789abcdef\n")
    home.configure(web=tomllib.loads(home.run("password", input="old password\n").stdout) | {"token_file": "token"})
    ann = User(home.start(), "ann")

    def who(**headers):
        response = home.request("GET", "/api/v1/users", headers=headers)
        return json.loads(response.data).get("me", response.status)

    def log_in(form):
        return home.request("POST", "/login", form, FORM).getheader("Set-Cookie", "").partition(";")[0]

    assert who(Authorization="Bearer 0123456789abcdef") == who(Cookie=log_in("password=old+password")) == "admin"
    assert who(Authorization="Basic " + base64.b64encode(f"Ann:{PASSWORD}".encode()).decode()) == "ann"
    assert {each["name"]: each["admin"] for each in ann.api("users")["users"]} == {"admin": True, "ann": True}
    assert who() == who(Cookie=log_in("username=ann&password=old+password")) == 401
    cookie = log_in("username=ann&password=open+sesame")
    ann.api("users/ann/password", "PUT", old=PASSWORD, password="another one")
    assert who(Cookie=cookie) == 401
    guesses = [home.request("POST", "/api/token/", "username=ann&password=x", FORM).status for _ in range(5)]
    assert guesses == [400] * 4 + [429]


def test_links_and_owners_outlive_the_database_and_end_when_revoked(home, monkeypatch):
    ann, bob = User(home.start(), "ann"), User(home, "bob")
    document = ann.add("a.pdf", post.pdf(post.bill(1001)), "ann")
    link, calendar = ann.api("documents/1/shares", "POST", 201, days=2), ann.api("calendar-links", "POST", 201)
    pdf = (home.archive / document["files"]["pdf"]).read_bytes()
    home.run("backup", "backups")
    for rebuild in ("reindex", "restore"):
        home.stop()
        shutil.rmtree(home.state)
        if rebuild == "restore":
            shutil.rmtree(home.archive)
        home.run(rebuild, *["backups"] * (rebuild == "restore"))
        assert home.start().request("GET", link["path"]).data == pdf
        assert (ann.api("documents/1")["owner"], bob.api("documents")["count"]) == ("ann", 0)
        assert home.request("GET", "/api/v1/documents").status == 401
    assert b"184.62" in home.request("GET", calendar["path"]).data
    assert link["secret"].encode() not in (home.archive / ".scanward/settings.json").read_bytes()
    with monkeypatch.context() as later:
        later.setattr("scanward.daemon.service.secrets.now", lambda: f"{post.day(4)}T00:00:00")
        assert home.request("GET", link["path"]).status == 404
    home.run("secrets", "--revoke", link["id"])
    assert home.request("GET", link["path"]).status == 404


def test_the_first_user_can_be_added_under_a_config_that_needs_one(home):
    home.configure(web={"allowed_hosts": ["scans.example"]})
    assert "or a user" in home.run("status", status=2).stderr
    assert User(home, "ann").token
