"""What the pages of a stack say of where a new document begins."""

from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.describe import describe
from scanward.daemon.fields.household import Household
from scanward.daemon.fields.page_numbers import numbering_of
from scanward.daemon.model.heads import Head
from scanward.daemon.model.view import PageView

# A sender that is named lower on the page than this is a footer or a signature, which any page may have.
_UPPER_HALF = 0.5


def heads_of(pages: list[PageView], order: DateOrder | None, household: Household) -> list[Head]:
    """One for each page."""
    return [_head_of(page, order, household) for page in pages]


def _head_of(page: PageView, order: DateOrder | None, household: Household) -> Head:
    number, total = numbering_of(page) or (None, None)
    if number and number > 1:
        return Head(page.number, number, total)
    fields = describe([page], order, None, household).fields
    place = fields.evidence.get("sender")
    if not (fields.date and place and place.box[1] < _UPPER_HALF):
        return Head(page.number, number, total)
    return Head(page.number, number, total, tuple(fields.source_keys), fields.date, "sender" not in fields.to_check)
