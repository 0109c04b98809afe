"""A document as Markdown. Its doubts stay visible in any viewer."""

import json
from collections.abc import Iterable, Iterator

from scanward.daemon.reading.render import escape
from scanward.daemon.records import Document, Page

_FRONT_MATTER = ("id", "name", "title", "date", "sender", "kind", "total", "currency", "summary", "tags", "labels")


def markdown(document: Document, pages: Iterable[Page]) -> Iterator[str]:
    yield "---\n"
    for key in _FRONT_MATTER:
        if value := getattr(document, key):
            # JSON is also YAML, and with "<" spelled out no title can be a tag to a viewer that ignores front matter.
            yield f"{key}: {json.dumps(value, ensure_ascii=False)}\n".replace("<", "\\u003c").replace("](", "]\\u0028")
    yield "---\n"
    for page in pages:
        yield f"\n<!-- page {page.number}: {page.verdict or 'unread'} -->\n\n{page.text}\n"
        for doubt in page.disputes:
            yield f"\n> Disputed: {escape(doubt.text)} may be {escape(doubt.other) or 'nothing'}\n"
        if page.unverified:
            yield f"\n> Unverified: {' … '.join(escape(doubt.text) for doubt in page.unverified)}\n"
