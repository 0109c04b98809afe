"""Comparing a page with what can be checked: a payment code, an embedded invoice, an IBAN's check digits."""

import re

from scanward.daemon.basics.iban import is_iban
from scanward.daemon.basics.references import structured_form
from scanward.daemon.fields.candidates import Candidate
from scanward.daemon.fields.identifiers import account_numbers
from scanward.daemon.fields.setting import UNSURE, clear, set_field
from scanward.daemon.fields.sheet import Sheet, Spot
from scanward.daemon.fields.survey import Survey, agree
from scanward.daemon.model.amount import cents_of
from scanward.daemon.model.fields import ALREADY_PAID, BY_RULE, CARD, TRANSFER, Alternative, Fields
from scanward.daemon.model.findings import Finding
from scanward.daemon.model.page import OwnData
from scanward.daemon.model.view import PageView

# The fields of which a contradiction is warned of, as a warning names them.
_NAMES = {"total": "amount", "amount_due": "amount", "iban": "IBAN"}
# A shorter text is on any page by chance, and no sender or reference is longer.
_LEAST_CHARACTERS = 3
_MOST_CHARACTERS = 140


def compare_with_own_data(fields: Fields, pages: list[PageView], survey: Survey) -> list[Finding]:
    """Take what a document's own data says of it, apart from its payment. Returns the contradictions.

    A value is used if the page has it too.
    """
    disagreements = []
    for data in _own_data(pages):
        for key in ("kind", "currency"):
            if key in data.values:
                set_field(fields, key, data.values[key], None, BY_RULE)
        keys = ["iban"]
        if data.origin == "embedded invoice":
            keys += ["sender", "reference", "date", "due_date", "total"]
        elif "sender" in data.values and _is_the_senders_code(fields, data):
            keys.append("sender")
        for key in keys:
            if key in data.values:
                disagreements += _take_if_printed(fields, key, data.values[key], data, survey)
    return disagreements


def stated_kind(pages: list[PageView]) -> str | None:
    """Give the kind that a document's own data says it is."""
    return next((data.values["kind"] for data in _own_data(pages) if "kind" in data.values), None)


def _is_the_senders_code(fields: Fields, code: OwnData) -> bool:
    """Whether the name in a payment code may be taken as the sender.

    A code names who is paid. Where the page plainly has another sender, that is a payee such as a factor.
    """
    is_plain = fields.confidence.get("sender", 0) > UNSURE
    return not is_plain or agree("sender", code.values["sender"], fields.sender or "")


def compare_payment_with_own_data(fields: Fields, pages: list[PageView], survey: Survey) -> list[Finding]:
    """Take what a document's own data says of its payment. Returns the contradictions."""
    every = _own_data(pages)
    codes = [data for data in every if data.origin == "payment code"]
    disagreements = _take_code(fields, codes, survey) if codes else []
    for invoice in every:
        if invoice.origin == "embedded invoice":
            disagreements += _take_invoice(fields, invoice, survey)
    return disagreements


def _own_data(pages: list[PageView]) -> list[OwnData]:
    return [data for page in pages for data in page.own_data]


def _take_invoice(fields: Fields, invoice: OwnData, survey: Survey) -> list[Finding]:
    """Take the payment's fields from an embedded invoice. Returns the contradictions.

    An invoice's data is complete, so what it leaves out is not taken from the page's words either.
    """
    values = invoice.values
    for key in ("payment_reference", "payee"):
        if key in values:
            printed = _as_spelled(survey.sheet, values[key])
            set_field(fields, key, values[key], printed.spot if printed else None, BY_RULE)
        elif "amount_due" in values:
            clear(fields, key)
    # Many programs write "transfer" into every invoice, so a page that plainly says otherwise is asked about.
    means, on_page = values.get("payment_means"), fields.payment_means
    if means == TRANSFER and on_page:
        set_field(fields, "payment_means", TRANSFER, None, UNSURE)
        fields.alternatives["payment_means"] = [Alternative(TRANSFER), Alternative(on_page)]
    elif means:
        if on_page != means and (on_page, means) != (ALREADY_PAID, CARD):
            clear(fields, "payment_means")
        set_field(fields, "payment_means", means, None, BY_RULE)
    if "amount_due" not in values:
        return []
    in_instalments = sum(cents_of(each.amount) or 0 for each in fields.instalments)
    if fields.instalments and in_instalments == cents_of(values["amount_due"]):
        return []
    return _take_if_printed(fields, "amount_due", values["amount_due"], invoice, survey)


