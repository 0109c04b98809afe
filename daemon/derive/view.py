"""Deriving all that is seen of a page from its three layers."""

import hashlib
from itertools import accumulate

from scanward.daemon.basics.markup import blocks_in
from scanward.daemon.derive.draft import Draft, Placed
from scanward.daemon.derive.overlay import overlaid
from scanward.daemon.derive.render import render
from scanward.daemon.derive.stored_text import draft_of_markdown
from scanward.daemon.records.geometry import centre, union
from scanward.daemon.records.page import Box, Concern, Doubt, DoubtKind, Edit, Page, Reason, Span, Verdict
from scanward.daemon.records.view import BlockView, Correction, PageView

_WHOLE_PAGE = (0.0, 0.0, 1.0, 1.0)
# A version stays a whole number in JavaScript.
_VERSION_BYTES = 6


def draft_of(page: Page) -> Draft:
    """The page's text as it stands, with the owner's edits."""
    draft = _as_read(page)
    for edit in page.edits:
        draft = overlaid(draft, edit, page.source.rotation)
    return draft


def view_of(page: Page) -> PageView:
    """The page as the API and the archive's JSON show it."""
    draft = _as_read(page)
    quick_text = draft.text if page.reading.quick_text is None else page.reading.quick_text
    corrections = []
    for count, edit in enumerate(page.edits):
        before, draft = draft, overlaid(draft, edit, page.source.rotation)
        corrections.append(_correction(page, edit, before, draft, is_edited=count > 0))
    concerns = open_concerns(page)
    return PageView(
        number=page.number,
        source=page.source,
        version=_version(page, draft, concerns),
        verdict=_verdict(page, draft, is_edited=bool(page.edits)),
        reason=_reason(page, is_edited=bool(page.edits)),
        error=page.error,
        text=draft.text,
        disputes=_doubts(draft, "disputed"),
        unverified=_doubts(draft, "unverified"),
        concerns=concerns,
        blocks=_with_figures(_blocks(page, draft), page.evidence.figures),
        attempts=page.reading.attempts,
        width=page.evidence.width,
        height=page.evidence.height,
        legible="illegible" not in page.evidence.concerns,
        separator=page.evidence.is_separator,
        own_data=page.evidence.own_data,
        ink_checked=page.evidence.is_audited,
        concealed_text=page.evidence.has_concealed_text,
        quick_text=quick_text,
        corrections=corrections,
        lines=draft.lines,
    )


def open_concerns(page: Page) -> list[Concern]:
    """What is wrong with the page as a whole, and was not in view when the owner approved it."""
    concerns: list[Concern] = ["failed"] if page.error else page.evidence.concerns
    accepted = {concern for edit in page.edits for concern in edit.accepts}
    return [concern for concern in concerns if concern not in accepted]


def _as_read(page: Page) -> Draft:
    if page.reading.markdown is not None:
        return draft_of_markdown(page.reading.markdown, page.reading.doubts, page.lines)
    return render(page.reading.blocks, page.lines)


def _doubts(draft: Draft, kind: DoubtKind) -> list[Doubt]:
    return [doubt for doubt in draft.doubts if doubt.kind == kind]


def _verdict(page: Page, draft: Draft, *, is_edited: bool) -> Verdict | None:
    if draft.doubts:
        return "disputed" if _doubts(draft, "disputed") else "unverified"
    if is_edited:
        return "corrected"
    if page.error:
        return "failed"
    if page.evidence.kind == "scan":
        return "checked" if page.reading.is_checked else "quick"
    return page.evidence.kind


def _reason(page: Page, *, is_edited: bool) -> Reason | None:
    return None if is_edited and page.reason != "pending" else page.reason


def _version(page: Page, draft: Draft, concerns: list[Concern]) -> int:
    """It differs whenever what the owner sees of the page does."""
    seen = (
        page.key,
        page.source.rotation,
        bool(page.source.flattening),
        draft.text,
        draft.doubts,
        concerns,
        len(page.edits),
    )
    return int.from_bytes(hashlib.sha256(repr(seen).encode()).digest()[:_VERSION_BYTES])


def _correction(page: Page, edit: Edit, before: Draft, after: Draft, *, is_edited: bool) -> Correction:
    return Correction(
        time=edit.time,
        text=before.text,
        verdict=_verdict(page, before, is_edited=is_edited),
        reason=_reason(page, is_edited=is_edited),
        disputes=_doubts(before, "disputed"),
        unverified=_doubts(before, "unverified"),
        line_count=len(before.lines),
        lines={index: line for index, line in enumerate(before.lines) if line is not after.lines[index]},
        is_of_whole_page=edit.kind != "settle",
    )


def _blocks(page: Page, draft: Draft) -> list[BlockView]:
    """The blocks as read back from the Markdown, so that a heading or a row that the owner typed counts as one."""
    starts = [0, *accumulate(len(row) + 1 for row in draft.text.split("\n"))]
    views = []
    for block in blocks_in(draft.text):
        placed = draft.placed_in(starts[block.first], starts[block.last])
        box = union(each.word.box for each in placed) if placed else _WHOLE_PAGE
        has_no_markup = placed and placed[0].kind in ("formula", "figure", "page_header", "page_footer")
        kind = placed[0].kind if block.kind == "paragraph" and has_no_markup else block.kind
        text = "\n".join("\t".join(row) for row in block.rows)
        if kind == "table":
            views.append(BlockView(kind, box, text, block.rows, _spans(page, block.rows, placed)))
        else:
            views.append(BlockView(kind, box, text))
    return views


def _with_figures(blocks: list[BlockView], figures: list[Box]) -> list[BlockView]:
    """A picture has no words, and stands before the first block below it."""
    result = list(blocks)
    for box in sorted(figures, key=lambda box: box[1]):
        below = (at for at, block in enumerate(result) if block.box[1] > centre(box)[1])
        result.insert(next(below, len(result)), BlockView("figure", box, ""))
    return result


def _spans(page: Page, rows: list[list[str]], placed: list[Placed]) -> list[Span]:
    """Markdown has no spans, so they are those of the table as read, while it has the same shape."""
    lines = {each.line for each in placed}
    for block in page.reading.blocks:
        is_same_shape = list(map(len, block.rows)) == list(map(len, rows))
        if is_same_shape and any(run.line in lines for cell in block.cells for run in cell):
            return block.spans
    return []
