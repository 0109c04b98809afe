"""Unpacking mails and zip files. All of one is unpacked before any of it is taken, so a limit refuses it whole."""

import io
import re
import shutil
import zipfile
from contextlib import suppress
from dataclasses import replace
from email.message import EmailMessage
from pathlib import Path, PurePosixPath
from typing import IO

from scanward.daemon.basics.files import sha256_of
from scanward.daemon.basics.limits import MAX_BYTES, MAX_DEPTH, MAX_MAIL_BYTES, MAX_MEMBERS
from scanward.daemon.basics.text import display_name, one_line
from scanward.daemon.intake.contents import Contents, Member
from scanward.daemon.intake.kinds import examine
from scanward.daemon.intake.mail_contents import is_a_bill_of_its_own, is_an_ornament
from scanward.daemon.intake.paperless import EXPORT_ADVICE, is_a_manifest
from scanward.daemon.model.errors import BadFile, PastLimit
from scanward.daemon.model.file_kinds import CONTAINERS, MAILS
from scanward.daemon.model.mail import Mail
from scanward.daemon.model.page import Original
from scanward.daemon.model.settings import Refused
from scanward.daemon.sources import mail
from scanward.daemon.sources.decoding import decoding, parsing
from scanward.daemon.sources.outlook import winmail_files
from scanward.daemon.sources.signed_mail import SIGNED_NAME
from scanward.daemon.sources.structured.formats.forwarding import first_sent
from scanward.daemon.sources.structured.formats.messages import parts_of_message
from scanward.daemon.sources.structured.parts import Part, text_of

# Longer text is in the stored message only.
_MAX_TEXT = 100_000
_MAX_NAME = 200
_IS_ENCRYPTED = 1
_ENCRYPTED = "is encrypted or damaged. Open the mail in your mail program, and save what it holds."
# What the system of whoever packed a zip adds to it.
_LITTER = re.compile(r"\._.*|\.DS_Store|thumbs\.db|desktop\.ini", re.IGNORECASE)


def unpack(file: Path, kind: str, name: str, stored_as: str, folder: Path) -> Contents:
    """Unpack a mail, a zip or a winmail.dat into a folder."""
    unpacking = Unpacking(stored_as, folder)
    unpacking.open(file, kind, name)
    return Contents(unpacking.members, unpacking.refused)


def unpack_attached(pdf: Original, stored_as: str, folder: Path) -> tuple[Contents, list[str]]:
    """Unpack the files that a PDF carries into a folder. Also returns their names."""
    from scanward.daemon.sources.attached import copy_attached  # PyMuPDF is slow to load, and a mail needs none of it

    attached, unpacking = copy_attached(pdf, folder), Unpacking(stored_as, folder)
    for file, name in attached.names.items():
        unpacking.add(name, file)
    return Contents(unpacking.members, unpacking.refused, attached.is_only_a_cover), list(attached.names.values())


def _name_of(path: str) -> str:
    """Without the folders that a sender may have put before it."""
    return display_name(PurePosixPath(path.replace("\\", "/")).name)[-_MAX_NAME:] or "attachment"


def _about(original: str, message: EmailMessage, parts: list[Part]) -> Mail:
    """Give what a mail's attachments keep of it."""
    sender, subject, date = (one_line(str(message[name] or "")) for name in ("From", "Subject", "Date"))
    lines = filter(None, map(one_line, text_of(parts[1:]).split("\n")))
    about = Mail(original, sender, subject, date, "\n".join(lines)[:_MAX_TEXT], [])
    first = first_sent(parts)
    if first is None or first.lines.start == 0:
        return about
    return replace(about, first_sender=first.values["from"], first_date=first.values.get("date", ""))


