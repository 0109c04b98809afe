"""Ranking each field's candidates in turn."""

from scanward.daemon.fields.candidates import Candidate
from scanward.daemon.fields.household import Household
from scanward.daemon.fields.lessons import Precedent
from scanward.daemon.fields.mails import favour_of
from scanward.daemon.fields.owner import is_the_owner
from scanward.daemon.fields.ranker import Choice, Ranker
from scanward.daemon.fields.survey import RANKED, Survey

# With a smaller share of the probability than this, the best value is not taken, even as one to check.
LEAST_TAKEN = 0.08
# No kind is better than a wrong one.
LEAST_KIND = 0.25


def choose(
    survey: Survey, ranker: Ranker, household: Household, precedent: Precedent | None = None, kind: str | None = None
) -> dict[str, list[Choice]]:
    """Rank each field's values. A precedent counts only for a document of its kind.

    If the `kind` is known, the other fields are those of that kind, whatever the document looks like.
    """
    choices: dict[str, list[Choice]] = {}
    chosen: dict[str, Candidate] = {}
    if precedent:
        looks = ranker.by_score("kind", survey.candidates("kind", {}))[:1]
        precedent = precedent if any(each.value in precedent.kinds for each in looks) else None
    for field in RANKED:
        candidates = survey.candidates(field, chosen)
        if field == "sender":
            candidates = [each for each in candidates if not is_the_owner(each, household)]
        if precedent:
            candidates = precedent.with_taught(field, candidates)
        taught = [precedent.favour(field, each) if precedent else 0 for each in candidates]
        favour = [
            own + favour_of(household.mails, field, each.value) for own, each in zip(taught, candidates, strict=True)
        ]
        choices[field] = ranker.rank(field, candidates, favour)
        least = LEAST_KIND if field == "kind" else LEAST_TAKEN
        if field == "kind" and kind:
            chosen[field] = Candidate(kind, None, {})
        elif choices[field] and choices[field][0].share >= least:
            chosen[field] = choices[field][0].candidate
    return choices
