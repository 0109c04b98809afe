"""One page out of its readings, with every line that they left out restored in place."""

from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from scanward.daemon.geometry import Level, centre, overlap_x, overlap_y, same_row, stretch_of, union
from scanward.daemon.reading import layout
from scanward.daemon.reading.render import Rendered, render
from scanward.daemon.records import Box, Fragment, Line, Page, Passage, Reading, Token
from scanward.daemon.text import glue_between

Cell = list[Fragment]


@dataclass(frozen=True)
class _Place:
    """Where geometry alone puts a line."""

    paragraph: int
    left_neighbour: int | None
    starts_row: bool


def compose(page: Page, readings: list[Reading]) -> Rendered:
    """`page.lines` are in reading order. Each reading has lines of its own; the first sets the order."""
    return render(_Composer(page, readings).passages)


def merged_lines(page: Page, readings: list[Reading]) -> list[Line]:
    merged = {index: line for reading in readings for index, line in reading.lines.items()}
    return [merged.get(index, line) for index, line in enumerate(page.lines)]


class _Composer:
    def __init__(self, page: Page, readings: list[Reading]) -> None:
        self._lines = page.lines
        self._level = Level(page, page.lines)
        self._places = _places(page)
        self.passages: list[Passage] = []
        read = {index for reading in readings for index in reading.lines}
        self._loose = [_fragment(index, line) for index, line in enumerate(page.lines) if index not in read]
        for reading in deepcopy(readings):
            if not reading.has_structure:
                self._loose += [fragment for each in reading.passages for cell in _cells(each) for fragment in cell]
            elif reading.passages:
                at = self._position_after(min(reading.lines))
                self.passages[at:at] = reading.passages
        for passage in self.passages:
            self._check(passage)
        self._loosen_parted_rows()
        self._restored: dict[int, Passage] = {}
        self._homes = self._find_homes()
        for fragment in sorted(self._loose, key=lambda fragment: (fragment.line, self._box(fragment)[0])):
            if fragment.tokens:
                self._restore(fragment)

    def _box(self, fragment: Fragment) -> Box:
        line = self._lines[fragment.line]
        if not fragment.tokens:
            return self._level.line(line)
        return self._level.part(line, *stretch_of(line.quad, union(token.box for token in fragment.tokens)))

    def _find_homes(self) -> dict[int, tuple[Passage, Cell]]:
        return {fragment.line: (each, cell) for each in self.passages for cell in _cells(each) for fragment in cell}

    def _position_after(self, line: int) -> int:
        homes = self._find_homes()
        earlier = max((index for index in homes if index < line), default=None)
        return 0 if earlier is None else _index(self.passages, homes[earlier][0]) + 1

    def _check(self, passage: Passage) -> None:
        """The model may order blocks, but not move words against the geometry of the page."""
        if passage.kind == "table":
            self._loose += self._misplaced(passage)
        for cell in _cells(passage):
            for at in range(1, len(cell)):
                while at and self._precedes(cell[at], cell[at - 1]):
                    cell[at - 1], cell[at] = cell[at], cell[at - 1]
                    at -= 1

    def _precedes(self, a: Fragment, b: Fragment) -> bool:
        first, second = self._box(a), self._box(b)
        if a.line >= b.line:
            return False
        return same_row(first, second) or overlap_x(first, second) > 0

    def _misplaced(self, table: Passage) -> list[Fragment]:
        """Take out what lies outside its row or in another column; take out everything if that is much."""
        rows, columns = self._bands(table)
        strays, total = [], 0
        for row, band in zip(table.rows, rows, strict=True):
            for column, cell in enumerate(row):
                total += len(cell)
                if not cell or band is None:
                    continue
                box = union(map(self._box, cell))
                overlaps = [overlap_x(box, each) if each else 0 for each in columns]
                if overlap_y(box, band) < 0.3 * (band[3] - band[1]) or overlaps[column] <= 0 < max(overlaps):
                    strays += cell
                    cell.clear()
        if len(strays) > 0.3 * total:
            strays += [fragment for cell in _cells(table) for fragment in cell]
            table.rows = []
        table.rows = [row for _, row in sorted(self._by_height(table), key=lambda pair: pair[0])]
        return strays

    def _by_height(self, table: Passage) -> list[tuple[float, list[Cell]]]:
        return [(centre(band)[1], row) for band, row in zip(self._bands(table)[0], table.rows, strict=True) if band]

    def _bands(self, table: Passage) -> tuple[list[Box | None], list[Box | None]]:
        """The typical cell of each row, and of each column."""

        def typical(cells: list[Cell], axis: int) -> Box | None:
            boxes = [union(map(self._box, cell)) for cell in cells if cell]
            if not boxes:
                return None
            middle = median(centre(box)[axis] for box in boxes)
            return min(boxes, key=lambda box: abs(centre(box)[axis] - middle))

        columns = [list(column) for column in zip(*table.rows, strict=True)]
        return [typical(row, 1) for row in table.rows], [typical(column, 0) for column in columns]

    def _loosen_parted_rows(self) -> None:
        """A price that the model made a block of its own goes back beside its item."""
        homes = self._find_homes()
        for passage in self.passages:
            cell = passage.rows[0][0] if passage.kind == "paragraph" else []
            if len(cell) == 1 and (neighbour := self._places[cell[0].line].left_neighbour) is not None:
                home, beside = homes.get(neighbour, (None, []))
                if home is None or (home.kind in ("paragraph", "item") and len(beside) <= 1):
                    self._loose.append(cell.pop())

    def _restore(self, fragment: Fragment) -> None:
        index, place = fragment.line, self._places[fragment.line]
        fragment.starts_row = place.starts_row
        earlier = next((self._homes[at] for at in range(index, -1, -1) if at in self._homes), None)
        later = next((self._homes[at] for at in range(index + 1, len(self._lines)) if at in self._homes), None)
        for home in filter(None, (earlier, later)):
            if home[0].kind == "table" and (cell := self._cell_for(home[0], fragment)) is not None:
                return self._insert(fragment, home[0], cell)
        if earlier and earlier[0].kind not in ("table", "formula"):
            is_beside = place.left_neighbour is not None and self._homes.get(place.left_neighbour) is earlier
            if is_beside or (later and later[1] is earlier[1]) or self._restored.get(place.paragraph) is earlier[0]:
                return self._insert(fragment, *earlier)
        if (
            later
            and later[0].kind == "paragraph"
            and later[1]
            and self._places[later[1][0].line].left_neighbour == index
        ):
            later[1][0].starts_row = False
            return self._insert(fragment, *later)
        passage = self._restored[place.paragraph] = Passage("paragraph", [[[]]])
        self.passages.insert(_index(self.passages, earlier[0]) + 1 if earlier else 0, passage)
        return self._insert(fragment, passage, passage.rows[0][0])

    def _insert(self, fragment: Fragment, passage: Passage, cell: Cell) -> None:
        at = max((at + 1 for at, other in enumerate(cell) if other.line <= fragment.line), default=0)
        cell.insert(at, fragment)
        self._homes[fragment.line] = passage, cell

    def _cell_for(self, table: Passage, fragment: Fragment) -> Cell | None:
        """The cell that a fragment lies in, in a new row if the model left one out."""
        box = self._box(fragment)
        rows, columns = self._bands(table)
        bands = [band for band in rows if band]
        if not bands or not bands[0][1] < centre(box)[1] < bands[-1][3]:
            return None
        column = max(range(len(columns)), key=lambda at: overlap_x(box, each) if (each := columns[at]) else -1e9)
        for row, band in zip(table.rows, rows, strict=True):
            if band and same_row(box, band):
                return row[column]
        at = sum(band is None or centre(band)[1] < centre(box)[1] for band in rows)
        table.rows.insert(at, [[] for _ in columns])
        return table.rows[at][column]


def _places(page: Page) -> dict[int, _Place]:
    places = {}
    for number, rows in enumerate(layout.paragraphs(page, page.lines)):
        for at, row in enumerate(rows):
            for neighbour, index in zip([None, *row.lines], row.lines, strict=False):
                places[index] = _Place(number, neighbour, neighbour is None and not (at and rows[at - 1].flows))
    return places


def _fragment(index: int, line: Line) -> Fragment:
    tokens = [Token(word.text, word.box) for word in line.words]
    glued = [replace(token, glue=glue_between(before.text, token.text)) for before, token in pairwise(tokens)]
    return Fragment(index, tokens[:1] + glued)


def _cells(passage: Passage) -> list[Cell]:
    return [cell for row in passage.rows for cell in row]


def _index(passages: list[Passage], wanted: Passage) -> int:
    return next(at for at, passage in enumerate(passages) if passage is wanted)
