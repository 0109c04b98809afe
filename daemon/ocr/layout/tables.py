"""Finding a page's tables: those that the network sees, and rows of aligned cells that it misses."""

from dataclasses import dataclass

from scanward.daemon.basics.text import POSTCODE
from scanward.daemon.model.geometry import centre, contains, grown, height_of, union, width_of
from scanward.daemon.model.page import Box
from scanward.daemon.ocr.layout.cells import Piece, overlaps, text_rows
from scanward.daemon.ocr.layout.grid import Grid, grid_of
from scanward.daemon.ocr.layout.level_page import LevelPage, Phrase
from scanward.daemon.ocr.layout.network import Region
from scanward.daemon.ocr.layout.order import Item, is_running_text
from scanward.daemon.ocr.layout.products import by_its_products

_LEAST_ALIGNED_ROWS = 3
# In line heights: white this high ends a table that has no frame.
_GAP_AFTER_A_TABLE = 2.0
_TALLEST_ROW = 5.0
# In line heights. Text this large lies across a table, as a watermark does.
_HUGE = 4
# A column is one of numbers if this share of its cells are.
_MOSTLY = 0.6


@dataclass(frozen=True)
class Table:
    """A grid and the box of its text."""

    grid: Grid
    box: Box

    @property
    def phrases(self) -> list[Phrase]:
        cells = (cell for row in self.grid.rows for cell in row.values())
        return [phrase for cell in cells for piece in cell.pieces for phrase in piece.phrases]


def find_tables(page: LevelPage, regions: list[Region]) -> tuple[list[Table], list[Phrase]]:
    """The tables, and the text that is in none."""
    watermarks = [
        line for line in page.lines if min(width_of(line.box), height_of(line.box)) > _HUGE * page.line_height
    ]
    tables, rest = [], [line for line in page.lines if line not in watermarks]
    for region in [region for region in regions if region.kind == "table"] + _ruled_grids(page):
        inside, outside = parted(rest, grown(region.box, 2, 1))
        if table := _table(page, text_rows(page, inside)):
            tables.append(table)
            rest = outside
    pictures = [region.box for region in regions if region.kind in ("picture", "formula")]
    free = [
        phrase for phrase in rest if phrase.texts and not any(contains(box, centre(phrase.box)) for box in pictures)
    ]
    for rows in _aligned_runs(page, text_rows(page, free)):
        table = _table(page, rows)
        if table and _has_numbers(table.grid) and not _has_prose(table.grid):
            tables.append(table)
            rest = _without(rest, table.phrases)
    return tables, rest + watermarks


def _ruled_grids(page: LevelPage) -> list[Region]:
    """Stacks of equally long rules that another crosses."""
    stacks: list[list[Box]] = []
    for rule in sorted(page.across, key=lambda rule: rule[1]):
        if stack := next((each for each in stacks if _is_next_rule(page, each[-1], rule)), None):
            stack.append(rule)
        else:
            stacks.append([rule])
    boxes = [union(stack) for stack in stacks if len(stack) > _LEAST_ALIGNED_ROWS]
    inner = [(box, grown(box, -page.line_height, 0)) for box in boxes]
    return [Region("table", box) for box, within in inner if any(contains(within, centre(rule)) for rule in page.down)]


def _is_next_rule(page: LevelPage, above: Box, below: Box) -> bool:
    is_as_long = max(abs(above[0] - below[0]), abs(above[2] - below[2])) < page.line_height
    return is_as_long and below[1] - above[1] < _TALLEST_ROW * page.line_height


def parted(phrases: list[Phrase], box: Box) -> tuple[list[Phrase], list[Phrase]]:
    """The words within a box, and the others."""
    inside: list[Phrase] = []
    outside: list[Phrase] = []
    for phrase in phrases:
        is_in = [contains(box, centre(word)) for word in phrase.boxes]
        for is_inside, part in _cut_by(phrase, is_in):
            (inside if is_inside else outside).append(part)
    return inside, outside


