"""What is wrong with a page's scan as it stands, after the owner's answers."""

from typing import NamedTuple

from scanward.daemon.basics.text import has_digit
from scanward.daemon.model.geometry import overlap_x, overlap_y
from scanward.daemon.model.page import WHOLE_PAGE, Box, Concern, Doubt, Page

# This one is about the reading. Its scan may be perfect.
OF_THE_READING: Concern = "other_letters"


class Damage(NamedTuple):
    """A page's open concerns, and their places, worst first.

    It `needs_a_look` if Scanward cannot tell whether print is lost, and the owner has not said.
    """

    concerns: list[Concern]
    places: list[Box]
    needs_a_look: bool


def open_damage(page: Page, doubts: list[Doubt]) -> Damage:
    """Give the concerns that the owner has not accepted. `doubts` are those that are open."""
    evidence = page.evidence
    concerns: list[Concern] = ["failed"] if page.error else list(evidence.concerns)
    places = [box for box in (evidence.damaged_at, *evidence.also_damaged_at) if box]
    is_in_doubt = evidence.is_loss_in_doubt and not page.error
    is_rejected = False
    accepted: set[Concern] = set()
    for edit in page.edits:
        if edit.kind == "reject":
            is_rejected, accepted = True, set()
        accepted.update(edit.accepts)
    concerns = [concern for concern in concerns if concern not in accepted]
    if not has_damage(concerns):
        places, is_in_doubt = [], True
    worn_numbers = [doubt.box for doubt in doubts if _is_a_worn_number(doubt, evidence.worn_at)]
    # Whoever accepted a page was shown its worn numbers too.
    if (worn_numbers or is_rejected) and not has_damage(concerns) and not has_damage(list(accepted)):
        concerns.append("illegible")
    if not has_damage(concerns):
        return Damage(concerns, [], needs_a_look=False)
    if WHOLE_PAGE not in places:
        places += worn_numbers
    if not places and is_rejected:
        places = [WHOLE_PAGE]
    return Damage(concerns, places, needs_a_look=is_in_doubt and not is_rejected)


def has_damage(concerns: list[Concern] | list[str]) -> bool:
    """Tell whether any of some concerns is about the scan."""
    return any(concern != OF_THE_READING for concern in concerns)


def _is_a_worn_number(doubt: Doubt, worn_at: list[Box]) -> bool:
    is_worn = any(overlap_x(doubt.box, box) > 0 and overlap_y(doubt.box, box) > 0 for box in worn_at)
    return is_worn and has_digit(doubt.text + doubt.other)
