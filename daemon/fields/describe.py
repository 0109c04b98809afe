"""A document's fields, from its pages."""

from copy import deepcopy
from dataclasses import replace

from scanward.daemon.basics.names import sender_key
from scanward.daemon.basics.text import letters_only
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.candidates import Candidate
from scanward.daemon.fields.choosing import LEAST_KIND, LEAST_TAKEN, choose
from scanward.daemon.fields.claims import Claims, take_wording
from scanward.daemon.fields.gist import gist_of
from scanward.daemon.fields.household import Household
from scanward.daemon.fields.lessons import Precedent
from scanward.daemon.fields.needs import is_worth_asking, must_have
from scanward.daemon.fields.originals import is_an_original
from scanward.daemon.fields.own_data import (
    compare_payment_with_own_data,
    compare_with_own_data,
    stated_kind,
    wrong_check_digits,
)
from scanward.daemon.fields.owner import find_addressee
from scanward.daemon.fields.paying import take_payment
from scanward.daemon.fields.ranker import Choice, Ranker, shipped
from scanward.daemon.fields.rows import words_of
from scanward.daemon.fields.setting import UNSURE, clear, set_field
from scanward.daemon.fields.sheet import Sheet
from scanward.daemon.fields.source import source_keys
from scanward.daemon.fields.survey import RANKED, Survey, agree
from scanward.daemon.fields.titles import with_its_period
from scanward.daemon.model.fields import BY_RULE, CREDIT_NOTE, PAYMENT_DETAILS, PERIOD_DETAILS, Description, Fields
from scanward.daemon.model.findings import Finding
from scanward.daemon.model.forms import form_of
from scanward.daemon.model.view import PageView

# In the order in which they are taken, since what a document needs depends on those before.
_FIELDS = ("kind", "sender", "date", "total", "due_date", "currency", "reference", "iban")
_ORDER_OF_QUESTIONS = [*(field for field in RANKED if field in _FIELDS), *PAYMENT_DETAILS, "title"]
# A field that its kind need not have is taken only with this share.
_LEAST_UNEXPECTED = 0.3
_LEAST_RECIPIENT = 0.5
# Other names with this share, such as a brand beside its firm, are known as the source's too.
_LEAST_OTHER_NAME = 0.1


def describe(
    pages: list[PageView],
    order: DateOrder | None,
    claims: Fields | None = None,
    household: Household | None = None,
    ranker: Ranker | None = None,
) -> Description:
    """Find the likeliest fields. The document's own data overrules them, and the model's `claims` settle a doubt."""
    household = household or Household()
    ranker = ranker or shipped()
    precedent = Precedent(household.lesson, ranker, order) if household.lesson else None
    if precedent and precedent.order:
        order = precedent.order
    survey = Survey(pages, order)
    known_kind = household.kind or stated_kind(pages)
    choices = choose(survey, ranker, household, precedent, known_kind)
    second_opinion = Claims(claims or Fields(), survey.sheet, choices, ranker)
    if known_kind is None and (kind := second_opinion.other_kind()):
        choices = choose(survey, ranker, household, precedent, kind)
    fields = Fields()
    for field in _FIELDS:
        if field == "kind" and known_kind:
            set_field(fields, field, known_kind, None, BY_RULE)
        else:
            _take(fields, field, choices[field], ranker, second_opinion)
    disagreements = compare_with_own_data(fields, pages, survey)
    if fields.kind == CREDIT_NOTE:
        _make_credit(fields)
    elif not fields.iban:
        disagreements += wrong_check_digits(survey.sheet)
    disagreements += _take_payment(fields, choices, pages, survey, ranker)
    _list_doubts(fields, choices, survey, ranker.sure)
    _take_period(fields, choices["period"], ranker)
    _take_title(fields, choices["title"], survey, ranker, second_opinion)
    fields.to_check.sort(key=_ORDER_OF_QUESTIONS.index)
    if claims:
        take_wording(fields, claims, survey.sheet.text)
    if addressee := find_addressee(survey.sheet, household.names):
        set_field(fields, "addressee", *addressee, BY_RULE)
    fields.keep = is_an_original(survey.sheet, fields.kind)
    fields.source_keys = _source_keys(fields, choices, pages, survey)
    fields.form = form_of(fields)
    if survey.sheet.rows:
        fields.gist = gist_of(survey.fit, fields)
    fields.automatic_labels = _labels_earned(survey.sheet.text, household)
    # A code or an invoice that differs from the total differs from the amount due too, in the same words.
    return Description(fields, list({each.text: each for each in disagreements}.values()))


def describe_payment(pages: list[PageView], order: DateOrder | None, known: Fields) -> Description:
    """Find only the fields of the payment, for a document whose other fields are `known` and stay as they are."""
    survey, ranker = Survey(pages, order), shipped()
    fields = deepcopy(known.without(*PAYMENT_DETAILS))
    fields.confidence.setdefault("total", UNSURE)
    total = _printed_total(fields, survey)
    chosen = {"total": total} if total else {}
    choices = {}
    for field in ("amount_due", "payment_means"):
        candidates = survey.candidates(field, chosen)
        choices[field] = ranker.rank(field, candidates, [0] * len(candidates))
    disagreements = _take_payment(fields, choices, pages, survey, ranker)
    return Description(fields, disagreements)


def _printed_total(fields: Fields, survey: Survey) -> Candidate | None:
    """Find the place of a total that is known."""
    same = [each for each in survey.amounts if fields.total and agree("total", each.value, fields.total)]
    return next(iter(shipped().by_score("total", same)), None)


