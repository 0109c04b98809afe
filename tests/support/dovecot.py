"""A real IMAP server, for the user "me" with the password "secret"."""

import grp
import pwd
import shutil
import socket
import subprocess
import time

from support import installed


def make_certificate(folder):
    request = (
        "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([installed.program("openssl"), *request.split()], cwd=folder, check=True, capture_output=True)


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
            auth_failure_delay = 0
            ssl_cert = <{folder}/cert
            ssl_key = <{folder}/key
            mail_location = maildir:{self.mail}
            passdb {{
              driver = static
              mechanisms = plain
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

    def accept_tokens_of(self, url):
        """Take XOAUTH2, and ask this address whose a token is."""
        (self.folder / "oauth").write_text(f"tokeninfo_url = {url}\nusername_attribute = email\n")
        with (self.folder / "dovecot.conf").open("a") as config:
            config.write("auth_mechanisms = xoauth2\n")
            config.write(f"passdb {{\n driver = oauth2\n mechanisms = xoauth2\n args = {self.folder}/oauth\n}}\n")

    def fill(self, count, last):
        """Keep the mail in one file, which is quick to make large."""
        start = b"From a@b.example Thu Jan  1 00:00:00 2015\n"
        own = f"From a@b.example {time.asctime()}\n".encode() + bytes(last)
        (self.mail / "inbox").write_bytes((start + b"Subject: old\n\nnews\n\n") * count + own)
        shutil.chown(self.mail / "inbox", "nobody")
        with (self.folder / "dovecot.conf").open("a") as config:
            config.write(f"mail_location = mbox:{self.mail}\n")

    def mailbox(self, home, **keys):
        (home.root / "password").write_text("secret\n")
        settings = {"host": "127.0.0.1", "port": self.port, "user": "me", "password_file": "password"}
        settings |= {"ca_file": str(self.folder / "cert"), "poll_seconds": 0.2} | keys
        return home.configure(mailbox=[{key: value for key, value in settings.items() if value is not None}])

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
