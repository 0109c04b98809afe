import hashlib
import json
import shutil
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from support import paper
from support.household import User

from scanward.daemon.intake.paperless_days import Zone


def record(model, pk, **fields):
    return {"model": f"documents.{model}", "pk": pk, "fields": fields}


def export(folder, *, is_split):
    content = paper.letter("apples")
    folder.mkdir()
    (folder / "a.pdf").write_bytes(content)
    (folder / "a-archive.pdf").write_bytes(paper.letter("copies"))
    (folder / "b.doc").write_bytes(b"\xd0\xcf\x11\xe0 and so on")
    (folder.parent / "secret.pdf").write_bytes(paper.letter("secrets"))
    details = {"title": "Orchard", "correspondent": 1, "document_type": 1, "tags": [1], "created": "2021-06-03"}
    details |= {"archive_serial_number": 4711, "content": "old words", "checksum": hashlib.md5(content).hexdigest()}
    own = [
        record("document", 1, **details) | {"__exported_file_name__": "a.pdf"},
        record("note", 1, document=1, note="Paid in cash"),
        record("note", 2, document=1, note="Struck out", deleted_at="2025-01-01T00:00:00Z"),
        record("customfieldinstance", 1, document=1, field=1, value_text=None, value_select="k"),
    ]
    shared = [
        *(
            record(model, 1, name=name)
            for model, name in (("correspondent", "Farm"), ("documenttype", "Bill"), ("tag", "Tax"))
        ),
        record("customfield", 1, name="Shelf", extra_data={"select_options": [{"id": "k", "label": "Kitchen"}]}),
    ]
    own += [
        record("document", 2, title="Minutes") | {"__exported_file_name__": "b.doc"},
        record("document", 3, title="Outside") | {"__exported_file_name__": "../secret.pdf"},
    ]
    (folder / "manifest.json").write_text(json.dumps(shared if is_split else shared + own))
    if is_split:
        (folder / "a-manifest.json").write_text(json.dumps(own))
    return shutil.make_archive(str(folder), "zip", folder) if is_split else folder


@pytest.mark.parametrize("is_split", [False, True])
def test_an_export_arrives_once_with_its_details(home, is_split):
    path = export(home.root / "export", is_split=is_split)
    assert home.json("import", "paperless", path, "--dry-run", status=1)["importable"] == 1
    home.start().post("pause")
    report = home.run("import", "paperless", path, status=1).stdout
    assert all(text in report for text in ("Save it as PDF", "leads out of the export", "3. 1 imported, 2 not taken"))
    assert home.search("old words") == [(1, 1)]
    home.post("resume")
    document = home.finished(1)
    assert [document[key] for key in ("title", "sender", "kind", "date", "labels")] == [
        "Orchard",
        "Farm",
        "bill",
        "2021-06-03",
        ["Tax"],
    ]
    assert [home.search(word) for word in ("cash kitchen 4711 apples", "old words")] == [[(1, 1)], [(1, 1)]]
    home.api("documents/1", "PATCH", title="Mine")
    assert home.json("import", "paperless", path, status=1)["present"] == 1
    assert [each["title"] for each in home.documents()] == ["Mine"]


