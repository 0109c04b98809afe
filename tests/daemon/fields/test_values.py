"""Senders, amounts, references and a document's own data."""

import datetime

import pymupdf
import pytest
import zxingcpp
from PIL import Image
from support import paper
from support.reading import view

from scanward.daemon.fields.describe import describe
from scanward.daemon.fields.household import Household
from scanward.daemon.fields.page_numbers import numbering_of
from scanward.daemon.fields.survey import Survey
from scanward.daemon.model.fields import Fields

IBAN = "DE89 3704 0044 0532 0130 00"


def page(folder, lines):
    with pymupdf.open() as pdf:
        sheet = pdf.new_page()
        writer = pymupdf.TextWriter(sheet.rect)
        for row, line in enumerate(lines):
            x, y, text = line if isinstance(line, tuple) else (50, 60 + 16 * row, line)
            writer.append((x, y), text, fontsize=11) if text else None
        writer.write_text(sheet)
        return view(folder, pdf.tobytes())


@pytest.fixture
def fields(tmp_path):
    return lambda lines, **options: describe([page(tmp_path, lines)], None, **options).fields


@pytest.mark.parametrize(
    ("lines", "total", "currency"),
    [
        (["Total CHF 2’480.–"], "2480.00", "CHF"),
        (["Total ₹1,23,456.00"], "123456.00", "INR"),
        (["Toplam ₺935,00"], "935.00", "TRY"),
        (["Total - £69.40"], "69.40", "GBP"),
        ([(50, 60, "Total"), (300, 60, "- £69.40")], "-69.40", "GBP"),
        (["Gesamtbetrag 83,30- EUR"], "-83.30", "EUR"),
        (["Total 100.00", "Amount due after discount 90.00"], "90.00", None),
        (["Total 53.20 CR"], "-53.20", None),
        (["Summe netto 750,00", "MwSt 142,50", "892,50", "Alle Preise in EUR"], "892.50", "EUR"),
        (["Previous balance 500.00", "Total 110.00", "Total due 610.00"], "110.00", None),
        (["Statement", "Opening balance 10.00", "Total paid in 50.00", "Closing balance 60.00"], None, None),
        (["Payslip", "Total gross 2,000.00", "Net pay 1,540.20"], "1540.20", None),
    ],
)
def test_amounts_as_they_are_printed(fields, lines, total, currency):
    assert ((found := fields(lines)).total, found.currency) == (total, currency)


@pytest.mark.parametrize("is_scan", [True, False])
def test_raised_cents_and_a_struck_out_price(tmp_path, is_scan):
    with pymupdf.open("pdf", paper.digital([(24, 40, "Total"), (120, 40, "$320.00"), (24, 100, "Total")])) as pdf:
        pdf[0].draw_line((118, 35.5), (170, 35.5), width=1)
        pdf[0].insert_text((120, 100), "$278", fontsize=22)
        pdf[0].insert_text((169.5, 93), "35", fontsize=12)
        content = paper.scanned(pdf.tobytes()) if is_scan else pdf.tobytes()
    assert describe([view(tmp_path, content)], None).fields.total == "278.35"


@pytest.mark.parametrize(
    ("lines", "date"),
    [
        (["Köln, 04.11.2025"], "2025-11-04"),
        (["Date 04/11/2025", "Due 24/11/2025"], "2025-11-04"),
        (["Albany, NY 12210", "Date 04/11/2025"], "2025-04-11"),
        (["Leeds LS1 4AB", "Date 04/11/2025"], "2025-11-04"),
        (["Tarih: 12 Şubat 2026"], "2026-02-12"),
        (["2026. gada 19. martā"], "2026-03-19"),
    ],
)
def test_the_page_settles_a_date(fields, lines, date):
    assert fields(lines).date == date


WINDOW = ["Harrow Joinery Ltd", "8 Mill Road", "Tarnwick TW4 2QD"]