def _cut_by(phrase: Phrase, flags: list[bool]) -> list[tuple[bool, Phrase]]:
    """A phrase cut wherever its words' flags change, and each part's flag."""
    cuts = [at for at in range(1, len(flags)) if flags[at] != flags[at - 1]]
    return [(flags[part.start - phrase.start], part) for part in phrase.cut(cuts)]


def _without(phrases: list[Phrase], taken: list[Phrase]) -> list[Phrase]:
    words = {(phrase.line, phrase.start + at) for phrase in taken for at in range(len(phrase.boxes))}
    kept = []
    for phrase in phrases:
        is_taken = [(phrase.line, phrase.start + at) in words for at in range(len(phrase.boxes))]
        kept += [part for is_gone, part in _cut_by(phrase, is_taken) if not is_gone]
    return kept


def _table(page: LevelPage, rows: list[list[Piece]]) -> Table | None:
    """None for what only looks like a table: columns of prose, or two addresses side by side."""
    if len(rows) < 2:
        return None
    grid, box = grid_of(page, rows), union(piece.box for row in rows for piece in row)
    is_form = len(grid.rows) > 2 and sum(contains(box, centre(rule)) for rule in page.down) > 1
    if sum(len(row) > 1 for row in grid.rows) < (1 if is_form else 2):
        return None
    addresses = [sum(bool(POSTCODE.search(piece.text)) for piece in _column(grid, at)) for at in range(grid.width)]
    is_ruled = any(contains(box, centre(rule)) for rule in page.across + page.down)
    if not is_ruled and addresses.count(1) > 1:
        return None
    if not is_ruled and not _has_numbers(grid) and (grid.width == 2 or _has_prose(grid)):
        return None
    return Table(by_its_products(grid), box)


def _column(grid: Grid, at: int) -> list[Piece]:
    return [piece for row in grid.rows if at in row for piece in row[at].pieces]


def _has_numbers(grid: Grid) -> bool:
    columns = ([row[at] for row in grid.rows if at in row] for at in range(1, grid.width))
    return any(len(cells) > 1 and sum(cell.is_number for cell in cells) >= _MOSTLY * len(cells) for cells in columns)


def _has_prose(grid: Grid) -> bool:
    columns = ([Item(0, piece.box, piece.text) for piece in _column(grid, at)] for at in range(grid.width))
    return any(items and is_running_text(items) for items in columns)


def _aligned_runs(page: LevelPage, rows: list[list[Piece]]) -> list[list[list[Piece]]]:
    """Runs of rows whose pieces stand one under the other. A cell's second line may lie between two of them."""
    runs: list[list[list[Piece]]] = [[]]
    for row in rows:
        run = runs[-1]
        if run and _continues(page, run, row):
            run.append(row)
        else:
            runs.append([row] if len(row) > 1 else [])
    for run in runs:
        while run and len(run[-1]) == 1:
            run.pop()
    return [run for run in runs if sum(len(row) > 1 for row in run) >= _LEAST_ALIGNED_ROWS]


def _continues(page: LevelPage, run: list[list[Piece]], row: list[Piece]) -> bool:
    last = union(piece.box for piece in run[-1])
    if min(piece.box[1] for piece in row) - last[3] > _GAP_AFTER_A_TABLE * max(page.line_height, height_of(last)):
        return False
    fullest = max(run[-_LEAST_ALIGNED_ROWS - 1 :], key=len)
    if len(fullest) == 1 or (len(row) == 1 and all(len(each) == 1 for each in run[-2:])):
        return False
    under = [sum(overlaps(piece.box, other.box) for other in fullest) for piece in row]
    over = [sum(overlaps(piece.box, other.box) for piece in row) for other in fullest]
    is_under_a_heading = len(run) == 1 and max(under) == 1
    return (max(under + over) == 1 or is_under_a_heading) and sum(under) >= min(len(row), 2)
