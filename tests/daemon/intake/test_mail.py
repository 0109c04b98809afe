import grp
import pwd
import shutil
import socket
import socketserver
import ssl
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import pytest
from PIL import Image
from support import installed, paper
from support.home import wait_for
from support.mail import message


def test_attachments_are_told_by_content_and_ornaments_are_left_out(home):
    logo = paper.encoded(Image.new("L", (180, 60)))
    inner = message("Earlier", ("old.pdf", paper.letter("pears")))
    mail = message("Bill", ("bill.bin", paper.letter("apples")), ("logo.png", logo), ("a.txt", b"hello"), ("", inner))
    dropped = home.start().drop("bill.eml", bytes(mail))
    home.wait(lambda: not dropped.exists())
    assert [home.finished(each["id"])["name"] for each in home.documents()] == ["old.pdf", "bill.bin"]
    assert [path.read_bytes() for path in home.archive.glob("originals/*.eml")] == [bytes(mail)]
    assert home.json("verify")["stray"] == []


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
    home.drop("letter.docx", b"PK\3\4" + bytes(range(200)))
    home.wait(
        lambda: "5 deep" in home.file_state("deep.eml")[1] and "Save it as PDF" in home.file_state("letter.docx")[1]
    )


def test_a_mails_words_are_found_and_shown_and_go_along_in_a_merge(home):
    mail = message("Your bill", ("a.pdf", paper.letter("apples")), ("terms.txt", b"x"), text="Our bank has changed.")
    home.start().add("first.pdf", paper.letter("pears"))
    home.add("bill.eml", bytes(mail))
    assert home.search("bank changed") == home.search("billing@northfield.example") == [(2, 1)]
    for shown in (home.run("show", 2).stdout, home.request("GET", "/documents/2").data.decode()):
        assert all(part in shown for part in ("billing@northfield.example", "Our bank has changed.", "terms.txt"))
    home.post("documents/merge", ids=[1, 2])
    home.finished(1)
    assert home.search("bank changed") == [(1, 1)]
    assert home.post("documents/1/undo")["mails"] == []


def make_certificate(folder):
    request = (
        "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([installed.program("openssl"), *request.split()], cwd=folder, check=True, capture_output=True)


class FaultyImap(socketserver.StreamRequestHandler):
    """Answers a search, or a fetch of the second of three messages, with the server's `fault`."""

    def handle(self):
        self.wfile.write(b"* OK Ready\r\n")
        for line in self.rfile:
            tag, *words = line.decode().split()
            fault, reply = self.server.fault, b"* CAPABILITY IMAP4rev1\r\n* OK [UIDVALIDITY 1] Valid\r\n"
            if words[:3] == ["UID", "FETCH", "2"] and fault == "hang up":
                return
            if (words[1:2] == ["SEARCH"] and fault == "search") or (words[1:3] == ["FETCH", "2"] and fault):
                self.wfile.write(f"{tag} NO Server error\r\n".encode())
                continue
            if words[1:2] == ["SEARCH"]:
                reply = b"* SEARCH 1 2 3\r\n"
            elif words[1:2] == ["FETCH"]:
                content = bytes(message(f"Number {words[2]}"))
                reply = b"* 1 FETCH (UID %s BODY[]<0> {%d}\r\n%s)\r\n" % (words[2].encode(), len(content), content)
            self.wfile.write(reply + f"{tag} OK Done\r\n".encode())


@pytest.mark.parametrize("fault", ["refuse", "hang up"])
def test_a_refused_search_or_a_message_that_cannot_be_fetched_stops_nothing_else(home, fault):
    make_certificate(home.root)
    (home.root / "password").write_text("secret")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(home.root / "cert", home.root / "key")
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), FaultyImap) as server:
        server.socket, server.fault = context.wrap_socket(server.socket, server_side=True), "search"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        mailbox = {"host": "127.0.0.1", "port": server.server_address[1], "user": "me", "password_file": "password"}
        home.configure(mailbox=[mailbox | {"ca_file": "cert", "poll_seconds": 0.1}]).start()
        home.wait(lambda: "Server error" in home.file_state("INBOX")[1])
        server.fault = fault
        home.wait(lambda: len(home.documents()) == 2)
        assert any("cannot be fetched" in each["reason"] for each in home.api("status")["files"])
        home.stop()
        server.fault = None
        home.start().wait(lambda: len(home.documents()) == 3)
        server.shutdown()


