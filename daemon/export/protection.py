"""Giving a PDF that is put together from an encrypted original that original's protection."""

import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pymupdf

from scanward.daemon.basics.files import scratch_file
from scanward.daemon.model.page import Original
from scanward.daemon.sources import pdfs, sheets


class Protection(NamedTuple):
    """The password that opens a PDF, which may be empty, and what its reader is then allowed."""

    password: str
    permissions: int


def protection_of(originals: Iterable[Original]) -> Protection | None:
    """The first password among some originals, with only the permissions that all of them give."""
    found = list(filter(None, map(_protection_of, filter(sheets.is_pdf, originals))))
    if not found:
        return None
    permissions = -1
    for each in found:
        permissions &= each.permissions
    return Protection(next((each.password for each in found if each.password), ""), permissions)


def _protection_of(original: Original) -> Protection | None:
    with pdfs.open_pdf(original) as pdf:
        if pdf.xref_get_key(-1, "Encrypt")[0] == "null":
            return None
        permissions = int(pdf.xref_get_key(-1, "Encrypt/P")[1])
        return Protection(next(filter(pdf.authenticate, ("", *original.passwords))), permissions)


def protect(path: Path, protection: Protection) -> None:
    """Encrypt a finished PDF in place. Nobody is told the password that would lift its permissions."""
    with scratch_file(path.parent) as scratch, pymupdf.open(path, filetype="pdf") as pdf:
        pdf.save(
            scratch,
            encryption=pymupdf.mupdf.PDF_ENCRYPT_AES_256,
            user_pw=protection.password,
            owner_pw=secrets.token_hex(16),
            permissions=protection.permissions,
        )
        scratch.replace(path)
