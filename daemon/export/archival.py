"""PDF/A-2b: which pages can conform, and what a file must declare."""

import re
from xml.sax.saxutils import escape

import pymupdf
from PIL import ImageCms

from scanward.daemon.export.text_layer import new_object
from scanward.daemon.model.document import Document

# What the standard forbids in an image, or allows only under conditions that a scanner need not meet.
_FORBIDDEN = re.compile(r"DeviceCMYK|DeviceN|Separation|LZWDecode|JPXDecode|/Interpolate true|/OPI|/Alternates|/PS\b")
_XMP = """<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:pdfaid="http://www.aiim.org/pdfa/ns/id/" xmlns:dc="http://purl.org/dc/elements/1.1/">
<pdfaid:part>2</pdfaid:part><pdfaid:conformance>B</pdfaid:conformance>
<dc:title><rdf:Alt><rdf:li xml:lang="x-default">{title}</rdf:li></rdf:Alt></dc:title>
</rdf:Description></rdf:RDF></x:xmpmeta>
<?xpacket end="w"?>"""
_RGB_CHANNELS = 3
# A colour profile notes when it was made, which would make every PDF differ.
_ICC_DATE = slice(24, 36)
_FIXED_DATE = bytes.fromhex("07e400010001000000000000")


def can_conform(page: pymupdf.Page, *, has_own_text: bool) -> bool:
    """Whether a PDF's page is a plain scan, which conforms once it has our text layer in place of any other."""
    if has_own_text or page.first_annot or page.first_widget or page.first_link:
        return False
    if any(kind not in ("fill-image", "fill-imgmask", "ignore-text") for kind, _ in page.get_bboxlog()):
        return False
    images = page.get_images()
    sources = [page.parent.xref_object(xref) for xref in (page.xref, *(image[0] for image in images))]
    is_cmyk = any(each["colorspace"] > _RGB_CHANNELS for each in page.get_image_info())
    return bool(images) and not is_cmyk and not any(map(_FORBIDDEN.search, sources))


def declare(pdf: pymupdf.Document, document: Document) -> None:
    """Give a PDF its colour profile, its identifier and its claim to conform. The same input gives the same bytes."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    profile[_ICC_DATE] = _FIXED_DATE
    icc = new_object(pdf, "<</N 3>>", bytes(profile))
    intent = f"[<</Type/OutputIntent/S/GTS_PDFA1/OutputConditionIdentifier(sRGB)/DestOutputProfile {icc} 0 R>>]"
    pdf.xref_set_key(pdf.pdf_catalog(), "OutputIntents", intent)
    pdf.set_xml_metadata(_XMP.format(title=escape(document.fields.title or document.name)))
    identifier = document.arrival.sha256[:32]
    pdf.xref_set_key(-1, "ID", f"[<{identifier}><{identifier}>]")