def _take_payment(
    fields: Fields, choices: dict[str, list[Choice]], pages: list[PageView], survey: Survey, ranker: Ranker
) -> list[Finding]:
    """Set the fields of the payment, and list those to check. Returns where the pages contradict their own data."""
    take_payment(fields, choices, survey, ranker)
    disagreements = compare_payment_with_own_data(fields, pages, survey)
    for field in PAYMENT_DETAILS:
        if fields.confidence.get(field, 1) < ranker.sure:
            fields.to_check.append(field)
        elif field not in fields.to_check:
            fields.alternatives.pop(field, None)
    return disagreements


def _take(fields: Fields, field: str, choices: list[Choice], ranker: Ranker, claims: Claims) -> None:
    """Set a field that is sure, or that is likely and worth a question."""
    is_needed = must_have(field, fields)
    if claimed := claims.settled(field):
        if claimed.confidence >= ranker.sure or is_needed or is_worth_asking(field, fields):
            set_field(fields, field, *claimed)
        return
    if not choices or (field == "currency" and fields.total is None):
        return
    best = choices[0]
    confidence = ranker.confidence(field, best)
    if field == "kind":
        least_share = LEAST_KIND
    elif is_needed:
        least_share = LEAST_TAKEN
    else:
        least_share = _LEAST_UNEXPECTED
    if best.share >= least_share and (confidence >= ranker.sure or is_worth_asking(field, fields)):
        set_field(fields, field, best.value, best.candidate.spot, confidence)


def _take_period(fields: Fields, choices: list[Choice], ranker: Ranker) -> None:
    """Set the period if it is sure. It is never asked for. No real labels calibrate it, so its share must do."""
    if choices and choices[0].share >= ranker.sure and not choices[0].is_in_doubt:
        for field, day in zip(PERIOD_DETAILS, choices[0].value.split("/"), strict=True):
            set_field(fields, field, day, choices[0].candidate.spot, choices[0].share)


def _take_title(fields: Fields, choices: list[Choice], survey: Survey, ranker: Ranker, claims: Claims) -> None:
    """Set the title, with its period. The other fields have been set."""
    likely = [each for each in choices if each.share >= LEAST_TAKEN]
    titles = [with_its_period(each.candidate, fields, survey.sheet.language) for each in likely]
    if claimed := claims.settled("title"):
        is_ours = bool(likely) and claimed.value == likely[0].value
        set_field(fields, "title", titles[0] if is_ours else claimed.value, claimed.spot, claimed.confidence)
    elif likely:
        confidence = ranker.confidence("title", likely[0])
        if likely[0].candidate.spot is None and fields.kind:
            # A sort's name says what kind the paper is, so it is no surer than that.
            confidence = min(confidence, fields.confidence["kind"])
        set_field(fields, "title", titles[0], likely[0].candidate.spot, confidence)
    if fields.confidence.get("title", 1) < ranker.sure:
        fields.to_check.append("title")
        others = zip(titles, likely, strict=True)
        fields.alternatives["title"] = [replace(each.candidate.alternative, value=title) for title, each in others]


def _make_credit(fields: Fields) -> None:
    """Make a credit note's total negative, whichever sign it prints, and clear what is only for paying."""
    if fields.total:
        fields.total = f"-{fields.total.removeprefix('-')}"
        fields.confidence["total"] = min(fields.confidence["total"], fields.confidence["kind"])
    clear(fields, "due_date", "iban")


def _list_doubts(fields: Fields, choices: dict[str, list[Choice]], survey: Survey, sure: float) -> None:
    """Mark the fields that are unsure, or needed and missing, as to be checked, each with its alternatives."""
    if not survey.sheet.rows:
        return
    if fields.due_date and fields.date and choices["due_date"]:
        best = choices["due_date"][0]
        # A due date that was counted from the date, as by "within 30 days", is no surer than that.
        if best.value == fields.due_date and best.candidate.measurements.get("is_counted"):
            fields.confidence["due_date"] = min(fields.confidence["due_date"], fields.confidence["date"])
    for field in _FIELDS:
        is_missing = getattr(fields, field) is None and must_have(field, fields)
        if is_missing or fields.confidence.get(field, 1) < sure:
            fields.to_check.append(field)
            others = [each.candidate for each in choices[field]]
            if field == "date":
                others += survey.dates.undecided[:2]
            if others:
                fields.alternatives[field] = [each.alternative for each in others]


def _source_keys(fields: Fields, choices: dict[str, list[Choice]], pages: list[PageView], survey: Survey) -> list[str]:
    """Take the keys from the first page alone. A later one may be another sender's, in a stack that was not noticed."""
    first = Sheet(pages[:1]) if len(pages) > 1 else survey.sheet
    text = letters_only(first.text)
    names = [fields.sender or "", *(each.value for each in choices["sender"] if each.share >= _LEAST_OTHER_NAME)]
    heads = [name for name in names if sender_key(name) in text]
    recipient = next((each.value for each in choices["recipient"] if each.share >= _LEAST_RECIPIENT), None)
    iban = fields.iban if letters_only(fields.iban or "") in text else None
    return source_keys(first, iban, heads, recipient)


def _labels_earned(text: str, household: Household) -> list[str]:
    """The labels of the rules of which the text has a word. The spaces make only whole words match."""
    words = f" {words_of(text)} "
    return [label for label, wanted in household.rules if any(f" {words_of(each)} " in words for each in wanted)]
