"""What a mail gives: the message that it forwards or signs, and the pictures and the text that are documents."""

import subprocess

import pytest
from PIL import Image
from support import files, installed, paper
from support.mail import message
from support.structured import printed

from scanward.daemon.intake.containers import unpack

RECEIPT = "Thank you for your booking.\n\nTwo adults    £64.00\nOne bicycle    £6.00\nTotal paid    £70.00"
FIRST = """From: Skerry Ferries Ltd <tickets@skerry.example>
{}: 17 March 2026 18:04
Subject: Your receipt
To: me@home.example"""


def forward(subject, **body):
    mail = message(subject, **body)
    mail.replace_header("From", "Lindqvist Consulting Ltd <petra@lindqvist.example>")
    mail["Date"] = "Sat, 25 Apr 2026 09:30:00 +0000"
    return mail


def attached_forward():
    inner = message("Your receipt", text=RECEIPT)
    inner.replace_header("From", "Skerry Ferries Ltd <tickets@skerry.example>")
    inner["Date"] = "Tue, 17 Mar 2026 18:04:00 +0000"
    mail = forward("See this", text="For the files.")
    mail.add_attachment(inner)
    return mail


def members_of(folder, content, kind="eml"):
    (file := folder / "mail").write_bytes(bytes(content))
    found = unpack(file, kind, f"mail.{kind}", "stored", folder)
    return [each.name for each in found.members], [each.name for each in found.refused]


@pytest.mark.parametrize(
    "mail",
    [
        forward("Tickets", text=f"For the files.\n\n--- Forwarded message ---\n{FIRST.format('Date')}\n\n{RECEIPT}"),
        forward(
            "WG: Your receipt",
            html=f"<p>For the files.<hr><p>{FIRST.format('Gesendet')}</p><pre>{RECEIPT}".replace(
                " <tickets@", " &lt;tickets@"
            ).replace("\n", "<br>"),
        ),
        attached_forward(),
    ],
    ids=["marked", "by its subject", "attached"],
)
def test_a_forwarded_bill_has_its_own_sender_and_date(tmp_path, mail):
    result = printed(tmp_path, "eml", bytes(mail))
    fields = result.fields
    assert (fields.sender, fields.date, fields.total) == ("Skerry Ferries Ltd", "2026-03-17", "70.00")
    assert [key for key in fields.source_keys if key.startswith("web:")] == ["web:skerry.example"]
    assert "For the files." in result.plain


def test_a_reply_is_its_writers_and_not_that_of_what_it_quotes(tmp_path):
    mail = forward("RE: Your receipt", text=f"We have it.\n\n{FIRST.format('Sent')}\n\n{RECEIPT}")
    assert "web:lindqvist.example" in printed(tmp_path, "eml", bytes(mail)).fields.source_keys


def smime(folder, mail, *arguments):
    program = installed.program("openssl")
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=a", "-keyout", "key", "-out", "cert"]
    subprocess.run([program, *request], cwd=folder, check=True, capture_output=True)
    return subprocess.run([program, "smime", *arguments], input=bytes(mail), cwd=folder, capture_output=True).stdout


def test_a_signed_mail_gives_its_text_and_its_files_and_an_encrypted_one_is_named(tmp_path):
    mail = message("Bill", ("a.pdf", paper.letter("ants")), text="Here it is.")
    signed = smime(tmp_path, mail, "-sign", "-nodetach", "-signer", "cert", "-inkey", "key")
    assert members_of(tmp_path, signed) == (["a.pdf"], [])
    assert printed(tmp_path, "eml", signed).plain == "Here it is."
    assert members_of(tmp_path, smime(tmp_path, mail, "-encrypt", "cert")) == ([], ["smime.p7m"])


def small_picture(lines):
    return paper.encoded(paper.image(lines, size=(240, 200)))


def test_a_small_picture_in_the_text_is_a_document_if_it_is_a_receipt(tmp_path):
    mail = message("Glue", html='<img src="cid:logo"><img src="cid:slip">')
    slip = ["Kestrel Hardware", "23 July 2026", "Wood glue 5.49", "Brush 3.20", "Total 8.69", "Thank you"]
    for name, lines in (("logo", ["Kestrel Hardware", "Since 1902"]), ("slip", slip)):
        mail.add_related(small_picture(lines), "image", "png", cid=f"<{name}>", filename=f"{name}.png")
    assert members_of(tmp_path, mail) == (["slip.png"], [])


def test_an_outlook_message_has_no_logo_for_a_document_and_gives_a_message_within_it(tmp_path):
    logo = paper.encoded(Image.new("1", (600, 300)))
    assert members_of(tmp_path, files.outlook("Bill", "logo.png", logo, '<img src="cid:one">'), "msg") == ([], [])
    assert members_of(tmp_path, files.outlook_within_outlook("a.txt", b"Pay"), "msg") == (["a.txt"], [])


def test_a_winmail_with_only_rich_text_gives_that(tmp_path):
    (file := tmp_path / "winmail").write_bytes(files.winmail_of_rich_text(files.rtf(["Pay for the pears."])))
    (member,) = unpack(file, "tnef", "winmail.dat", "stored", tmp_path).members
    assert printed(tmp_path, member.kind, member.file.read_bytes()).plain == "Pay for the pears."


@pytest.mark.parametrize(
    ("attached", "names"),
    [
        (paper.digital(["Terms", "Goods stay ours until paid for."]), ["mail.eml", "a.pdf"]),
        (paper.digital(["Receipt", "Total 70,00"]), ["a.pdf"]),
    ],
    ids=["terms", "the same bill"],
)
def test_a_bill_in_the_text_is_filed_unless_an_attachment_has_it(tmp_path, attached, names):
    assert members_of(tmp_path, message("Receipt", ("a.pdf", attached), text=RECEIPT)) == (names, [])
