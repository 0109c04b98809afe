"""What is one user's stays theirs, through passwords, rules, phones, restarts and removed accounts."""

import json
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from support import files, paper
from support.browser import button
from support.household import PASSWORD, User

FORM = {"Content-Type": "application/x-www-form-urlencoded"}
SHARING = {"Content-Type": "multipart/form-data; boundary=x", "Sec-Fetch-Site": "none"}


@pytest.fixture
def users(home):
    home.start()
    return User(home, "ann"), User(home, "bob")


def cookie_of(response):
    return response.getheader("Set-Cookie").split(";")[0]


def log_in(home, name):
    return cookie_of(home.request("POST", "/login", urlencode({"username": name, "password": PASSWORD}), FORM))


def outcome(home, user, name, content, owner):
    id = user.json(f"/api/v1/documents?name={name}&owner={owner}", "POST", 201, content)["id"]
    return home.wait(lambda: (each := user.api(f"documents/{id}"))["state"] in ("done", "failed") and each)


def test_a_pdfs_password_opens_its_owners_next_and_goes_with_the_document_but_opens_no_other(home, users):
    ann, bob = users
    outcome(home, ann, "a.pdf", files.locked("january", "sesame"), "ann")
    ann.api("documents/1/unlock", "POST", password="sesame")
    ann.finished(1)
    assert outcome(home, ann, "b.pdf", files.locked("february", "sesame"), "ann")["state"] == "done"
    ann.api("documents/1", "PATCH", owner="bob")
    assert bob.request("GET", "/api/v1/documents/1/pages/1/image").status == 200
    assert "password" in outcome(home, bob, "c.pdf", files.locked("march", "sesame"), "bob")["error"]


def test_a_login_outlives_a_restart_and_a_new_password_ends_it_and_the_apps_tokens(home, users):
    ann, _ = users
    cookie = log_in(home, "ann")
    app = json.loads(home.request("POST", "/api/token/", f"username=ann&password={PASSWORD}", FORM).data)["token"]

    def statuses():
        ways = [{"Cookie": cookie}, {"Authorization": f"Token {app}"}, {"Authorization": f"Token {ann.token}"}]
        return [home.request("GET", "/api/v1/users", None, each).status for each in ways]

    home.stop()
    home.start()
    assert statuses() == [200, 200, 200]
    ann.api("users/ann/password", "PUT", old=PASSWORD, password="another one")
    assert statuses() == [401, 401, 200]


def test_a_shared_file_waits_for_a_login_and_is_then_that_users(home, users):
    ann, bob = users
    form = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.pdf"\r\n\r\n%s\r\n--x--\r\n'
    held = home.request("POST", "/shared", form % paper.letter("pears"), SHARING)
    assert (held.getheader("Location"), ann.api("documents")["count"]) == ("/login?next=/shared", 0)
    taken = home.request("GET", "/shared", None, {"Cookie": f"{log_in(home, 'ann')}; {cookie_of(held)}"})
    assert taken.getheader("Location") == "/documents/1"
    assert (ann.finished(1)["owner"], bob.api("documents")["count"]) == ("ann", 0)
    assert "only for ann" in ann.request("GET", "/documents").data.decode()
    assert "only for ann" in home.run("list").stdout


@pytest.mark.parametrize(("is_ticked", "seen_by_bob"), [(True, 0), (False, 1)])
def test_photos_are_private_until_they_are_done_and_the_tick_counts_then(page, home, users, is_ticked, seen_by_bob):
    _, bob = users
    address = f"http://127.0.0.1:{home.port}/"
    name, value = log_in(home, "ann").split("=", 1)
    page.context.add_cookies([{"name": name, "value": value, "url": address}])
    page.goto(address)
    page.set_input_files("#camera", {"name": "a.png", "mimeType": "image/png", "buffer": paper.scan(paper.BILL)})
    expect(page.locator("#photos")).to_contain_text("This photo is good")
    assert bob.api("documents")["count"] == 0
    page.set_checked("#private", is_ticked)
    button(page, "These are all its pages").click()
    page.wait_for_url("**/documents/1")
    assert bob.api("documents")["count"] == seen_by_bob


def test_a_users_rule_and_search_leave_the_households_alone(home, users):
    ann, bob = users
    home.run("searches", "Fruit", "pears")
    ann.api("searches", "POST", name="Fruit", query="apples \x1b[2J")
    assert [each["query"] for each in ann.api("searches")["searches"]] == ["pears", "apples [2J"]
    assert [each["query"] for each in bob.api("searches")["searches"]] == ["pears"]
    ann.api("rules", "POST", 201, query="pears", labels=["Divorce"])
    ann.api("rules", "POST", 201, query="pears", labels=["Fruit"], household=True)
    assert bob.add("a.pdf", paper.letter("pears"))["labels"] == ["Fruit"]
    assert ann.add("b.pdf", paper.letter("pears"), "ann")["labels"] == ["Divorce", "Fruit"]


def test_no_document_goes_to_a_removed_user_or_to_a_newcomer_of_that_name(home, users):
    _, bob = users
    bob.add("a.pdf", paper.letter("pears"), "bob")
    bob.api("documents/1", "PATCH", owner=None)
    bob.api("rules", "POST", 201, query="pears", labels=["Fruit"])
    assert "1 rule" in home.run("user", "remove", "bob", status=2).stderr
    home.run("user", "remove", "bob", "--yes")
    assert "has been removed" in home.run("undo", 1, status=2).stderr
    User(home, "bob")
    assert "has been removed" in home.run("undo", 1, status=2).stderr


def test_the_inbox_of_someone_without_an_account_waits_and_its_owner_cannot_be_removed(home):
    home.configure(inbox=[home.settings["inbox"][0] | {"owner": "bob"}]).start().drop("a.pdf", paper.letter("pears"))
    home.wait(lambda: "has no account" in home.file_state("a.pdf")[1])
    bob = User(home, "bob")
    home.run("user", "remove", "bob", status=2)
    home.run("retry")
    home.wait(lambda: bob.api("documents")["count"] == 1)
