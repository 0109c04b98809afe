"""Telling a file's kind by its content, and whether its writer has finished it."""

import mmap
import re
import struct
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePath
from xml.etree import ElementTree
from xml.parsers import expat

from scanward.daemon.basics.files import sha256_of
from scanward.daemon.basics.limits import MAX_BYTES, MAX_TEXT_BYTES
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.file_kinds import MAIL, TEXTS
from scanward.daemon.sources.decoding import decoding
from scanward.daemon.sources.invoices import INVOICE_TAG

SUPPORTED = "PDFs, images, office files, text, electronic invoices, saved e-mail and zip files"
# Some servers put long signatures before the headers that a message is known by.
HEAD_BYTES = 32_768

_SIGNATURES = {
    "jpg": rb"\xff\xd8\xff",
    "png": rb"\x89PNG\r\n\x1a\n",
    "tif": rb"II[*+]\0|MM\0[*+]",
    "avif": rb"....ftyp(?:avi[fs]|mif1.{4,20}avif)",
    "heic": rb"....ftyp(?:hei[cxms]|hev[cxms]|mif1|msf1)",
    "webp": rb"RIFF....WEBP",
    "gif": rb"GIF8[79]a",
    "bmp": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "pdf": rb"%PDF-",
    "zip": rb"PK\x03\x04",
    "msg": rb"\xd0\xcf\x11\xe0",
    "tnef": rb"\x78\x9f\x3e\x22",
    "rtf": rb"\{\\rtf",
}
# Plain text has no signature, so its name must tell.
_BY_NAME = {".txt": "txt", ".md": "txt", ".csv": "csv", ".tsv": "csv", ".html": "html", ".htm": "html"}
_WEAKER_SIGNATURES = {
    MAIL: rb"(?i)(?:\xef\xbb\xbf)?(?:From [^\n]*\n)?(?=[\w-]+:)(?=(?:[^\n]+\n)*?"
    rb"(?:Received|Return-Path|Delivered-To|Message-ID|MIME-Version|From: [^\n]*@"
    rb"|Subject:[^\n]*\n(?:[^\n]+\n){0,50}?From))",
    "html": rb"(?i)\W*<(?:!doctype html|html)",
    # In UTF-16, every other byte is zero. Only the whole file tells whether it is an invoice.
    "xml": rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*<\0?[?!\w]",
    "pdf": rb".{0,1024}?%PDF-",
}
# A zip is an office file if it has one of these parts, or names its kind in the part "mimetype".
_OFFICE_PARTS = {"word/document.xml": "docx", "word/document2.xml": "docx"}
_OFFICE_PARTS |= {"xl/workbook.xml": "xlsx", "ppt/presentation.xml": "pptx"}
_OPEN_DOCUMENTS = {b"text": "odt", b"spreadsheet": "ods", b"presentation": "odp"}
# A zip or a compound file of one of these names is another program's own file, and no container.
_NOT_READ = re.compile(r"\.(?:doc|xls|ppt|pages|numbers|key|odg|epub|jar|apk)$", re.IGNORECASE)
_JPEG_MARKER = re.compile(rb"\xff[^\0\xff\x01\xd0-\xd8]")
_PDF_OBJECT = re.compile(rb"\d+ \d+ obj|xref")
# How far before a PDF's last byte its end marker is looked for.
_PDF_PADDING = 1 << 20
# The tags with the offsets and the sizes of a frame's strips, and of its tiles.
_TIFF_PARTS = ((273, 279), (324, 325))
# The struct codes of TIFF's types SHORT and LONG8. The others are read as LONG.
_TIFF_CODES = {3: "H", 16: "Q"}
_MAX_TIFF_FRAMES = 20_000
_OFFICE_FILE = re.compile(r"\.(?:docx?|xlsx?|pptx?|od[tspg]|rtf|pages|numbers|key)$", re.IGNORECASE)


