"""The pages on which a document's fields are looked for."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from scanward.daemon.db.store import Store
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import BadFile
from scanward.daemon.model.fields import ORIGINAL, Payment, PossibleKind
from scanward.daemon.model.view import PageView
from scanward.daemon.pipeline import jobs
from scanward.daemon.pipeline.guards import despite_bugs
from scanward.daemon.workers.pool import Pool

# No more pages than about this many are in memory together.
PAGES_AT_ONCE = 20
_FIRST_PAGES = 3


def written_pages(store: Store, id: int) -> list[int]:
    """The numbers of the pages that have words."""
    return [page.number for page in store.pages.summaries(id) if page.verdict not in (None, "blank", "failed")]


def telling_pages(store: Store, document: Document, also: Iterable[int] = ()) -> list[PageView]:
    """Give the pages to look for a document's fields on, which are all that have words.

    Of a long document they are only its first and last, those that its fields cite, the one that was edited last,
    and those that are `also` asked for.
    """
    numbers = written_pages(store, document.id)
    if len(numbers) > PAGES_AT_ONCE:
        cited = (place.page for place in document.found.evidence.values())
        edited = (change.page for change in document.owner.history[-1:])
        wanted = {*numbers[:_FIRST_PAGES], numbers[-1], *cited, *edited, *also}
        numbers = [number for number in numbers if number in wanted]
    return [store.pages.view(document.id, number) for number in numbers]


def in_stretches(store: Store, id: int, numbers: list[int]) -> Iterator[list[PageView]]:
    """Give some pages of a document a few at a time, so that its length costs no memory."""
    for at in range(0, len(numbers), PAGES_AT_ONCE):
        yield [store.pages.view(id, number) for number in numbers[at : at + PAGES_AT_ONCE]]


async def labelled_pages(store: Store, pool: Pool, id: int) -> list[int]:
    """List the pages that have a labelled total, due date or account, a stretch of pages at a time."""
    numbers, labelled = written_pages(store, id), []
    for at in range(0, len(numbers), PAGES_AT_ONCE):
        texts = {number: store.pages.plain_text(id, number) for number in numbers[at : at + PAGES_AT_ONCE]}
        labelled += await pool.run(jobs.with_a_labelled_value, texts)
    return labelled


async def payments_in(store: Store, pool: Pool, id: int) -> list[Payment]:
    """List the payments on all pages of a statement, a stretch of pages at a time."""
    payments = []
    for pages in in_stretches(store, id, written_pages(store, id)):
        payments += await pool.run(jobs.payments_on, pages)
    return payments


async def kinds_that_paper_may_be(store: Store, pool: Pool, id: int) -> list[PossibleKind]:
    """List what each scanned page of a document may well be, a stretch of pages at a time."""
    on_paper = {page.number for page in store.pages.summaries(id) if page.medium == "paper"}
    numbers = [number for number in written_pages(store, id) if number in on_paper]
    kinds = []
    for pages in in_stretches(store, id, numbers):
        kinds += await kinds_of_pages(pool, id, pages)
    return kinds


async def kinds_of_pages(pool: Pool, id: int, pages: list[PageView]) -> list[PossibleKind]:
    """List what some pages may well be. If that cannot be found out, they may be originals."""
    with suppress(BadFile), despite_bugs("looking for papers to keep", id):
        return await pool.run(jobs.possible_kinds, pages)
    return [PossibleKind(ORIGINAL, pages[0].number)]
