"""An RTF file's parts. striprtf gives its characters, and knows nothing of what is hidden or where it stands."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path

from striprtf.striprtf import rtf_to_text

from scanward.daemon.basics.text import TICKED, UNTICKED
from scanward.daemon.model.page import BlockKind
from scanward.daemon.sources.structured.formats.office import Office, says_only_the_page
from scanward.daemon.sources.structured.parts import BULLET, Cell, Paragraph, Part, Picture, Row, Table, struck

# What stands within a pair of braces: control words, text and other groups.
Group = list["str | Group"]

_TOKEN = re.compile(r"\\[a-zA-Z]+-?\d* ?|\\'[0-9a-fA-F]{2}|\\.|[{}]|[^\\{}]+", re.DOTALL)
_CONTROL = re.compile(r"\\([a-zA-Z]+)(-?\d+)? ?")
_HIDING = ("v", "deleted")
_RECORDS = ("revised", "revisions", "revauth", "revdttm", "revauthdel", "revdttmdel", "chatn")
_COMMENTS = ("annotation", "atnid", "atnauthor", "atrfstart", "atrfend")
_CHARACTERS = ("u", "par", "tab", "line", "bullet", "emdash", "endash", "lquote", "rquote", "ldblquote", "rdblquote")
_PAGE_NUMBER = re.compile(r"\b(?:PAGE|NUMPAGES)\b")
# A tick box with this result has never been clicked.
_AS_BY_DEFAULT = 25
# These marks pass through striprtf. They are no characters, so no text has them.
_LINE = "\ufdd0"
_CELL = "\ufdd1"
_ROW = "\ufdd2"
_PICTURE = "\ufdd3"
_PAGE = "\ufdd4"
_HEADER = "\ufdd5"
_FOOTER = "\ufdd6"
_END = "\ufdd7"
_STRIKE = "\ufdd8"
_NO_STRIKE = "\ufdd9"
_EDGE = "\ufdda"
_STRUCK = re.compile(f"{_STRIKE}([^{_NO_STRIKE}]*){_NO_STRIKE}?")
_MARK = re.compile("[\ufdd0-\ufddf]")
# A cell's right edge, which the marker writes before the cell's end.
_RIGHT_EDGE = re.compile(f"{_EDGE}(-?\\d+){_EDGE}")
_EDGES: dict[str, BlockKind] = {_HEADER: "page_header", _FOOTER: "page_footer"}
_AT_AN_EDGE = re.compile(f"([{_HEADER}{_FOOTER}])([^{_END}]*){_END}")


def read_rich_text(path: Path) -> Office:
    """Read an .rtf."""
    written = path.read_bytes().decode("latin-1")
    seen = _cleaned(_parsed(written), set())
    if "\\titlepg" not in written:  # only this turns the first page's own header and footer on
        seen = _without(seen, ("headerf", "footerf"))
    return Office(_parts_of(seen), lambda: _written(seen)[1:-1].encode("latin-1"))


def parts_of_rich_text(content: bytes) -> list[Part]:
    """Read the body of a mail of Outlook's."""
    return _parts_of(_cleaned(_parsed(content.decode("latin-1")), set()))


def _parsed(text: str) -> Group:
    open_groups: list[Group] = [[]]
    position = 0
    while token := _TOKEN.match(text, position):
        position = token.end()
        name, number = _control(token[0])
        if token[0] == "{":
            inner: Group = []
            open_groups[-1].append(inner)
            open_groups.append(inner)
        elif token[0] == "}":
            if len(open_groups) > 1:  # a brace too many closes nothing
                open_groups.pop()
        elif name == "bin":  # a picture's bytes, which may look like anything
            length = max(number or 0, 0)
            open_groups[-1].append(text[position : position + length].encode("latin-1").hex())
            position += length
        else:
            open_groups[-1].append(f"{token[0].rstrip()} " if name else token[0])
    return open_groups[0]


def _written(group: Group) -> str:
    return "{" + "".join(each if isinstance(each, str) else _written(each) for each in group) + "}"


def _control(token: "str | Group") -> tuple[str, int | None]:
    """Give a control word's name and number. Anything else has no name."""
    match = _CONTROL.fullmatch(token) if isinstance(token, str) else None
    if match is None:
        return "", None
    return match[1], int(match[2]) if match[2] else None


def _name_of(group: Group) -> str:
    """Give the control word that says what a group is."""
    return next((name for name, _ in map(_control, group[:3]) if name), "")


