"""What is due, and what is odd."""

import io

import zxingcpp
from icalendar import Calendar
from PIL import Image
from support import paper, post


def due(home):
    return [(each["document"], each["day"]) for each in home.api("due")["entries"]]


def codes(document):
    return [each["code"] for each in document["findings"]]


def test_unpaid_bills_are_listed_by_due_date_and_one_change_pays_them(home):
    home.start().add("a.pdf", post.pdf(post.bill(1001)))
    home.add("b.pdf", post.pdf(post.bill(7702, "63.10", -9, "Eastgate Power plc", post.POWER)))
    debit = ["We will collect this amount by direct debit."]
    collected = home.add("c.pdf", post.pdf(post.bill(55, "9.99", -3, "Signal Mobile Ltd", more=debit)))
    receipt = home.add("d.pdf", post.pdf(post.receipt("CORNER BAKERY", 4.2)))
    assert (collected["paid"], receipt["paid"]) == (None, None)
    assert due(home) == [(2, str(post.day(5))), (1, str(post.day(9)))]
    assert "247.72 EUR" in home.run("due").stdout
    events = Calendar.from_ical(home.request("GET", "/api/v1/calendar.ics").data).events
    assert [(each.start, "63.10" in each["summary"]) for each in events] == [(post.day(5), True), (post.day(9), False)]
    home.run("paid", 2)
    assert [each["id"] for each in home.json("list", "--unpaid")["documents"]] == [1]
    home.run("undo", 2)
    assert len(due(home)) == 2


def test_a_reminder_is_due_in_the_place_of_its_bill_and_a_statement_offers_to_pay_both(home):
    home.start().add("a.pdf", post.pdf(post.bill(1001, dated=-30)))
    reminder = home.add("b.pdf", post.pdf(post.bill(1001, "189.62", -2, heading="Payment reminder")))
    assert (codes(reminder), due(home)) == (["reminder"], [(2, str(post.day(12)))])
    rows = [
        "Harbour Bank plc",
        "Account statement",
        f"Statement date: {post.day(0):%d %B %Y}",
        "Opening balance 900.00",
    ]
    home.add("c.pdf", post.pdf([*rows, "Northfield Water INV-1001 -189.62", "Closing balance 710.38"]))
    assert "seems_paid" in codes(home.when(2, lambda each: len(each["findings"]) == 2))
    assert codes(home.api("documents/2", "PATCH", paid=True)) == ["reminder"]
    assert (home.api("documents/1")["paid"], due(home)) == (True, [])


def test_bills_that_are_read_newest_first_are_compared_with_those_before_them(home):
    home.start().post("pause")
    home.upload("a.pdf", post.pdf(post.bill(1001, dated=-35)))
    home.upload("b.pdf", post.pdf([*post.bill(1001, dated=-35), "Copy"]))
    home.upload("c.pdf", post.pdf(post.bill(1002, "190.10", iban=post.POWER)))
    for id in (2, 3):
        home.post(f"documents/{id}/front")
    home.post("resume")
    home.when(2, lambda each: codes(each) == ["duplicate"])
    home.when(3, lambda each: codes(each) == ["other_account"])
    assert [id for id, _ in due(home)] == [1, 3]


def test_a_payment_code_needs_sure_fields_and_an_account_that_is_not_in_question(home):
    home.start().add("a.pdf", post.pdf(post.bill(1001, dated=-35)))
    home.post("documents/1/confirm")
    picture = Image.open(io.BytesIO(home.request("GET", "/api/v1/documents/1/payment-code.png").data))
    lines = zxingcpp.read_barcode(picture.convert("L")).text.split("\n")
    assert lines == ["BCD", "002", "1", "SCT", "", "Northfield Water Ltd", post.WATER, "EUR184.62", "", "", "INV-1001"]
    assert "█" in home.run("pay", 1).stdout
    forged = home.add("b.pdf", post.pdf(post.bill(1002, "190.10", iban=post.POWER)))
    assert codes(forged) == ["other_account"]
    home.post("documents/2/confirm")
    assert "question" in home.api("documents/2/payment-code", status=400)["error"]
    home.run("dismiss", 2)
    assert post.POWER in home.api("documents/2/payment-code")["text"]


def test_a_regular_bill_far_above_its_usual_amount_is_a_question(home):
    home.start()
    totals = ["50.10", "48.30", "55.00", "61.20", "140.00"]
    found = [
        home.add(f"{at}.pdf", post.pdf(post.bill(at + 1000, each, 30 * at - 130))) for at, each in enumerate(totals)
    ]
    assert list(map(codes, found)) == [[], [], [], [], ["unusual_amount"]]
    assert [each["total"] for each in home.json("amounts", "Northfield Water Ltd")["amounts"]] == totals


def test_comments_and_own_fields_are_found_exported_and_can_remind(home):
    home.start().add("a.pdf", paper.letter("kettles"))
    home.run("fields", "Warranty ends", "--type", "date", "--reminds")
    assert "date" in home.run("edit", 1, "--custom", "Warranty ends=soon", status=2).stderr
    home.run("edit", 1, "--custom", f"Warranty ends={post.day(40):%d %B %Y}", "--custom", "Shelf=pantry")
    assert "=Bought" in home.run("comment", 1, "=Bought with Ann").stdout
    assert home.search("pantry ann kettles") == [(1, 1)]
    assert due(home) == [(1, str(post.day(40)))]
    assert all(part in home.run("list", "--csv").stdout for part in ("pantry", "Bought with Ann"))
    document = home.finished(1)
    assert "Bought with Ann" in (home.archive / document["files"]["markdown"]).read_text()
    assert b"pantry" not in (home.archive / document["files"]["pdf"]).read_bytes()
    home.stop()
    home.remove_database()
    assert home.start().wait(lambda: due(home)) == [(1, str(post.day(40)))]
    home.run("comment", 1, "--remove", 1)
    assert home.search("bought") == []


def test_a_slip_finds_the_word_after_exact_hits_and_a_number_must_be_exact(home):
    home.start().add("a.pdf", paper.digital(["Your insurance with the Stadtwerke, policy 4471093825"]))
    home.add("b.pdf", paper.digital(["A note on insurence"]))
    home.add("c.pdf", paper.digital(["The Stadtwerke renew your insurance policy"]))

    def hits(words):
        return [(each["document"], each["near"]) for each in home.json("search", words)["hits"]]

    assert hits("insurence")[0] == (2, False)
    assert set(hits("insurence")[1:]) == set(hits("Stadtwerkc")) == {(1, True), (3, True)}
    assert hits("4471093826") == []
    assert home.json("similar", 1)["documents"][0]["id"] == 3
