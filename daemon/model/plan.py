"""The one place that decides what work a document needs, and how it stands."""

from collections.abc import Collection
from dataclasses import dataclass

from scanward.daemon.model.document import Document, State, Status
from scanward.daemon.model.page_status import PagesByStatus, PageStatus
from scanward.daemon.model.setup import Setup
from scanward.daemon.model.shredding import is_scan_poor, verdict_on_paper
from scanward.daemon.model.work import Kind, Need

_CANCELLED = "was cancelled before it had been read. Retry it to go on."


@dataclass(frozen=True)
class Plan:
    """The work that a document `needs`, and the kinds of request that are `moot` for it.

    `awaits_files` means that all is done but writing the files.
    """

    needs: list[Need]
    moot: list[Kind]
    status: Status
    awaits_files: bool
    is_scan_poor: bool
    written_pages: int


def plan(document: Document, pages: PagesByStatus, setup: Setup, *, is_filed: bool) -> Plan:
    """Decide the work that is due, and the document's status. It is done or failed only once its files say so."""
    page_work = {page: _page_work(page, setup) for page in pages}
    task = _task(document, page_work, setup)
    has_work = task is not None or any(work not in (None, "later") for work in page_work.values())
    state: State = "queued" if document.progress.opening == "due" else "reading"
    error = None
    awaits_files = False
    if document.progress.fault:
        state, error = "failed", document.progress.fault
    elif not has_work:
        failure = _error(document, pages)
        final: State = "failed" if failure else "done"
        awaits_files = not is_filed and document.status.state != final
        if not awaits_files:
            state, error = final, failure
    if document.owner.deleted:
        needs = []
    elif state == "failed":
        needs = [Need("read" if pages else "open", failure=error)]
    else:
        needs = _needs(document, pages, page_work, task, state)
    paper, blockers = verdict_on_paper(document, pages, state, error, setup.keeping)
    status = Status(state, error, None, paper, blockers, _omitted_pages(document, pages, setup))
    status.ink_checked = bool(pages) and all(page.ink_checked for page in pages)
    return Plan(
        needs=needs,
        moot=_moot(document, state),
        status=status,
        awaits_files=awaits_files,
        is_scan_poor=is_scan_poor(document, pages, paper),
        written_pages=sum(len(numbers) for page, numbers in pages.items() if page.verdict != "blank"),
    )


def has_text(pages: Collection[PageStatus]) -> bool:
    """Whether any page has been read, so that there is something to file."""
    return any(page.verdict not in (None, "failed") for page in pages)


def _needs(
    document: Document, pages: PagesByStatus, page_work: dict[PageStatus, Kind | None], task: Kind | None, state: State
) -> list[Need]:
    """List the work for a document that has not failed. A page that has failed is listed with its error."""
    needs = [Need(task)] if task else []
    for page, numbers in pages.items():
        if kind := page_work[page]:
            needs += [Need(kind, number) for number in numbers]
        elif page.error:
            needs += [Need("quick", number, page.error) for number in numbers]
        if state == "done" and not (page.is_judged or page.error):
            needs += [Need("judge", number) for number in numbers]
    if state == "done" and not document.progress.is_up_to_date:
        needs.append(Need("update"))
    return needs


def _moot(document: Document, state: State) -> list[Kind]:
    """List the requests that no longer hold. The next filing of a finished document makes those again that it needs."""
    if document.owner.deleted:
        return ["compare", "command"]  # its copy is to be removed
    if state == "failed":
        return ["compare", "command", "copy"]
    return [] if state == "done" else ["command", "copy"]


def _page_work(page: PageStatus, setup: Setup) -> Kind | None:
    """Give the next step for the pages of one status, if they wait for any."""
    if page.wanted == "reading":
        return "quick"
    if page.wanted == "layout":
        return "layout" if page.ink_checked else "quick"  # release 0.3 left the checks to the layout's step
    if page.reason == "pending" and setup.has_model:
        return "fallback" if page.wanted == "fallback" and setup.has_fallback else "model"
    return "later" if page.reason == "no_model" and setup.has_model else None


def _task(document: Document, page_work: dict[PageStatus, Kind | None], setup: Setup) -> Kind | None:
    """Give the next step for a document as a whole, if one can start."""
    progress, work = document.progress, set(page_work.values())
    if progress.opening == "due":
        return "open"
    if progress.gather:
        return "gather"
    if work & {"quick", "layout"}:
        return None
    has_separators = setup.splits and progress.stack == "unchecked" and any(page.separator for page in page_work)
    # A mail or an office file is one document, however many pages it has.
    is_a_long_pdf = progress.page_count > 1 and document.files.original.endswith(".pdf")
    is_a_scan = any(page.medium == "paper" for page in page_work)
    may_be_a_stack = is_a_scan or (is_a_long_pdf and progress.splits_digital_pdf)
    if has_separators or (progress.may_be_several and may_be_a_stack):
        return "split"
    is_read = not work & {"model", "fallback"} and all(page.verdict for page in page_work)
    has_words = any(page.verdict not in ("blank", "failed") for page in page_work)
    is_undescribed = progress.described_by is None and document.status.state != "done"
    return "describe" if setup.has_text_model and is_read and has_words and is_undescribed else None


def _error(document: Document, pages: PagesByStatus) -> str | None:
    if not pages or not all(page.verdict for page in pages):
        return document.progress.opening_error or _CANCELLED
    if not has_text(pages):
        return min(pages, key=lambda page: pages[page][0]).error
    return None


def _omitted_pages(document: Document, pages: PagesByStatus, setup: Setup) -> list[int]:
    if not setup.omits_blanks or document.owner.keep_blanks or all(page.verdict == "blank" for page in pages):
        return []
    return sorted(number for page, numbers in pages.items() if page.verdict == "blank" for number in numbers)
