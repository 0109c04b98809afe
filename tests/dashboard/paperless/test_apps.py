"""The requests that the sources of Swift Paperless and Paperless Mobile make, and the fields that they must decode."""

import tomllib
from datetime import UTC, datetime
from uuid import UUID

import pytest
from support import paper, post
from support.home import Home
from support.household import User

SWIFT, MOBILE = {"Accept": "application/json; version=10"}, {"Accept": "application/json; version=2"}
NAME = {"id": int, "name": str, "slug": str, "match": str, "matching_algorithm": int, "is_insensitive": bool}
DOCUMENT = {"id": int, "title": str, "tags": list, "created": str, "added": str, "modified": str}
DOCUMENT |= {"original_file_name": str, "notes": list, "custom_fields": list, "permissions": dict}
METADATA = {"original_checksum": str, "original_size": int, "original_mime_type": str, "media_filename": str}
METADATA |= {"has_archive_version": bool, "original_metadata": list, "original_filename": str, "lang": str}
USER = {"id": int, "username": str, "is_superuser": bool, "is_staff": bool, "is_active": bool, "groups": list}
USER |= {"user_permissions": list, "inherited_permissions": list}


def require(shape, *things):
    assert things
    assert all({key: type(each.get(key)) for key in shape} == shape for each in things), things


@pytest.fixture(scope="module")
def ann(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("apps")).start()
    ann = User(home, "ann")
    ann.add("water.pdf", post.pdf(post.bill(1001, dated=-40)))
    ann.add("power.pdf", post.pdf(post.bill(7702, "63.10", -9, "Eastgate Power plc", post.POWER)))
    ann.add("forged.pdf", post.pdf(post.bill(1002, "190.10", iban=post.POWER)))
    for id, labels in ((1, ["Tax", "Home"]), (2, ["Home"])):
        ann.api(f"documents/{id}/confirm", "POST")
        ann.api(f"documents/{id}", "PATCH", labels=labels, title=f"Bill {3 - id}")
    ann.ids = {
        each["name"]: each["id"] for key in ("tags", "correspondents") for each in ann.json(f"/api/{key}/")["results"]
    }
    yield ann
    home.stop()


def test_the_probes_need_no_credentials(ann):
    assert [ann.home.request("GET", path).status for path in ("/api/token/", "/api/", "/api/tags/")] == [405, 200, 401]
    assert ann.request("GET", "/api/ui_settings/").getheader("X-Api-Version") == "10"


def test_an_app_signs_in_with_the_one_password_of_a_household_without_accounts(home):
    home.configure(web=tomllib.loads(home.run("password", input="open sesame\n").stdout)).start()
    body = '{"username": "me", "password": "open sesame"}'
    assert b"token" in home.request("POST", "/api/token/", body, {"Content-Type": "application/json"}).data
    assert [each["name"] for each in home.json("user", "list")["users"]] == ["admin"]


@pytest.mark.parametrize("app", [SWIFT, MOBILE])
def test_what_an_app_loads_at_its_start_can_be_decoded(ann, app):
    settings = ann.json("/api/ui_settings/", **app)
    require(USER, settings["user"], ann.json(f"/api/users/{settings['user']['id']}/", **app))
    assert {"view_document", "add_document", "change_tag", "view_uisettings"} <= set(settings["permissions"])
    require({"version": str, "update_available": bool}, ann.json("/api/remote_version/", **app))
    require({"documents_total": int, "documents_inbox": int}, ann.json("/api/statistics/", **app))
    for name in ("correspondents", "document_types"):
        require(NAME, *ann.json(f"/api/{name}/?page=1&page_size=100000", **app)["results"])
    require(NAME | {"color": str, "is_inbox_tag": bool}, *ann.json("/api/tags/?page_size=100000", **app)["results"])
    for name in ("storage_paths", "saved_views", "custom_fields", "groups"):
        assert ann.json(f"/api/{name}/?page_size=100000", **app)["results"] == []
    found = ann.json("/api/documents/?page=1&truncate_content=true&page_size=250&ordering=-added", **app)["results"]
    require(DOCUMENT, *found, ann.json("/api/documents/1/?full_perms=true", **app))
    assert ("T" in found[0]["created"]) == (app is MOBILE)
    require(METADATA, ann.json("/api/documents/1/metadata/", **app))
    require(
        dict.fromkeys(("correspondents", "tags", "document_types", "dates"), list),
        ann.json("/api/documents/1/suggestions/"),
    )
    assert ann.json("/api/documents/?fields=id&ordering=id", **app)["results"][0] == {"id": 1}


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("ordering=created", [1, 2, 3]),
        ("ordering=-added,id", [3, 2, 1]),
        ("ordering=correspondent__name,-id", [2, 3, 1]),
        ("ordering=page_count,id", [1, 2, 3]),
        ("query=content:eastgate", [2]),
        ("query=title:%22bill%202%22", [1]),
        ("query=title:eastgate", []),
        (f"query=created:[1990%20to%20{post.day(-10)}]", [1]),
        ("ordering=title&tags__id__all={Home}", [2, 1]),
        ("tags__id__all={Home},{Tax}", [1]),
        ("tags__id__in={Tax},{Needs a look}", [3, 1]),
        ("tags__id__none={Tax}&is_tagged=1", [3, 2]),
        ("is_in_inbox=true", [3]),
        ("correspondent__id={Eastgate Power plc}", [2]),
        ("correspondent__id__none={Eastgate Power plc}&document_type__isnull=0", [3, 1]),
        ("correspondent__id__in=424242", []),
        ("archive_serial_number__isnull=0", []),
        ("title__icontains=BILL%202", [1]),
        ("title_content=eastgate", [2]),
        ("query=northfield,created:[-1%20month%20to%20now]", [3]),
        (f"created__date__lt={post.day(-9)}", [1]),
        (f"added__date__gt={post.day(1)}", []),
        ("modified__gt=2020-01-01T00:00:00Z&id__in=1,2", [2, 1]),
        ("more_like_id=1", [3, 2]),
    ],
)
def test_filters(ann, query, ids):
    found = ann.json(f"/api/documents/?{query.format_map(ann.ids)}")
    assert [each["id"] for each in found["results"]] == found["all"] == ids


