"""Whether the paper may go."""

from scanward.daemon.records import Document
from scanward.daemon.store.pages import Summary


def shred_blockers(document: Document, pages: list[Summary]) -> list[str]:
    """Why the paper should be kept for now. None means that it is safe to shred."""
    if document.state == "failed":
        return [f"It failed: {document.error}"]
    if document.state != "done":
        return ["It is still being read." if pages else "It has not been read yet."]
    open_pages = [page for page in pages if not page.approved]
    problems = {
        "Could not be decoded": [page.number for page in open_pages if page.verdict == "failed"],
        "Open doubts": [page.number for page in open_pages if page.doubts],
        "Too poor to read with confidence": [page.number for page in open_pages if not page.legible],
    }
    blockers = [f"{problem}: {_listed(numbers)}." for problem, numbers in problems.items() if numbers]
    if open_pages and all(page.verdict == "blank" for page in pages):
        blockers.append("Every page is blank. Was the paper the right way up?")
    return blockers + (document.warnings if open_pages else [])


def _listed(numbers: list[int]) -> str:
    shown = ", ".join(map(str, numbers[:10])) + (f" and {len(numbers) - 10} more" if len(numbers) > 10 else "")
    return f"page{'s' * (len(numbers) > 1)} {shown}"
