"""What a filed PDF holds when it is handed on."""

import io
import re

import pymupdf
import pytest
from support import paper

from scanward.daemon.sources.attached import remove_attached

WORDS = ("apples", "pears", "plums")
XMP = """<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:pdfaid="http://www.aiim.org/pdfa/ns/id/" pdfaid:part="3"
 xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:fx="urn:factur-x:pdfa:CrossIndustryDocument:invoice:1p0#">
<dc:title><rdf:Alt><rdf:li xml:lang="x-default">Untitled-1</rdf:li></rdf:Alt></dc:title>
<fx:DocumentFileName>factur-x.xml</fx:DocumentFileName>
</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>"""


def filed(home, id):
    return pymupdf.open(home.archive / home.finished(id)["files"]["pdf"])


def everything_in(pdf):
    """Each object and stream, whether or not a page uses it."""
    objects = range(1, pdf.xref_length())
    return b"".join(pdf.xref_object(xref).encode() + (pdf.xref_stream_raw(xref) or b"") for xref in objects) + b"".join(
        pdf.xref_stream(xref) or b"" for xref in objects if pdf.xref_is_stream(xref)
    )


def stack_that_shares_everything(title):
    """Each page has an image, a note, a form value and a bookmark of its own, and all share their resources."""
    pdf = pymupdf.open("pdf", paper.digital(*([f"{title}, sheet {number}"] for number in range(3))))
    images = [paper.encoded(paper.image([word]).resize((40, 20)), "JPEG") for word in WORDS]
    for sheet, word, image in zip(pdf, WORDS, images, strict=True):
        pdf.xref_set_key(sheet.xref, "Resources", pdf.xref_get_key(pdf[0].xref, "Resources")[1])
        sheet.insert_image((300, 100, 340, 120), stream=image)
        sheet.add_text_annot((380, 20), word)
        field = pymupdf.Widget()
        field.field_type, field.field_name, field.field_value = pymupdf.PDF_WIDGET_TYPE_TEXT, f"form.{word}", word
        field.rect = pymupdf.Rect(24, 60, 200, 80)
        sheet.add_widget(field)
    assert len(pdf[0].get_images()) == 3
    pdf.set_toc([[1, word, number] for number, word in enumerate(WORDS, 1)])
    return pdf.tobytes(), images


def pages_that_show_in(pdf, images):
    held = everything_in(pdf)
    return [word for word, image in zip(WORDS, images, strict=True) if image in held or word.encode() in held]


def test_parts_and_what_is_left_hold_nothing_of_the_other_pages(shared_daemon):
    home = shared_daemon
    content, images = stack_that_shares_everything("A stack")
    id = home.add("stack.pdf", content)["id"]
    first, rest = home.post(f"documents/{id}/split", before=[2])["ids"]
    assert pages_that_show_in(filed(home, first), images) == ["apples"]
    assert pages_that_show_in(filed(home, rest), images) == ["pears", "plums"]
    assert "pears" in filed(home, rest)[0].get_text()
    home.api(f"documents/{rest}/order", "PUT", pages=[2])
    assert pages_that_show_in(filed(home, rest), images) == ["plums"]
    assert images[2] in everything_in(filed(home, rest))
    home.post("documents/merge", ids=[home.add("cover.pdf", paper.letter("a cover"))["id"], rest])
    assert pages_that_show_in(filed(home, home.api(f"documents/{rest}")["absorbed_by"]), images) == ["plums"]


def test_labels_are_not_in_the_pdf(shared_daemon):
    id = shared_daemon.add("bill.pdf", paper.digital(paper.BILL))["id"]
    shared_daemon.api(f"documents/{id}", "PATCH", labels=["Divorce"])
    pdf = filed(shared_daemon, id)
    assert "184.62" in pdf.metadata["keywords"]
    assert b"Divorce" not in everything_in(pdf)


@pytest.mark.parametrize("order", [[1, 2], [2, 1]])
def test_an_e_invoice_stays_one_and_gets_its_title(shared_daemon, order):
    pdf = pymupdf.open("pdf", paper.digital(paper.BILL, [f"Terms {order}"]))
    pdf.embfile_add("factur-x.xml", b"<Invoice/>")
    pdf.set_xml_metadata(XMP)
    id = shared_daemon.add("invoice.pdf", pdf.tobytes())["id"]
    shared_daemon.api(f"documents/{id}/order", "PUT", pages=order)
    shared_daemon.api(f"documents/{id}", "PATCH", title="Water & <drains>")
    pdf = filed(shared_daemon, id)
    xmp = pdf.get_xml_metadata()
    assert all(kept in xmp for kept in ('pdfaid:part="3"', "<fx:DocumentFileName>factur-x.xml"))
    assert re.findall(r'x-default">([^<]*)', xmp) == ["Water &amp; &lt;drains&gt;"]
    assert pdf.embfile_get("factur-x.xml") == b"<Invoice/>"
    assert "Terms" in pdf[order.index(2)].get_text()


def locked(pages, password):
    pdf = pymupdf.open("pdf", paper.digital(*pages))
    options = {"user_pw": password, "owner_pw": "bank", "permissions": pymupdf.PDF_PERM_PRINT}
    return pdf.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, **options)


def test_an_encrypted_pdf_is_filed_and_copied_with_its_protection(home):
    home.configure(pdf={"passwords": ["other", "sesame"]}, filing={"copy_to": "copies"}).start()
    home.add("statement.pdf", locked([paper.BILL, paper.LETTER], "sesame"))
    copy = home.wait(lambda: next(home.root.glob("copies/*.pdf"), None))
    whole = pymupdf.open(stream=io.BytesIO(copy.read_bytes()))
    home.post("documents/1/split", before=[2])
    home.post("documents/merge", ids=[home.add("cover.pdf", paper.letter("a cover"))["id"], 2])
    for pdf, word in ((whole, "184.62"), (filed(home, 1), "184.62"), (filed(home, 3), "garden")):
        assert pdf.needs_pass
        assert pdf.authenticate("sesame")
        assert word in "".join(page.get_text() for page in pdf)
        assert not pdf.permissions & pymupdf.PDF_PERM_MODIFY
    restricted = filed(home, home.add("open.pdf", locked([["Anyone may read this."]], ""))["id"])
    assert (restricted.needs_pass, restricted.permissions & pymupdf.PDF_PERM_MODIFY) == (False, 0)


def test_attachments_that_became_documents_leave_no_trace():
    pdf = pymupdf.open("pdf", paper.digital(["A cover"]))
    pdf.embfile_add("factur-x.xml", b"<Invoice/>")
    stream = pdf.embfile_add("a.txt", b"Listed")
    pdf.update_object(spec := pdf.get_new_xref(), f"<</Type/Filespec/F(a.txt)/EF<</F {stream} 0 R>>>>")
    pdf.xref_set_key(pdf.pdf_catalog(), "AF", f"[{spec} 0 R]")
    pdf[0].add_file_annot((50, 50), b"Pinned", "b.txt")
    remove_attached(pdf, ["a.txt", "b.txt"])
    saved = pymupdf.open("pdf", pdf.tobytes(garbage=1))
    content = b"".join(saved.xref_stream(xref) or b"" for xref in range(1, saved.xref_length()))
    assert [each in content for each in (b"<Invoice/>", b"Listed", b"Pinned")] == [True, False, False]
