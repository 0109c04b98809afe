"""Every value on a page that the owner could pick for a field."""

from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.ranker import shipped
from scanward.daemon.fields.survey import Survey
from scanward.daemon.model.fields import Alternative, Citation
from scanward.daemon.model.view import PageView


def values_on(page: PageView, field: str, order: DateOrder | None) -> list[Alternative]:
    """Best first, and one for each place."""
    survey = Survey([page], order)
    field = "total" if field == "amount_due" else field
    found = survey.candidates(field, {}) + (survey.dates.undecided if field.endswith("date") else [])
    by_place: dict[Citation, str] = {}
    for each in shipped().by_score(field, found):
        if each.spot:
            by_place.setdefault(each.spot.citation, each.value)
    return [Alternative(value, place) for place, value in by_place.items()]
