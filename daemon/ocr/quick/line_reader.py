"""Reading lines in as little time as their print allows.

The small reader glances at every line. PP-OCRv6 in 8 bits, the rough reader, reads what that is unsure of, and PP-OCRv6
at full precision what is unsure still.
"""

from dataclasses import replace

from scanward.daemon.basics.text import has_digit
from scanward.daemon.ocr.quick import small_reader
from scanward.daemon.ocr.quick.ctc import Decoded, Spelled, decode, log_likelihood, places_passed_over
from scanward.daemon.ocr.quick.frames import Frames
from scanward.daemon.ocr.quick.ink import Pixels
from scanward.daemon.ocr.quick.networks import FRAMES_A_HEIGHT, recognise

# A word with a less sure character is read again: of the small reader's, and of the rough reader's.
_SURE_OF_THE_SMALL = 0.88
_SURE_OF_THE_ROUGH = 0.7
# Print is poor if the small reader is unsure of more than this share of the words: of a page, or of one line.
_POOR_PAGE = 0.18
_POOR_LINE = 0.4
# On poor print it is often wrong though sure, so only a line that is this sure throughout stays its own.
_SURE_ON_POOR_PRINT = 0.995
# The rough reader's time goes with a line's width, so a line is squeezed until it has this many characters a frame.
_CHARACTERS_A_FRAME = 0.5
_NARROWEST = 0.6
# The small reader's frames count for this much against PP-OCRv6's.
_WEIGHT_OF_THE_SMALL = 0.6
# In nats. If neither reading leads by this much, the words are read at full precision.
_CLEAR_LEAD = 1.0
# A word that the small reader did not settle alone is no surer than this.
MOST_AFTER_A_DOUBT = 0.94
# Nor is a number that the small reader could not read, or read otherwise. Both get a look at full precision.
_MOST_UNCONFIRMED = 0.89
_MOST_IN_DISPUTE = 0.6

# The start and the end of a stretch of a line, as shares of its length.
Ends = tuple[float, float]


class Glance:
    """What the small reader makes of some grey lines, and the `unsure_share` of their words."""

    def __init__(self, lines: list[Pixels]) -> None:
        self._lines = lines
        self._frames = small_reader.frames_of(lines)
        self._read = list(map(decode, self._frames))
        words = [word for line in self._read for word in line.words]
        unsure = [word for word in words if _is_unsure(word)]
        self.unsure_share = len(unsure) / max(len(words), 1)

    def finished(self) -> list[Decoded]:
        """Give each line's reading, after the other readers have been asked where that is needed."""
        is_poor = self.unsure_share > _POOR_PAGE
        return [_finished(*each, is_poor) for each in zip(self._lines, self._frames, self._read, strict=True)]


def read_lines(lines: list[Pixels]) -> list[Decoded]:
    """Read some grey lines."""
    return Glance(lines).finished()


def _is_unsure(word: Spelled) -> bool:
    return word.confidence < _SURE_OF_THE_SMALL or small_reader.NOT_MINE in word.text


def _finished(line: Pixels, frames: Frames, first: Decoded, is_page_poor: bool) -> Decoded:
    """Finish the small reader's `first` reading of a line.

    The whole line is read anew if it has characters that the small reader does not know, or if its print is poor.
    Otherwise only the runs of unsure words are.
    """
    if not first.words or any(small_reader.NOT_MINE in word.text for word in first.words):
        return Decoded(_lowered(_read_anew(line, 1), _MOST_UNCONFIRMED))
    runs = _unsure_runs(first, frames, _SURE_ON_POOR_PRINT if is_page_poor else _SURE_OF_THE_SMALL)
    unsure = sum(map(len, runs))
    if runs and (is_page_poor or unsure > max(_POOR_LINE * len(first.words), 1)):
        anew = _read_anew(line, _squeeze_for(line, first.words))
        return Decoded(_checked_against(anew, first.words) if anew else first.words)
    words = list(first.words)
    for run in reversed(runs):
        ends = _ends_of(first.words, run)
        words[run.start : run.stop] = _settled(line, ends, first.words[run.start : run.stop], frames.between(*ends))
    return Decoded(words)


def _settled(line: Pixels, ends: Ends, ours: list[Spelled], our_frames: Frames) -> list[Spelled]:
    """Choose between the small reader's words and PP-OCRv6's, by how well the frames of both bear each out."""
    part = _part(line, ends)
    for is_rough in (True, False):
        frames = recognise(part, _squeeze_for(part, ours) if is_rough else 1, is_rough=is_rough)
        theirs = _placed(decode(frames), ends)
        if _text_of(theirs) == _text_of(ours):
            return _lowered(list(map(_surer, ours, theirs)), MOST_AFTER_A_DOUBT)
        lead = _support(theirs, our_frames, frames) - _support(ours, our_frames, frames)
        if frames.is_precise or abs(lead) > _CLEAR_LEAD:
            break
    if theirs and lead > 0:
        return _checked_against(theirs, ours)
    return _checked_against(ours, theirs)


