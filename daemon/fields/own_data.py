"""Comparing a page with the data that the document carries itself: a payment code, or an embedded invoice."""

from scanward.daemon.fields.findings import Findings, cite
from scanward.daemon.model.document import Fields
from scanward.daemon.model.findings import Finding
from scanward.daemon.model.view import PageView

_NAMES = {"total": "amount", "iban": "IBAN"}


def compare_with_own_data(fields: Fields, pages: list[PageView], found: Findings) -> list[Finding]:
    """A value is used if the page has it too. An amount or an account that the page contradicts is warned of."""
    disagreements = []
    for data in (data for page in pages for data in page.own_data):
        for key, value in data.values.items():
            if key == "currency":
                fields.currency = fields.currency or value
            elif key == "kind":
                fields.kind = value
            elif on_page := found.look_up(key, value):
                # A payment code may ask for a part of the total only.
                if not (data.origin == "payment code" and key == "total" and fields.total):
                    cite(fields, key, on_page)
            elif key in _NAMES and getattr(fields, key):
                text = f"Its {data.origin} gives the {_NAMES[key]} {value}, but the page says {getattr(fields, key)}."
                disagreements.append(Finding("disagreement", text, fields.evidence[key].page, fields.evidence[key].box))
    return disagreements
