"""Comparing a page with what can be checked: a payment code, an embedded invoice, an IBAN's check digits."""

import re

from scanward.daemon.basics.iban import is_iban
from scanward.daemon.fields.candidates import Candidate
from scanward.daemon.fields.identifiers import account_numbers
from scanward.daemon.fields.setting import set_field
from scanward.daemon.fields.sheet import Sheet
from scanward.daemon.fields.survey import Survey, agree
from scanward.daemon.model.document import BY_RULE, Fields
from scanward.daemon.model.findings import Finding
from scanward.daemon.model.view import PageView

_NAMES = {"total": "amount", "iban": "IBAN"}
# The confidence of a value that the document's own data contradicts.
_CONTRADICTED = 0.5
# A shorter text is on any page by chance, and no sender or reference is longer.
_LEAST_CHARACTERS, _MOST_CHARACTERS = 3, 140
_A_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d{1,6})?")


def compare_with_own_data(fields: Fields, pages: list[PageView], survey: Survey) -> list[Finding]:
    """A value is used if the page has it too. An amount or an account that the page contradicts is warned of."""
    disagreements = []
    for data in (data for page in pages for data in page.own_data):
        for key, value in data.values.items():
            if key in ("currency", "kind"):
                set_field(fields, key, value, None, BY_RULE)
            elif on_page := _look_up(survey, key, value):
                # A payment code may ask for a part of the total only.
                is_a_part = key == "total" and fields.total and not agree(key, fields.total, value)
                if not (data.origin == "payment code" and is_a_part):
                    set_field(fields, key, on_page.value, on_page.spot, BY_RULE)
            elif key in _NAMES and getattr(fields, key):
                text = f"Its {data.origin} gives the {_NAMES[key]} {value}, but the page says {getattr(fields, key)}."
                disagreements.append(Finding("disagreement", text, fields.evidence[key].page, fields.evidence[key].box))
                fields.confidence[key] = min(fields.confidence[key], _CONTRADICTED)
    return disagreements


def wrong_check_digits(sheet: Sheet) -> list[Finding]:
    """A warning of the first account number that is no IBAN, though it looks like one."""
    places = [spot.citation for spot in account_numbers(sheet) if not is_iban(spot.text)]
    text = "The check digits of the IBAN {} are wrong, so it was not taken."
    return [Finding("disagreement", text.format(place.text), place.page, place.box) for place in places[:1]]


def _look_up(survey: Survey, key: str, value: str) -> Candidate | None:
    if key in ("sender", "reference"):
        return _as_spelled(survey.sheet, value)
    if key == "total" and not _A_NUMBER.fullmatch(value):
        return None
    found = survey.dates.candidates + survey.dates.undecided if key.endswith("date") else survey.candidates(key, {})
    same = [each for each in found if agree(key, each.value, value)]
    return max(same, key=lambda each: each.measurements.get("label.payable", 0), default=None)


def _as_spelled(sheet: Sheet, text: str) -> Candidate | None:
    if not _LEAST_CHARACTERS <= len(text) <= _MOST_CHARACTERS or not (words := re.findall(r"\w+", text)):
        return None
    pattern = re.compile(r"(?<!\w)" + r"\W{0,3}".join(words) + r"(?!\w)", re.IGNORECASE)
    # The text itself may end in a full stop or a bracket that the pattern leaves out.
    return next(
        (Candidate(text if spot.text in text else spot.text, spot, {}) for spot, _ in sheet.find(pattern)), None
    )
