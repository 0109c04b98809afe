"""Whether a document's paper may go. The image is kept for good, so this asks of the scan, and not of its reading."""

from scanward.daemon.model.document import Document, Paper, State
from scanward.daemon.model.fields import ORIGINAL
from scanward.daemon.model.page_status import PagesByStatus
from scanward.daemon.model.setup import Keeping

_KINDS_KEPT = ("certificate", "contract")
NO_SECOND_COPY = (
    "The archive holds the only copy. Set `backup_to` under [upkeep], or say that you back it up by other means: "
    "on the front page, or with `own_backup` under [shredding]."
)
_ONLY_COPY = "The archive holds the only copy. Set `backup_to`, or `own_backup` if you back it up yourself."
_NOT_BACKED_UP = "No backup holds it yet. Wait for the next, or run `scanward backup`."
_PAGES_LISTED = 10
_KINDS_IN_WORDS = {ORIGINAL: "a deed, a cheque or the like", "invoice": "an invoice", "order": "an order"}
_SENTENCES = {
    "failed": "Could not be decoded: {}.",
    "doubts": "Open doubts: {}.",
    "illegible": "Some print on {} cannot be made out; scan it again.",
    "no_text": "There is ink but no text on {}; scan it again, or accept it if it says nothing.",
    "other_letters": "Some letters on {} could not be read. If they are of another script, install Tesseract with "
    "that language, name it in `languages` under [ocr], and reread.",
    "cut_left": "Text runs off the left edge of {}; scan it again.",
    "cut_right": "Text runs off the right edge of {}; scan it again.",
    "cut_top": "Text runs off the top of {}; scan it again.",
    "cut_bottom": "Text runs off the bottom of {}; scan it again.",
    "faded": "Part of the print is faded on {}; scan it again, darker.",
    "folded": "A folded corner covers text on {}; unfold it and scan it again.",
    "streak": "A streak runs through the print on {}; clean the scanner's glass and scan it again.",
    "blurred": "The image of {} is blurred; take it again.",
    "too_small": "The print on {} has too few pixels; scan it again at 300 dpi.",
    "glare": "Glare hides text on {}; take it again in softer light.",
    "covered": "Something covers text on {}; take that away and scan it again.",
    "curled": "The sheet is strongly curled on {}; flatten it and take it again.",
}
_LOOK = "Print may be lost on {}. Look at it, and say whether you can read it."
# These are about the reading. They count only against a page of an earlier release, until it has been judged.
_OF_THE_READING = ("doubts", "other_letters")


def verdict_on_paper(
    document: Document, pages: PagesByStatus, state: State, error: str | None, keeping: Keeping
) -> tuple[Paper, list[str]]:
    """Decide whether a document's paper may go. Returns the verdict, and the reasons against shredding."""
    if state == "failed":
        return "rescan", [f"It failed: {error}"]
    if state != "done":
        return "wait", ["It is still being read." if pages else "It has not been read yet."]
    written = [page for page in pages if page.verdict != "blank"]
    if faults := faults_of(document, pages):
        return "rescan" if all(page.medium or page.error for page in written) else "wait", faults
    if looks := looks_of(pages):
        return "look", looks
    if all(page.medium == "digital" or (page.verdict == "digital" and not page.medium) for page in written):
        return "none", []
    if reason := _reason_to_keep(document, keeping):
        return "keep", [reason]
    if keeping.second_copy != "own" and not document.progress.is_backed_up:
        return "wait", [_ONLY_COPY if keeping.second_copy == "none" else _NOT_BACKED_UP]
    return "shred", []


def faults_of(document: Document, pages: PagesByStatus) -> list[str]:
    """List what is wrong with a scan, each with what to do."""
    is_approved = all(page.approved for page in pages)
    faults = faults_of_pages(pages)
    for finding in document.findings:
        is_settled = finding.is_accepted and is_approved
        if finding.severity == "blocker" and not is_settled:
            faults.append(finding.text)
    return faults


def faults_of_pages(pages: PagesByStatus) -> list[str]:
    """List what is surely wrong with the images."""
    numbers_with: dict[str, list[int]] = {}
    for page, numbers in pages.items():
        concerns = [] if page.needs_a_look else page.concerns.split()
        if page.has_doubts:
            concerns.append("doubts")
        for concern in concerns:
            if not (page.medium and concern in _OF_THE_READING):
                numbers_with.setdefault(concern, []).extend(numbers)
    faults = _of_pages(numbers_with)
    is_approved = all(page.approved for page in pages)
    if all(page.verdict == "blank" for page in pages) and not (faults or is_approved):
        faults.append("Every page is blank. Was the paper the right way up?")
    return faults


def looks_of(pages: PagesByStatus) -> list[str]:
    """Say which pages the owner should look at, if any."""
    numbers = []
    for page, own in pages.items():
        if page.needs_a_look:
            numbers += own
    return [_LOOK.format(_listed(sorted(numbers)))] if numbers else []


def is_scan_poor(document: Document, pages: PagesByStatus, paper: Paper) -> bool:
    """Tell whether a scan has a fault or may have one, whether or not the owner has accepted that."""
    has_a_blocker = any(each.severity == "blocker" for each in document.findings)
    return paper in ("rescan", "look") or has_a_blocker or any(page.is_damaged for page in pages)


def _reason_to_keep(document: Document, keeping: Keeping) -> str | None:
    """Say why a well scanned paper is to be kept, or give None. The owner's yes or no outweighs all else."""
    if (decided := document.owner.details.get("keep")) is not None:
        return "You chose to keep it." if decided else None
    kind = document.fields.kind
    if document.found.keep or kind in _KINDS_KEPT:
        return "The original may be needed: it seems to be a certificate, a deed or the like, or a rule keeps it."
    if kind in keeping.kinds:
        return f"You keep every {kind}."
    # The kind that the owner gave settles what the first page is, but not what else lies behind it.
    first_page_in_doubt = 2 if "kind" in document.owner.details else 1
    for possible in document.found.may_be:
        if possible.page >= first_page_in_doubt and possible.kind in (*_KINDS_KEPT, ORIGINAL, *keeping.kinds):
            kind_in_words = _KINDS_IN_WORDS.get(possible.kind, f"a {possible.kind}")
            return f"The original may be needed: page {possible.page} may be {kind_in_words}."
    label = next((each for each in document.owner.labels if each.casefold() in keeping.labels), None)
    return label and f"You keep all that has the label {label}."


def _of_pages(numbers_with: dict[str, list[int]]) -> list[str]:
    return [
        sentence.format(_listed(sorted(numbers_with[concern])))
        for concern, sentence in _SENTENCES.items()
        if concern in numbers_with
    ]


def _listed(numbers: list[int]) -> str:
    if len(numbers) == 1:
        return f"page {numbers[0]}"
    shown = ", ".join(map(str, numbers[:_PAGES_LISTED]))
    more = len(numbers) - _PAGES_LISTED
    return f"pages {shown} and {more} more" if more > 0 else f"pages {shown}"
