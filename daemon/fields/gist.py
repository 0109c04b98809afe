"""What a whole document is about, as one vector, by which it is searched and compared."""

from scanward.daemon.basics.token_table import packed
from scanward.daemon.fields.kinds import Fit
from scanward.daemon.fields.meaning import vector_of
from scanward.daemon.fields.sorts import meaning_of_sort, positions_by_kind
from scanward.daemon.model.fields import Fields

# A page's own words are many and vague, so the two sorts that fit it best count for more together.
_WEIGHT_OF_SORT = 0.75
_WEIGHT_OF_A_NAME = 0.5


def gist_of(fit: Fit, fields: Fields) -> str:
    """Give the meaning of a document's first page, title, sender and sort, in hexadecimal digits."""
    names = vector_of(fields.title or "") + vector_of(fields.sender or "")
    gist = fit.contents.meaning + _WEIGHT_OF_A_NAME * names
    if fields.kind is not None:
        # Its heading may say only "Invoice" where its words say "electricity", so both count.
        for scores in (fit.overall, fit.contents.coverage + fit.contents.gist):
            sort = max(positions_by_kind()[fields.kind], key=scores.__getitem__)
            gist += _WEIGHT_OF_SORT * meaning_of_sort(sort)
    return packed(gist.tolist()).hex()
