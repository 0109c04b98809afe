"""Reading a line in as little time as its print allows."""

from collections import deque
from dataclasses import replace
from statistics import median

from scanward.daemon.ocr.quick.ctc import Decoded, decode, places_passed_over
from scanward.daemon.ocr.quick.ink import Pixels
from scanward.daemon.ocr.quick.networks import recognise

# Characters a frame. Letters need a frame each and some between; crowded ones get lost without a trace.
_DENSITY = 0.58
_CROWDED = 0.68
# Shares of a line's own width: the most that it is squeezed to, and one that is too mild to have crowded it.
_NARROWEST, _HARDLY_SQUEEZED = 0.5, 0.9
# A less sure character is read again at full precision, which costs time.
_SURE_CHARACTER = 0.7
# In heights. A shorter line is not squeezed.
_LONG_LINE = 5


class LineReader:
    """Reads a line roughly, squeezed as far as the last lines' lettering allows, and unsure words again."""

    def __init__(self) -> None:
        self._densities: deque[float] = deque(maxlen=3)

    def __call__(self, line: Pixels) -> Decoded:
        is_long = line.shape[1] >= _LONG_LINE * line.shape[0]
        squeeze = self._squeeze() if is_long else 1
        frames = recognise(line, squeeze, is_rough=True)
        decoded = decode(frames)
        density = (decoded.length + len(decoded.words) / 2) * frames.share_of_line
        if is_long:
            self._densities.append(density * squeeze)
        if squeeze < _HARDLY_SQUEEZED and density > _CROWDED:
            frames = recognise(line, is_rough=True)
            decoded = decode(frames)
        if not decoded.words:
            return decode(recognise(line))
        doubts = places_passed_over(frames, 1 - _SURE_CHARACTER)
        doubts += [(word.first + word.last) / 2 for word in decoded.words if word.confidence < _SURE_CHARACTER]
        return _read_again(line, decoded, min(doubts), max(doubts)) if doubts else decoded

    def _squeeze(self) -> float:
        usual_density = median(self._densities or [_DENSITY])
        return min(max(usual_density / _DENSITY, _NARROWEST), 1)


def _read_again(line: Pixels, decoded: Decoded, first: float, last: float) -> Decoded:
    """Replace the words between two places, cutting the line only in a gap between words."""
    height, width = line.shape[:2]
    before = [word for word in decoded.words if word.last < first - height / width]
    after = [word for word in decoded.words if word.first > last + height / width]
    unsure = decoded.words[len(before) : len(decoded.words) - len(after)]
    if not unsure:
        return decode(recognise(line))
    start = (before[-1].last + unsure[0].first) / 2 if before else 0
    end = (unsure[-1].last + after[0].first) / 2 if after else 1
    again = decode(recognise(line[:, int(start * width) : int(end * width) + 1])).words
    share = end - start
    placed = [replace(word, first=start + word.first * share, last=start + word.last * share) for word in again]
    return Decoded(before + (placed or unsure) + after)
