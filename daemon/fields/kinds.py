"""The kinds of document, and what speaks for each."""

import numpy as np

from scanward.daemon.basics.trees import Measurements
from scanward.daemon.fields.amounts import has_amount
from scanward.daemon.fields.candidates import Candidate, known_share, named, place_of
from scanward.daemon.fields.headings import Heading, Headings
from scanward.daemon.fields.meaning import Vector
from scanward.daemon.fields.sheet import Sheet
from scanward.daemon.fields.sorts import Contents, positions_by_kind
from scanward.daemon.model.fields import CREDIT_NOTE, KINDS

_NAMED_BY_THEIR_CUE = "invoice receipt reminder payslip statement contract policy certificate quote notice"
# The cue that names a kind, where the language files have one.
CUES = {kind: kind for kind in _NAMED_BY_THEIR_CUE.split()}
CUES |= {"order": "confirmation", "letter": "greeting", CREDIT_NOTE: "credit_note"}
_MOST_COUNTED = 4
# Raising a likeness to this power leaves little of one that is only vague.
_SHARPNESS = 3


class Fit:
    """How well a sheet's first page fits each sort: by its `headings`, and by its `contents`."""

    def __init__(self, sheet: Sheet) -> None:
        first = next(iter(sheet.frames.values()))
        text = " ".join(sheet.rows[at].text for at in first.rows)
        self.headings = Headings(sheet, text)
        self.contents = Contents.of(text)
        prominences = np.array([each.prominence for each in self.headings.lines], np.float32)
        # A row for each heading, and a column for each sort.
        self.naming: Vector = self.headings.likeness.clip(0) ** _SHARPNESS * prominences[:, None]
        self.named: Vector = self.naming.max(axis=0, initial=0)
        self.overall: Vector = self.named + self.contents.coverage + self.contents.gist / 2


def find_kinds(sheet: Sheet, fit: Fit, amounts: int) -> list[Candidate]:
    """Measure every kind, each at the line that names it best. The sheet has so many `amounts`."""
    cued = _cued_headings(fit.headings.lines)
    scores = {
        "named": _best_by_kind(fit.named),
        "coverage": _best_by_kind(fit.contents.coverage),
        "gist": _best_by_kind(fit.contents.gist),
        "overall": _best_by_kind(fit.overall),
        "cued": {kind: cued[kind].prominence if kind in cued else 0 for kind in (*KINDS, None)},
    }
    whole = {
        **sheet.shape,
        **named("has", {cue: min(count, _MOST_COUNTED) for cue, count in sheet.cue_counts.items()}),
        **named("cued", {kind: heading.prominence for kind, heading in cued.items() if kind}),
        "amounts": min(amounts, 2 * _MOST_COUNTED),
        "kindless.named": scores["named"][None],
    }
    found = []
    for kind in KINDS:
        positions = positions_by_kind()[kind]
        own: Measurements = {
            f"is.{kind}": True,
            "cue_count": min(sheet.cue_counts[CUES.get(kind, "")], _MOST_COUNTED),
            "mentions": min(max(fit.headings.mentions[at] for at in positions), _MOST_COUNTED),
        }
        for name, by_kind in scores.items():
            own[name] = by_kind[kind]
            own[f"{name}.lead"] = by_kind[kind] - max(score for other, score in by_kind.items() if other != kind)
        if kind in cued:
            own |= _cue_in(cued[kind], CUES[kind])
        spot = None
        if fit.headings.lines:
            best = int(fit.naming[:, positions].max(axis=1).argmax())
            own |= _naming(fit.headings.lines[best], float(fit.headings.likeness[best, positions].max()))
            spot = fit.headings.lines[best].spot
        found.append(Candidate(kind, spot, whole | own))
    return found


def _best_by_kind(by_sort: Vector) -> dict[str | None, float]:
    return {kind: float(by_sort[positions].max()) for kind, positions in positions_by_kind().items()}


def _cued_headings(headings: list[Heading]) -> dict[str | None, Heading]:
    """Find the most prominent heading that has each kind's cue. A cue is found in a misread word too."""
    best: dict[str | None, Heading] = {}
    for heading in headings:
        for kind, cue in CUES.items():
            if cue in heading.spot.cues:
                best.setdefault(kind, heading)
    return best


def _cue_in(heading: Heading, cue: str) -> Measurements:
    piece = heading.spot.piece
    own = next(hit for hit in heading.spot.hits if hit.cue == cue)
    return {
        "cue.weight": own.weight,
        "cue.rows_above": place_of(piece)["rows_above"],
        "cue.words": len(piece.text.split()),
        "cue.is_a_label": heading.is_a_label,
        # As in "For invoice 16".
        "cue.is_led_in": any(hit.cue == "common" and hit.end < own.start for hit in piece.hits),
        "cue.beside_an_amount": has_amount(piece.row.text),
    }


def _naming(heading: Heading, likeness: float) -> Measurements:
    spot = heading.spot
    place = place_of(spot)
    return {
        **{name: place[name] for name in ("down", "size", "rows_above", "share_of_piece")},
        "likeness": likeness,
        "words": len(heading.text.split()),
        "known_share": known_share(spot),
        "is_a_label": heading.is_a_label,
        "beside_an_amount": has_amount(spot.row.text),
        "is_a_subject": heading.form == "subject",
        "is_a_firm": bool({"legal_form", "trade"} & spot.cues.keys()),
    }
