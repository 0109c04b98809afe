"""Where a stack without separator sheets seems to start a new document."""

from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.describe import describe
from scanward.daemon.fields.page_numbers import numbering_of
from scanward.daemon.model.view import PageView

# A sender that is named lower on the page than this is a footer or a signature, which any page may have.
_UPPER_HALF = 0.5


def first_pages(pages: list[PageView], order: DateOrder | None) -> list[int]:
    """The numbers of the pages that call themselves page 1, or have a letterhead and a date of their own."""
    return [page.number for page in pages if _is_first(page, order)]


def _is_first(page: PageView, order: DateOrder | None) -> bool:
    if numbering := numbering_of(page):
        return numbering.number == 1
    return _has_a_letterhead(page, order)


def _has_a_letterhead(page: PageView, order: DateOrder | None) -> bool:
    fields = describe([page], order).fields
    if not (fields.date and fields.sender):
        return False
    _, top, _, _ = fields.evidence["sender"].box
    return top < _UPPER_HALF
