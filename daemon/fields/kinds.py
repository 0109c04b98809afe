"""The kinds of document, and what speaks for each."""

from scanward.daemon.basics.text import has_digit
from scanward.daemon.basics.trees import Measurements
from scanward.daemon.fields.amounts import has_amount
from scanward.daemon.fields.candidates import Candidate, known_share, named, place_of
from scanward.daemon.fields.sheet import Sheet, Spot
from scanward.daemon.model.fields import CREDIT_NOTE
from scanward.daemon.model.geometry import height_of

_NAMED_BY_THEIR_CUE = "invoice receipt reminder payslip statement contract policy certificate quote notice"
# The cue that names each kind.
KINDS = {kind: kind for kind in _NAMED_BY_THEIR_CUE.split()}
KINDS |= {"order": "confirmation", "letter": "greeting", CREDIT_NOTE: "credit_note"}
# These are known by what they hold, also where no word names them.
_TOLD_BY_CONTENT = ("invoice", "receipt", "letter", "statement", "payslip")
_MOST_COUNTED = 4
# A line of more words mentions a kind, and does not name the document.
_NAMING_WORDS = 5
# Beside one of these, a kind is a part of a label, as in "Invoice date".
_OF_A_LABEL = {"date", "total", "number", "amount", "to", "payable"}


def find_kinds(sheet: Sheet, amounts: int) -> list[Candidate]:
    """The kinds that the first page may be of, each at the line that names it best. It has so many `amounts`."""
    first = next(iter(sheet.frames.values()))
    pieces = [piece for at in first.rows for piece in sheet.pieces[at]]
    mentions = {kind: [piece for piece in pieces if cue in piece.cues] for kind, cue in KINDS.items()}
    namings = {kind: max(each, key=lambda piece: _prominence(piece, kind)) for kind, each in mentions.items() if each}
    prominences = {kind: _prominence(piece, kind) for kind, piece in namings.items()}
    whole = {
        **sheet.shape,
        **named("has", {cue: min(count, _MOST_COUNTED) for cue, count in sheet.cue_counts.items()}),
        **named("named", prominences),
        "amounts": min(amounts, 2 * _MOST_COUNTED),
    }
    found = []
    for kind in (kind for kind in KINDS if kind in namings or kind in _TOLD_BY_CONTENT):
        rival = max((prominence for other, prominence in prominences.items() if other != kind), default=0)
        own = {
            f"is.{kind}": True,
            "mentions": min(len(mentions[kind]), _MOST_COUNTED),
            "lead": prominences.get(kind, 0) - rival,
        }
        naming = namings.get(kind)
        found.append(Candidate(kind, naming, whole | own | (_naming(naming, kind) if naming else {})))
    return found


def is_a_heading(piece: Spot) -> bool:
    """Whether a line that has a kind's cue may be the document's name for itself."""
    words = [word for word in piece.text.split() if len(word) > 1 and not has_digit(word)]
    return len(words) <= _NAMING_WORDS and not has_amount(piece.row.text)


def _prominence(piece: Spot, kind: str) -> float:
    """Above 0. It is high for a heading in large type near the top, and low for a label or a sentence."""
    size = min(height_of(piece.box) / piece.frame.line_height, 3)
    is_a_label = bool(_OF_A_LABEL & piece.cues.keys())
    own = next(hit for hit in piece.hits if hit.cue == KINDS[kind])
    is_led_in = any(hit.cue == "common" and hit.end < own.start for hit in piece.hits)  # as in "For invoice 16"
    return (
        3 - is_led_in + size + piece.cues[KINDS[kind]] + 2 * is_a_heading(piece) - is_a_label - place_of(piece)["down"]
    )


def _naming(piece: Spot, kind: str) -> Measurements:
    return {
        **place_of(piece),
        "weight": piece.cues[KINDS[kind]],
        "prominence": _prominence(piece, kind),
        "words": len(piece.text.split()),
        "known_share": known_share(piece),
        "is_a_label": bool(_OF_A_LABEL & piece.cues.keys()),
        "is_a_firm": bool({"legal_form", "trade"} & piece.cues.keys()),
        "beside_an_amount": has_amount(piece.row.text),
    }
