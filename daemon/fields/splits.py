"""What the pages of a stack say of where a new document begins."""

from dataclasses import replace

from scanward.daemon.basics.names import sender_key
from scanward.daemon.basics.text import letters_only
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.describe import describe
from scanward.daemon.fields.household import Household
from scanward.daemon.fields.page_numbers import numbering_of
from scanward.daemon.model.fields import Fields
from scanward.daemon.model.heads import Head
from scanward.daemon.model.view import PageView

# A sender that is named lower on the page than this is a footer or a signature, which any page may have.
_UPPER_HALF = 0.5
_LEAST_SIGNS = 2
# A shorter name or number is on any page by chance.
_SHORTEST_MARK = 5


def heads_of(pages: list[PageView], order: DateOrder | None, household: Household) -> list[Head]:
    """One for each page."""
    return [_head_of(page, order, household) for page in pages]


def _head_of(page: PageView, order: DateOrder | None, household: Household) -> Head:
    number, total = numbering_of(page) or (None, None)
    if number and number > 1:
        return Head(page.number, number, total)
    fields = describe([page], order, None, household).fields
    names = (sender_key(fields.sender or ""), letters_only(fields.reference or ""))
    marks = tuple(name for name in names if len(name) >= _SHORTEST_MARK)
    head = Head(page.number, number, total, marks=marks, letters=letters_only(page.plain))
    if not _has_letterhead(fields):
        return head
    is_sure = all(map(fields.sure, ("sender", "kind", "date")))
    return replace(head, source_keys=tuple(fields.source_keys), date=fields.date, is_sure=is_sure, has_letterhead=True)


def _has_letterhead(fields: Fields) -> bool:
    """Any page has names and dates, so a later page too seems to have a sender. It is only seldom sure of much."""
    place = fields.evidence.get("sender")
    if place is None or place.box[1] >= _UPPER_HALF:
        return False
    has_a_heading = "title" in fields.evidence and fields.sure("title") is not None
    signs = [fields.sure("sender") is not None, fields.sure("date") is not None, has_a_heading]
    return signs.count(True) >= _LEAST_SIGNS
