"""The PDF of a file that has no pages of its own. It is made once and stored, so that its pages never change."""

import csv
import io
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import ParseError

import pymupdf
from python_calamine import CalamineError
from striprtf.striprtf import rtf_to_text

from scanward.daemon.model.errors import BadFile
from scanward.daemon.sources import office
from scanward.daemon.sources.charsets import as_a_browser_reads, text_of
from scanward.daemon.sources.decoding import decoding
from scanward.daemon.sources.invoices import invoice_as_html
from scanward.daemon.sources.markup import harmless, lines_as_html, table_as_html, with_ruled_tables
from scanward.daemon.sources.pdfs import INVOICE_FILES
from scanward.daemon.sources.printing import printed

_WORKBOOKS, _DOCUMENTS = ("xlsx", "ods"), ("docx", "pptx", "odt", "odp")
_LIBREOFFICE_SECONDS = 120
_LINES_SNIFFED = 20
# A file may link to pictures elsewhere. These keep LibreOffice from loading any, and from running macros.
_LOCKED_DOWN = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop>
<prop oor:name="DisableMacrosExecution"><value>true</value></prop></item>
<item oor:path="/org.openoffice.Inet/Settings"><prop oor:name="ooInetProxyType"><value>2</value></prop>
<prop oor:name="ooInetHTTPProxyName"><value>127.0.0.1</value></prop>
<prop oor:name="ooInetHTTPProxyPort"><value>1</value></prop>
<prop oor:name="ooInetHTTPSProxyName"><value>127.0.0.1</value></prop>
<prop oor:name="ooInetHTTPSProxyPort"><value>1</value></prop></item></oor:items>"""


@decoding()
def write_rendition(path: Path, target: Path, may_use_libreoffice: bool) -> bool:
    """Returns whether it is only a plain setting of an office file."""
    kind = path.suffix.removeprefix(".")
    is_office = kind in (*_WORKBOOKS, *_DOCUMENTS, "rtf")
    try:
        if kind in (*_WORKBOOKS, *_DOCUMENTS):
            office.require_within_limit(path)
        if is_office and may_use_libreoffice and _converted(path, target):
            return False
        pdf = printed(_as_html(path, kind))
    except (ParseError, CalamineError, csv.Error, RecursionError, LookupError, ValueError) as error:
        raise BadFile("is damaged. Save it again, or as PDF.") from error
    with pymupdf.open("pdf", pdf) as rendition:
        if kind == "xml":  # so that its fields are taken from the data, as a ZUGFeRD invoice's are
            rendition.embfile_add(INVOICE_FILES[-1], path.read_bytes())
        rendition.subset_fonts()
        rendition.save(target, garbage=3, deflate=True, no_new_id=True)
    return is_office


def _as_html(path: Path, kind: str) -> str:
    if kind in _WORKBOOKS:
        return office.workbook_as_html(path)
    if kind in _DOCUMENTS:
        return office.document_as_html(path, kind)
    content = path.read_bytes()
    if kind == "xml":
        return invoice_as_html(content)
    if kind == "html":
        return with_ruled_tables(harmless(as_a_browser_reads(content, None, is_html=True)))
    if kind == "rtf":
        return lines_as_html(rtf_to_text(content.decode("cp1252", "replace"), errors="replace"))
    return table_as_html(_rows_of(text_of(content))) if kind == "csv" else lines_as_html(text_of(content))


def _rows_of(text: str) -> list[list[str]]:
    """Where decimals have commas, cells are parted by semicolons. The mark that is in most lines counts."""
    lines = text.splitlines()[:_LINES_SNIFFED]
    delimiter = max("\t;,", key=lambda mark: sum(mark in line for line in lines))
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


def _converted(path: Path, target: Path) -> bool:
    if not (program := shutil.which("soffice") or shutil.which("libreoffice")):
        return False
    with tempfile.TemporaryDirectory(prefix="scanward-") as folder:
        (profile := Path(folder, "profile", "user")).mkdir(parents=True)
        (profile / "registrymodifications.xcu").write_text(_LOCKED_DOWN)
        copy = shutil.copyfile(path, Path(folder, path.name))  # it leaves a lock file beside what it opens
        command = [program, f"-env:UserInstallation={profile.parent.as_uri()}", "--headless", "--convert-to", "pdf"]
        environment = {"HOME": folder, "TMPDIR": folder, "PATH": os.defpath, "LANG": "C.UTF-8"}
        # `timeout` ends all of LibreOffice's processes, even if this one has been killed by then.
        limited = ["timeout", "--signal=KILL", str(_LIBREOFFICE_SECONDS), *command, "--outdir", folder, str(copy)]
        process = subprocess.run(limited, stdin=subprocess.DEVNULL, env=environment, start_new_session=True)
        with suppress(FileNotFoundError):
            return process.returncode == 0 and bool(shutil.copyfile(copy.with_suffix(".pdf"), target))
    return False
