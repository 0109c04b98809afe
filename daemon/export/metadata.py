"""A filed PDF's title, author and keywords. They travel with every copy, so they hold nothing that is private."""

from contextlib import suppress
from xml.dom import minidom
from xml.parsers.expat import ExpatError

import pymupdf

from scanward.daemon.model.document import Document

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_NAMESPACES = {"dc": "http://purl.org/dc/elements/1.1/", "pdf": "http://ns.adobe.com/pdf/1.3/"}
# For each entry of a PDF's own dictionary: its property in XMP, and the kind of list that holds the value there.
_IN_XMP = {
    "title": ("dc:title", "Alt"),
    "author": ("dc:creator", "Seq"),
    "subject": ("dc:description", "Alt"),
    "keywords": ("pdf:Keywords", None),
    "producer": ("pdf:Producer", None),
}


def set_metadata(pdf: pymupdf.Document, document: Document) -> None:
    """Give a PDF its document's fields. The rest of its XMP stays, since that makes it PDF/A or an e-invoice."""
    fields = document.fields
    total = fields.total and " ".join(filter(None, (fields.total, fields.currency)))
    values = {
        "title": fields.title or document.name,
        "author": fields.sender,
        "subject": fields.summary,
        "keywords": ", ".join(filter(None, (fields.kind, fields.date, total, *fields.tags))),
        "producer": "Scanward",
    }
    given = {key: value for key, value in values.items() if value}
    if xmp := pdf.get_xml_metadata():
        with suppress(ExpatError):  # no viewer can read it either
            pdf.set_xml_metadata(_with_values(xmp, given))
    elif fields.date:
        given["creationDate"] = f"D:{fields.date.replace('-', '')}"
    pdf.set_metadata(given)


def _with_values(xmp: str, values: dict[str, str]) -> str:
    """Viewers prefer the XMP, and PDF/A wants it to agree with the dictionary."""
    tree = minidom.parseString(xmp)
    descriptions = tree.getElementsByTagNameNS(_RDF, "Description")
    if not descriptions:
        return xmp
    for key, value in values.items():
        name, list_kind = _IN_XMP[key]
        prefix, _, local_name = name.partition(":")
        _remove(descriptions, _NAMESPACES[prefix], local_name)
        holder = descriptions[0].appendChild(tree.createElement(name))
        holder.setAttribute(f"xmlns:{prefix}", _NAMESPACES[prefix])
        if list_kind:
            holder.setAttribute("xmlns:rdf", _RDF)
            items = holder.appendChild(tree.createElement(f"rdf:{list_kind}"))
            holder = items.appendChild(tree.createElement("rdf:li"))
        if list_kind == "Alt":
            holder.setAttribute("xml:lang", "x-default")
        holder.appendChild(tree.createTextNode(value))
    return "".join(node.toxml() for node in tree.childNodes)


def _remove(descriptions: list[minidom.Element], namespace: str, name: str) -> None:
    """A property is either an attribute or an element."""
    for description in descriptions:
        if description.hasAttributeNS(namespace, name):
            description.removeAttributeNS(namespace, name)
        for element in description.getElementsByTagNameNS(namespace, name):
            if element.parentNode is description:
                description.removeChild(element)