@pytest.mark.parametrize(
    "lines",
    [
        ["Quayside Glass", *[""] * 8, *WINDOW, "", "Invoice 12"],
        ["Bill to:", *WINDOW, "", "Invoice 12", "", "Kind regards", "Quayside Glass"],
        [*[""] * 8, "Quayside Glass · Kai 3 · 20457 Hamburg", *WINDOW, "", "Invoice 12"],
        [(50, 60, "To: Harrow Joinery Ltd"), (330, 60, "From: Quayside Glass"), (50, 120, "Invoice 12")],
    ],
    ids=["letterhead", "signature", "return line", "labels"],
)
def test_the_sender_is_not_the_addressee(fields, lines):
    assert fields(lines).sender == "Quayside Glass"


@pytest.mark.parametrize("label", ["To:", "Bill to:", "Empfänger:"])
def test_the_name_after_a_label_is_offered_whole_and_not_by_its_tail(tmp_path, label):
    survey = Survey([page(tmp_path, [f"{label} Harrow Joinery Ltd", "", "Invoice 12"])], None)
    offered = {each.value for each in survey.candidates("sender", {})}
    assert "Harrow Joinery Ltd" in offered
    assert "Joinery Ltd" not in offered


def test_the_owner_is_never_the_sender(fields):
    lines = [*WINDOW, "", "Invoice 12", *[""] * 20, "Quayside Glass Ltd", "www.quaysideglass.example"]
    for household in (Household(names=["harrow joinery"]), Household(addresses=["8 Mill Road"])):
        assert fields(lines, household=household).sender == "Quayside Glass Ltd"


def test_reference_due_date_and_iban_have_evidence(fields):
    lines = [
        "Customer no. 551",
        "Invoice no. A-2026/17",
        "Pay by 30 April 2026",
        "We debit your account GB82WEST12345698765432",
    ]
    found = fields([*lines, "", "", "", f"IBAN {IBAN}"])
    assert (found.reference, found.due_date, found.iban) == ("A-2026/17", "2026-04-30", IBAN.replace(" ", ""))
    assert found.evidence["iban"].text == IBAN


def test_a_model_never_replaces_what_is_sure(tmp_path):
    pages = [page(tmp_path, [*paper.BILL, "Paid last time 20.00 on 1 March 2026"])]
    claims = Fields(total="20.00", date="2026-03-01", sender="Policy number")
    assert describe(pages, None, claims) == describe(pages, None)


@pytest.mark.parametrize(("amount", "warns"), [("184.62", False), ("999.00", True)])
def test_a_payment_code_is_compared_with_the_page(tmp_path, amount, warns):
    code = zxingcpp.create_barcode(
        f"BCD\n002\n1\nSCT\n\nNorthfield Water Ltd\n{IBAN.replace(' ', '')}\nEUR{amount}", zxingcpp.QRCode
    )
    picture = paper.image([*paper.BILL, f"IBAN {IBAN}"], size=(420, 200))
    picture.paste(Image.fromarray(memoryview(code.to_image(scale=4)).obj), (640, 40))
    found, disagreements = describe([view(tmp_path, paper.encoded(picture))], None)
    assert (found.total, found.currency, bool(disagreements)) == ("184.62", "EUR", warns)


def test_an_embedded_invoice_is_used_where_the_page_agrees(tmp_path):
    xml = b"""<r:Invoice xmlns:r="urn:r"><r:ExchangedDocument><r:ID>X-77</r:ID></r:ExchangedDocument>
        <r:GrandTotalAmount>90.00</r:GrandTotalAmount></r:Invoice>"""
    with pymupdf.open("pdf", paper.digital([*paper.BILL[:2], "Concerning X-77", paper.BILL[4]])) as pdf:
        pdf.embfile_add("factur-x.xml", xml)
        found, disagreements = describe([view(tmp_path, pdf.tobytes())], None)
    assert (found.reference, found.total) == ("X-77", "184.62")
    assert [each.text for each in disagreements] == [
        "Its embedded invoice gives the amount 90.00, but the page says 184.62."
    ]


def test_payment_may_be_due_years_ahead_but_the_document_is_not_from_then(fields):
    year = datetime.date.today().year + 3
    found = fields([f"Date 20/03/{year}", f"Due 15/03/{year % 100}"])
    assert (found.date, found.due_date) == (None, f"{year}-03-15")


