"""Office files, electronic invoices and containers."""

import base64
import socket

import pymupdf
import pytest
from support import files, installed, paper, post
from support.home import Home
from support.mail import message

from scanward.daemon.basics.limits import MAX_DEPTH, MAX_MEMBERS
from scanward.daemon.intake.containers import Unpacking
from scanward.daemon.intake.kinds import exact_kind
from scanward.daemon.model.errors import BadFile
from scanward.daemon.sources.structured.page_structure import attach, packed, structure_of

LINES = ["Müller Wasser GmbH", "Invoice", "Invoice date: 12 March 2026", "Total amount due 184.62 EUR"]
UBL = """<?xml version="1.0"?><Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2">
<ID>R-77</ID><IssueDate>2026-03-04</IssueDate><DueDate>2026-04-03</DueDate>
<DocumentCurrencyCode>EUR</DocumentCurrencyCode>
<AccountingSupplierParty><Party><PartyName><Name>Ost &amp; West KG</Name></PartyName></Party></AccountingSupplierParty>
<PaymentMeans><PayeeFinancialAccount><ID>DE89370400440532013000</ID></PayeeFinancialAccount></PaymentMeans>
<LegalMonetaryTotal><TaxInclusiveAmount>119.0</TaxInclusiveAmount></LegalMonetaryTotal>
<InvoiceLine><LineExtensionAmount>100</LineExtensionAmount><Item><Name>Chimney</Name></Item></InvoiceLine></Invoice>"""
CII = """<CrossIndustryInvoice xmlns="urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100">
<ExchangedDocument><ID>R-77</ID><IssueDateTime><DateTimeString>20260304</DateTimeString></IssueDateTime>
</ExchangedDocument><IncludedSupplyChainTradeLineItem><SpecifiedTradeProduct><Name>Chimney</Name>
</SpecifiedTradeProduct></IncludedSupplyChainTradeLineItem><SellerTradeParty><Name>Ost &amp; West KG</Name>
</SellerTradeParty><InvoiceCurrencyCode>EUR</InvoiceCurrencyCode><PayeePartyCreditorFinancialAccount>
<IBANID>DE89370400440532013000</IBANID></PayeePartyCreditorFinancialAccount><DueDateDateTime>
<DateTimeString>20260403</DateTimeString></DueDateDateTime><GrandTotalAmount>119.00</GrandTotalAmount>
</CrossIndustryInvoice>"""


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("plain")).configure(pdf={"libreoffice": False}).start()
    yield home
    home.stop()


def text_of_pdf(home, document):
    return "".join(page.get_text() for page in pymupdf.open(home.archive / document["files"]["pdf"]))


def taken_from(home, name, content):
    """The names of the documents that a file gives."""
    before = {each["id"] for each in home.documents()}
    home.add(name, content)
    return sorted(home.finished(each["id"])["name"] for each in home.documents() if each["id"] not in before)


def refused(home):
    return {each["path"]: each["reason"] for each in home.api("status")["files"]}


@pytest.mark.parametrize("kind", ["docx", "xlsx", "pptx", "odt", "ods", "rtf", "txt", "csv", "html"])
def test_an_office_file_gives_its_text_tables_and_fields(plain, kind):
    content = getattr(files, kind)(LINES)
    document = plain.add(f"bill.{kind}", content)
    assert (document["date"], document["total"], document["paper"]) == ("2026-03-12", "184.62", "none")
    assert "Müller" in text_of_pdf(plain, document)
    assert (plain.archive / document["files"]["original"]).read_bytes() == content
    assert any("plain setting" in each for each in document["warnings"]) == (kind not in ("txt", "csv", "html"))
    if kind not in ("rtf", "txt"):
        assert ["Sewage", "64.12"] in plain.api(f"documents/{document['id']}/tables")["tables"][0]["rows"]


def test_libreoffice_makes_the_pdf_and_fetches_no_linked_picture(home):
    installed.program("soffice")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        content = files.docx(LINES, picture_at=f"http://127.0.0.1:{listener.getsockname()[1]}/a.png")
        document = home.start().add("bill.docx", content)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert (document["total"], document["warnings"]) == ("184.62", [])


@pytest.mark.parametrize("xml", [UBL, CII])
def test_an_invoice_that_is_xml_alone_has_exact_fields_and_a_readable_pdf(plain, xml):
    document = plain.add("invoice.xml", xml.encode())
    fields = [document[key] for key in ("sender", "reference", "date", "due_date", "total", "currency", "to_check")]
    assert fields == ["Ost & West KG", "R-77", "2026-03-04", "2026-04-03", "119.00", "EUR", []]
    assert all(part in text_of_pdf(plain, document) for part in ("Chimney", "119.00", "Ost & West"))


