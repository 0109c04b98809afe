"""One structure from two: the page's own blocks, into which the model's headings, lists and tables are set."""

from dataclasses import replace
from itertools import groupby

from scanward.daemon.model.geometry import stretch_of
from scanward.daemon.model.page import Block, Cell, Line, Page, Run
from scanward.daemon.ocr.layout.hyphens import join_hyphenated
from scanward.daemon.ocr.layout.order import plain_blocks
from scanward.daemon.ocr.model.grids import Grids

_WordId = tuple[int, int]


def compose(page: Page, merged: dict[int, Line], proposed: list[Block]) -> list[Block]:
    """The page's blocks over its `merged` lines. The model's plain text improves the words and nothing else."""
    evidence = page.evidence
    lines = [merged.get(index, line) for index, line in enumerate(evidence.lines)]
    blocks = []
    for block in page.reading.blocks or plain_blocks(evidence):
        rows = [[[_repointed(run, page.lines, lines) for run in cell] for cell in row] for row in block.rows]
        blocks.append(replace(block, rows=rows))
    grids = Grids(replace(evidence, lines=lines))
    adopted: set[_WordId] = set()
    for block in (block for block in proposed if block.kind != "paragraph" and any(block.cells)):
        if block.kind == "table":
            own = _words_of(block)
            others = [run for each in blocks for cell in each.cells for run in _without(cell, own)]
            block = grids.fitted(block, others) or Block("table", [])
        words = _words_of(block)
        rivals = [each for each in blocks if each.kind != "paragraph" and words & _words_of(each)]
        if words and not words & adopted and _may_replace(block, rivals, grids):
            blocks = _with(blocks, block, words)
            adopted |= words
    return join_hyphenated(blocks, lines)


def _may_replace(block: Block, rivals: list[Block], grids: Grids) -> bool:
    tables = [rival for rival in rivals if rival.kind == "table"]
    if block.kind == "table":
        return all(grids.is_better(block, table) for table in tables)
    return not tables


def _repointed(run: Run, before: list[Line], after: list[Line]) -> Run:
    """The same stretch of a line, among the words that it has now."""
    old, new = before[run.line], after[run.line]

    def cut(index: int) -> int:
        if index >= len(old.words):
            return len(new.words)
        if index == 0 or len(old.words) == len(new.words):
            return index
        left, right = (stretch_of(old.quad, word.box) for word in old.words[index - 1 : index + 1])
        return sum(sum(stretch_of(new.quad, word.box)) < left[1] + right[0] for word in new.words)

    return replace(run, start=cut(run.start) if run.start else 0, end=cut(run.end))


def _words_of(block: Block) -> set[_WordId]:
    return {(run.line, index) for cell in block.cells for run in cell for index in range(run.start, run.end)}


def _pieces(run: Run, words: set[_WordId]) -> list[tuple[bool, Run]]:
    """A run in pieces, each with whether it is among `words`."""
    pieces = []
    for is_among, group in groupby(range(run.start, run.end), lambda index: (run.line, index) in words):
        indexes = list(group)
        join = run.join if indexes[0] == run.start else "space"
        pieces.append((is_among, Run(run.line, indexes[0], indexes[-1] + 1, join)))
    return pieces or [(False, run)]


def _without(cell: Cell, words: set[_WordId]) -> Cell:
    return [piece for run in cell for is_among, piece in _pieces(run, words) if not is_among]


def _with(blocks: list[Block], new: Block, words: set[_WordId]) -> list[Block]:
    """The blocks with `new` where its first word was. The block that held it is parted there."""
    result: list[Block] = []
    is_placed = False
    for block in blocks:
        if not words & _words_of(block):
            result.append(block)
            continue
        pieces = [piece for cell in block.cells for run in cell for piece in _pieces(run, words)]
        first = 0 if is_placed else next(at for at, (is_among, _) in enumerate(pieces) if is_among)
        kind = "paragraph" if block.kind in ("table", "item") else block.kind
        before = [run for is_among, run in pieces[:first] if not is_among]
        after = [run for is_among, run in pieces[first:] if not is_among]
        parts = [Block(kind, [[before]], block.level), *([] if is_placed else [_in_page_order(new)])]
        result += [part for part in (*parts, Block(kind, [[after]], block.level)) if any(part.cells)]
        is_placed = True
    return result


def _in_page_order(block: Block) -> Block:
    """The model may say what a block is, but not move words against the order of the page."""
    return replace(
        block, rows=[[sorted(cell, key=lambda run: (run.line, run.start)) for cell in row] for row in block.rows]
    )
