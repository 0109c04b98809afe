"""IMAP folders."""

import datetime
import json
import shutil
import socket
import socketserver
import sqlite3
import ssl
import tempfile
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from support import installed, paper
from support.dovecot import Dovecot, make_certificate
from support.home import wait_for
from support.mail import message

from scanward.daemon.config.settings import Mailbox
from scanward.daemon.intake.imap import Folder, Refused
from scanward.daemon.intake.oauth import AwaitsOwner, Tokens
from scanward.daemon.model.errors import Unavailable

EVERYTHING = {"since": datetime.date(2000, 1, 1), "needs_attachment": False}


def problems(home):
    return " ".join(each["reason"] for each in home.api("status")["files"])


def with_a_letter(subject):
    return message(subject, (f"{subject}.pdf", paper.letter(subject)))


def has_looked(home):
    with closing(sqlite3.connect(home.state / "scanward.db")) as database:
        return database.execute("SELECT 1 FROM mailboxes").fetchall()


class FaultyImap(socketserver.StreamRequestHandler):
    """Answers a search, or a fetch of the second of three messages, with the server's `fault`."""

    def handle(self):
        self.wfile.write(b"* OK Ready\r\n")
        for line in self.rfile:
            tag, *words = line.decode().split()
            fault, reply = self.server.fault, b"* CAPABILITY IMAP4rev1\r\n* OK [UIDVALIDITY 1] Valid\r\n"
            reply += b"* 3 EXISTS\r\n* OK [UIDNEXT 4] Next\r\n"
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
        home.configure(mailbox=[mailbox | EVERYTHING | {"ca_file": "cert", "poll_seconds": 0.1}]).start()
        home.wait(lambda: "Server error" in home.file_state("INBOX")[1])
        server.fault = fault
        home.wait(lambda: len(home.documents()) == 2)
        assert any("cannot be fetched" in each["reason"] for each in home.api("status")["files"])
        home.stop()
        server.fault = None
        home.start().wait(lambda: len(home.documents()) == 3)
        server.shutdown()


@pytest.fixture
def dovecot():
    installed.require_root()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield (server := Dovecot(Path(folder)))
        server.stop()


def test_a_mailbox_gives_each_message_once_and_keeps_it(home, dovecot):
    dovecot.deliver("1", with_a_letter("first"))
    dovecot.mailbox(home, ca_file=None, **EVERYTHING).start().wait(lambda: "refused" in problems(home))
    dovecot.start()
    home.wait(lambda: "CERTIFICATE_VERIFY_FAILED" in problems(home))
    home.stop()
    dovecot.mailbox(home, **EVERYTHING).start().finished(1)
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
    dovecot.mail /= ".Beh&APY-rde &- Co"
    for name in ("", "new", "cur", "tmp"):
        (dovecot.mail / name).mkdir()
        shutil.chown(dovecot.mail / name, "nobody")
    dovecot.deliver("1", message("First"))
    dovecot.start()
    assert dovecot.mailbox(home, folder="Behörde & Co", **EVERYTHING).start().finished(1)["title"] == "First"


def test_by_default_only_later_mail_with_a_document_is_taken_and_since_looks_back(home, dovecot):
    for name in ("old", "older"):
        dovecot.deliver(name, with_a_letter(name))
    dovecot.start()
    dovecot.mailbox(home).start().wait(lambda: has_looked(home))
    dovecot.deliver("2", message("A newsletter"))
    dovecot.deliver("3", with_a_letter("new"))
    assert home.finished(1)["name"] == "new.pdf"
    home.stop()
    dovecot.mailbox(home, since=EVERYTHING["since"], senders=["Northfield"], subjects=["OLDER"]).start().finished(2)
    assert [each["name"] for each in home.documents()] == ["older.pdf", "new.pdf"]


def test_two_entries_for_one_folder_each_get_their_mail(home, dovecot):
    dovecot.start()
    (entry,) = dovecot.mailbox(home).settings["mailbox"]
    home.configure(mailbox=[entry | {"subjects": [word], "labels": [word]} for word in ("gas", "water")])
    home.start().wait(lambda: len(has_looked(home)) == 2)
    for word in ("gas", "water"):
        dovecot.deliver(word, with_a_letter(word))
    assert sorted(home.finished(id)["labels"] for id in (1, 2)) == [["gas"], ["water"]]


