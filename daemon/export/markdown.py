"""A document as Markdown. Its doubts stay visible in any viewer."""

import json
from collections.abc import Iterable, Iterator

from scanward.daemon.basics.markup import escape
from scanward.daemon.export.public_json import document_data
from scanward.daemon.model.amount import cents_of
from scanward.daemon.model.document import Document
from scanward.daemon.model.view import PageView

_UNREAD = "(writing that could not be read)"
_FRONT_MATTER = (
    "id",
    "name",
    "title",
    "date",
    "sender",
    "kind",
    "total",
    "currency",
    "summary",
    "tags",
    "labels",
    "reference",
    "due_date",
    "iban",
    "amount_due",
    "payment_reference",
    "payee",
    "period_start",
    "period_end",
    "custom",
    "comments",
)


def markdown(document: Document, pages: Iterable[PageView]) -> Iterator[str]:
    """The front matter and each page, in pieces."""
    yield "---\n"
    data = document_data(document)
    if cents_of(data["amount_due"]) == cents_of(data["total"]):
        data["amount_due"] = None
    for key in _FRONT_MATTER:
        if value := data[key]:
            # JSON is also YAML, and with "<" spelled out no title can be a tag to a viewer that ignores front matter.
            yield f"{key}: {json.dumps(value, ensure_ascii=False)}\n".replace("<", "\\u003c").replace("](", "]\\u0028")
    yield "---\n"
    for page in pages:
        yield f"\n<!-- page {page.number}: {page.verdict or 'unread'} -->\n\n{page.text}\n"
        for doubt in page.disputes:
            yield f"\n> Disputed: {escape(doubt.text)} may be {escape(doubt.other) or 'nothing'}\n"
        if page.unverified:
            yield f"\n> Unverified: {' … '.join(escape(doubt.text) or _UNREAD for doubt in page.unverified)}\n"