def kind_of(head: bytes, name: str = "") -> str | None:
    """The extension that a file with these first bytes should have. An office file is still a "zip"."""

    def by(signatures: dict[str, bytes]) -> str | None:
        return next((kind for kind, pattern in signatures.items() if re.match(pattern, head, re.DOTALL)), None)

    kind = by(_SIGNATURES) or (_BY_NAME.get(PurePath(name).suffix.lower()) if head else None) or by(_WEAKER_SIGNATURES)
    is_another_programs = _NOT_READ.search(name) or (kind == "msg" and not name.lower().endswith(".msg"))
    return None if kind in ("zip", "msg") and is_another_programs else kind


def checked_kind(head: bytes, size: int, name: str) -> str:
    """The extension that a file's content calls for. Raises `BadFile` if it cannot be taken."""
    if size > MAX_BYTES:
        raise BadFile(f"is larger than the limit of {MAX_BYTES // 1024**3} GiB. Split it into smaller files.")
    if (kind := kind_of(head[:HEAD_BYTES], name)) is None:
        advice = "Save it as PDF." if _OFFICE_FILE.search(name) else f"Scanward reads {SUPPORTED}."
        raise BadFile(f"{'is not a supported kind of file' if size else 'is empty'}. {advice}")
    if kind in TEXTS and size > MAX_TEXT_BYTES:
        raise BadFile(f"is more than {MAX_TEXT_BYTES // 1024**2} MiB of text. Save the part that matters.")
    return kind


def examine(file: Path, name: str) -> tuple[str, str, bool]:
    """Give a private copy's hash and kind, and whether it is complete. Raises `BadFile` if it cannot be taken."""
    with file.open("rb") as opened:
        kind = exact_kind(file, checked_kind(opened.read(HEAD_BYTES), file.stat().st_size, name))
    return sha256_of(file), kind, is_complete(file, kind)


def exact_kind(path: Path, kind: str) -> str:
    """What a whole file is, given what its first bytes say."""
    if kind == "xml" and not _is_an_invoice(path):
        raise BadFile(f"is not a supported kind of file. Scanward reads {SUPPORTED}.")
    if kind != "zip":
        return kind
    with suppress(BadFile), decoding(), zipfile.ZipFile(path) as file:
        names = set(file.namelist())
        if "mimetype" in names:
            with file.open("mimetype") as declared:
                return _OPEN_DOCUMENTS.get(declared.read(HEAD_BYTES).strip().rpartition(b".")[2], kind)
        return next((own for part, own in _OFFICE_PARTS.items() if part in names), kind)
    return kind


def _is_an_invoice(xml: Path) -> bool:
    with suppress(ElementTree.ParseError, LookupError, ValueError), xml.open("rb") as file:
        return any(INVOICE_TAG.search(element.tag) for _, element in ElementTree.iterparse(file, ["start"]))
    return False


def is_complete(path: Path, kind: str) -> bool:
    """Whether a file reaches the end that its format calls for.

    `path` must be a private copy: a mapped file that shrinks kills the process.
    """
    if kind not in _CHECKS:
        return kind != "zip" or zipfile.is_zipfile(path)
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        try:
            return _CHECKS[kind](data)
        except (struct.error, IndexError, OverflowError):
            return False


def _pdf(data: mmap.mmap) -> bool:
    end = data.rfind(b"%%EOF", max(0, len(data) - _PDF_PADDING))
    return end >= 0 and not _PDF_OBJECT.search(data[end:])


def _xml(data: mmap.mmap) -> bool:
    try:
        expat.ParserCreate().Parse(data, True)
    except expat.ExpatError:
        return False
    return True


def _mail(data: mmap.mmap) -> bool:
    """Only a message in parts marks its end."""
    end = re.search(rb"\r?\n\r?\n", data)
    boundary = end and re.search(rb'(?i)boundary="?([^";\r\n]+)', data[: end.start()])
    return data.rfind(b"--" + boundary[1] + b"--") >= 0 if boundary else bool(end)