@pytest.mark.parametrize(
    "query", ["custom_field_query=x", "ordering=id,colour", "query=asn:7", "tags__id__all=x", "added__gt=soon"]
)
def test_a_filter_that_is_not_understood_is_refused(ann, query):
    assert ann.json(f"/api/documents/?{query}", status=400)


def test_a_whole_document_sent_back_changes_only_what_differs(ann):
    id = ann.add("long.pdf", paper.digital(*[paper.LETTER] * 5))["id"]
    (shown,) = ann.json(f"/api/documents/?id={id}&truncate_content=true", **MOBILE)["results"]
    keys = "content", "tags", "document_type", "correspondent", "storage_path", "archive_serial_number", "custom_fields"
    body = {key: shown[key] for key in keys} | {"title": "Wall", "set_permissions": shown["permissions"]}
    body["created"] = datetime.fromisoformat(shown["created"]).astimezone(UTC).isoformat()
    require(DOCUMENT, ann.json(f"/api/documents/{id}/", "PUT", body=body, **MOBILE))
    assert ann.api(f"documents/{id}")["owner_set"] == ["title"]
    shared = {"view": {"users": [1], "groups": []}}
    for change in ({"content": "Other"}, {"storage_path": 1}, {"set_permissions": shared}, {"tags": [424242]}):
        assert ann.json(f"/api/documents/{id}/", "PATCH", 400, change | {"title": "Lost"}).keys() == change.keys()
    notes = ann.json(f"/api/documents/{id}/notes/", "POST", body={"note": "Ring them"}, **SWIFT)
    require({"id": int, "note": str, "created": str, "user": dict}, *notes)
    assert ann.api(f"documents/{id}")["title"] == "Wall"
    edit = {"documents": [id], "method": "modify_tags", "parameters": {"add_tags": [ann.ids["Tax"]], "remove_tags": []}}
    ann.json("/api/documents/bulk_edit/", "POST", body=edit)
    assert ann.api(f"documents/{id}")["labels"] == ["Tax"]
    ann.json(f"/api/documents/{id}/", "DELETE", 204)
    ann.json(f"/api/documents/{id}/", status=404)


def test_taking_off_the_inbox_tag_dismisses_no_warning_that_the_app_cannot_show(ann):
    assert "account to pay into" in ann.json("/api/documents/3/", "PATCH", 400, {"tags": []})["tags"][0]
    assert ann.json("/api/documents/1/", "PATCH", 400, {"tags": [ann.ids["Needs a look"]]})


def test_an_upload_is_followed_by_its_task(ann):
    parts = {'"title"': b"Pears", '"created"': b"2025-02-03", '"document"; filename="p.pdf"': paper.letter("pears")}
    form = b"".join(
        b"--x\r\nContent-Disposition: form-data; name=%s\r\n\r\n%s\r\n" % (k.encode(), v) for k, v in parts.items()
    )
    multipart = {"Content-Type": "multipart/form-data; boundary=x"}
    task = UUID(ann.json("/api/documents/post_document/", "POST", body=form + b"--x--\r\n", **multipart))
    (new,) = ann.json(f"/api/tasks/?task_id={task}", **SWIFT)["results"]
    require(
        {"id": int, "task_id": str, "task_type": str, "trigger_source": str, "status": str, "acknowledged": bool}, new
    )
    document = ann.finished(*new["related_document_ids"])
    assert (document["title"], document["date"], document["owner"]) == ("Pears", "2025-02-03", "ann")
    (old,) = ann.json(f"/api/tasks/?task_id={task}", **MOBILE)
    require({"id": int, "type": str, "date_created": str, "related_document": str, "acknowledged": bool}, old)
    assert old["status"] == "SUCCESS"
    ann.json(f"/api/documents/{document['id']}/", "DELETE", 204)


def test_a_tag_is_made_renamed_and_removed_and_its_match_is_refused(ann):
    assert ann.json("/api/tags/", "POST", 400, {"name": "Car", "match": "garage"}).keys() == {"match"}
    id = ann.json("/api/tags/", "POST", 201, {"name": "Car", "color": "#ff0000", "matching_algorithm": 6})["id"]
    ann.json(
        "/api/documents/bulk_edit/", "POST", body={"documents": [2], "method": "add_tag", "parameters": {"tag": id}}
    )
    renamed = ann.json(f"/api/tags/{id}/", "PATCH", body={"name": "Van"})
    assert (renamed["id"], renamed["color"], "Van" in ann.api("documents/2")["labels"]) == (id, "#ff0000", True)
    ann.json(f"/api/tags/{id}/", "DELETE", 204)
    assert ann.api("documents/2")["labels"] == ["Home"]