def test_nothing_of_an_export_is_lost_and_no_daemon_is_needed(home):
    def document(pk, file, **fields):
        return record("document", pk, **fields) | {"__exported_file_name__": file}

    (folder := home.root / "export").mkdir()
    files = {f"{word}.pdf": paper.letter(word) for word in ("same", "draft", "final", "minutes")} | {
        "m.doc": b"\xd0\xcf"
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    manifest = [
        {"model": "auth.user", "pk": 3, "fields": {"username": "Ann"}},
        record("tag", 1, name="Money"),
        record("tag", 2, name="Tax", tn_parent=1, match="revenue customs", matching_algorithm=1),
        record("storagepath", 1, name="Cellar"),
        record("customfield", 1, name="Notes", data_type="string"),
        document(1, "same.pdf", title="One", tags=[2], owner=3, storage_path=1, added="2020-02-03T04:05:06Z"),
        record("note", 1, document=1, note="Ring them", user=3, created="2021-01-01T12:00:00Z"),
        record("customfieldinstance", 1, document=1, field=1, value_text="A field"),
        document(2, "same.pdf", title="Two"),
        document(3, "draft.pdf", title="Lease"),
        document(4, "final.pdf", root_document=3),
        document(5, "m.doc", title="Minutes") | {"__exported_archive_name__": "minutes.pdf"},
        document(6, "draft.pdf", title="Binned", deleted_at="2025-01-01T00:00:00Z"),
    ]
    (folder / "manifest.json").write_text(json.dumps(manifest))
    (folder / "stale-manifest.json").write_text(json.dumps([document(1, "same.pdf", title="Stale")]))
    home.run("user", "add", "ann", "--password-stdin", input="open sesame\n")
    for outcome in ("imported", "present"):
        counts = home.json("import", "paperless", folder)
        assert (counts[outcome], counts["in_trash"], counts["rules"]) == (4, 1, 1)
    home.start().wait(lambda: home.json("status")["documents"]["done"] == 4)
    one, two, lease, minutes = (home.json("show", id) for id in range(1, 5))
    assert (one["title"], two["title"], one["owner"], one["received"][:10]) == ("One", "Two", "ann", "2020-02-03")
    assert (one["labels"], one["custom"]) == (["Tax", "Money"], {"Storage path": "Cellar", "Notes": "A field"})
    assert [(each["text"], each["author"], each["created"][:4]) for each in one["comments"]] == [
        ("Ring them", "ann", "2021")
    ]
    assert ("final" in lease["pages"][0]["text"], "minutes" in minutes["pages"][0]["text"]) == (True, True)
    kept = [(home.archive / each["kept_files"][0]["original"]).read_bytes() for each in (lease, minutes)]
    assert kept == [files["draft.pdf"], files["m.doc"]]
    assert [each["query"] for each in home.json("rule", "list")["rules"]] == ['"revenue" OR "customs"']


def test_an_export_in_an_inbox_points_to_the_command(home):
    export(home.root / "export", is_split=False).rename(home.inbox / "export")
    home.start().wait(lambda: "scanward import paperless" in home.file_state("a.pdf")[1])
    assert home.documents() == []


def test_a_private_document_of_somebody_without_an_account_stays_private(home):
    (folder := home.root / "export").mkdir()
    (folder / "a.pdf").write_bytes(paper.letter("secret"))
    document = record("document", 1, title="Hers", owner=3) | {"__exported_file_name__": "a.pdf"}
    user = {"model": "auth.user", "pk": 3, "fields": {"username": "Cat"}}
    (folder / "manifest.json").write_text(json.dumps([user, document]))
    bob = User(home.start(), "bob")
    assert home.json("import", "paperless", folder)["imported"] == 1
    assert home.json("show", 1)["owner"] == "cat"
    bob.api("documents/1", status=404)


@pytest.mark.parametrize(
    "name", ["Europe/Berlin", "Europe/London", "America/Los_Angeles", "Asia/Kolkata", "Pacific/Auckland"]
)
def test_days_are_those_of_the_exports_own_zone(name):
    moments = [datetime(2024, month, 1, tzinfo=ZoneInfo(name)) for month in (1, 2, 3, 7, 11, 12)]
    moments += [moments[0].replace(hour=hour, minute=7, second=9) for hour in (1, 22)]
    exported = [moment.astimezone(UTC).isoformat() for moment in moments]
    zone = Zone(exported)
    assert [zone.day_of(each) for each in exported] == [moment.date().isoformat() for moment in moments]
    assert [zone.day_of(each) for each in ("2021-06-03", None, "soon")] == ["2021-06-03", None, None]
