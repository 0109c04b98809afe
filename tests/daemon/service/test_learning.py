import pytest
from support import paper

from scanward.daemon.model.sources import is_same_source


def bill(number, name="NW Billing Ltd", site="www.northfield.example"):
    return paper.digital([name, f"Invoice {number}", "Total 12.00 for the meter", site])


def test_a_sender_and_a_kind_but_no_label_are_learnt_and_survive_a_reindex(home):
    home.configure(rule=[{"label": "Meters", "words": ["the METER"]}]).start()
    assert [home.add(f"{n}.pdf", bill(n))["labels"] for n in (1, 2)] == [["Meters"]] * 2
    assert "--earlier-too" in home.run("edit", 2, "--sender", "Northfeld Water", "--label", "Water").stdout
    home.api("documents/2", "PATCH", sender="Northfield Water", kind="utility")
    home.finished(2)
    home.stop()
    home.run("reindex")
    third = home.start().add("3.pdf", bill(3))
    assert (third["sender"], third["kind"], third["labels"]) == ("Northfield Water", "utility", ["Meters"])
    assert third["learnt"] == {"sender": 2, "kind": 2}
    assert "learnt from your correction of document 2" in home.run("show", 3).stdout
    assert home.add("4.pdf", bill(4, "Quayside Glass Ltd", "www.quayside.example"))["learnt"] == {}
    assert home.finished(1)["sender"] == "NW Billing Ltd"
    assert home.post("documents/2/same-source")["ids"] == [1]
    assert home.finished(1)["sender"] == "Northfield Water"
    home.run("undo", 1)
    assert (home.finished(1)["sender"], home.finished(1)["labels"]) == ("NW Billing Ltd", ["Meters"])


def test_spellings_are_one_sender_and_names_can_be_merged(home):
    home.start()
    for number, name in enumerate(("Acme Tools Ltd", "ACME TOOLS LIMITED", "Acme Works Ltd")):
        home.add(f"{number}.pdf", bill(number, name, ""))
    home.api("documents", "PATCH", ids=[1, 2], add_labels=["tax"])
    home.run("rename", "label", "TAX", "Taxes")
    assert home.api("labels")["labels"] == [{"id": 1, "name": "Taxes", "count": 2}]
    assert [each["count"] for each in home.api("senders")["senders"]] == [2, 1]
    home.run("rename", "sender", "Acme Works", "Acme Tools Ltd")
    assert home.api("senders")["senders"] == [{"id": 1, "name": "Acme Tools Ltd", "count": 3}]
    names = home.api("names")
    home.stop()
    home.run("reindex")
    assert home.start().api("names") == names


def test_every_field_is_editable_and_checked(home):
    home.configure(filing={"name": "{reference} {due_date}"}).start().add("a.pdf", bill(7))
    home.run("edit", 1, "--total", "1.234,5", "--currency", "eur", "--due-date", "2026-05-01", "--reference", "=R1")
    document = home.finished(1)
    assert (document["total"], document["currency"], document["files"]["pdf"]) == (
        "1234.50",
        "EUR",
        "=R1 2026-05-01.pdf",
    )
    assert home.run("list", "--csv").stdout.splitlines()[1].endswith(",'=R1,2026-05-01,,no,,,1234.50,,,1234.50,,")
    for key, value in {"total": "12,345", "currency": "€", "iban": "DE00 1234", "due_date": "soon"}.items():
        home.api("documents/1", "PATCH", 400, **{key: value})


@pytest.mark.parametrize(
    ("ours", "theirs", "is_same"),
    [
        ("head:garage web:ombudsman.example", "head:dentist web:ombudsman.example", False),
        (
            "head:garage web:ombudsman.example web:me.example",
            "head:dentist web:ombudsman.example web:me.example",
            False,
        ),
        ("head:garage iban:factor", "head:dentist iban:factor", False),
        ("web:ombudsman.example", "head:dentist web:ombudsman.example", False),
        ("head:garage number:1", "head:garage number:2", False),
        ("head:garage iban:1 number:1", "head:motors iban:1 number:1", True),
        ("iban:1", "head:garage iban:1", True),
        ("head:garage", "head:garage web:garage.example", True),
    ],
)
def test_one_shared_key_never_outweighs_another_letterhead(ours, theirs, is_same):
    assert is_same_source(ours.split(), theirs.split()) is is_same_source(theirs.split(), ours.split()) is is_same


def test_editing_an_older_letter_does_not_revive_its_sender(home):
    home.start()
    for id, name in enumerate(("Old Name", "New Name"), 1):
        home.add(f"{id}.pdf", bill(id))
        home.api(f"documents/{id}", "PATCH", sender=name)
    home.api("documents/1", "PATCH", title="First bill")
    assert home.add("3.pdf", bill(3))["sender"] == "New Name"