def _surer(one: Spelled, other: Spelled) -> Spelled:
    return replace(one, confidence=max(one.confidence, other.confidence), mean=max(one.mean, other.mean))


def _support(words: list[Spelled], our_frames: Frames, their_frames: Frames) -> float:
    text = _text_of(words)
    return _WEIGHT_OF_THE_SMALL * log_likelihood(our_frames, text) + log_likelihood(their_frames, text)


def _read_anew(line: Pixels, squeeze: float) -> list[Spelled]:
    """Read a line with the rough reader, and at full precision where that is unsure."""
    frames = recognise(line, squeeze, is_rough=True)
    rough = decode(frames)
    if frames.is_precise:
        return rough.words
    if not rough.words:
        return decode(recognise(line)).words
    runs = _unsure_runs(rough, frames, _SURE_OF_THE_ROUGH)
    if not runs:
        return rough.words
    run = range(runs[0].start, runs[-1].stop)
    ends = _ends_of(rough.words, run)
    again = _placed(decode(recognise(_part(line, ends))), ends)
    return [*rough.words[: run.start], *(again or rough.words[run.start : run.stop]), *rough.words[run.stop :]]


def _squeeze_for(line: Pixels, words: list[Spelled]) -> float:
    """Give the share of its width at which a line still has frames enough for about these words."""
    frames = FRAMES_A_HEIGHT * line.shape[1] / line.shape[0]
    frames_needed = (len(_text_of(words)) + 1) / _CHARACTERS_A_FRAME
    return min(max(frames_needed / frames, _NARROWEST), 1)


def _unsure_runs(read: Decoded, frames: Frames, sure: float) -> list[range]:
    """Find the runs of words that have an unsure character, or beside which one may have been passed over."""
    is_unsure = [word.confidence < sure for word in read.words]
    for place in places_passed_over(frames, 1 - sure):
        distances = [max(word.first - place, place - word.last) for word in read.words]
        is_unsure[distances.index(min(distances))] = True
    for before in read.unsure_spaces(sure):
        is_unsure[before] = is_unsure[before + 1] = True
    runs: list[range] = []
    for at, unsure in enumerate(is_unsure):
        if unsure and runs and runs[-1].stop == at:
            runs[-1] = range(runs[-1].start, at + 1)
        elif unsure:
            runs.append(range(at, at + 1))
    return runs


def _ends_of(words: list[Spelled], run: range) -> Ends:
    """Give the stretch of a line that holds some words, from the middle of one gap to that of another."""
    start = (words[run.start - 1].last + words[run.start].first) / 2 if run.start else 0
    end = (words[run.stop - 1].last + words[run.stop].first) / 2 if run.stop < len(words) else 1
    return start, end


def _part(line: Pixels, ends: Ends) -> Pixels:
    width = line.shape[1]
    left = min(max(int(ends[0] * width), 0), width - 1)
    return line[:, left : max(int(ends[1] * width), left) + 1]


def _placed(read: Decoded, ends: Ends) -> list[Spelled]:
    """Give the words of a part of a line their places on the whole."""
    start, share = ends[0], ends[1] - ends[0]
    return [replace(word, first=start + word.first * share, last=start + word.last * share) for word in read.words]


def _checked_against(words: list[Spelled], others: list[Spelled]) -> list[Spelled]:
    """Lower the confidence of some words, and most of a number where another reader saw other digits."""
    checked = []
    for word in words:
        there = [other for other in others if other.first < word.last and word.first < other.last]
        is_confirmed = _digits_of([word]) == _digits_of(there) or _digits_of(words) == _digits_of(others)
        checked += _lowered([word], MOST_AFTER_A_DOUBT if is_confirmed else _MOST_IN_DISPUTE)
    return checked


def _lowered(words: list[Spelled], most_for_a_number: float) -> list[Spelled]:
    """Cap the confidence of some words: at `MOST_AFTER_A_DOUBT`, or for one with a digit at the given value."""
    lowered = []
    for word in words:
        most = most_for_a_number if has_digit(word.text) else MOST_AFTER_A_DOUBT
        lowered.append(replace(word, confidence=min(word.confidence, most)))
    return lowered


def _text_of(words: list[Spelled]) -> str:
    return " ".join(word.text for word in words)


def _digits_of(words: list[Spelled]) -> str:
    return "".join(filter(str.isdigit, _text_of(words)))
