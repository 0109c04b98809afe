"""A document's fields, from its pages."""

from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.amounts import best_total, currency_of
from scanward.daemon.fields.claims import fill_from_claims
from scanward.daemon.fields.dates import best_date, due_date
from scanward.daemon.fields.findings import Findings, cite
from scanward.daemon.fields.heading import Heading
from scanward.daemon.fields.household import Household
from scanward.daemon.fields.identifiers import find_reference
from scanward.daemon.fields.own_data import compare_with_own_data
from scanward.daemon.fields.rows import words_of
from scanward.daemon.fields.sender import parties_of
from scanward.daemon.fields.source import source_keys
from scanward.daemon.model.document import CREDIT_NOTE, Description, Fields
from scanward.daemon.model.findings import Finding
from scanward.daemon.model.view import PageView


def describe(
    pages: list[PageView], order: DateOrder | None, claims: Fields | None = None, household: Household | None = None
) -> Description:
    """The fields by rules. The document's own data, and then the text model's `claims`, fill in what those miss."""
    household = household or Household()
    found = Findings(pages, order)
    heading = Heading(found.rows)
    parties = parties_of(found.rows, household.owner, is_known_kind=heading.kind is not None)
    fields = Fields(title=heading.title(parties.sender), kind=heading.kind)
    total = best_total(found.amounts, heading.kind)
    cite(fields, "sender", parties.sender)
    cite(fields, "reference", find_reference(found.rows))
    cite(fields, "date", best_date(found.dates))
    cite(fields, "due_date", due_date(found.dates))
    cite(fields, "total", total)
    cite(fields, "iban", next((each for each in found.ibans if not each.is_owners), None))
    fields.currency = currency_of(found.rows, total)
    disagreements = compare_with_own_data(fields, pages, found)
    if claims:
        fill_from_claims(fields, claims, found, household.owner)
    text = "\n".join(row.text for row in found.rows)
    fields.source_keys = source_keys(text, fields.iban, parties.letterhead, parties.addressee)
    fields.automatic_labels = _labels_earned(text, household)
    if fields.kind == CREDIT_NOTE:
        _make_credit(fields)
    elif found.wrong_ibans and not fields.iban:
        place = found.wrong_ibans[0].evidence
        text = f"The check digits of the IBAN {place.text} are wrong, so it was not taken."
        disagreements.append(Finding("disagreement", text, place.page, place.box))
    return Description(fields, disagreements)


def _make_credit(fields: Fields) -> None:
    """A credit note prints its sum with or without a sign. Either way it is owed to the owner, who pays nothing."""
    if fields.total:
        fields.total = f"-{fields.total.removeprefix('-')}"
    for key in ("due_date", "iban"):
        setattr(fields, key, None)
        fields.evidence.pop(key, None)


def _labels_earned(text: str, household: Household) -> list[str]:
    """The labels of the rules of which the text has a word. The spaces make only whole words match."""
    words = f" {words_of(text)} "
    return [label for label, wanted in household.rules if any(f" {words_of(each)} " in words for each in wanted)]