def _within(group: Group, name: str) -> Iterator[Group]:
    """Give the outermost groups of a name within a group."""
    for each in group:
        if not isinstance(each, list):
            continue
        if _name_of(each) == name:
            yield each
        else:
            yield from _within(each, name)


def _without(group: Group, names: tuple[str, ...]) -> Group:
    """Give a group without the groups of some names within it."""
    kept: Group = []
    for each in group:
        if isinstance(each, str):
            kept.append(each)
        elif _name_of(each) not in names:
            kept.append(_without(each, names))
    return kept


def _cleaned(group: Group, hidden_by: set[str]) -> Group:
    """Give a group without what is deleted, hidden or a comment, and with each field as it was saved.

    `hidden_by` has those of the control words in `_HIDING` that are switched on where the group starts.
    """
    kept: Group = []
    for token in group:
        name, number = _control(token)
        if isinstance(token, list):
            kind = _name_of(token)
            is_a_hidden_picture = bool(hidden_by) and kind in ("pict", "shppict", "shp")
            if kind in _COMMENTS or is_a_hidden_picture:
                continue
            inner = _frozen(token) if kind == "field" else token
            kept.append(_cleaned(inner, hidden_by))
        elif name in _HIDING:
            hidden_by = hidden_by - {name} if number == 0 else hidden_by | {name}
        elif name == "plain":
            hidden_by = set()
            kept.append(token)
        elif name not in _RECORDS:
            is_text = name in ("", *_CHARACTERS) and token != "\\*"
            if not (hidden_by and is_text):
                kept.append(token)
    return kept


def _frozen(field: Group) -> Group:
    """Give what a field shows. A page's number stays a field."""
    code = "".join(map(_written, _within(field, "fldinst")))
    if _PAGE_NUMBER.search(code):
        return field
    chosen = dict(re.findall(r"\\ff(res|defres)(\d+)", code))
    choice = int(chosen.get("res", _AS_BY_DEFAULT))
    if choice == _AS_BY_DEFAULT:
        choice = int(chosen.get("defres", 0))
    if "FORMCHECKBOX" in code:
        return ["\\uc0 ", f"\\u{ord(TICKED if choice else UNTICKED)} "]
    shown = list(_within(field, "ffl"))[choice : choice + 1] or list(_within(field, "fldrslt"))
    return [token for token in (shown[0] if shown else []) if token not in ("\\*", "\\ffl ", "\\fldrslt ")]


def _parts_of(seen: Group) -> list[Part]:
    marker = _Marker()
    whole = marker.marked(seen)[1:-1].rstrip().removesuffix("}")
    notes = "".join(f"\\par {note}" for note in marker.notes)
    marked = f"{whole}{notes}}}".encode("latin-1").decode("cp1252", "replace")
    text = rtf_to_text(marked, errors="replace")
    # A character beyond two bytes is written as two.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _STRUCK.sub(lambda run: _struck_but_for_marks(run[1]), text).replace(_NO_STRIKE, "")
    edges: dict[str, list[Part]] = {_HEADER: [], _FOOTER: []}
    pictures = iter(marker.pictures)
    for mark, own in dict.fromkeys(_AT_AN_EDGE.findall(text)):
        for row in re.split(f"[\n{_ROW}]", own):
            if _PAGE not in row or not says_only_the_page(_unmarked(row)):
                edges[mark].append(Paragraph(_unmarked(row.replace(_CELL, "\t")), _EDGES[mark]))
    body = _body(_AT_AN_EDGE.sub(lambda edge: _PICTURE * edge[2].count(_PICTURE), text), pictures)
    return edges[_HEADER] + body + edges[_FOOTER]


def _struck_but_for_marks(text: str) -> str:
    pieces = re.split(f"({_EDGE}-?\\d+{_EDGE}|{_MARK.pattern})", text.replace(_STRIKE, ""))
    return "".join(piece if _MARK.match(piece) else struck(piece) for piece in pieces)


def _body(text: str, pictures: Iterator[Picture]) -> list[Part]:
    parts: list[Part] = []
    for line in text.split("\n"):
        parts += [next(pictures) for _ in range(line.count(_PICTURE))]
        *rows, rest = line.split(_ROW)
        if rows:
            parts.append(_table(rows))
        words = _unmarked(rest.replace(_CELL, "\t"))
        parts.append(Paragraph(words, "item" if words.startswith(BULLET) else "paragraph"))
    return parts


