"""What a page supports of a model's answer: the model's structure, filled with words that are tied to ink."""

from collections import Counter
from dataclasses import replace
from itertools import groupby

from rapidfuzz import fuzz

from scanward.daemon.geometry import bounds, line_size, line_text, rounded
from scanward.daemon.reading.align import HYPHENS, Alignment, Span, Target
from scanward.daemon.reading.settle import UNSURE_LINE, Judge, LineMerge, Settled
from scanward.daemon.reading.transcript import Transcript, symbols
from scanward.daemon.records import Block, Fragment, Line, Page, Passage, Reading, Token
from scanward.daemon.text import HAN, skeleton

_CHARACTERS_A_HEIGHT = 2.0


def room_in(page: Page, line: Line) -> float:
    """About how many letters a line holds, whether or not the quick reader could read them."""
    length, height = line_size(page, line.quad)
    read = len(skeleton(line_text(line)))
    by_shape = _CHARACTERS_A_HEIGHT * length / height
    return read if line.confidence >= UNSURE_LINE or read > 0.5 * by_shape else by_shape


def merge(page: Page, wanted: list[int], blocks: list[Block], judge: Judge, *, keep_unverified: bool) -> Reading:
    """Merge `blocks` with the lines of `page` whose indexes are `wanted`."""
    transcript = Transcript(blocks)
    targets = {index: _target(page, page.lines[index]) for index in wanted}
    alignment = Alignment(transcript, targets)
    reading = Reading([Passage(block.kind, [[[] for _ in row] for row in block.rows], block.level) for block in blocks])
    supported: list[Span] = []
    for index, (start, end) in sorted(alignment.claims.items(), key=lambda claim: claim[1]):
        settled = _settle(page, index, transcript, (start, end), judge, keep_unverified)
        taken = [each for each in settled if each.is_models or each.token.doubt or _is_near(each, transcript, start)]
        if sum(each.span[1] - each.span[0] for each in taken) < 0.3 * (end - start):
            del alignment.claims[index]
            continue
        supported += [(start + each.span[0], start + each.span[1]) for each in taken]
        _place(reading, transcript, index, (start, end), settled)
        reading.lines[index] = replace(page.lines[index], words=[word for each in settled for word in each.words])
    unplaced = [
        _place_formula(reading, page, transcript, alignment, block, keep_unverified) for block in transcript.formulas
    ]
    reading.passages = [passage for passage in reading.passages if any(any(row) for row in passage.rows)]
    letters = "".join(skeleton(target.text) for target in targets.values())
    reading.supported_words, reading.longest_invention = _count(transcript, supported, letters)
    reading.longest_invention = max([reading.longest_invention, *unplaced])
    return reading


def _target(page: Page, line: Line) -> Target:
    return Target(line_text(line), room_in(page, line), line.confidence >= UNSURE_LINE)


def _settle(page: Page, index: int, transcript: Transcript, span: Span, judge: Judge, keep: bool) -> list[Settled]:
    line, (start, end) = page.lines[index], span
    model = "".join(" " if char.isspace() else char for char in transcript.text[start:end])
    if line_text(line).endswith(HYPHENS) and model[-1].isalpha() and transcript.text[end].isalpha():
        model += "-"
    math = [(first - start, last - start) for first, last in transcript.math if first < end and start < last]
    length, height = line_size(page, line.quad)
    return LineMerge(line, length / height, model, math, judge).settle(keep_unverified=keep)


def _is_near(settled: Settled, transcript: Transcript, start: int) -> bool:
    """A misspelling that the pixels put right is no invention."""
    model = Counter(skeleton(transcript.text[start + settled.span[0] : start + settled.span[1]]))
    return (model & Counter(skeleton(settled.token.text))).total() >= 0.7 * model.total()


def _place(reading: Reading, transcript: Transcript, index: int, span: Span, settled: list[Settled]) -> None:
    start, end = span
    keeps_hyphen = transcript.text[end - 1] == "-" and transcript.text[end].isalpha()
    written = [each for each in settled if each.token.text]
    for cell, group in groupby(written, lambda each: transcript.cell_at(min(start + each.span[0], end - 1))):
        starts_row = start > 0 and transcript.text[start - 1] == "\n"
        fragment = Fragment(index, [each.token for each in group], starts_row, keeps_hyphen)
        reading.passages[cell.block].rows[cell.row][cell.column].append(fragment)


def _place_formula(
    reading: Reading, page: Page, transcript: Transcript, alignment: Alignment, block: int, keep: bool
) -> int:
    """Tie a formula to the unclaimed lines at its place that show its symbols. If none do, count those symbols."""
    start, end = transcript.formulas[block]
    latex = transcript.text[start:end]
    claims = sorted(alignment.claims.items(), key=lambda claim: claim[1])
    before = next((index for index, span in reversed(claims) if span[1] <= end), None)
    after = next((index for index, span in claims if span[0] >= end), None)
    written = Counter(skeleton(symbols(latex)))
    unseen, lines = written.copy(), []
    for index in alignment.unclaimed_between(before, after):
        shown = Counter(skeleton(line_text(page.lines[index])))
        if (shown & unseen).total() >= 0.6 * shown.total():
            lines.append(index)
            unseen -= shown
        elif lines:
            break
    if not lines or unseen.total() > 0.5 * written.total():
        return written.total() // 2
    if keep:
        box = rounded(bounds(corner for index in lines for corner in page.lines[index].quad))
        seen = " ".join(line_text(page.lines[index]) for index in lines)
        token = Token(latex, box, doubt="unverified", other=seen, math=True)
        reading.passages[block].rows[0][0].append(Fragment(lines[0], [token]))
        reading.lines |= {index: page.lines[index] for index in lines}
        alignment.claims |= dict.fromkeys(lines, (end, end))
    return 0


def _count(transcript: Transcript, supported: list[Span], page_letters: str) -> tuple[int, int]:
    """The model's words that have ink behind them, and the longest run of those that have none."""
    inked = bytearray(len(transcript.text) + 1)
    for start, end in supported:
        inked[start:end] = b"\1" * (end - start)
    words = [(transcript.text[start:end], any(inked[start:end])) for start, end in transcript.words]
    count = longest = 0
    for has_ink, group in groupby((word for word in words if skeleton(word[0])), lambda word: word[1]):
        run = [text for text, _ in group]
        length = int(sum(0.5 if HAN.match(text) else 1 for text in run))
        if has_ink:
            count += len(run)
        elif length > longest and not _is_echo(skeleton("".join(run)), page_letters):
            longest = length
    return count, longest


def _is_echo(letters: str, page_letters: str) -> bool:
    """A line that the model wrote twice is dropped like invented text, but is no sign of invention."""
    return len(letters) < min(len(page_letters) / 2, 1000) and fuzz.partial_ratio(letters, page_letters) >= 85
