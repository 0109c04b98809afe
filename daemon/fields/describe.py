"""A document's fields, from its pages."""

from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.choosing import LEAST_TAKEN, choose
from scanward.daemon.fields.claims import take_wording
from scanward.daemon.fields.household import Household
from scanward.daemon.fields.lessons import Precedent
from scanward.daemon.fields.originals import is_an_original
from scanward.daemon.fields.own_data import compare_with_own_data, wrong_check_digits
from scanward.daemon.fields.owner import find_addressee
from scanward.daemon.fields.paying import is_to_be_paid
from scanward.daemon.fields.ranker import Choice, Ranker, shipped
from scanward.daemon.fields.rows import words_of
from scanward.daemon.fields.setting import clear, set_field
from scanward.daemon.fields.source import source_keys
from scanward.daemon.fields.survey import RANKED, Survey
from scanward.daemon.fields.titles import title_of
from scanward.daemon.model.document import BY_RULE, CREDIT_NOTE, Alternative, Description, Fields
from scanward.daemon.model.view import PageView

_FIELDS = [field for field in RANKED if field != "recipient"]
_WITH_A_TOTAL = ("invoice", "receipt", "reminder", "payslip", "quote", CREDIT_NOTE)
# A field that its kind need not have is taken only if it is likelier than not.
_LEAST_UNEXPECTED = 0.5
# Other names with this share, such as a brand beside its firm, are known as the source's too.
_LEAST_OTHER_NAME = 0.1


def describe(
    pages: list[PageView],
    order: DateOrder | None,
    claims: Fields | None = None,
    household: Household | None = None,
    ranker: Ranker | None = None,
) -> Description:
    """The likeliest fields. The document's own data overrules them, and the text model's `claims` settle a doubt."""
    household, ranker = household or Household(), ranker or shipped()
    precedent = Precedent(household.lesson, ranker, order) if household.lesson else None
    survey = Survey(pages, precedent.order or order if precedent else order)
    choices = choose(survey, ranker, household, precedent)
    fields = Fields()
    for field in _FIELDS:
        _take(fields, field, choices[field], ranker, claims)
    disagreements = compare_with_own_data(fields, pages, survey)
    if fields.kind == CREDIT_NOTE:
        _make_credit(fields)
    elif not fields.iban:
        disagreements += wrong_check_digits(survey.sheet)
    _list_doubts(fields, choices, survey, ranker.sure)
    fields.title = title_of(fields, survey)
    if claims:
        take_wording(fields, claims, survey.sheet.text)
    if addressee := find_addressee(survey.sheet, household.names):
        set_field(fields, "addressee", *addressee, BY_RULE)
    fields.paid = False if is_to_be_paid(fields, survey.sheet) else None
    fields.keep = is_an_original(survey.sheet, fields.kind)
    fields.source_keys = _source_keys(fields, choices, survey)
    fields.automatic_labels = _labels_earned(survey.sheet.text, household)
    return Description(fields, disagreements)


def _is_expected(field: str, fields: Fields) -> bool:
    if field == "currency":
        return fields.total is not None
    return field in ("sender", "date") or (field == "total" and fields.kind in _WITH_A_TOTAL)


def _take(fields: Fields, field: str, choices: list[Choice], ranker: Ranker, claims: Fields | None) -> None:
    if not choices:
        return
    best, is_expected = choices[0], _is_expected(field, fields)
    is_sure = ranker.confidence(field, best) >= ranker.sure
    claimed = next((each for each in choices if claims and each.value == getattr(claims, field)), None)
    is_likely = best.share >= (LEAST_TAKEN if is_expected or field == "kind" else _LEAST_UNEXPECTED)
    # Nobody pays a receipt or quotes its number, so those are not worth the owner's time.
    is_worth_a_look = is_expected or fields.kind != "receipt"
    if is_sure or (is_worth_a_look and (is_likely or claimed)):
        taken = best if is_sure else claimed or best
        set_field(fields, field, taken.value, taken.candidate.spot, ranker.confidence(field, taken))


def _make_credit(fields: Fields) -> None:
    """A credit note prints its sum with or without a sign. Either way it is owed to the owner, who pays nothing."""
    if fields.total:
        fields.total = f"-{fields.total.removeprefix('-')}"
        fields.confidence["total"] = min(fields.confidence["total"], fields.confidence["kind"])
    clear(fields, "due_date", "iban")


def _list_doubts(fields: Fields, choices: dict[str, list[Choice]], survey: Survey, sure: float) -> None:
    if not survey.sheet.rows:
        return
    if fields.due_date and fields.date and choices["due_date"][0].candidate.measurements.get("is_counted"):
        fields.confidence["due_date"] = min(fields.confidence["due_date"], fields.confidence["date"])
    for field in _FIELDS:
        is_missing = getattr(fields, field) is None and _is_expected(field, fields)
        if is_missing or fields.confidence.get(field, 1) < sure:
            fields.to_check.append(field)
            others = [each.candidate for each in choices[field]]
            others += survey.dates.undecided[:2] if field == "date" else []
            if listed := [Alternative(each.value, each.spot.citation if each.spot else None) for each in others]:
                fields.alternatives[field] = listed


def _source_keys(fields: Fields, choices: dict[str, list[Choice]], survey: Survey) -> list[str]:
    heads = [fields.sender or "", *(each.value for each in choices["sender"] if each.share >= _LEAST_OTHER_NAME)]
    recipient = next((each.value for each in choices["recipient"] if each.share >= _LEAST_UNEXPECTED), None)
    return source_keys(survey.sheet, fields.iban, heads, recipient)


def _labels_earned(text: str, household: Household) -> list[str]:
    """The labels of the rules of which the text has a word. The spaces make only whole words match."""
    words = f" {words_of(text)} "
    return [label for label, wanted in household.rules if any(f" {words_of(each)} " in words for each in wanted)]
