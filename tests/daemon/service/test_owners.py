"""A document that changes its owner takes all that tells of it along."""

import pytest
from support import files, paper, post
from support.home import wait_for
from support.household import User
from support.mail import message


@pytest.fixture
def users(home):
    home.configure(upkeep={"trash_days": 0}).start()
    return User(home, "ann"), User(home, "bob")


def purge(home, user, id):
    user.api(f"documents/{id}", "DELETE")
    home.stop()
    (home.state / "upkeep.json").write_text('{"Emptying the trash": "2020-01-01T00:00:00"}')
    home.start().wait(lambda: user.request("GET", f"/api/v1/documents/{id}").status == 404)


def test_a_private_upload_leaves_the_households_copy_alone(users):
    ann, bob = users
    content = paper.letter("pears")
    bob.add("shared.pdf", content)
    assert ann.add("my-secret.pdf", content, "ann")["id"] == 2
    assert bob.api("documents/1")["other_names"] == []


def test_what_was_merged_into_a_document_follows_its_owner_and_an_undo(users):
    ann, bob = users
    for word in ("apples", "pears"):
        ann.add(f"{word}.pdf", paper.letter(word))
    ann.api("documents/merge", "POST", ids=[1, 2])
    ann.api("documents/1", "PATCH", owner="ann")
    bob.api("documents/2", status=404)
    ann.api("documents/1/undo", "POST")
    assert bob.api("documents/2")["owner"] is None


def test_an_undo_takes_no_private_page_back_to_the_household(users):
    ann, _ = users
    ann.add("a.pdf", post.pdf(["Apples"], ["Pears"]))
    ann.api("documents/1/split", "POST", before=[2])
    ann.api("documents/2", "PATCH", owner="ann")
    assert "different owners" in ann.api("documents/1/undo", "POST", 400)["error"]


def test_a_kept_file_whose_document_became_private_is_not_taken_again(home):
    home.configure(inbox=[{"path": "inbox", "mode": "keep", "settle_seconds": 0.1}]).start()
    ann, bob = User(home, "ann"), User(home, "bob")
    home.drop("a.pdf", paper.letter("pears"))
    wait_for(lambda: ann.api("documents")["count"])
    ann.api("documents/1", "PATCH", owner="ann")
    ann.finished(1)
    home.stop()
    home.remove_database()
    home.start().wait(lambda: "is identical to document 1" in home.log.read_text())
    assert bob.api("documents")["count"] == 0


def test_a_zip_is_not_handed_out_after_its_private_part_was_purged(home, users):
    ann, bob = users
    ann.add("all.zip", files.zipped({"a.pdf": paper.letter("ants"), "b.pdf": paper.letter("bees")}))
    ann.api("documents/2", "PATCH", owner="ann")
    purge(home, ann, 2)
    assert [each["name"] for each in bob.api("documents/1/originals")["originals"]] == ["a.pdf"]


def test_one_users_purge_keeps_nothing_from_another(home, users):
    ann, bob = users
    terms = paper.letter("terms")
    ann.add("a.eml", bytes(message("Terms", ("terms.pdf", terms))), "ann")
    purge(home, ann, 1)
    bob.add("b.pdf", files.carrying(["See our terms."], {"terms.pdf": terms}), "bob")
    assert sorted(each["name"] for each in bob.api("documents")["documents"]) == ["b.pdf", "terms.pdf"]


def test_each_user_sees_their_own_spelling_of_a_name(users):
    for id, (user, name, label) in enumerate(zip(users, ("ann", "bob"), ("TAX", "Tax"), strict=True), 1):
        user.add("a.pdf", paper.letter(name), name)
        user.api(f"documents/{id}", "PATCH", labels=[label])
    assert [[each["name"] for each in user.api("labels")["labels"]] for user in users] == [["TAX"], ["Tax"]]


def test_a_private_reminder_is_due_in_the_place_of_the_households_bill_for_its_owner_alone(users):
    ann, _ = users
    ann.add("bill.pdf", post.pdf(post.bill(1001, dated=-20)))
    ann.add("reminder.pdf", post.pdf(post.bill(1001, heading="Payment reminder")), "ann")
    assert [[each["document"] for each in user.api("due")["entries"]] for user in users] == [[2], [1]]


def test_a_day_that_does_not_exist_reminds_of_nothing(home):
    home.start().add("a.pdf", paper.letter("pears"))
    home.api("documents/1", "PATCH", custom={"Warranty": "2099-02-30"})
    home.api("fields", "POST", name="Warranty", type="date", reminds=True)
    assert home.request("GET", "/api/v1/calendar.ics").status == 200