@pytest.mark.slow
def test_a_folder_of_200_000_messages(home, dovecot):
    dovecot.fill(200_000, with_a_letter("last"))
    dovecot.start()
    assert dovecot.mailbox(home, since=datetime.date(2020, 1, 1)).start().finished(1)["name"] == "last.pdf"


def test_a_refused_password_is_not_tried_again_until_it_changes(home, dovecot):
    dovecot.deliver("1", with_a_letter("first"))
    dovecot.start()
    dovecot.mailbox(home, **EVERYTHING)
    (home.root / "password").write_text("wrong")
    home.start().wait(lambda: "tried again in 1 h" in problems(home))
    (home.root / "password").write_text("secret")
    home.finished(1)
    assert (dovecot.folder / "log").read_text().count("auth failed") <= 1


class TokenServer(BaseHTTPRequestHandler):
    """Grants a token once the server `is_approved`."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        self._answer({"email": "me"} if self.path.endswith("=access") else {"error": "invalid_token"})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.server.grants.append(form.get("grant_type"))
        if self.path == "/devicecode":
            self._answer(
                {"device_code": "d", "user_code": "AB-12", "verification_uri": "https://a.example", "interval": 0.1}
            )
        elif form.get("refresh_token") == "dead":
            self._answer({"error": self.server.why_dead})
        elif self.server.is_approved and (form.get("device_code") == "d" or form.get("refresh_token") == "again"):
            self._answer({"access_token": "access", "refresh_token": "again", "expires_in": 3600})
        else:
            self._answer({"error": "authorization_pending"})

    def _answer(self, body):
        self.send_response(400 if "error" in body else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data := json.dumps(body).encode())))
        self.end_headers()
        self.wfile.write(data)


def test_oauth_asks_the_owner_once_and_renews_its_token(home, dovecot):
    with ThreadingHTTPServer(("127.0.0.1", 0), TokenServer) as server:
        server.is_approved, server.grants, url = False, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        dovecot.accept_tokens_of(f"{url}/info?token=")
        dovecot.deliver("1", with_a_letter("first"))
        dovecot.start()
        dovecot.mailbox(home, password_file=None, oauth_client_id="app", oauth_url=url, **EVERYTHING)
        home.start().wait(lambda: "enter the code AB-12" in problems(home))
        server.is_approved = True
        home.finished(1)
        home.stop()
        dovecot.deliver("2", with_a_letter("second"))
        home.start().finished(2)
        server.shutdown()
    assert (server.grants.count(None), server.grants[-1]) == (1, "refresh_token")
    assert [path.stat().st_mode & 0o777 for path in home.state.glob("mail-token-*")] == [0o600]


@pytest.mark.parametrize("why", ["invalid_grant", "interaction_required", "consent_required"])
async def test_a_dead_token_leads_to_a_new_sign_in(tmp_path, why):
    with ThreadingHTTPServer(("127.0.0.1", 0), TokenServer) as server:
        server.is_approved, server.grants, server.why_dead = False, [], why
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        tokens = Tokens(Mailbox(host="localhost", user="me", oauth_client_id="app", oauth_url=url), tmp_path)
        tokens._file.write_text("dead")
        with pytest.raises(AwaitsOwner, match="AB-12"):
            await tokens.access_token()
        server.shutdown()


@pytest.mark.parametrize(
    ("answer", "is_refused"),
    [(b"NO [AUTHENTICATIONFAILED] Wrong", True), (b"NO [UNAVAILABLE] Try later", False), (None, False)],
    ids=["wrong password", "unavailable", "hung up"],
)
def test_only_a_refusal_at_the_sign_in_is_taken_for_a_wrong_password(monkeypatch, answer, is_refused):
    def serve(listener):
        with listener.accept()[0] as connection, connection.makefile("rb") as requests:
            connection.sendall(b"* OK [CAPABILITY IMAP4rev1] Ready\r\n")
            for tag, command, *_ in map(bytes.split, requests):
                if command == b"LOGIN":
                    return answer and connection.sendall(b"%s %s\r\n" % (tag, answer))
                connection.sendall(b"* CAPABILITY IMAP4rev1\r\n%s OK Done\r\n" % tag)
        return None

    monkeypatch.setattr("imapclient.IMAPClient.starttls", lambda *_: None)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener,), daemon=True).start()
        port = listener.getsockname()[1]
        with pytest.raises(Unavailable) as raised:
            Folder(Mailbox(host="127.0.0.1", port=port, starttls=True, user="me", password_file="/unused"), "secret")
    assert isinstance(raised.value, Refused) == is_refused
