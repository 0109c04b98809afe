"""What a page supports of a model's answer: the model's structure, filled with words that are tied to ink."""

from collections import Counter
from dataclasses import replace
from itertools import groupby

from rapidfuzz import fuzz

from scanward.daemon.basics.text import HAN, HYPHENS, letters_only
from scanward.daemon.model.geometry import bounds, line_size, line_text, rounded
from scanward.daemon.model.page import Block, Evidence, Line, Run, Word
from scanward.daemon.ocr.model.align import Alignment, Span, Target
from scanward.daemon.ocr.model.formats.blocks import AnswerBlock
from scanward.daemon.ocr.model.settle import UNSURE_LINE, Judge, LineMerge, Settled
from scanward.daemon.ocr.model.transcript import Transcript, symbols
from scanward.daemon.ocr.model.trials import Supported

# Ordinary type has about this many characters in a stretch as long as its line is high.
_CHARACTERS_A_HEIGHT = 2.0
# A line counts as read only if the pixels bear out this share of the model's text for it.
_LEAST_BORNE_OUT = 0.3
# A word that has this share of its letters right is a misspelling, and no invention.
_NEAR_MISS = 0.7
# A line belongs to a formula that has this share of its symbols.
_IN_A_FORMULA = 0.6
# Text without ink that is this much like some on the page was written twice, not invented.
_ECHO_PERCENT, _LONGEST_ECHO = 85, 1000


def room_in(page: Evidence, line: Line) -> float:
    """About how many letters a line holds, whether or not the quick reader could read them."""
    length, height = line_size(page, line.quad)
    read = len(letters_only(line_text(line)))
    by_shape = _CHARACTERS_A_HEIGHT * length / height
    return read if line.confidence >= UNSURE_LINE or read > by_shape / 2 else by_shape


def merge(
    page: Evidence, wanted: list[int], blocks: list[AnswerBlock], judge: Judge, *, keep_unverified: bool
) -> Supported:
    """Merge an answer's blocks with the lines of `page` whose indexes are `wanted`."""
    transcript = Transcript(blocks)
    targets = {index: _target(page, page.lines[index]) for index in wanted}
    alignment = Alignment(transcript, targets)
    result = Supported([Block(block.kind, [[[] for _ in row] for row in block.rows], block.level) for block in blocks])
    inked: list[Span] = []
    for index, (start, end) in sorted(alignment.claims.items(), key=lambda claim: claim[1]):
        settled = _settle(page, index, transcript, (start, end), judge, keep_unverified)
        taken = [each for each in settled if each.is_borne_out or _is_near(each, transcript, start)]
        if sum(each.model_length for each in taken) < _LEAST_BORNE_OUT * (end - start):
            del alignment.claims[index]
            continue
        inked += [(start + each.span[0], start + each.span[1]) for each in taken]
        _place(result, transcript, index, (start, end), settled)
        result.lines[index] = replace(page.lines[index], words=[word for each in settled for word in each.words])
        if _is_skimmed(settled):
            result.skimmed.append(index)
    unplaced = [
        _place_formula(result, page, transcript, alignment, block, keep_unverified) for block in transcript.formulas
    ]
    result.blocks = [block for block in result.blocks if any(block.cells)]
    letters = "".join(letters_only(target.text) for target in targets.values())
    result.supported_words, longest = _count(transcript, inked, letters)
    result.longest_invention = max([longest, *unplaced])
    return result


def _target(page: Evidence, line: Line) -> Target:
    return Target(line_text(line), room_in(page, line), line.confidence >= UNSURE_LINE)


def _settle(page: Evidence, index: int, transcript: Transcript, span: Span, judge: Judge, keep: bool) -> list[Settled]:
    line, (start, end) = page.lines[index], span
    model = "".join(" " if char.isspace() else char for char in transcript.text[start:end])
    if line_text(line).endswith(HYPHENS) and model[-1].isalpha() and transcript.text[end].isalpha():
        model += "-"
    math = [(first - start, last - start) for first, last in transcript.math if first < end and start < last]
    length, height = line_size(page, line.quad)
    settled = LineMerge(line, length / height, model, math, judge).settle(keep_unverified=keep)
    return _with_open_disputes(settled, line, transcript)


