"""Which stretch of a model's text belongs to which line of the page."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from statistics import median

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel, LCSseq, Levenshtein

from scanward.daemon.basics.text import HYPHENS, letters_only
from scanward.daemon.ocr.model.transcript import Transcript

Span = tuple[int, int]

_TAKEN = "\0"
# In letters. A long line is searched for in the text, a short one is matched to words, and a tiny one only exactly.
_LONG, _TINY = 12, 4
# Likeness in percent. The surest matches are made first.
_LONG_CUTOFFS, _SHORT_CUTOFFS = (90, 75, 62), (100, 70)
# In percent too: a match that ends the search, the lead that a far one needs, and what trimming one may cost.
_GOOD_ENOUGH, _TO_LEAVE_ITS_PLACE, _SLACK = 97, 3, 5
# A short line looks at this many places, and goes this much further for each percent of likeness.
_NEAREST, _LETTERS_A_PERCENT = 8, 5
# Up to about this many unclaimed words may join a line that they do not resemble, for the pixels to judge.
_FEW_WORDS = 4
# Unclaimed text is spread over lines: at most this much of their room, and only while the pairs are this few.
_OVERFULL, _MAX_PAIRS = 1.8, 100_000
# Against the 2 that a shared letter gains, so that a sure line takes only text that is like it.
_COST_A_LETTER = 0.4
_WORDS_AT_AN_EDGE = 6
_MAX_WORDS_A_LINE = 60


@dataclass(frozen=True)
class Target:
    """A line to be claimed. `room` is how many characters its ink could be."""

    text: str
    room: float
    is_sure: bool


@dataclass(frozen=True)
class _Match:
    score: float
    start: int
    end: int


class Alignment:
    """A model's text shared out among lines. `claims` maps a line to a span of the text, and no two spans overlap."""

    def __init__(self, transcript: Transcript, targets: dict[int, Target]) -> None:
        self.claims: dict[int, Span] = {}
        self._transcript = transcript
        self._targets = targets
        self._keys = {index: letters_only(target.text) for index, target in targets.items()}
        self._free = transcript.letters
        self._hints = self._rough_places()
        longest_first = sorted(targets, key=lambda index: -len(self._keys[index]))
        for cutoff in _LONG_CUTOFFS:
            for index in longest_first:
                if len(self._keys[index]) >= _LONG and index not in self.claims:
                    self._claim_long(index, cutoff)
        for cutoff in _SHORT_CUTOFFS:
            self._claim_short([index for index in longest_first if 0 < len(self._keys[index]) < _LONG], cutoff)
        self._widen(by_likeness=True)
        self._fill_gaps()
        self._widen(by_likeness=False)

    def gaps(self) -> list[tuple[int | None, Span, int | None]]:
        """Unclaimed text, with the lines that claim what comes before and after it."""
        gaps: list[tuple[int | None, Span, int | None]] = []
        before, position = None, 0
        for index, (start, end) in sorted(self.claims.items(), key=lambda claim: claim[1]):
            gaps.append((before, (position, start), index))
            before, position = index, end
        gaps.append((before, (position, len(self._transcript.text)), None))
        return [(left, span, right) for left, span, right in gaps if self._transcript.words_in(*span)]

    def unclaimed_between(self, before: int | None, after: int | None) -> list[int]:
        """The unclaimed lines that directly follow `before`, and those that directly precede `after`."""
        order = list(self._targets)
        found: set[int] = set()
        following = order if before is None else order[order.index(before) + 1 :]
        preceding = order if after is None else order[: order.index(after)]
        for lines in (following, preceding[::-1]):
            for index in lines:
                if index in self.claims:
                    break
                found.add(index)
        return sorted(found)

    def _rough_places(self) -> dict[int, float]:
        """Where each line would start if both readers went in the same order. It settles ties."""
        page = "".join(self._keys.values())
        places = [0] * (len(page) + 1)
        for step in Levenshtein.opcodes(page, self._free):
            for offset in range(step.src_start, step.src_end):
                places[offset] = min(step.dest_start + offset - step.src_start, step.dest_end)
        hints, start = {}, 0
        for index, key in self._keys.items():
            hints[index] = median([places[start + offset] - offset for offset in range(len(key))] or [places[start]])
            start += len(key)
        return hints

    def _claim_long(self, index: int, cutoff: int) -> None:
        key, hint = self._keys[index], int(self._hints[index])
        near_its_place = max(0, hint - len(key) // 3), hint + len(key) * 4 // 3
        anywhere = 0, len(self._free)
        best: _Match | None = None
        for start, end in (near_its_place, anywhere):
            window = self._free[start:end].ljust(len(key), _TAKEN)
            found = fuzz.partial_ratio_alignment(key, window, score_cutoff=cutoff)
            if found and (best is None or found.score > best.score + _TO_LEAVE_ITS_PLACE):
                best = _Match(found.score, start + found.dest_start, start + found.dest_end)
            if best and best.score >= _GOOD_ENOUGH:
                break
        if best is None:
            return
        free_runs = re.finditer(f"[^{_TAKEN}]+", self._free[best.start : best.end])
        run = max(free_runs, key=lambda run: len(run[0]))
        alike = [block for block in Indel.opcodes(key, run[0]).as_matching_blocks() if block.size >= 2]
        if alike and fuzz.ratio(key, run[0]) >= cutoff - _SLACK:
            start = best.start + run.start()
            self._claim_letters(index, start + alike[0].b, start + alike[-1].b + alike[-1].size)

    def _claim_letters(self, index: int, first: int, last: int) -> None:
        """Claim whole words, except where the line is hyphenated."""
        transcript = self._transcript
        start, end = transcript.offsets[first], transcript.offsets[last - 1] + 1
        head_start, head_end = transcript.word_at(start)
        tail_start, tail_end = transcript.word_at(end - 1)
        is_one_word = (head_start, head_end) == (tail_start, tail_end)
        follows_hyphen = index - 1 in self._targets and self._targets[index - 1].text.endswith(HYPHENS)
        if not (follows_hyphen and any(map(str.isalpha, transcript.text[head_start:start]))):
            start = head_start if is_one_word or start - head_start <= head_end - start else head_end
        if self._targets[index].text.endswith(HYPHENS) and any(map(str.isalpha, transcript.text[end:tail_end])):
            if transcript.text[end] == "-":
                end += 1
        else:
            end = tail_end if is_one_word or tail_end - end <= end - tail_start else tail_start
        middle = transcript.offsets[(first + last) // 2]
        for other_start, other_end in self.claims.values():
            if other_start < middle:
                start = max(start, other_end)
            else:
                end = min(end, other_start)
        words = transcript.words_in(start, end) if start < end else []
        if words:
            self._claim(index, (words[0][0], words[-1][1]))

    def _claim(self, index: int, span: Span) -> None:
        self.claims[index] = span
        first, last = (bisect_left(self._transcript.offsets, offset) for offset in span)
        self._free = self._free[:first] + _TAKEN * (last - first) + self._free[last:]

    def _claim_short(self, indexes: list[int], cutoff: int) -> None:
        """Short lines recur, as a table's amounts do, so the nearest pairs are made first."""
        phrases = self._short_phrases()
        pairs = []
        for index in indexes:
            key, hint = self._keys[index], self._hints[index]
            if index in self.claims or (cutoff < 100 and len(key) < _TINY):
                continue
            for phrase in [key] if cutoff == 100 else phrases:
                if score := fuzz.ratio(key, phrase, score_cutoff=cutoff):
                    nearest = sorted((abs(place - hint), span) for place, span in phrases.get(phrase, []))[:_NEAREST]
                    pairs += [
                        (len(key) < _TINY, far + _LETTERS_A_PERCENT * (100 - score), -len(key), index, span)
                        for far, span in nearest
                    ]
        taken = bytearray(len(self._transcript.text))
        for *_, index, (start, end) in sorted(pairs):
            if index not in self.claims and not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                self._claim(index, (start, end))

    def _short_phrases(self) -> dict[str, list[tuple[int, Span]]]:
        """Every short run of unclaimed words by its letters, each with its place among the letters and its span."""
        phrases: dict[str, list[tuple[int, Span]]] = {}
        for _, gap, _ in self.gaps():
            words = self._transcript.words_in(*gap)
            for at, (start, _) in enumerate(words):
                for last, end in words[at : at + _LONG]:
                    key = letters_only(self._transcript.text[start:end])
                    if len(key) > _LONG + 2:
                        break
                    if self._has_letters(words[at]) and self._has_letters((last, end)):
                        place = bisect_left(self._transcript.offsets, start)
                        phrases.setdefault(key, []).append((place, (start, end)))
        return phrases

    def _has_letters(self, span: Span) -> bool:
        return bool(letters_only(self._transcript.text[span[0] : span[1]]))

    def _widen(self, *, by_likeness: bool) -> None:
        """Give unclaimed words to the lines beside them: those that fit, or else a last few to be scored."""
        for before, gap, after in self.gaps():
            words = self._transcript.words_in(*gap)
            if before is not None:
                start, end = self.claims[before]
                options = [(start, word[1]) for word in words[:_WORDS_AT_AN_EDGE]]
                words = words[self._widen_one(before, options, end - 1, len(words), by_likeness) :]
            if after is not None:
                start, end = self.claims[after]
                options = [(word[0], end) for word in words[::-1][:_WORDS_AT_AN_EDGE]]
                self._widen_one(after, options, start, len(words), by_likeness)

    def _widen_one(self, index: int, options: list[Span], edge: int, unclaimed: int, by_likeness: bool) -> int:
        """Claim the best of some ever wider spans, if any, and return how many words that adds."""
        transcript, own = self._transcript, self.claims[index]
        if by_likeness:
            text = self._targets[index].text.replace(" ", "").casefold()
            likeness = [fuzz.ratio(text, "".join(transcript.text[a:b].casefold().split())) for a, b in [own, *options]]
            count = likeness.index(max(likeness))
        else:
            outer = [end - 1 if start == own[0] else start for start, end in options]
            count = sum(transcript.cell_at(offset) == transcript.cell_at(edge) for offset in outer)
            count = count if count < _FEW_WORDS or count == unclaimed == _FEW_WORDS else 0
        if count:
            self._claim(index, options[count - 1])
        return count

    def _fill_gaps(self) -> None:
        """Spread unclaimed text over the unclaimed lines at its place: handwriting, other scripts, bad misreads."""
        for before, gap, after in self.gaps():
            words = self._transcript.words_in(*gap)
            for index, span in self._spread(self.unclaimed_between(before, after), words):
                self._claim(index, span)

    def _spread(self, lines: list[int], words: list[Span]) -> list[tuple[int, Span]]:
        keys = [letters_only(self._transcript.text[start:end]) for start, end in words]
        if not lines or len(lines) * len(words) > _MAX_PAIRS:
            return []
        # best[n] is the best use of the first n words by the lines seen so far.
        best: list[tuple[float, list[tuple[int, Span]]]] = [(0.0, [])] * (len(words) + 1)
        for index in lines:
            target, key = self._targets[index], self._keys[index]
            following = list(best)
            for first in range(len(words)):
                phrase = ""
                for last in range(first, min(len(words), first + _MAX_WORDS_A_LINE)):
                    phrase += keys[last]
                    if len(phrase) > _OVERFULL * target.room + 2:
                        break
                    gain = _gain(target, key, phrase)
                    if gain > 0 and best[first][0] + gain > following[last + 1][0]:
                        claim = index, (words[first][0], words[last][1])
                        following[last + 1] = best[first][0] + gain, [*best[first][1], claim]
            for count in range(1, len(following)):
                following[count] = max(following[count - 1], following[count], key=lambda option: option[0])
            best = following
        return best[-1][1]


def _gain(target: Target, key: str, phrase: str) -> float:
    """What giving a phrase to a line is worth: by likeness if the line was read surely, else also by its room."""
    shared = LCSseq.similarity(key, phrase)
    if target.is_sure:
        return 2 * shared - _COST_A_LETTER * (len(key) + len(phrase))
    fit = min(len(phrase), target.room) - abs(len(phrase) - target.room)
    return shared + fit / 2
