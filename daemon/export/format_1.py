"""Reading the records of format 1, which kept a page's finished text and a copy from before each correction."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from pydantic import TypeAdapter

from scanward.daemon.basics.markup import plain_text
from scanward.daemon.derive.changes import changes_between, settlement
from scanward.daemon.derive.draft import Draft
from scanward.daemon.derive.overlay import overlaid
from scanward.daemon.derive.stored_text import draft_of_markdown
from scanward.daemon.records.geometry import bounds, centre, contains, turned_box, turned_line
from scanward.daemon.records.page import Change, Doubt, Edit, Evidence, Line, Page, Reading
from scanward.daemon.records.view import Correction, PageView

_PAGE = TypeAdapter(PageView)
_PDF_PROBLEMS = ("Its PDF ", "No PDF ")
_TURNS = (0, 90, 180, 270)


def upgraded_document(data: dict[str, Any]) -> dict[str, Any]:
    """A document's JSON with the keys that format 2 adds."""
    is_model_described = data["described_by"] not in (None, "rules")
    return data | {
        "history": [_action(step, at) for at, step in enumerate(data["history"])],
        "accepted_warnings": data["warnings"],
        "pdf_problem": next((each for each in data["warnings"] if each.startswith(_PDF_PROBLEMS)), None),
        "opening": _opening(data),
        "opening_error": None if data["page_count"] else data["error"],
        "stack": _stack(data),
        "claims": data if is_model_described else None,
        "naming": "settled" if data["name_is_final"] else "follows_fields",
    }


def _opening(data: dict[str, Any]) -> str:
    if data["page_count"]:
        return "done"
    is_waiting = data["state"] == "queued" and not data["error"]
    return "due" if is_waiting else "given_up"


def _stack(data: dict[str, Any]) -> str:
    if data["keep_whole"]:
        return "joined"
    is_past_splitting = data["name_is_final"] or data["separators"]
    return "checked" if is_past_splitting else "unchecked"


def _action(step: dict[str, Any], position: int) -> dict[str, Any]:
    """Histories are merged by time, which format 1 did not note. Its steps get the earliest, in their order."""
    if step["page"] is None:
        kind = "details"
    elif step["turn"]:
        kind = "turn"
    else:
        kind = "edit"
    time = datetime.fromtimestamp(position, UTC).isoformat(timespec="milliseconds")
    return step | {"kind": kind, "time": time}


def upgraded_page(data: dict[str, Any], original: str) -> Page:
    """The page's oldest state becomes its reading, and each correction an edit."""
    stored = _PAGE.validate_python(data)
    first: Correction | PageView = stored.corrections[0] if stored.corrections else stored
    page = Page(stored.number, replace(stored.source, original=original), reason=first.reason, error=stored.error)
    page.evidence = _evidence(stored, first)
    page.reading = Reading(
        is_checked=first.verdict in ("checked", "disputed", "unverified") and first.reason is None,
        attempts=stored.attempts,
        quick_text=stored.quick_text,
        markdown=first.text,
        doubts=_doubts(first, page.evidence.lines),
    )
    page.edits = _edits(page, stored)
    if stored.verdict is None and stored.reason != "cancelled":
        page.wanted = "reading"
    if page.reason == "pending" and page.edits:
        page.reason = "cancelled"  # a correction ended the model's turn
    elif page.reason == "no_model" and not page.evidence.lines:
        page.reason = "not_doubtful"
    return page


def _evidence(stored: PageView, first: Correction | PageView) -> Evidence:
    lines = stored.lines
    for correction in reversed(stored.corrections):
        kept = lines[: correction.line_count]
        lines = [_turned_like(correction.lines.get(index, line), line) for index, line in enumerate(kept)]
    evidence = Evidence(None, stored.width, stored.height, lines, is_separator=stored.separator)
    if first.verdict not in (None, "failed"):
        evidence.kind = first.verdict if first.verdict in ("digital", "blank") else "scan"
    evidence.concerns = [] if stored.legible else ["illegible"]
    return evidence


def _turned_like(copy: Line, line: Line) -> Line:
    """Turning a corrected page left its copies as they were."""
    if copy is line:
        return line
    return next((each for each in (turned_line(copy, turn) for turn in _TURNS) if each.quad == line.quad), copy)


def _doubts(state: Correction | PageView, lines: list[Line]) -> list[Doubt]:
    doubts = [replace(doubt, kind="disputed") for doubt in state.disputes] + state.unverified
    if isinstance(state, PageView):
        return doubts
    turned = []
    for doubt in doubts:
        boxes = (turned_box(doubt.box, turn) for turn in _TURNS)
        on_its_line = (box for box in boxes if contains(bounds(lines[doubt.line].quad), centre(box)))
        turned.append(replace(doubt, box=next(on_its_line, doubt.box)))
    return turned


def _edits(page: Page, stored: PageView) -> list[Edit]:
    if not stored.corrections:
        return []
    draft = draft_of_markdown(page.reading.markdown or "", page.reading.doubts, page.lines)
    states: list[Correction | PageView] = [*stored.corrections[1:], stored]
    edits = []
    for correction, after in zip(stored.corrections, states, strict=True):
        edits.append(_edit(page, draft, correction, after))
        draft = overlaid(draft, edits[-1], page.source.rotation)
    return edits


def _edit(page: Page, draft: Draft, correction: Correction, after: Correction | PageView) -> Edit:
    """An edit of the whole page also approved it, and so ended all its doubts."""
    rotation = page.source.rotation
    if not correction.is_of_whole_page:
        return Edit("settle", correction.time, draft.fingerprint, [_settled(draft, after, rotation)])
    typed = changes_between(draft, after.text, rotation)
    untouched = [part for doubt in draft.doubts for part in _untouched(draft, doubt, typed)]
    changes = typed + [settlement(draft, part, part.text, rotation) for part in untouched]
    changes.sort(key=lambda change: (change.start, change.end))
    return Edit("approve", correction.time, draft.fingerprint, changes, ["failed", "illegible"])


def _untouched(draft: Draft, doubt: Doubt, changes: list[Change]) -> list[Doubt]:
    """The doubt, or those of its words that no change touches."""

    def is_touched(span: Doubt) -> bool:
        return any(change.start < span.end and span.start < change.end for change in changes)

    if not is_touched(doubt):
        return [doubt]
    placed = draft.placed_in(doubt.start, doubt.end)
    words = [Doubt(each.word.text, "", each.word.box, each.start, each.end, each.line) for each in placed]
    return [word for word in words if not is_touched(word)]


def _settled(draft: Draft, after: Correction | PageView, rotation: int) -> Change:
    """The doubt that is gone is the first that no longer stands where it stood."""
    left = {(doubt.start, doubt.text) for doubt in after.disputes + after.unverified}
    doubt = next((each for each in draft.doubts if (each.start, each.text) not in left), draft.doubts[-1])
    written = after.text[doubt.start : doubt.end + len(after.text) - len(draft.text)]
    if written == draft.text[doubt.start : doubt.end]:
        return settlement(draft, doubt, doubt.text, rotation)
    change = settlement(draft, doubt, plain_text(written), rotation)
    return replace(change, start=doubt.start, end=doubt.end, text=written)
