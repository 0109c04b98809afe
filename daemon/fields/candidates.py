"""A possible value of a field, and the measurements that values of every sort have."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from scanward.daemon.basics.text import has_digit
from scanward.daemon.basics.trees import Measurements
from scanward.daemon.fields.sheet import Spot, strongest
from scanward.daemon.model.fields import Alternative
from scanward.daemon.model.geometry import centre, height_of, overlap_x, width_of

# Counts are cut off, so that a long document looks like those that the models know.
_MOST_ROWS, _MOST_PAGES = 40, 2
# A column's heading is looked for this many lines up, among so many columns.
_COLUMN_LINES, _MOST_COLUMNS = 12, 12
_NUMBER = re.compile(r"\d[\d.,/-]*")
_A_YEAR = re.compile(r"\b20\d\d\b")
_WORD = re.compile(r"[^\W\d_]{2,}")


@dataclass(frozen=True)
class Candidate:
    """A kind or a currency may have no `spot` that it stands at."""

    value: str
    spot: Spot | None
    measurements: Measurements

    def measured(self, more: Measurements) -> "Candidate":
        """This with more measurements."""
        return replace(self, measurements=self.measurements | more)

    @property
    def alternative(self) -> Alternative:
        """This as a value that the owner is offered."""
        return Alternative(self.value, self.spot.citation if self.spot else None)


def named(place: str, cues: Mapping[str, float]) -> Measurements:
    """Cues as measurements, such as "label.total"."""
    return {f"{place}.{cue}": weight for cue, weight in cues.items()}


def place_of(spot: Spot) -> Measurements:
    """Where a spot is within its page's text, and how large."""
    frame, (x, y) = spot.frame, centre(spot.box)
    left, top, _, _ = frame.box
    width, height = width_of(frame.box) or 1, height_of(frame.box) or 1
    return {
        "down": (y - top) / height,
        "left": (spot.box[0] - left) / width,
        "right": (spot.box[2] - left) / width,
        "off_centre": abs((x - left) / width - 0.5),
        "size": height_of(spot.box) / frame.line_height,
        "rows_above": min(spot.at - frame.rows.start, _MOST_ROWS),
        "rows_below": min(frame.rows.stop - 1 - spot.at, _MOST_ROWS),
        "pages_before": min(frame.position, _MOST_PAGES),
        "pages_after": min(len(spot.sheet.frames) - 1 - frame.position, _MOST_PAGES),
        "pieces_in_row": min(len(spot.row.pieces), 6),
        "share_of_piece": (spot.end - spot.start) / max(spot.piece.end - spot.piece.start, 1),
    }


def reading_of(spot: Spot) -> Measurements:
    """What the readers thought of a spot's words."""
    return {
        "unsure_reading": 1 - min(each.word.confidence for each in spot.words),
        "doubt": any(each.word.doubt for each in spot.words),
    }


def labels_of(spot: Spot) -> Measurements:
    """The cues before, after and over a value."""
    label, above = spot.label, spot.above
    heading = next((each for each in spot.upwards(_COLUMN_LINES) if not has_digit(each.text)), None)
    telling = [hit for hit in label.hits if hit.cue != "common"]
    last = [hit for hit in telling if hit.end == telling[-1].end]
    words = _WORD.findall(label.text)
    return {
        **named("label", label.cues),
        **named("last", strongest(last)),
        **named("before", spot.before.cues),
        **named("after", spot.after.cues),
        **named("above", heading_over(spot).cues),
        **named("column", heading.cues if heading else {}),
        "has_a_date_in_label": bool(_A_YEAR.search(label.text)),
        "label_words": len(words),
        "label_known": known_share(label),
        "label_distance": len(spot.row.text[last[0].end : spot.start].strip(" :.#\t")) if last else -1,
        "numbers_in_label": len(_NUMBER.findall(label.text)),
        "words_after": len(_WORD.findall(spot.after.text)),
        "words_above": len(_WORD.findall(above.text)) if above else -1,
    }


def heading_over(spot: Spot) -> Spot:
    """The piece over a value. If that heads several, as narrow columns' headings run together, only this one's part."""
    above = spot.above or spot
    if spot.above is None or has_digit(above.text):
        return above.span(above.start, above.start)
    others = [piece for piece in spot.sheet.pieces[spot.at] if piece.start > spot.end or piece.end < spot.start]
    sharing = [piece.box[0] for piece in others[:_MOST_COLUMNS] if overlap_x(piece.box, above.box) > 0]
    start = spot.box[0] if any(left < spot.box[0] for left in sharing) else -math.inf
    end = min((left for left in sharing if left > spot.box[0]), default=math.inf)
    own = [word for word in above.words if start <= centre(word.box)[0] < end] or above.words
    return above.span(own[0].start, own[-1].end)


def known_share(spot: Spot) -> float:
    """The share of a spot's letters that are in cues."""
    covered = {at for hit in spot.hits for at in range(hit.start, min(hit.end, spot.end))}
    letters = [at for at in range(spot.start, spot.end) if spot.row.text[at].isalpha()]
    return sum(at in covered for at in letters) / max(len(letters), 1)


def surroundings_of(spot: Spot) -> Measurements:
    """All that a labelled value, such as an amount or a date, is measured by."""
    return spot.sheet.shape | place_of(spot) | reading_of(spot) | labels_of(spot)
