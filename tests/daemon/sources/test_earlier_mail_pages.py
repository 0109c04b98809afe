"""All of the text of an e-mail that an earlier release filed stays on its pages."""

from email.message import EmailMessage

import pymupdf
import pytest

from scanward.daemon.sources.earlier_mail_pages import printed_mail

CELLS = [f"Column{number:02}" for number in range(18)]


def printed(folder, *parts):
    mail = EmailMessage()
    mail["Subject"] = "Your bill"
    mail.set_content(parts[0][1], subtype=parts[0][0])
    for kind, text in parts[1:]:
        mail.add_attachment(text, subtype=kind, disposition="inline")
    (folder / "mail.eml").write_bytes(bytes(mail))
    return "".join(page.get_text() for page in pymupdf.open("pdf", printed_mail(folder / "mail.eml")))


@pytest.mark.parametrize(
    ("kind", "text", "last"),
    [
        ("html", f"<pre>{'Total':.<69}1149.00</pre>", "1149.00"),
        ("html", f"<pre>{'word ' * 400}1149.00</pre>", "1149.00"),
        ("html", f"<table><tr>{''.join(f'<td>{cell}</td>' for cell in CELLS)}</tr></table>", CELLS[-1]),
        ("plain", f"{'=' * 150}1149.00", "1149.00"),
    ],
    ids=["preformatted", "very long", "table", "unbroken"],
)
def test_wide_text_is_not_cut_off(tmp_path, kind, text, last):
    assert printed(tmp_path, (kind, text)).strip().endswith(last)


def test_every_inline_part_is_printed(tmp_path):
    text = printed(tmp_path, ("plain", "First part."), ("html", "<p>Second part.</p>"), ("plain", "Third part."))
    assert text.split("\n")[1:4] == ["First part.", "Second part.", "Third part."]


@pytest.mark.parametrize("before", ["", "<td>Beside</td>"])
def test_a_cell_that_is_taller_than_a_page_is_printed_whole(tmp_path, before):
    words = [f"w{number}" for number in range(2000)]
    html = f"<table><tr>{before}<td>{' '.join(words)}</td></tr></table>"
    assert printed(tmp_path, ("html", html)).split()[-len(words) :] == words


def test_blocks_of_every_kind_keep_their_words_apart(tmp_path):
    html = "<section>Items 2</section><dl><dt>Total 1</dt><dd>49.00</dd></dl><h5>7</h5><footer>3</footer>"
    assert printed(tmp_path, ("html", html)).split()[3:] == ["Items", "2", "Total", "1", "49.00", "7", "3"]
