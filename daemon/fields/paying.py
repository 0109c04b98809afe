"""What a bill says about paying it: how much is left, by which means, to whom, and under which reference."""

from scanward.daemon.basics.iban import compact
from scanward.daemon.fields.creditor import find_checked_reference, find_labelled_reference, find_payee
from scanward.daemon.fields.identifiers import account_numbers
from scanward.daemon.fields.instalments import find_instalments
from scanward.daemon.fields.ranker import Choice, Ranker
from scanward.daemon.fields.setting import UNSURE, set_field
from scanward.daemon.fields.sheet import Sheet, Spot
from scanward.daemon.fields.survey import Survey, agree
from scanward.daemon.model.amount import Amount, cents_of
from scanward.daemon.model.fields import ALREADY_PAID, BY_RULE, TRANSFER, Alternative, Fields, Instalment

# A bill that is wrongly left out of what is due costs more than one that is wrongly listed.
_SURE_OF_MEANS = 0.9
# Under this share, a sentence is plainly about something else, such as an offer of direct debit.
_LEAST_MEANS_ASKED = 0.25
# With this share, an amount other than the total may be the one that is due.
_LEAST_RIVAL = 0.2


def take_payment(fields: Fields, choices: dict[str, list[Choice]], survey: Survey, ranker: Ranker) -> None:
    """Set the fields of the payment from the page's words. The other fields have been set."""
    _take_amount_due(fields, choices["amount_due"], ranker)
    _take_instalments(fields, survey)
    _take_means(fields, choices["payment_means"])
    _take_reference(fields, survey.sheet)
    _take_payee(fields, survey.sheet)


def _take_amount_due(fields: Fields, choices: list[Choice], ranker: Ranker) -> None:
    """Set the amount due. It is the whole total, unless another amount is likely enough to be a rival."""
    if fields.total is None:
        return
    rivals = [
        each for each in choices if each.share >= _LEAST_RIVAL and not agree("amount_due", each.value, fields.total)
    ]
    if not rivals:
        _take_total_as_due(fields)
        return
    best = choices[0]
    # A remainder that is printed nowhere was not read, so it is never sure.
    is_worked_out = best.candidate.measurements.get("is_worked_out") and not best.candidate.measurements["is_zero"]
    confidence = UNSURE if is_worked_out else ranker.confidence("amount_due", best)
    set_field(fields, "amount_due", best.value, best.candidate.spot, confidence)
    fields.alternatives["amount_due"] = [each.candidate.alternative for each in choices]


def _take_total_as_due(fields: Fields) -> None:
    """Make the total the amount due, with the total's place and confidence."""
    fields.amount_due = fields.total
    fields.confidence["amount_due"] = fields.confidence["total"]
    if "total" in fields.evidence:
        fields.evidence["amount_due"] = fields.evidence["total"]


def _take_instalments(fields: Fields, survey: Survey) -> None:
    """Look for a plan of instalments. If there is one, its first is what is due."""
    owed = [fields.amount("total"), fields.amount("amount_due")]
    sums = {amount.cents for amount in owed if amount}
    plan = find_instalments(survey.dates.candidates, survey.amounts, fields.date, sums)
    if not plan:
        return
    first = plan[0]
    fields.instalments = [Instalment(each.day, each.amount) for each in plan]
    fields.alternatives.pop("amount_due", None)
    set_field(fields, "amount_due", first.amount, first.amount_spot, BY_RULE)
    set_field(fields, "due_date", first.day, first.day_spot, _confidence_in(first.day_spot))


def _take_means(fields: Fields, choices: list[Choice]) -> None:
    """Set the means of payment if it is sure. In doubt it stays empty and is asked about, so the bill stays due."""
    if not choices or choices[0].share < _LEAST_MEANS_ASKED:
        return
    best = choices[0]
    if best.share < _SURE_OF_MEANS:
        if cents_of(fields.amount_due) == 0:
            return  # nothing is left to pay, by whatever means
        fields.to_check.append("payment_means")
        fields.alternatives["payment_means"] = [best.candidate.alternative, Alternative(TRANSFER)]
        if best.candidate.spot:
            fields.evidence["payment_means"] = best.candidate.spot.citation
        return
    set_field(fields, "payment_means", best.value, best.candidate.spot, best.share)
    if best.value == ALREADY_PAID and fields.total:
        fields.alternatives.pop("amount_due", None)
        set_field(fields, "amount_due", Amount.of_cents(0).decimal, best.candidate.spot, best.share)


def _take_reference(fields: Fields, sheet: Sheet) -> None:
    if checked := find_checked_reference(sheet, fields.iban):
        set_field(fields, "payment_reference", *checked, BY_RULE)
    elif spot := find_labelled_reference(sheet):
        # Had these forms been read rightly, their check digits would have held.
        is_misread = spot.text.startswith(("+++", "***")) or (spot.text[:2] == "RF" and spot.text[2:4].isdigit())
        set_field(fields, "payment_reference", spot.text, spot, UNSURE if is_misread else _confidence_in(spot))


def _take_payee(fields: Fields, sheet: Sheet) -> None:
    account = next((spot for spot in account_numbers(sheet) if compact(spot.text) == fields.iban), None)
    name = find_payee(sheet, account) if account else None
    if name and not agree("sender", name.text, fields.sender or ""):
        set_field(fields, "payee", name.text, name, _confidence_in(name))


def _confidence_in(spot: Spot) -> float:
    return UNSURE if any(each.word.doubt for each in spot.words) else BY_RULE
