"""Office files and containers, written by hand so that no reader's own library makes them."""

import io
import struct
import zipfile
from itertools import chain

import compressed_rtf
import pymupdf
from pptx import Presentation
from support import paper

ROWS = [["Item", "Amount"], ["Water", "120.50"], ["Sewage", "64.12"]]
_PREFIXES = ("office", "text", "table", "style", "manifest")
_OPEN = " ".join(f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for each in _PREFIXES)
_OOXML = "http://schemas.openxmlformats.org"


def zipped(files):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return output.getvalue()


def _table(rows, row, cell):
    return "".join(row.format("".join(cell.format(each) for each in cells)) for cells in rows)


def _relations(*targets):
    each = "".join(
        f'<Relationship Id="r{at}" Type="{_OOXML}/officeDocument/2006/relationships/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if "://" in target else "/>")
        for at, (kind, target) in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{_OOXML}/package/2006/relationships">{each}</Relationships>'


def docx(lines, picture_at=None):
    body = _table([[line] for line in lines], "<w:p>{}</w:p>", "<w:r><w:t>{}</w:t></w:r>")
    cells = _table(ROWS, "<w:tr>{}</w:tr>", "<w:tc><w:p><w:r><w:t>{}</w:t></w:r></w:p></w:tc>")
    picture = (
        f'<w:p><w:r><w:pict><v:shape xmlns:v="urn:schemas-microsoft-com:vml" style="width:9pt;height:9pt">'
        f'<v:imagedata xmlns:r="{_OOXML}/officeDocument/2006/relationships" r:id="r1"/></v:shape></w:pict></w:r></w:p>'
    )
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    return zipped(
        {
            "[Content_Types].xml": f'<Types xmlns="{_OOXML}/package/2006/content-types"><Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Override PartName="/word/document.xml" ContentType="{kind}"/></Types>',
            "_rels/.rels": _relations(("officeDocument", "word/document.xml")),
            "word/_rels/document.xml.rels": _relations(*[("image", picture_at)] * bool(picture_at)),
            "word/document.xml": f'<w:document xmlns:w="{_OOXML}/wordprocessingml/2006/main"><w:body>{body}'
            f"<w:tbl>{cells}</w:tbl>{picture if picture_at else '<w:p/>'}</w:body></w:document>",
        }
    )


def pptx(lines):
    """A slide of python-pptx's making, since one needs a master and a layout to be valid."""
    slides = Presentation()
    shapes = slides.slides.add_slide(slides.slide_layouts[6]).shapes
    shapes.add_textbox(0, 0, 9_000_000, 2_000_000).text_frame.text = "\n".join(lines)
    table = shapes.add_table(len(ROWS), 2, 0, 3_000_000, 9_000_000, 2_000_000).table
    for cell, text in zip(table.iter_cells(), chain(*ROWS), strict=True):
        cell.text = text
    slides.save(output := io.BytesIO())
    return output.getvalue()


def xlsx(lines):
    rows = _table([[line] for line in lines] + ROWS, "<row>{}</row>", '<c t="inlineStr"><is><t>{}</t></is></c>')
    main = f'xmlns="{_OOXML}/spreadsheetml/2006/main" xmlns:r="{_OOXML}/officeDocument/2006/relationships"'
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"
    return zipped(
        {
            "[Content_Types].xml": f'<Types xmlns="{_OOXML}/package/2006/content-types">'
            f'<Override PartName="/xl/workbook.xml" ContentType="{kind}"/></Types>',
            "_rels/.rels": _relations(("officeDocument", "xl/workbook.xml")),
            "xl/workbook.xml": f'<workbook {main}><sheets><sheet name="A" sheetId="1" r:id="r1"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": _relations(("worksheet", "worksheets/sheet1.xml")),
            "xl/worksheets/sheet1.xml": f"<worksheet {main}><sheetData>{rows}</sheetData></worksheet>",
        }
    )


def _open_document(kind, lines, rows):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(f"<text:p>{line}</text:p>" for line in lines)
    body += f'<table:table table:name="A">{_table(rows, "<table:table-row>{}</table:table-row>", cell)}</table:table>'
    return open_document(kind, body)


def open_document(kind, body, styles=""):
    content = f"<office:document-content {_OPEN}><office:automatic-styles>{styles}</office:automatic-styles>"
    content += f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    mimetype = f"application/vnd.oasis.opendocument.{kind}"
    entry = '<manifest:file-entry manifest:full-path="{}" manifest:media-type="{}"/>'
    entries = entry.format("/", mimetype) + entry.format("content.xml", "text/xml")
    files = {"mimetype": mimetype, "META-INF/manifest.xml": f"<manifest:manifest {_OPEN}>{entries}</manifest:manifest>"}
    return zipped(files | {"content.xml": f"{content}</office:document-content>"})


def odt(lines):
    return _open_document("text", lines, ROWS)


def ods(lines):
    return _open_document("spreadsheet", [], [[line] for line in lines] + ROWS)


def html(lines):
    table = _table(ROWS, "<tr>{}</tr>", "<td>{}</td>")
    return f"<meta charset=latin1><p>{'<p>'.join(lines)}<table>{table}</table>".encode("cp1252")


def csv(lines):
    return "\r\n".join(";".join(row) for row in [[line, ""] for line in lines] + ROWS).encode("utf-8-sig")


def txt(lines):
    return "\r\n".join(lines).encode("utf-16")


def rtf(lines):
    text = "".join(each if each.isascii() else f"\\'{ord(each):x}" for each in "\\par ".join(lines))
    return ("{\\rtf1\\ansi\\ansicpg1252 " + text + "}").encode()


def carrying(cover, files, is_portfolio=False):
    """A PDF with files attached."""
    with pymupdf.open("pdf", paper.digital(cover)) as pdf:
        for name, content in files.items():
            pdf.embfile_add(name, content)
        if is_portfolio:
            pdf.xref_set_key(pdf.pdf_catalog(), "Collection", "<</View/D>>")
        return pdf.tobytes()


def winmail(name, content):
    return _winmail([(2, 0x69002, bytes(14)), (2, 0x18010, name.encode() + b"\0"), (2, 0x6800F, content)])


def winmail_of_rich_text(rich_text):
    packed = compressed_rtf.compress(rich_text)
    one_property = struct.pack("<IHHII", 1, 0x0102, 0x1009, 1, len(packed)) + packed + bytes(-len(packed) % 4)
    return _winmail([(1, 0x69003, one_property)])


def _winmail(attributes):
    attributes = [(1, 0x89006, struct.pack("<I", 0x10000)), *attributes]
    return struct.pack("<IH", 0x223E9F78, 1) + b"".join(
        struct.pack("<BII", level, key, len(data)) + data + struct.pack("<H", sum(data) & 0xFFFF)
        for level, key, data in attributes
    )


def _storage(header, texts, more=()):
    values = {f"{key}001F": text.encode("utf-16-le") for key, text in texts.items()} | dict(more)
    entries = b"".join(struct.pack("<IIQ", int(key, 16), 6, len(data)) for key, data in values.items())
    return {f"__substg1.0_{key}": data for key, data in values.items()} | {"__properties_version1.0": header + entries}


def _outlook_message(header, texts, attachment, method=1):
    attachment["__properties_version1.0"] += struct.pack("<IIQ", 0x37050003, 6, method)
    top = _storage(struct.pack(header, 0, 1, 0, 1), texts | {"001A": "IPM.Note"})
    return top | {"__attach_version1.0_#00000000": attachment}


def outlook(subject, name, content, html=None):
    """A .msg with one attachment, which its HTML may show as "cid:one"."""
    attachment = _storage(bytes(8), {"3707": name, "3712": "one"}, {"37010102": content})
    texts = {"0037": subject, "1000": "See it."} | ({"1013": html} if html else {})
    return _compound_file(_outlook_message("<8x4I8x", texts, attachment))


def outlook_within_outlook(name, content):
    """A .msg to which another is attached, which has a file."""
    attachment = _storage(bytes(8), {"3707": name}, {"37010102": content})
    inner = _outlook_message("<8x4I", {"0037": "Your bill", "1000": "Here it is."}, attachment)
    holder = _storage(bytes(8), {"3001": "Your bill"}) | {"__substg1.0_3701000D": inner}
    return _compound_file(_outlook_message("<8x4I8x", {"0037": "FW: Your bill", "1000": "Look."}, holder, method=5))


def _compound_file(tree):
    """Every stream is small, and so lies in the mini stream."""
    free, end, entries, small, small_chain = 0xFFFFFFFF, 0xFFFFFFFE, [["Root Entry", 5, None, None, 0, 0]], b"", []

    def chain(start, count):
        return [*range(start + 1, start + count), end]

    def add(parent, children):
        nonlocal small
        before = None
        for name, content in children.items():
            holder, slot = (parent, 3) if before is None else (before, 2)
            holder[slot], before = len(entries), [name, 1, None, None, 0, 0]
            entries.append(before)
            if isinstance(content, dict):
                add(before, content)
            else:
                before[1], before[4], before[5], count = 2, len(small_chain), len(content), -(-len(content) // 64)
                small_chain.extend(chain(len(small_chain), count))
                small += content.ljust(64 * count, b"\0")

    def packed(name, kind, right, child, start, size):
        links = struct.pack("<HBB3I", 2 * len(name) + 2, kind, 1, free, right or free, child or free)
        return name.encode("utf-16-le").ljust(64, b"\0") + links + bytes(36) + struct.pack("<IQ", start, size)

    def table(numbers):
        return struct.pack(f"<{len(numbers)}I", *numbers).ljust(512, b"\xff")

    add(entries[0], tree)
    sectors, listing = -(-len(small) // 512), -(-len(entries) // 4)
    entries[0][4:] = 2, len(small)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(16) + struct.pack("<5H6x", 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack("<10I", 0, 1, 2 + sectors, 0, 4096, 1, 1, end, 0, 0)
    chains = table([0xFFFFFFFD, end, *chain(2, sectors), *chain(2 + sectors, listing)]) + table(small_chain)
    directory = b"".join(packed(*each) for each in entries).ljust(512 * listing, b"\0")
    return header.ljust(512, b"\xff") + chains + small.ljust(512 * sectors, b"\0") + directory


def locked(word, password):
    """A letter about some word, as a PDF that needs a password."""
    with pymupdf.open("pdf", paper.letter(word)) as pdf:
        return pdf.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw=password)
