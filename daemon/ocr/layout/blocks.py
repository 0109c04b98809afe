"""The layout step: a page's words as tables, headings, lists, figures and paragraphs, in reading order.

Blocks only point at words, so layout can neither lose nor invent one.
"""

from dataclasses import replace
from itertools import groupby

from scanward.daemon.model.geometry import centre, contains, grown, height_of
from scanward.daemon.model.page import Block, BlockKind, Cell, Page, Reading, Span
from scanward.daemon.ocr.layout.hyphens import join_hyphenated
from scanward.daemon.ocr.layout.level_page import LevelPage, Phrase
from scanward.daemon.ocr.layout.network import Region, regions_of
from scanward.daemon.ocr.layout.order import Item, Row, paragraphs_of
from scanward.daemon.ocr.layout.plain import BULLET, may_have_a_table, plain_regions
from scanward.daemon.ocr.layout.tables import Table, find_tables
from scanward.daemon.ocr.quick.ink import Pixels

_KINDS: dict[str, BlockKind] = {
    "title": "heading",
    "section-header": "heading",
    "list-item": "item",
    "picture": "figure",
    "formula": "formula",
    "page-header": "page_header",
    "page-footer": "page_footer",
}
# In points. Text this far outside one of the network's regions is still in it.
_REGION_SLACK = 2
_MAX_HEADING_WORDS = 16
# A heading this much larger than the usual line is of the first level.
_TITLE_SIZE = 1.4


def lay_out(page: Page, pixels: Pixels) -> Page:
    """A page that has its evidence, with its blocks. Its lines are put in their order, as a PDF's text should be."""
    level = LevelPage(page.evidence, pixels)
    blocks = blocks_of(level, regions_of(level) if may_have_a_table(level) else plain_regions(level))
    in_blocks = [run.line for block in blocks for cell in block.cells for run in cell]
    order = dict.fromkeys([*in_blocks, *range(len(page.evidence.lines))])
    new_index = {old: new for new, old in enumerate(order)}
    lines = [page.evidence.lines[old] for old in order]
    for block in blocks:
        block.rows = [[[replace(run, line=new_index[run.line]) for run in cell] for cell in row] for row in block.rows]
    return replace(page, evidence=replace(page.evidence, lines=lines), reading=Reading(join_hyphenated(blocks, lines)))


def blocks_of(page: LevelPage, regions: list[Region]) -> list[Block]:
    """Geometry gives the order and the paragraphs. The network's regions say which of them are something else."""
    tables, phrases = find_tables(page, regions)
    items = [Item(at, phrase.box, phrase.text) for at, phrase in enumerate(phrases)]
    # Tables have the indexes below zero.
    # A table takes part in the order as one flat line, so that what stands beside it is not drawn into one row.
    items += [Item(-1 - at, (*table.box[:3], table.box[1] + page.line_height), "") for at, table in enumerate(tables)]
    blocks = []
    for paragraph in paragraphs_of(items):
        rows = [Row([at for at in row.lines if at >= 0], row.flows) for row in paragraph]
        start = 0
        for end, row in enumerate(paragraph):
            for at in (at for at in row.lines if at < 0):
                blocks += _text_blocks(page, regions, phrases, rows[start:end])
                blocks.append(_table_block(tables[-1 - at]))
                start = end
        blocks += _text_blocks(page, regions, phrases, rows[start:])
    return blocks


def _text_blocks(page: LevelPage, regions: list[Region], phrases: list[Phrase], rows: list[Row]) -> list[Block]:
    special = [region for region in regions if region.kind in _KINDS]

    def special_region(row: Row) -> Region | None:
        for region in special:
            outline = grown(region.box, _REGION_SLACK, _REGION_SLACK)
            if all(contains(outline, centre(phrases[at].box)) for at in row.lines):
                return region
        return None

    blocks = []
    for region, group in groupby((row for row in rows if row.lines), special_region):
        runs: Cell = []
        own: list[Phrase] = []
        flows = False
        for row in group:
            for position, at in enumerate(row.lines):
                runs.append(replace(phrases[at].run, join="space" if position or flows else "row"))
                own.append(phrases[at])
            flows = row.flows
        blocks.append(_text_block(page, _KINDS[region.kind] if region else "paragraph", own, runs))
    return blocks


def _text_block(page: LevelPage, kind: BlockKind, phrases: list[Phrase], runs: Cell) -> Block:
    """Markdown gives an item a bullet, so only text that has one on the page is an item."""
    words = [text for phrase in phrases for text in phrase.texts]
    if kind == "item" and not (words and BULLET.fullmatch(words[0])):
        kind = "paragraph"
    if kind == "heading" and len(words) > _MAX_HEADING_WORDS:
        kind = "paragraph"
    is_large = height_of(phrases[0].box) > _TITLE_SIZE * page.line_height
    heading_level = 1 if is_large else 2
    return Block(kind, [[runs]], heading_level if kind == "heading" else 0)


def _table_block(table: Table) -> Block:
    block = Block("table", [])
    for number, row in enumerate(table.grid.rows):
        block.rows.append([[] for _ in range(table.grid.width)])
        for column, cell in row.items():
            block.rows[-1][column] = [phrase.run for piece in cell.pieces for phrase in piece.phrases]
            if cell.rows > 1 or cell.last > cell.first:
                block.spans.append(Span(number, column, cell.rows, cell.last - cell.first + 1))
    return block