PAYMENT = f"""<DueDate>{post.day(9)}</DueDate><InvoiceTypeCode>{{type}}</InvoiceTypeCode>
<PayeeParty><PartyName><Name>Tarn Factoring AG</Name></PartyName></PayeeParty>
<PaymentMeans><PaymentMeansCode>{{means}}</PaymentMeansCode><PaymentID>RF18539007547034</PaymentID></PaymentMeans>
<LegalMonetaryTotal><PrepaidAmount>{{prepaid}}</PrepaidAmount>
<PayableAmount>{{left}}</PayableAmount></LegalMonetaryTotal>"""


def xml_with_payment(number, type=380, means=58, prepaid=19):
    payment = PAYMENT.format(type=type, means=means, prepaid=prepaid, left=119 - prepaid)
    return UBL.replace("R-77", f"R-{number}").replace("<DueDate>2026-04-03</DueDate>", payment).encode()


def test_the_code_of_an_xml_invoice_has_what_is_left_its_payee_and_its_structured_reference(plain):
    document = plain.add("invoice.xml", xml_with_payment(1))
    assert (document["total"], document["amount_due"], document["payment_means"]) == ("119.00", "100.00", "transfer")
    lines = plain.api(f"documents/{document['id']}/payment-code")["text"].split("\n")
    assert lines[5:] == ["Tarn Factoring AG", post.WATER, "EUR100.00", "", "RF18539007547034"]


@pytest.mark.parametrize(
    ("number", "stated", "reason"),
    [
        (2, {"means": 48}, "by card"),
        (3, {"means": 59}, "collects it"),
        (4, {"type": 389}, "self-billed"),
        (5, {"prepaid": 119}, "nothing is left"),
    ],
)
def test_an_xml_invoice_that_the_owner_need_not_pay_is_not_due_and_says_why(plain, number, stated, reason):
    document = plain.add("invoice.xml", xml_with_payment(number, **stated))
    assert (document["paid"], document["to_check"]) == (None, [])
    assert reason in document["why_not_due"]
    assert reason in plain.api(f"documents/{document['id']}/payment-code", status=400)["error"]


def test_each_file_in_a_zip_is_a_document_or_is_listed(plain):
    inner = files.zipped({"b.pdf": paper.letter("bees")})
    content = files.zipped(
        {"../a.pdf": paper.letter("ants"), "in.zip": inner, "x.exe": b"MZ", "__MACOSX/._a.pdf": b"0"}
    )
    assert taken_from(plain, "all.zip", content) == ["a.pdf", "b.pdf"]
    assert "not a supported kind" in refused(plain)["x.exe in all.zip"]
    assert plain.json("verify")["stray"] == []


def test_a_zip_with_any_byte_changed_is_unpacked_or_refused(tmp_path):
    sound, refused = files.zipped({"ä.txt": "Apples and pears"}), 0
    for at in range(len(sound)):
        for value in (12, 255):
            (path := tmp_path / "a.zip").write_bytes(sound[:at] + bytes([value]) + sound[at + 1 :])
            try:
                Unpacking("a.zip", tmp_path).open(path, exact_kind(path, "zip"), "a.zip")
            except BadFile:
                refused += 1
    assert refused


def nested(depth):
    return files.zipped({"in.zip": nested(depth - 1)} if depth else {"deep.pdf": paper.letter("moles")})


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (nested(MAX_DEPTH), "deep"),
        (files.zipped({f"{each}.txt": "a" for each in range(MAX_MEMBERS + 1)}), "more than"),
        (files.zipped({"a.exe": "MZ"}), "nothing that can be read"),
    ],
    ids=["deep", "many", "useless"],
)
def test_a_container_past_a_limit_is_refused_whole(plain, content, reason):
    count, response = len(plain.documents()), plain.request("POST", "/api/v1/documents?name=a.zip", content)
    assert (response.status, reason in response.data.decode(), len(plain.documents())) == (415, True, count)


def test_a_portfolio_gives_its_files_and_a_letter_keeps_its_place_beside_its_attachment(plain):
    inside = {"c.pdf": paper.letter("cats"), "d.pdf": paper.letter("dogs")}
    cover = ["For the best experience, open this PDF portfolio in Acrobat."]
    assert taken_from(plain, "folio.pdf", files.carrying(cover, inside, is_portfolio=True)) == ["c.pdf", "d.pdf"]
    letter = files.carrying(["Our terms are attached."], {"e.pdf": paper.letter("eels")})
    assert taken_from(plain, "letter.pdf", letter) == ["e.pdf", "letter.pdf"]
    filed = next(plain.finished(each["id"]) for each in plain.documents() if each["name"] == "letter.pdf")
    assert pymupdf.open(plain.archive / filed["files"]["pdf"]).embfile_names() == []
    assert plain.json("verify")["stray"] == []


