"""What a reader says of a line: the probability of each character in each narrow slice of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scanward.daemon.ocr.quick.ink import Pixels

# A character that is nowhere on a line as probable as this is dropped from its frames.
_LEAST_KEPT = 1e-6


@dataclass(frozen=True)
class Frames:
    """Probabilities along a line: a row a frame, and a column for each of `characters`.

    The first character is empty, and stands for the CTC blank. A frame is `share_of_line` wide, and the first starts
    `start` of the line's length from its beginning.
    """

    probabilities: Pixels
    characters: list[str]
    share_of_line: float
    start: float = 0
    # Whether they are PP-OCRv6's own, so that no better reader is left to ask.
    is_precise: bool = False

    @classmethod
    def of(cls, probabilities: Pixels, alphabet: Sequence[str], share_of_line: float, start: float = 0) -> "Frames":
        """Keep the columns of those characters that the line may have."""
        peaks = probabilities.max(axis=0)
        peaks[0] = 1
        columns = np.flatnonzero(peaks > _LEAST_KEPT)
        return cls(probabilities[:, columns], [alphabet[at] for at in columns.tolist()], share_of_line, start)

    def between(self, first: float, last: float) -> "Frames":
        """Give the frames of a stretch of the line. Its ends are shares of the line's length."""
        start = round((first - self.start) / self.share_of_line) if first > 0 else 0
        end = round((last - self.start) / self.share_of_line) if last < 1 else len(self.probabilities)
        probabilities = self.probabilities[start:end].copy()
        if " " in self.characters:  # a space at either end belongs to neither side, so it counts as a blank
            space = self.characters.index(" ")
            is_silent = np.isin(probabilities.argmax(axis=1), (0, space))
            is_at_an_end = np.logical_and.accumulate(is_silent) | np.logical_and.accumulate(is_silent[::-1])[::-1]
            probabilities[is_at_an_end, 0] += probabilities[is_at_an_end, space]
        return replace(self, probabilities=probabilities, start=self.start + start * self.share_of_line)

    def place_of(self, frame: int) -> float:
        """Give the middle of a frame, as a share of the line's length."""
        return self.start + (frame + 0.5) * self.share_of_line