def test_a_heading_makes_a_better_title_than_a_label(fields):
    assert fields(["Invoice number: 48261", "", "Water bill"]).title == "Water bill"


@pytest.mark.parametrize(
    ("line", "expected"),
    [("Page 1 of 2 – Invoice 4711", (1, 2)), ("See page 1 of 3 leaflets", None), ("Page 1 - 2", None)],
)
def test_a_pages_number_may_stand_in_a_footer_with_more(tmp_path, line, expected):
    assert numbering_of(page(tmp_path, [line])) == expected


@pytest.mark.parametrize(
    ("lines", "currency"),
    [
        (["BEST AUDIO LLC", "Total $12.00"], "USD"),
        (["RIVER ACADEMY", "Total $12.00"], "USD"),
        (["Acme CAD Drawings", "Total $12.00"], "USD"),
        (["Acme CAD Drawings", "Total 12.00"], None),
        (["ÉCOLE DU CŒUR", "AUDÉOUD", "Total 12.00"], None),
        (["All prices in CAD", "Total $12.00"], "CAD"),
        (["Total $12.00", "We bill in Canadian dollars (CAD)."], "CAD"),
        (["Total $12.00 AUD"], "AUD"),
        (["Total C$12.00"], "CAD"),
        (["Total R$ 12,00"], "BRL"),
    ],
)
def test_a_currency_is_a_word_of_its_own_that_the_page_states(fields, lines, currency):
    assert fields(lines).currency == currency


def test_an_iban_with_wrong_check_digits_is_named_and_not_taken(tmp_path):
    wrong = IBAN.replace("0130", "0180")
    found, (disagreement,) = describe([page(tmp_path, ["Invoice", "Total 12.00", f"IBAN {wrong}"])], None)
    assert found.iban is None
    assert wrong in disagreement.text


OTHER_IBAN = "GB29 NWBK 6016 1331 9268 19"


@pytest.mark.parametrize(
    ("lines", "iban"),
    [
        (["We will collect the amount by direct debit from", f"IBAN {OTHER_IBAN}"], None),
        (["Den Betrag buchen wir per SEPA-Lastschrift ab.", "Mandat 4711", f"IBAN {OTHER_IBAN}"], None),
        ([f"Ihre Bankverbindung: {OTHER_IBAN}", f"Unsere Bankverbindung: {IBAN}"], IBAN),
        ([f"It is debited from {OTHER_IBAN}", "", "", "", f"Northfield Bank, IBAN {IBAN}"], IBAN),
        (["If you have no direct debit, please transfer it to", f"IBAN {IBAN}"], IBAN),
    ],
)
def test_the_customers_own_account_is_not_the_one_to_pay_into(fields, lines, iban):
    assert fields(["Invoice", "Total 12.00", *lines]).iban == (iban and iban.replace(" ", ""))


@pytest.mark.parametrize("heading", ["Credit note", "CREDIT NOTE No. 17", "Gutschrift", "Avoir"])
def test_a_credit_note_is_no_sum_to_pay(fields, heading):
    found = fields(["Acme Tools Ltd", heading, "For invoice 16", "Due date 30 April 2026", "Total 20.00", IBAN])
    assert (found.kind, found.total, found.due_date, found.iban) == ("credit note", "-20.00", None, None)


def test_a_credit_note_among_a_bills_items_leaves_it_a_bill(fields):
    found = fields([(50, 60, "Credit note 17"), (300, 60, "-20.00"), (50, 90, "Invoice"), (50, 120, "Total 80.00")])
    assert (found.kind, found.total) == ("invoice", "80.00")


def test_an_embedded_credit_note_is_one_whatever_its_heading(tmp_path):
    with pymupdf.open("pdf", paper.digital(paper.BILL)) as pdf:
        xml = b"<Invoice><ExchangedDocument><TypeCode>381</TypeCode></ExchangedDocument></Invoice>"
        pdf.embfile_add("factur-x.xml", xml)
        found = describe([view(tmp_path, pdf.tobytes())], None).fields
    assert (found.kind, found.total) == ("credit note", "-184.62")
