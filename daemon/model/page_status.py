"""A document's pages in brief."""

from typing import NamedTuple

from scanward.daemon.model.page import Medium, Reason, Verdict, Wanted


class PageStatus(NamedTuple):
    """All that a plan needs to know of a page. `concerns` are its open ones, with a space between them."""

    verdict: Verdict | None
    reason: Reason | None
    wanted: Wanted | None
    error: str | None
    concerns: str
    has_doubts: bool
    approved: bool
    separator: bool
    ink_checked: bool
    medium: Medium | None
    needs_a_look: bool
    # Also if the owner has accepted that.
    is_damaged: bool
    # False for a scan whose verdict an earlier release gave.
    is_judged: bool


# The numbers of a document's pages, by their status. A long document has only a few.
PagesByStatus = dict[PageStatus, list[int]]