def _with_open_disputes(settled: list[Settled], line: Line, transcript: Transcript) -> list[Settled]:
    """A dispute stands if the answer has both readings, since a line is matched to whichever is more like it."""
    rivals = {
        letters_only(word.text): word.other
        for word in line.words
        if word.doubt == "disputed" and transcript.has_word(word.other)
    }

    def reopened(word: Word) -> Word:
        rival = rivals.get(letters_only(word.text))
        return replace(word, doubt="disputed", other=rival) if rival and not word.doubt else word

    return [replace(each, words=list(map(reopened, each.words))) for each in settled]


def _is_near(settled: Settled, transcript: Transcript, start: int) -> bool:
    model = Counter(letters_only(transcript.text[start + settled.span[0] : start + settled.span[1]]))
    return (model & Counter(letters_only(settled.text))).total() >= _NEAR_MISS * model.total()


def _is_skimmed(settled: list[Settled]) -> bool:
    """Whether the model left out more than half of a line."""
    written = sum(each.model_length for each in settled)
    return written < sum(len(letters_only(each.text)) for each in settled) / 2


def _place(result: Supported, transcript: Transcript, index: int, span: Span, settled: list[Settled]) -> None:
    start, end = span
    position = 0
    written = [each for each in settled if each.words]
    for cell, group in groupby(written, lambda each: transcript.cell_at(min(start + each.span[0], end - 1))):
        count = sum(len(each.words) for each in group)
        result.blocks[cell.block].rows[cell.row][cell.column].append(Run(index, position, position + count))
        position += count


def _place_formula(
    result: Supported, page: Evidence, transcript: Transcript, alignment: Alignment, block: int, keep: bool
) -> int:
    """Tie a formula to the unclaimed lines at its place that show its symbols. If none do, count those symbols."""
    start, end = transcript.formulas[block]
    latex = transcript.text[start:end]
    claims = sorted(alignment.claims.items(), key=lambda claim: claim[1])
    before = next((index for index, span in reversed(claims) if span[1] <= end), None)
    after = next((index for index, span in claims if span[0] >= end), None)
    written = Counter(letters_only(symbols(latex)))
    unseen, lines = written.copy(), []
    for index in alignment.unclaimed_between(before, after):
        shown = Counter(letters_only(line_text(page.lines[index])))
        if (shown & unseen).total() >= _IN_A_FORMULA * shown.total():
            lines.append(index)
            unseen -= shown
        elif lines:
            break
    if not lines or unseen.total() > written.total() / 2:
        return written.total() // 2
    if keep:
        box = rounded(bounds(corner for index in lines for corner in page.lines[index].quad))
        seen = " ".join(line_text(page.lines[index]) for index in lines)
        formula = Word(latex, box, doubt="unverified", other=seen, is_math=True)
        result.lines |= {index: replace(page.lines[index], words=[], is_unread=False) for index in lines}
        result.lines[lines[0]].words.append(formula)
        result.blocks[block].rows[0][0].append(Run(lines[0], 0, 1))
        alignment.claims |= dict.fromkeys(lines, (end, end))
    return 0


def _count(transcript: Transcript, inked: list[Span], page_letters: str) -> tuple[int, int]:
    """The model's words that have ink behind them, and the longest run of those that have none."""
    has_ink = bytearray(len(transcript.text) + 1)
    for start, end in inked:
        has_ink[start:end] = b"\1" * (end - start)
    spans = [(start, end) for start, end in transcript.words if letters_only(transcript.text[start:end])]
    count = longest = 0
    for is_inked, group in groupby(spans, lambda span: any(has_ink[span[0] : span[1]])):
        run = [transcript.text[start:end] for start, end in group]
        chinese = sum(bool(HAN.match(word)) for word in run)
        length = len(run) - chinese + chinese // 2  # two characters make a word
        if is_inked:
            count += len(run)
        elif length > longest and not _is_echo(letters_only("".join(run)), page_letters):
            longest = length
    return count, longest


def _is_echo(letters: str, page_letters: str) -> bool:
    is_short = len(letters) < min(len(page_letters) / 2, _LONGEST_ECHO)
    return is_short and fuzz.partial_ratio(letters, page_letters) >= _ECHO_PERCENT
