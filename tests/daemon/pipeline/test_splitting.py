"""One scan that is several documents, and two documents that are one paper."""

from PIL import Image
from support import paper, post

WATER = post.bill(1001)
POWER = post.bill(7702, "63.10", -9, "Eastgate Power plc", post.POWER)


def once_there_are(home, count):
    home.wait(lambda: len(home.documents()) == count)
    return [home.finished(each["id"]) for each in reversed(home.documents())]


def test_a_stack_is_split_where_its_documents_begin_and_that_can_be_undone(home):
    home.start().upload("stack.pdf", post.scanned(WATER, paper.LETTER, POWER))
    found = [(each["page_count"], each["total"], each["iban"]) for each in once_there_are(home, 2)]
    assert found == [(2, "184.62", post.WATER), (1, "63.10", post.POWER)]
    home.post("documents/1/undo")
    assert [each["page_count"] for each in once_there_are(home, 1)] == [3]


def test_an_unsure_split_is_a_question_in_review(home):
    document = home.start().add("two.pdf", post.scanned(WATER, post.bill(1002, "99.00", -35)))
    assert [(each["code"], each["page"]) for each in document["findings"]] == [("several_documents", 2)]
    assert home.api("documents?review=1")["count"] == 1
    assert home.post("documents/1/dismiss")["findings"] == []


def test_two_receipts_on_the_glass_are_a_document_each(home):
    lines = post.receipt("CORNER BAKERY", 4.2) + post.receipt("GREEN GROCER", 7.85, left=260)
    home.start().upload("glass.png", paper.scan(lines, size=(460, 310)))
    assert [each["total"] for each in once_there_are(home, 2)] == ["4.20", "7.85"]
    assert home.json("verify")["stray"] == []
    home.post("documents/1/undo")
    assert "GROCER" in once_there_are(home, 1)[0]["pages"][0]["text"]


def test_read_keeps_two_receipts_in_one_result_as_a_page_each_and_says_so(home):
    lines = post.receipt("CORNER BAKERY", 4.2) + post.receipt("GREEN GROCER", 7.85, left=260)
    [document] = home.read({"glass.png": paper.scan(lines, size=(460, 310))}).values()
    assert [("4.20" in page["text"], "7.85" in page["text"]) for page in document["pages"]] == [
        (True, False),
        (False, True),
    ]
    assert [(each["code"], each["page"]) for each in document["findings"]] == [("several_documents", 2)]
    assert "Another document may begin at page 2." in home.run("read", "glass.png").stderr


def test_the_back_of_a_separator_is_left_out(home):
    blank = Image.new("L", paper.image(paper.BILL).size, 255)
    sheets = [paper.image(paper.BILL), blank, paper.image(paper.SEPARATOR), blank, paper.image(paper.LETTER), blank]
    home.configure(filing={"split": True}).start().upload("duplex.pdf", paper.stack(*sheets))
    assert [[page["verdict"] for page in each["pages"]] for each in once_there_are(home, 2)] == [["quick", "blank"]] * 2


def test_a_scan_of_a_bill_that_came_as_a_pdf_is_offered_as_a_duplicate_and_counts_once(home):
    home.start().add("mailed.pdf", post.pdf(WATER))
    scan = home.add("scan.pdf", post.scanned(WATER))
    assert [(each["code"], each["other"]) for each in scan["findings"]] == [("duplicate", 1)]
    assert home.api("documents")["sums"] == home.api("due")["sums"] == {"EUR": "184.62"}
    home.post("documents/2/dismiss")
    assert home.api("documents")["sums"] == {"EUR": "369.24"}


def test_a_digital_pdf_of_several_letters_is_split_and_one_of_a_single_letter_is_not(home):
    water, power = post.bill(1), post.bill(2, "63.10", -9, "Eastgate Power plc", post.POWER)
    home.start().add("both.pdf", post.pdf(water, power))
    parts = {(each["sender"], each["total"]) for each in once_there_are(home, 2)}
    assert parts == {("Northfield Water Ltd", "184.62"), ("Eastgate Power plc", "63.10")}
    whole = home.add("one.pdf", post.pdf(post.bill(3), ["How to pay", "You can pay at any bank."]))
    assert (whole["page_count"], whole["findings"]) == (2, [])
