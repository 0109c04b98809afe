"""Deriving all that is seen of a page from its three layers."""

import hashlib

from scanward.daemon.model.page import Concern, Doubt, DoubtKind, Page, Verdict
from scanward.daemon.model.view import PageView
from scanward.daemon.text.blocks import blocks_of
from scanward.daemon.text.damage import open_damage
from scanward.daemon.text.draft import Draft
from scanward.daemon.text.overlay import overlaid
from scanward.daemon.text.render import render

# A version stays a whole number in JavaScript.
_VERSION_BYTES = 6


def draft_of(page: Page) -> Draft:
    """The page's text as it stands, with the owner's edits."""
    return overlaid(render(page.reading, page.lines), page.edits)


def view_of(page: Page) -> PageView:
    """The page as the API and the archive's JSON show it."""
    as_read = render(page.reading, page.lines)
    draft = overlaid(as_read, page.edits)
    damage = open_damage(page, list(draft.doubts))
    return PageView(
        number=page.number,
        source=page.source,
        version=_version(page, draft, damage.concerns),
        verdict=_verdict(page, draft),
        reason=None if page.edits and page.reason != "pending" else page.reason,
        error=page.error,
        text=draft.text,
        disputes=_doubts(draft, "disputed"),
        unverified=_doubts(draft, "unverified"),
        concerns=damage.concerns,
        damaged_at=next(iter(damage.places), None),
        damaged_places=damage.places,
        needs_a_look=damage.needs_a_look,
        blocks=blocks_of(page, draft.tokens),
        attempts=page.reading.attempts,
        width=page.evidence.width,
        height=page.evidence.height,
        separator=page.evidence.is_separator,
        own_data=page.evidence.own_data,
        ink_checked=page.evidence.is_audited,
        concealed_text=page.evidence.has_concealed_text,
        quick_text=as_read.text if page.reading.quick_text is None else page.reading.quick_text,
        lines=draft.lines,
        overrules_own_text=any(
            old.digital and not new.digital for old, new in zip(as_read.lines, draft.lines, strict=False)
        ),
    )


def _doubts(draft: Draft, kind: DoubtKind) -> list[Doubt]:
    return [doubt for doubt in draft.doubts if doubt.kind == kind]


def _verdict(page: Page, draft: Draft) -> Verdict | None:
    if draft.doubts:
        return "disputed" if _doubts(draft, "disputed") else "unverified"
    if any(edit.kind not in ("accept", "reject") for edit in page.edits):
        return "corrected"
    if page.error:
        return "failed"
    if page.evidence.kind == "scan":
        return "checked" if page.reading.is_checked else "quick"
    return page.evidence.kind


def _version(page: Page, draft: Draft, concerns: list[Concern]) -> int:
    """It differs whenever what the owner sees of the page does."""
    seen = (
        page.key,
        page.source.rotation,
        bool(page.source.flattening),
        draft.text,
        list(draft.doubts),
        concerns,
        len(page.edits),
    )
    return int.from_bytes(hashlib.sha256(repr(seen).encode()).digest()[:_VERSION_BYTES])