class Dovecot:
    def __init__(self, folder):
        self.folder, self.process, self.mail = folder, None, folder / "mail"
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        make_certificate(folder)
        for name in ("", "new", "cur", "tmp"):
            (self.mail / name).mkdir()
            shutil.chown(self.mail / name, "nobody")
        (folder / "dovecot.conf").write_text(
            f"""
            base_dir = {folder}/run
            state_dir = {folder}/run
            log_path = {folder}/log
            protocols = imap
            listen = 127.0.0.1
            ssl_cert = <{folder}/cert
            ssl_key = <{folder}/key
            mail_location = maildir:{self.mail}
            passdb {{
              driver = static
              args = password=secret
            }}
            userdb {{
              driver = static
              args = uid={pwd.getpwnam("nobody").pw_uid} gid={grp.getgrnam("nogroup").gr_gid} home={self.mail}
            }}
            service imap-login {{
              inet_listener imap {{
                port = 0
              }}
              inet_listener imaps {{
                port = {self.port}
              }}
            }}
            """
        )

    def start(self):
        self.process = subprocess.Popen(
            [installed.program("dovecot", "/usr/sbin/dovecot"), "-F", "-c", self.folder / "dovecot.conf"]
        )

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait()

    def deliver(self, name, mail):
        (self.mail / "tmp" / name).write_bytes(bytes(mail))
        (self.mail / "tmp" / name).rename(self.mail / "new" / name)


@pytest.fixture
def dovecot():
    installed.require_root()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield (server := Dovecot(Path(folder)))
        server.stop()


def test_a_mailbox_gives_each_message_once_and_keeps_it(home, dovecot):
    def problems():
        return " ".join(each["reason"] for each in home.api("status")["files"])

    (home.root / "password").write_text("secret\n")
    mailbox = {
        "host": "127.0.0.1",
        "port": dovecot.port,
        "user": "me",
        "password_file": "password",
        "poll_seconds": 0.3,
    }
    dovecot.deliver("1", message("First", ("a.pdf", paper.letter("apples"))))
    home.configure(mailbox=[mailbox]).start().wait(lambda: "refused" in problems())
    dovecot.start()
    home.wait(lambda: "CERTIFICATE_VERIFY_FAILED" in problems())
    home.stop()
    home.configure(mailbox=[mailbox | {"ca_file": str(dovecot.folder / "cert")}]).start().finished(1)
    home.api("documents/1", "DELETE")
    home.stop()
    stopped = int(time.time())
    wait_for(lambda: int(time.time()) > stopped, 5)  # the server tells one numbering from the next by its second
    for index in dovecot.mail.glob("dovecot*"):  # the server numbers its messages anew
        index.unlink()
    dovecot.deliver("0", message("Second"))
    dovecot.deliver("2", message("Third"))
    home.start().wait(lambda: len(home.documents()) == 2)
    assert home.api("documents/1")["deleted"]
    wait_for(lambda: len([*dovecot.mail.glob("new/*"), *dovecot.mail.glob("cur/*")]) == 3, 5)


def test_a_folder_may_have_any_letters_in_its_name(home, dovecot):
    (home.root / "password").write_text("secret")
    dovecot.mail /= ".Beh&APY-rde &- Co"
    for name in ("", "new", "cur", "tmp"):
        (dovecot.mail / name).mkdir()
        shutil.chown(dovecot.mail / name, "nobody")
    dovecot.deliver("1", message("First"))
    dovecot.start()
    mailbox = {
        "host": "127.0.0.1",
        "port": dovecot.port,
        "user": "me",
        "password_file": "password",
        "poll_seconds": 0.1,
    }
    home.configure(mailbox=[mailbox | {"ca_file": str(dovecot.folder / "cert"), "folder": "Behörde & Co"}])
    assert home.start().finished(1)["title"] == "First"
