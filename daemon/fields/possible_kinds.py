"""What each page may well be. Paper is kept on a fair suspicion, since the kind that wins may be wrong."""

from scanward.daemon.fields.originals import is_an_original
from scanward.daemon.fields.page_numbers import numbering_of
from scanward.daemon.fields.ranker import shipped
from scanward.daemon.fields.survey import Survey
from scanward.daemon.model.fields import ORIGINAL, PossibleKind
from scanward.daemon.model.view import PageView

# A kind with this share of the probability is possible.
_LEAST_SHARE = 0.12
# So is one whose name a prominent heading has, by `Fit.named`.
_LEAST_NAMING = 0.5


def possible_kinds(pages: list[PageView]) -> list[PossibleKind]:
    """Judge each page by itself, as if it were the first of a document."""
    found = []
    for page in pages:
        found += [PossibleKind(kind, page.number) for kind in _kinds_of(page)]
    return found


def _kinds_of(page: PageView) -> list[str]:
    survey = Survey([page], None)
    candidates = survey.candidates("kind", {})
    choices = shipped().rank("kind", candidates, [0] * len(candidates))
    kinds = [ORIGINAL] if is_an_original(survey.sheet, choices[0].value if choices else None) else []
    number, _ = numbering_of(page) or (None, None)
    if number and number > 1:  # it goes on from another page, whose kind it has
        return kinds
    kinds += [each.value for each in choices if each.share >= _LEAST_SHARE]
    kinds += [each.value for each in candidates if each.measurements["named"] >= _LEAST_NAMING]
    return list(dict.fromkeys(kinds))