def _table(rows: list[str]) -> Table:
    """Place each cell by its right edge, since a merged cell is only a wider one."""
    edges = sorted({int(edge) for edge in _RIGHT_EDGE.findall("".join(rows))})
    placed: list[Row] = []
    for row in rows:
        placed.append({})
        column = 0
        for cell in row.split(_CELL):
            edge = _RIGHT_EDGE.search(cell)
            span = max(bisect_right(edges, int(edge[1])) - column, 1) if edge else 1
            placed[-1][column] = Cell(_unmarked(cell), span)
            column += span
    return Table(placed)


def _unmarked(text: str) -> str:
    return _MARK.sub("", _RIGHT_EDGE.sub("", text).replace(_LINE, "\n"))


class _Marker:
    """Writes RTF in which marks stand for what striprtf would drop. It gathers the `pictures` and `notes`."""

    def __init__(self) -> None:
        self.pictures: list[Picture] = []
        self.notes: list[str] = []
        self._is_in_a_table = self._is_struck = False
        # The right edges of the cells of a row, and how many of those cells have ended.
        self._edges: list[int] = []
        self._cells = 0

    def marked(self, group: Group) -> str:
        name = _name_of(group)
        if name in ("pict", "shppict"):
            return self._picture(group if name == "pict" else next(_within(group, "pict"), []))
        if name == "nonshppict":
            return ""
        if name == "field":
            return _mark(_PAGE) + "".join(self._inside(each, "fldrslt") for each in _within(group, "fldrslt"))
        if name == "footnote":
            was_in_a_table = self._is_in_a_table
            self.notes.append(self._inside(group, name))
            self._is_in_a_table = was_in_a_table
            return ""
        if name == "object":
            return "".join(self._inside(each, "result") for each in _within(group, "result"))
        if name == "shp":
            boxes = [f"{self._inside(box, 'shptxt')}\\par " for box in _within(group, "shptxt")]
            return "".join(boxes) or "".join(map(self._picture, list(_within(group, "pict"))[:1]))
        if name in ("listtext", "pntext"):
            label = self._inside(group, name)
            return label if re.search(r"\w", rtf_to_text(label, errors="ignore"), re.ASCII) else "\\bullet  "
        if re.fullmatch("(?:header|footer)[flr]?", name):
            return _mark(_HEADER if name.startswith("header") else _FOOTER) + self._inside(group, name) + _mark(_END)
        return self._inside(group, "")

    def _inside(self, group: Group, name: str) -> str:
        """Write a group, without the control word that names it."""
        left_out = ("\\*", f"\\{name} ") if name else ()
        was_struck = self._is_struck
        written = [
            self._token(each) if isinstance(each, str) else self.marked(each) for each in group if each not in left_out
        ]
        return "{" + "".join(written) + self._set_struck(was_struck) + "}"

    def _set_struck(self, is_struck: bool) -> str:
        was_struck, self._is_struck = self._is_struck, is_struck
        return "" if is_struck == was_struck else _mark(_STRIKE if is_struck else _NO_STRIKE)

    def _token(self, token: str) -> str:
        name, number = _control(token)
        if name in ("strike", "striked", "plain"):
            return token + self._set_struck(name != "plain" and number != 0)
        if name in ("intbl", "pard", "row"):
            self._is_in_a_table = name == "intbl"
        if name in ("line", "nestcell") or (name == "par" and self._is_in_a_table):
            return _mark(_LINE)
        return self._of_a_table(name, number) or token

    def _of_a_table(self, name: str, number: int | None) -> str:
        """Follow a table's control words, and give the marks for the end of a cell or a row."""
        if name == "trowd":
            self._edges = []
        elif name == "cellx":
            self._edges.append(number or 0)
        elif name == "row":
            self._cells = 0
            return _mark(_ROW)
        elif name == "cell":
            edge = self._edges[self._cells : self._cells + 1]
            self._cells += 1
            return "".join(f"{_mark(_EDGE)}{each}{_mark(_EDGE)}" for each in edge) + _mark(_CELL)
        return ""

    def _picture(self, picture: Group) -> str:
        digits = "".join(each for each in picture if isinstance(each, str) and not each.startswith("\\"))
        self.pictures.append(Picture(bytes.fromhex("".join(re.findall("[0-9a-fA-F]{2}", "".join(digits.split()))))))
        return _mark(_PICTURE)


def _mark(mark: str) -> str:
    return f"{{\\uc0 \\u{ord(mark)} }}"
