import socket

import pytest
from PIL import Image
from support import paper
from support.mail import message


def test_attachments_are_told_by_content_and_ornaments_are_left_out(home):
    logo = paper.encoded(Image.new("L", (180, 60)))
    inner = message("Earlier", ("old.pdf", paper.letter("pears")))
    mail = message("Bill", ("bill.bin", paper.letter("apples")), ("logo.png", logo), ("a.exe", b"MZ"), ("", inner))
    dropped = home.start().drop("bill.eml", bytes(mail))
    home.wait(lambda: not dropped.exists())
    assert [home.finished(each["id"])["name"] for each in home.documents()] == ["old.pdf", "bill.bin"]
    assert [path.read_bytes() for path in home.archive.glob("originals/*.eml")] == [bytes(mail)]
    assert home.json("verify")["stray"] == []
    assert "not a supported kind" in home.file_state("a.exe in bill.eml")[1]
    assert "too small" in home.file_state("logo.png in bill.eml")[1]


@pytest.mark.parametrize("header", ['From: "', "From: a@", "To: <", "Date: 1 Jan 99999999999999999999 0:00 +0000"])
def test_a_malformed_header_or_a_long_name_loses_no_attachment(home, header):
    mail = message("Bill", ("n" * 300 + ".txt", b"Pay for the pears."))
    del mail[header.partition(":")[0]]
    document = home.start().add("a.eml", f"{header}\nMessage-ID: <1@a>\n".encode() + bytes(mail))
    assert (document["name"][-5:], document["pages"][0]["text"].strip()) == ("n.txt", "Pay for the pears.")


def test_without_attachments_the_text_is_the_document_and_nothing_is_fetched(home, stand_in):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        html = f'<p>Grüße! Your total is 12.50.</p><img src="http://127.0.0.1:{listener.getsockname()[1]}/p.gif">'
        document = home.start().add("a.eml", bytes(message("Your receipt", html=html)))
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert "Grüße! Your total is 12.50." in document["pages"][0]["text"]
    assert (document["title"], document["files"]["original"][-4:]) == ("Your receipt", ".eml")


def test_too_deep_a_message_and_an_office_file_stay_with_advice(home):
    mail = message("Innermost")
    for _ in range(7):
        mail = message("Fwd", ("", mail))
    home.start().drop("deep.eml", bytes(mail))
    home.drop("letter.doc", b"\xd0\xcf\x11\xe0" + bytes(range(200)))
    home.wait(
        lambda: "5 deep" in home.file_state("deep.eml")[1] and "Save it as PDF" in home.file_state("letter.doc")[1]
    )


def test_a_mails_words_are_found_and_shown_and_go_along_in_a_merge(home):
    mail = message("Your bill", ("a.pdf", paper.letter("apples")), ("terms.exe", b"MZ"), text="Our bank has changed.")
    home.start().add("first.pdf", paper.letter("pears"))
    home.add("bill.eml", bytes(mail))
    assert home.search("bank changed") == home.search("billing@northfield.example") == [(2, 1)]
    for shown in (home.run("show", 2).stdout, home.request("GET", "/documents/2").data.decode()):
        assert all(part in shown for part in ("billing@northfield.example", "Our bank has changed.", "terms.exe"))
    home.post("documents/merge", ids=[1, 2])
    home.finished(1)
    assert home.search("bank changed") == [(1, 1)]
    assert home.post("documents/1/undo")["mails"] == []