def test_outlooks_formats_are_opened(plain):
    mail = message("Wrapped", ("winmail.dat", files.winmail("f.pdf", paper.letter("foxes"))))
    assert taken_from(plain, "wrapped.eml", bytes(mail)) == ["f.pdf"]
    document = plain.add("saved.msg", files.outlook("Grüße", "g.pdf", paper.letter("geese")))
    assert (document["name"], document["mails"][0]["subject"]) == ("g.pdf", "Grüße")


@pytest.mark.parametrize(
    ("kind", "body", "word"),
    [
        ("plain; charset=windows-874", "ใบเสร็จ".encode("cp874"), "ใบเสร็จ"),
        ("plain; charset=iso-8859-8-i", "קבלה".encode("iso-8859-8"), "קבלה"),
        ("plain; charset=iso-8859-1", b"Pay 5 \x80 now", "5 €"),
        ("html", b'<meta charset="windows-1252"><p>Gr\xfc\xdfe', "Grüße"),
    ],
)
def test_mail_is_decoded_as_a_browser_does_even_after_a_long_header(plain, kind, body, word):
    head = "X-Signature: a\r\n" + f" {'b' * 70}\r\n" * 100 + "From: a@b.example\r\nSubject: S\r\n"
    parts = f"Content-Type: multipart/mixed; boundary=z\r\n\r\n--z\r\nContent-Type: text/{kind}\r\n\r\n"
    attached = f"\r\n--z\r\nContent-Disposition: attachment; filename=a.txt\r\n\r\nAbout {kind}\r\n--z--\r\n"
    assert word in plain.add("saved", (head + parts).encode() + body + attached.encode())["mails"][0]["text"]


ENVELOPE = '<StandardBusinessDocument xmlns="http://www.unece.org/cefact"><Header><ID>9</ID></Header>{}</StandardBusinessDocument>'


@pytest.mark.parametrize(
    "saved_as",
    [
        lambda xml: ENVELOPE.format(xml).encode(),
        lambda xml: f'<?xml version="1.0" encoding="UTF-16"?>{xml}'.encode("utf-16"),
        lambda xml: f"<!-- {'licence ' * 9000} -->{xml}".encode(),
    ],
    ids=["envelope", "UTF-16", "long comment"],
)
def test_an_xml_invoice_is_the_same_however_it_is_saved(plain, saved_as):
    document = plain.add("invoice.xml", saved_as(UBL.removeprefix('<?xml version="1.0"?>')))
    assert [document[key] for key in ("reference", "date", "due_date")] == ["R-77", "2026-03-04", "2026-04-03"]


def test_a_pdf_within_an_xml_invoice_follows_its_page_and_other_xml_is_refused(plain):
    carried = base64.b64encode(paper.digital(["Calls to Portugal"])).decode()
    element = f'<EmbeddedDocumentBinaryObject filename="calls.pdf">{carried}</EmbeddedDocumentBinaryObject>'
    first, second = plain.add("invoice.xml", UBL.replace("</ID>", f"</ID>{element}", 1).encode())["pages"]
    assert ("calls.pdf" in first["text"], second["text"]) == (True, "Calls to Portugal")
    assert plain.request("POST", "/api/v1/documents?name=a.xml", b"<?xml version='1.0'?><notes/>").status == 415


def test_a_structure_in_somebody_elses_pdf_is_not_believed_and_a_filed_pdf_has_none(plain):
    document = plain.add("true.txt", b"Pay the plumber.")
    filed = pymupdf.open(plain.archive / document["files"]["pdf"])
    assert structure_of(filed[0]) is None
    made = pymupdf.open(plain.archive / document["pages"][0]["source"]["original"])
    forged = pymupdf.open("pdf", paper.digital(["Pay the roofer."]))
    attach(forged[0], packed(structure_of(made[0])))
    assert plain.add("forged.pdf", forged.tobytes())["pages"][0]["text"] == "Pay the roofer."


def test_a_bill_in_a_mails_text_and_its_terms_are_two_documents_however_often_it_comes(plain):
    mail = message("Receipt", ("terms.pdf", paper.letter("terms")), text="Duvet £119.00\nTotal paid £119.00")
    assert taken_from(plain, "order.eml", bytes(mail)) == ["order.eml", "terms.pdf"]
    count = len(plain.documents())
    plain.request("POST", "/api/v1/documents?name=order.eml", bytes(mail))
    assert len(plain.documents()) == count
