"""Records to JSON and back."""

from collections.abc import Iterable, Iterator

from pydantic import TypeAdapter

from scanward.daemon.records import Document, Page, Trial

DOCUMENT = TypeAdapter(Document)
PAGE = TypeAdapter(Page)
TRIALS = TypeAdapter(list[Trial])


def document_json(document: Document, pages: Iterable[str]) -> Iterator[str]:
    """The whole document on one line, in pieces. `pages` are JSON already."""
    yield DOCUMENT.dump_json(document).decode()[:-1] + ',"pages":['
    for at, page in enumerate(pages):
        yield "," + page if at else page
    yield "]}\n"
