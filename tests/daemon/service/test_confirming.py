"""Confirming fields, and what later documents learn from that."""

from support import paper


def bill(number, first, second):
    """Its sum has a label that no language file knows, and its date could be in either order."""
    lines = ["Lintel Works", "Tel 0113 496 0101", f"Invoice {number}", f"Date 0{number}/11/2025"]
    return paper.digital([*lines, f"Total {first}", f"Our share {second}"], size=(420, 200))


def test_a_confirmation_pins_the_fields_and_can_be_undone(home):
    found = home.start().add("a.pdf", paper.digital(paper.BILL))
    assert found["to_check"] == ["currency"]
    assert 0 < found["confidence"]["total"] < 1
    assert home.api("documents?check=1")["count"] == 1
    home.api("documents/1/confirm", "POST", 400, fields=["totl"])
    one = home.post("documents/1/confirm", fields=["total"])
    assert (one["confidence"]["total"], one["to_check"], one["owner_set"]) == (1, ["currency"], ["total"])
    home.run("confirm", 1)
    confirmed = home.finished(1)
    assert (confirmed["to_check"], set(confirmed["confidence"].values())) == ([], {1})
    assert (confirmed["evidence"], confirmed["files"]) == (found["evidence"], found["files"])
    assert home.json("list", "--check")["documents"] == []
    home.retype(1, "184.62", "99.00")
    assert home.finished(1)["total"] == "184.62"
    home.run("undo", 1)
    assert home.post("documents/1/undo")["to_check"] == ["currency"]


def test_a_total_that_the_readers_doubt_is_to_be_checked_until_the_doubt_is_settled(home):
    home.start().add("a.png", paper.scan([line.replace("184.62", "97.10") for line in paper.BILL]))
    home.post("documents/1/confirm")
    found = home.add("b.png", paper.encoded(paper.smudged_bill(paper.CLOSE_CALL)))
    assert found["pages"][0]["disputes"]
    assert "total" in found["to_check"]
    home.post("documents/2/pages/1/approve")
    assert "total" not in home.finished(2)["to_check"]


def test_a_correction_teaches_where_a_senders_fields_stand(home):
    assert home.start().add("1.pdf", bill(1, "80.00", "20.00"))["total"] == "80.00"
    home.api("documents/1", "PATCH", total="20.00", date="2025-11-01", currency="GBP")
    home.post("documents/1/confirm")
    later = home.add("3.pdf", bill(3, "120.00", "30.00"))
    assert (later["total"], later["date"], later["currency"], later["to_check"]) == ("30.00", "2025-11-03", "GBP", [])
    stranger = home.add("4.pdf", paper.digital(["Other Firm Ltd", "Invoice 4", "Total 120.00", "Our share 30.00"]))
    assert stranger["total"] == "120.00"


def test_a_misread_name_is_the_sender_that_is_known(home):
    lines = ["Tel 0113 496 0101", "Invoice 1", "Total 8.00"]
    home.start().add("1.pdf", paper.digital(["Pennyroyal Stores Ltd", *lines]))
    assert home.add("2.pdf", paper.digital(["Pennyrayal Stores Ltd", *lines]))["sender"] == "Pennyroyal Stores Ltd"
    assert home.add("3.pdf", paper.digital(["Quayside Glass Ltd", *lines]))["sender"] == "Quayside Glass Ltd"


def test_filed_fields_stay_until_a_new_look_is_asked_for(home):
    home.start().add("a.pdf", paper.digital([*paper.BILL, "For Hester Maddingley"], size=(420, 200)))
    home.api("documents/1", "PATCH", title="Mine")
    home.finished(1)
    home.stop()
    assert home.configure(owner={"names": ["Hester Maddingley"]}).start().finished(1)["addressee"] is None
    home.run("relook", "--all")
    assert home.when(1, lambda document: document["addressee"])["title"] == "Mine"
    assert [home.api(f"documents?addressee={name}")["count"] for name in ("hester", "ivo")] == [1, 0]


def test_a_total_is_found_in_the_middle_of_a_long_document(home):
    filler = [paper.LETTER[:2]] * 14
    document = home.start().add("long.pdf", paper.digital(paper.BILL[:3], *filler, paper.BILL[-1:], *filler))
    assert (document["total"], document["evidence"]["total"]["page"]) == ("184.62", 16)
    home.retype(1, "Water bill", "Gas bill")
    assert home.finished(1)["total"] == "184.62"
