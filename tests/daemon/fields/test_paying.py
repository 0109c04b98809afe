"""What a bill leaves to pay, and how it is paid."""

import pymupdf
import pytest
import zxingcpp
from PIL import Image
from support import paper
from support.post import WATER
from support.reading import columns, view

from scanward.daemon.fields.describe import describe
from scanward.daemon.fields.statements import payments_on

HEAD = ["Ashby Roofing Ltd", "2 Kiln Lane, Leeds LS1 4AB", "Invoice", "Invoice number: 40417", "Date: 2 March 2026"]
TOTAL = ["Net|€2,000.00", "VAT 19%|€380.00", "Total|€2,380.00"]
DEPOSIT = [*TOTAL, "Deposit received|€1,000.00", "Balance due|€1,380.00"]


@pytest.fixture
def bill(tmp_path):
    return lambda lines: describe([columns(tmp_path, [*HEAD, *lines])], None).fields


@pytest.mark.parametrize(
    ("lines", "amount_due"),
    [
        ([], "2380.00"),
        (DEPOSIT[3:], "1380.00"),
        (["Less deposit|-€1,000.00", "Amount due|€1,380.00"], "1380.00"),
        (["Prepaid|€2,380.00", "Amount due|€0.00"], "0.00"),
        (["Previous balance|€120.00", "Total due|€2,500.00"], "2500.00"),
        (["Credit applied|-€80.00", "Amount due|€2,300.00"], "2300.00"),
        (["Amount due if paid after 1 April 2026|€2,499.00"], "2380.00"),
    ],
)
def test_the_amount_due_is_what_is_left_and_the_total_stays(bill, lines, amount_due):
    found = bill([*TOTAL, *lines])
    assert (found.total, found.amount_due, found.to_check) == ("2380.00", amount_due, [])


def test_a_remainder_that_is_not_printed_is_to_be_checked(bill):
    found = bill([*TOTAL, "Deposit paid|€1,000.00"])
    assert (found.amount_due, found.to_check) == ("1380.00", ["amount_due"])


def test_the_first_instalment_is_due(bill):
    plan = ["Please pay by these instalments:", "15 April 2026|€800.00", "15 May 2026|€790.00", "15 June 2026|€790.00"]
    found = bill([*TOTAL, *plan])
    assert (found.total, found.amount_due, found.due_date) == ("2380.00", "800.00", "2026-04-15")
    assert [each.day for each in found.instalments] == ["2026-04-15", "2026-05-15", "2026-06-15"]


@pytest.mark.parametrize(
    ("sentence", "means"),
    [
        ("This bill was already paid by card.", "already paid"),
        ("We will take this sum from your account by direct debit on 16 March 2026.", "direct debit"),
        ("Der Gesamtbetrag wird von Ihrem Konto eingezogen.", "direct debit"),
        ("Would you like to pay by direct debit? Just call 0113 496 0000.", None),
        ("For direct debit, phone 0113 496 0000", None),
        ("If you have already paid, there is nothing more to do.", None),
        ("Your bank refused our direct debit, so this has not been collected.", None),
    ],
)
def test_only_a_sentence_about_this_sum_says_how_it_is_paid(bill, sentence, means):
    found = bill([*TOTAL, sentence])
    assert found.payment_means == means
    assert means is None or found.evidence["payment_means"].text == sentence


@pytest.mark.parametrize("terms", ["Payable on receipt", "Payment is due immediately.", "Zahlbar sofort"])
def test_a_bill_that_is_payable_on_receipt_is_due_on_its_own_date(bill, terms):
    assert bill([*TOTAL, terms]).due_date == "2026-03-02"


@pytest.mark.parametrize(
    ("line", "reference"),
    [
        ("Please quote RF18 5390 0754 7034 WHEN YOU PAY", "RF18539007547034"),
        ("Mededeling: +++090/9337/55493+++", "+++090/9337/55493+++"),
        ("Payment reference: K-551 / 40417", "K-551 / 40417"),
        ("Please use the payment reference 551-40417 on your transfer.", "551-40417"),
        ("Payment reference: your invoice number", None),
    ],
)
def test_the_creditors_reference_is_found_beside_the_invoice_number(bill, line, reference):
    found = bill([*TOTAL, line])
    assert (found.reference, found.payment_reference) == ("40417", reference)


def test_a_reference_with_wrong_check_digits_is_to_be_checked(bill):
    assert "payment_reference" in bill([*TOTAL, "Payment reference: RF18 5390 0754 7084"]).to_check


@pytest.mark.parametrize(("holder", "payee"), [("Tarn Factoring plc", "Tarn Factoring plc"), ("Ashby Roofing", None)])
def test_the_payee_is_the_accounts_holder_if_that_is_not_the_sender(bill, holder, payee):
    found = bill([*TOTAL, "Please transfer it to our account", f"Account name: {holder}", f"IBAN: {WATER}"])
    assert (found.sender, found.payee) == ("Ashby Roofing Ltd", payee)


@pytest.mark.parametrize(("asked", "is_sure"), [("1380.00", True), ("2380.00", False)])
def test_a_printed_code_that_asks_for_more_than_the_page_is_contradicted(tmp_path, asked, is_sure):
    text = f"BCD\n001\n1\nSCT\nCOBADEFFXXX\nAshby Roofing Ltd\n{WATER}\nEUR{asked}\n\n\nRoof 40417"
    picture = Image.fromarray(memoryview(zxingcpp.create_barcode(text, zxingcpp.QRCode).to_image(scale=4)).obj)
    lines = [line.replace("|€", " EUR ") for line in [*HEAD, *DEPOSIT, f"IBAN: {WATER}"]]
    with pymupdf.open("pdf", paper.digital(lines, size=(595, 842))) as pdf:
        pdf[0].insert_image((400, 400, 500, 500), stream=paper.encoded(picture))
        found, disagreements = describe([view(tmp_path, pdf.tobytes())], None)
    assert (found.amount_due, found.printed_code, found.payment_reference) == ("1380.00", text, "Roof 40417")
    assert ("amount_due" not in found.to_check, not disagreements) == (is_sure, is_sure)


def test_raised_cents_before_the_sign(tmp_path):
    with pymupdf.open("pdf", paper.digital([(24, 100, "Total")])) as pdf:
        writer = pymupdf.TextWriter(pdf[0].rect)
        writer.append((120, 100), "12", fontsize=22)
        writer.append((writer.last_point.x, 93), "99", fontsize=12)
        writer.append((writer.last_point.x, 100), "€", fontsize=22)
        writer.write_text(pdf[0])
        assert describe([view(tmp_path, pdf.tobytes())], None).fields.total == "12.99"


@pytest.mark.parametrize(
    "rows",
    [
        ["Water 1001|-20.00", "Shop 1002|30.00"],
        ["Water 1001|20.00", "Shop 1002|+30.00"],
        ["Water 1001|20,00 S", "Shop 1002|30,00 H"],
        ["Water 1001|20.00", "Refund 1002|-30.00"],
        ["Details|Paid out|Paid in", "Water 1001|20.00", "Shop 1002||30.00"],
        ["Opening balance||100.00", "Water 1001|20.00|80.00", "Shop 1002|30.00|110.00"],
    ],
)
def test_only_money_that_goes_out_is_a_payment(tmp_path, rows):
    (payment,) = payments_on([columns(tmp_path, ["Harbour Bank plc", "Statement", *rows])])
    assert (payment.amount, payment.text.split()[:2]) == ("20.00", ["Water", "1001"])
