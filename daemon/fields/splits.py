"""Where a stack without separator sheets seems to start a new document."""

from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.describe import describe
from scanward.daemon.fields.page_numbers import numbering_of
from scanward.daemon.records.view import PageView


def first_pages(pages: list[PageView], order: DateOrder | None) -> list[int]:
    """The numbers of the pages that call themselves page 1, or have a letterhead and a date of their own."""
    starts = []
    for page in pages:
        numbering = numbering_of(page)
        if numbering[0] == 1 if numbering else _has_a_letterhead(page, order):
            starts.append(page.number)
    return starts


def _has_a_letterhead(page: PageView, order: DateOrder | None) -> bool:
    fields = describe([page], order)
    return bool(fields.date and fields.sender) and fields.evidence["sender"].box[1] < 1 / 2