class Unpacking:
    """The `members` of the container that is stored as `original`, and all that is `refused`."""

    def __init__(self, original: str, folder: Path) -> None:
        self.members: list[Member] = []
        self.refused: list[Refused] = []
        self._original, self._folder = original, folder
        self._count = self._bytes = self._files = 0

    def open(self, file: Path, kind: str, name: str, depth: int = 1, within: Mail | None = None) -> None:
        """Unpack a container, and those in it."""
        if depth > MAX_DEPTH:
            raise PastLimit(f"has containers within containers more than {MAX_DEPTH} deep. Unpack it yourself.")
        if kind in MAILS:
            self._open_mail(file, kind, name, depth)
        elif kind == "zip":
            self._open_zip(file, depth, within)
        elif file.stat().st_size > MAX_MAIL_BYTES:
            raise BadFile(f"is larger than {MAX_MAIL_BYTES // 1024**2} MiB. Save its attachments instead.")
        else:
            self._add_all(winmail_files(file.read_bytes()), depth, within)

    def add(self, name: str, file: Path, depth: int = 1, within: Mail | None = None) -> None:
        """Take one file that has come out of a container."""
        name, count = _name_of(name), len(self.members)
        try:
            sha256, kind, is_complete = examine(file, name)
            if kind in CONTAINERS:
                self.open(file, kind, name, depth + 1, within)
            if kind not in CONTAINERS or (kind in MAILS and len(self.members) == count):
                self.members.append(Member(name, file, kind, sha256, is_complete, within))
        except PastLimit:
            raise
        except BadFile as error:
            self.refused.append(Refused(name, str(error), file))

    def _open_mail(self, file: Path, kind: str, name: str, depth: int) -> None:
        message = mail.parse(file)
        parts: list[Part] = []
        with suppress(BadFile), parsing():  # a text that cannot be read must not cost the attachments
            parts = parts_of_message(message)
        about = _about(self._original, message, parts)
        members_before, refused_before = len(self.members), len(self.refused)
        attachments = mail.attachments(message)
        self._reserve([len(each.content) for each in attachments])
        for each in attachments:
            copy = self._copied(io.BytesIO(each.content))
            if each.name.lower() == SIGNED_NAME:
                self.refused.append(Refused(SIGNED_NAME, _ENCRYPTED, copy))
            elif not is_an_ornament(copy, is_in_the_text=each.is_in_the_text):
                self.add(each.name, copy, depth, about)
            elif not each.is_in_the_text:
                self.refused.append(Refused(_name_of(each.name), "is an image too small to be a page.", copy))
        about.attachments.extend(each.name for each in self.refused[refused_before:])
        attached = self.members[members_before:]
        if attached and is_a_bill_of_its_own(about.text, attached):
            with file.open("rb") as source:
                copy = self._copied(source)
            self.members.insert(members_before, Member(name, copy, kind, sha256_of(copy), True, None))

    def _open_zip(self, file: Path, depth: int, within: Mail | None) -> None:
        try:
            with decoding():
                archive = zipfile.ZipFile(file)
        except BadFile as error:
            raise BadFile("is a zip file that is damaged. Fetch it again.") from error
        with archive:
            files = [each for each in archive.infolist() if not each.is_dir()]
            self._reserve([each.file_size for each in files])
            for each in (each for each in files if not _LITTER.fullmatch(PurePosixPath(each.filename).name)):
                if each.flag_bits & _IS_ENCRYPTED:
                    self.refused.append(Refused(_name_of(each.filename), "needs a password. Unpack it yourself.", None))
                    continue
                try:
                    with decoding(), archive.open(each) as source:
                        copy = self._copied(source)
                except BadFile:
                    self.refused.append(
                        Refused(_name_of(each.filename), "cannot be unpacked. Try another program.", None)
                    )
                    continue
                if each.filename.endswith("manifest.json") and is_a_manifest(copy):
                    raise BadFile(f"is a paperless-ngx export. {EXPORT_ADVICE}")
                self.add(each.filename, copy, depth, within)

    def _add_all(self, files: list[tuple[str, bytes]], depth: int, within: Mail | None) -> None:
        self._reserve([len(content) for _, content in files])
        for name, content in files:
            self.add(name, self._copied(io.BytesIO(content)), depth, within)

    def _reserve(self, sizes: list[int]) -> None:
        self._count, self._bytes = self._count + len(sizes), self._bytes + sum(sizes)
        if self._count > MAX_MEMBERS or self._bytes > MAX_BYTES:
            raise PastLimit(f"holds more than {MAX_MEMBERS} files or {MAX_BYTES // 1024**3} GiB. Unpack it yourself.")

    def _copied(self, source: IO[bytes]) -> Path:
        self._files += 1
        with (copy := self._folder / f"member {self._files}").open("wb") as file:
            shutil.copyfileobj(source, file)
        return copy