def _take_code(fields: Fields, codes: list[OwnData], survey: Survey) -> list[Finding]:
    """Take the payment's fields from a payment code. Returns the contradictions.

    Of several codes, such as one for each instalment, the first that asks for the amount due counts.
    """
    same = [code for code in codes if cents_of(code.values.get("total")) == cents_of(fields.amount_due)]
    code = (same or codes)[0]
    values = code.values
    disagreements = _take_amount_of_code(fields, code, survey) if "total" in values else []
    if values.get("iban") != fields.iban:
        return disagreements
    if "payment_reference" in values:
        reference = values["payment_reference"]
        printed = _as_spelled(survey.sheet, reference)
        # The page may group the same digits in another way.
        as_on_page = structured_form(fields.payment_reference or "", fields.iban)
        if as_on_page is None or as_on_page != structured_form(reference, fields.iban):
            clear(fields, "payment_reference")
            set_field(fields, "payment_reference", reference, printed.spot if printed else None, BY_RULE)
    name = values.get("sender", "")
    if name and not agree("sender", name, fields.sender or ""):
        printed = _as_spelled(survey.sheet, name)
        clear(fields, "payee")
        set_field(fields, "payee", name, printed.spot if printed else None, BY_RULE if printed else UNSURE)
    fields.printed_code = values.get("text")
    return disagreements


def _take_amount_of_code(fields: Fields, code: OwnData, survey: Survey) -> list[Finding]:
    """Take the amount that a payment code asks for. Returns the contradictions.

    A code may know of a deduction that the page's words left open. It never raises the amount unasked.
    """
    asked, on_page = code.values["total"], fields.amount_due
    if fields.payment_means == ALREADY_PAID or cents_of(asked) == 0:
        return []
    if on_page and (cents_of(asked) or 0) > (cents_of(on_page) or 0):
        return _contradict(fields, "amount_due", asked, code)
    disagreements = _take_if_printed(fields, "amount_due", asked, code, survey)
    if fields.total is None or agree("amount_due", fields.total, asked):
        disagreements += _take_if_printed(fields, "total", asked, code, survey)
    return disagreements


def _take_if_printed(fields: Fields, key: str, value: str, data: OwnData, survey: Survey) -> list[Finding]:
    """Set a field to a value from the document's own data, if the page has it too. Returns any contradiction."""
    if on_page := _look_up(survey, key, value):
        fields.alternatives.pop(key, None)
        # An amount is found by its size, and the page may have it with either sign.
        set_field(fields, key, value if key in ("total", "amount_due") else on_page.value, on_page.spot, BY_RULE)
        return []
    is_nothing_due = key == "amount_due" and cents_of(value) == 0
    if is_nothing_due and data.origin == "embedded invoice":
        clear(fields, key)
        set_field(fields, key, value, None, BY_RULE)
        return []
    return _contradict(fields, key, value, data) if key in _NAMES and getattr(fields, key) else []


def _contradict(fields: Fields, key: str, value: str, data: OwnData) -> list[Finding]:
    """Make a field unsure, and say why."""
    on_page, place = getattr(fields, key), fields.evidence.get(key)
    fields.confidence[key] = min(fields.confidence[key], UNSURE)
    if key == "amount_due":
        fields.alternatives[key] = [Alternative(on_page, place), Alternative(value)]
    text = f"Its {data.origin} gives the {_NAMES[key]} {value}, but the page says {on_page}."
    return [Finding("disagreement", text, place.page if place else None, place.box if place else None)]


def wrong_check_digits(sheet: Sheet) -> list[Finding]:
    """A warning of the first account number that is no IBAN, though it looks like one."""
    places = [spot.citation for spot in account_numbers(sheet) if not is_iban(spot.text)]
    text = "The check digits of the IBAN {} are wrong, so it was not taken."
    return [Finding("disagreement", text.format(place.text), place.page, place.box) for place in places[:1]]


def _look_up(survey: Survey, key: str, value: str) -> Candidate | None:
    """Find where a field's value is printed. Of several places, one that is labelled as payable comes first."""
    if key in ("sender", "reference"):
        return _as_spelled(survey.sheet, value)
    if key in ("total", "amount_due"):
        found = survey.amounts
        key = "total"
    elif key.endswith("date"):
        found = survey.dates.candidates + survey.dates.undecided
    else:
        found = survey.candidates(key, {})
    same = [each for each in found if agree(key, each.value, value)]
    return max(same, key=lambda each: each.measurements.get("label.payable", 0), default=None)


def _as_spelled(sheet: Sheet, text: str) -> Candidate | None:
    """Find a text on the page. One that is broken over several lines is placed at its first."""
    words = re.findall(r"\w+", text)
    if not words or len(text) > _MOST_CHARACTERS:
        return None
    before = r"(?<!\w)" if len(text) >= _LEAST_CHARACTERS else r"(?<=[:#] )"
    match = re.search(before + r"\W{0,3}".join(words) + r"(?!\w)", sheet.text, re.IGNORECASE)
    if match is None:
        return None
    row_start = sheet.text.rfind("\n", 0, match.start()) + 1
    first = Spot(sheet, sheet.text.count("\n", 0, row_start), 0, 0)
    spot = first.span(match.start() - row_start, match.end() - row_start)
    # The text itself may end in a full stop or a bracket that the pattern leaves out.
    return Candidate(text if spot.text in text else spot.text, spot, {})