def _jpeg(data: mmap.mmap) -> bool:
    """Segments are stepped over, since an embedded thumbnail has an end marker of its own."""
    position = 2
    while marker := _JPEG_MARKER.search(data, position):
        if marker[0] == b"\xff\xd9":
            return True
        position = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
    return False


def _png(data: mmap.mmap) -> bool:
    position = 8  # past the signature
    while True:
        size, name = struct.unpack_from(">I4s", data, position)
        position += size + 12  # with its size, name and checksum
        if name == b"IEND" or not name.isalpha():
            return bool(name == b"IEND" and position <= len(data))


def _tiff(data: mmap.mmap) -> bool:
    order = "<" if data[:2] == b"II" else ">"
    is_big = b"+" in data[2:4]
    offset_code, count_code = ("Q", "Q") if is_big else ("I", "H")
    offset = struct.Struct(order + offset_code)
    count = struct.Struct(order + count_code)
    entry = struct.Struct(f"{order}HH{offset_code}{offset.size}s")
    (position,) = offset.unpack_from(data, offset.size)
    seen: set[int] = set()
    while position and position not in seen and len(seen) < _MAX_TIFF_FRAMES:
        seen.add(position)
        (entries,) = count.unpack_from(data, position)
        start = position + count.size
        end = start + entries * entry.size
        tags = {}
        for tag, kind, number, value in entry.iter_unpack(data[start:end]):
            if any(tag in pair for pair in _TIFF_PARTS):
                code = _TIFF_CODES.get(kind, "I")
                layout = struct.Struct(f"{order}{number}{code}")
                is_inline = layout.size <= offset.size
                tags[tag] = layout.unpack_from(value) if is_inline else layout.unpack_from(data, *offset.unpack(value))
        if not entries or _end_of_pixels(tags) > len(data):
            return False
        (position,) = offset.unpack_from(data, end)
    return bool(seen)


def _end_of_pixels(tags: dict[int, tuple[int, ...]]) -> int:
    """Where the last strip or tile of a TIFF's frame ends."""
    ends = []
    for offsets_tag, sizes_tag in _TIFF_PARTS:
        offsets, sizes = tags.get(offsets_tag, ()), tags.get(sizes_tag, ())
        ends += [offset + size for offset, size in zip(offsets, sizes, strict=False)]
    return max(ends, default=0)


def _boxes(data: mmap.mmap) -> bool:
    """HEIC and AVIF are a row of boxes, each with its size. A size of 1 means that a longer one follows the name."""
    position, names = 0, set()
    while position + 8 <= len(data):
        size, name = struct.unpack_from(">I4s", data, position)
        names.add(name)
        if size == 1:
            (size,) = struct.unpack_from(">Q", data, position + 8)
        if size < 8 or not name.isalnum():
            break
        position += size
    return position <= len(data) and {b"meta", b"mdat"} <= names


def _gif(data: mmap.mmap) -> bool:
    """After the header come extensions (!) and images (,), each ending in a row of blocks, and last a semicolon."""

    def palette(flags: int) -> int:
        return 3 << ((flags & 7) + 1) if flags & 0x80 else 0

    position = 13 + palette(data[10])
    while data[position] in b"!,":
        position += 2 if data[position] == ord("!") else 11 + palette(data[position + 9])
        while data[position]:
            position += data[position] + 1
        position += 1
    return data[position] == ord(";")


_CHECKS: dict[str, Callable[[mmap.mmap], bool]] = {
    "pdf": _pdf,
    MAIL: _mail,
    "xml": _xml,
    "rtf": lambda data: data[-HEAD_BYTES:].rstrip(b"\0 \r\n").endswith(b"}"),
    "jpg": _jpeg,
    "png": _png,
    "tif": _tiff,
    "heic": _boxes,
    "avif": _boxes,
    "gif": _gif,
    "webp": lambda data: int.from_bytes(data[4:8], "little") + 8 <= len(data),
    "bmp": lambda data: int.from_bytes(data[2:6], "little") <= len(data),
}
