"""A page's JSON of format 1 or 2, as its record of format 3. Like a migration, this uses none of the daemon's code.

Both formats hold the page's text as it was before each correction. The oldest text becomes the reading, word for word,
and the difference between one text and the next becomes an edit.
"""

import html
import re
from itertools import count, pairwise
from typing import Any

from rapidfuzz.distance import Levenshtein

Json = dict[str, Any]

_CJK = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_PIECE = re.compile(
    rf"^[ \t]*\|[ \t:|]*-{{3}}[- \t:|]*$|^[ \t]*(?:(?:#{{1,6}}|[-+*>]) +)+|\$\$"
    rf"|(?P<word>[{_CJK}]|(?:\\\||(?!\$\$)[^\s|{_CJK}])+)",
    re.MULTILINE,
)
_NOWHERE = [0.0, 0.0, 0.0, 0.0]
_TURNS = (0, 90, 180, 270)


def page_record(page: Json, original: str) -> Json:
    """A page of format 1 is of its document's `original`."""
    states = _states(page)
    record = _layers_of_format_2(page) if "layers" in page else _layers_of_format_1(page, states[0])
    record |= {"number": page["number"], "source": {"original": original} | page["source"]}
    reading = record.setdefault("reading", {})
    has_text_alone = reading.pop("markdown", None) is not None
    reading.pop("doubts", None)
    if has_text_alone or len(states) > 1:
        kinds = {run["line"]: block["kind"] for block in reading.get("blocks", []) for run in _runs_of(block)}
        reading["tokens"] = [token | {"kind": kinds.get(token["line"], "paragraph")} for token in _tokens(states[0])]
        record["edits"] = _edits(reading["tokens"], states[1:], record["edits"], page) if len(states) > 1 else []
    return record


def _runs_of(block: Json) -> list[Json]:
    return [run for row in block["rows"] for cell in row for run in cell]


def _layers_of_format_2(page: Json) -> Json:
    layers = dict(page["layers"])
    evidence = layers.get("evidence", {})
    lines = [line or page["lines"][index] for index, line in enumerate(evidence.get("lines", []))]
    return layers | {"evidence": evidence | {"lines": lines}, "reading": dict(layers.get("reading", {}))}


def _layers_of_format_1(page: Json, first: Json) -> Json:
    verdict, reason, lines = first["verdict"], first["reason"], first["lines"]
    kind = None if verdict in (None, "failed") else verdict if verdict in ("digital", "blank") else "scan"
    evidence = {"kind": kind, "width": page["width"], "height": page["height"], "lines": lines}
    evidence |= {"is_separator": page["separator"], "concerns": [] if page["legible"] else ["illegible"]}
    reading = {"attempts": page["attempts"], "quick_text": page["quick_text"], "markdown": first["text"]}
    reading["is_checked"] = verdict in ("checked", "disputed", "unverified") and reason is None
    # An edit of the whole page also approved it.
    approval = {"kind": "approve", "accepts": ["failed", "illegible"]}
    edits = [approval if each["is_of_whole_page"] else {"kind": "settle"} for each in page["corrections"]]
    wanted = "reading" if page["verdict"] is None and page["reason"] != "cancelled" else None
    if reason == "pending" and edits:
        reason = "cancelled"  # a correction ended the model's turn
    elif reason == "no_model" and not lines:
        reason = "not_doubtful"
    return {"evidence": evidence, "reading": reading, "edits": edits} | {
        "wanted": wanted,
        "reason": reason,
        "error": page["error"],
    }


def _states(page: Json) -> list[Json]:
    """The page's text, doubts and lines before each correction, and at the end."""
    states = [page]
    for correction in reversed(page["corrections"]):
        kept = states[0]["lines"][: correction["line_count"]]
        lines = [_turned_like(correction["lines"].get(str(index), line), line) for index, line in enumerate(kept)]
        state = correction | {"lines": lines}
        if "layers" not in page:
            state |= {key: [_on_its_line(each, lines) for each in state[key]] for key in ("disputes", "unverified")}
        states.insert(0, state)
    return states


def _turned_point(point: list[float], degrees: int) -> list[float]:
    x, y = point
    for _ in range(degrees // 90 % 4):
        x, y = round(1 - y, 4), x
    return [x, y]


def _bounds(points: list[list[float]]) -> list[float]:
    xs, ys = zip(*points, strict=True)
    return [min(xs), min(ys), max(xs), max(ys)]


def _turned_box(box: list[float], degrees: int) -> list[float]:
    return _bounds([_turned_point(box[:2], degrees), _turned_point(box[2:], degrees)])


def _turned_like(copy: Json, line: Json) -> Json:
    """In format 1, turning a corrected page left the copies of its lines as they were."""
    for turn in _TURNS if copy["quad"] != line["quad"] else ():
        if [_turned_point(corner, turn) for corner in copy["quad"]] == line["quad"]:
            words = [word | {"box": _turned_box(word["box"], turn)} for word in copy["words"]]
            return copy | {"quad": line["quad"], "words": words}
    return copy


def _on_its_line(doubt: Json, lines: list[Json]) -> Json:
    """The same goes for the copies of its doubts."""
    left, top, right, bottom = _bounds(lines[doubt["line"]]["quad"])
    for box in (_turned_box(doubt["box"], turn) for turn in _TURNS):
        if left <= (box[0] + box[2]) / 2 <= right and top <= (box[1] + box[3]) / 2 <= bottom:
            return doubt | {"box": box}
    return doubt


def _plain(written: str) -> str:
    bare = re.sub(r"^[*_`]+|(?<!\\)[*_`]+$", "", written) or written
    return html.unescape(re.sub(r"\\([^\w\s]|_)", r"\1", bare))


def _tokens(state: Json) -> list[Json]:
    """A text's words, each tied to the word of the page that it stands for, and with its doubt."""
    text, doubts = state["text"], [each | {"kind": "disputed"} for each in state["disputes"]]
    doubts += [each | {"kind": "unverified"} for each in state["unverified"]]
    edges = {doubt[edge] for doubt in doubts for edge in ("start", "end")}
    spans: list[tuple[int, int]] = []
    for start, end in (match.span() for match in _PIECE.finditer(text) if match["word"]):
        spans += pairwise([start, *(at for at in range(start + 1, end) if at in edges), end])
    pieces = _pieces(text, spans, state["lines"])
    for number, doubt in enumerate(doubts):
        _mark(pieces, doubt, f"?{number}")
    tokens, position = [], 0
    for piece in sorted(pieces, key=lambda piece: piece["span"]):
        start, end = piece.pop("span")
        tokens.append(piece | {"gap": text[position:start], "written": text[start:end]})
        position = end
    return [*tokens, {"id": "end", "gap": text[position:], "written": "", "word": _word("", _NOWHERE), "line": 0}]


def _word(text: str, box: list[float]) -> Json:
    return {"text": text, "box": box}


def _pieces(text: str, spans: list[tuple[int, int]], lines: list[Json]) -> list[Json]:
    """A word that no line holds, such as a formula's, takes the place of the one before it."""
    words = [
        {"id": f"{index}.{at}", "word": word, "line": index}
        for index, line in enumerate(lines)
        for at, word in enumerate(line["words"])
    ]
    written = [_plain(text[start:end]) for start, end in spans]
    matches = _matches(written, [each["word"]["text"] for each in words])
    pieces: list[Json] = []
    for at, (start, end) in enumerate(spans):
        own = [words[position] for position in matches.get(at, [])]
        if len(own) == 2:
            cut = max(start + 1, end - len(own[1]["word"]["text"]))
            pieces += [own[0] | {"span": (start, cut)}, own[1] | {"span": (cut, end)}]
        elif own:
            pieces.append(own[0] | {"span": (start, end)})
        else:
            near: Json = next(iter(pieces[-1:] + words), {"word": {"box": _NOWHERE}, "line": 0})
            word = _word(written[at], near["word"]["box"])
            pieces.append({"id": f"~{at}", "word": word, "line": near["line"], "span": (start, end)})
    return pieces


def _mark(pieces: list[Json], doubt: Json, spare_id: str) -> None:
    own = [piece for piece in pieces if doubt["start"] <= piece["span"][0] < piece["span"][1] <= doubt["end"]]
    if not own:
        pieces.append({"id": spare_id, "word": _word("", doubt["box"]), "span": (doubt["start"], doubt["end"])})
        own = pieces[-1:]
    own[0]["line"] = doubt["line"]
    for piece in own:
        piece["mark"] = {key: doubt[key] for key in ("kind", "text", "other", "box")} | {"length": len(own)}


def _matches(written: list[str], on_page: list[str]) -> dict[int, list[int]]:
    """For each written word, the words of the page that it stands for: two, if it is hyphenated there."""
    matches: dict[int, list[int]] = {}
    for block in Levenshtein.opcodes(written, on_page).as_matching_blocks():
        matches |= {block.a + offset: [block.b + offset] for offset in range(block.size)}
    free = set(range(len(on_page))) - {found[0] for found in matches.values()}
    spellings: dict[str, list[list[int]]] = {}
    for at in sorted(free):
        spellings.setdefault(on_page[at], []).append([at])
        if at + 1 in free and len(on_page[at]) > 1:
            for joined in {on_page[at] + on_page[at + 1], on_page[at][:-1] + on_page[at + 1]}:
                spellings.setdefault(joined, []).append([at, at + 1])
    for index, word in enumerate(written):
        options = spellings.get(word, [])
        while index not in matches and options:
            option = options.pop(0)
            if free.issuperset(option):
                matches[index] = option
                free -= set(option)
    return matches


def _edits(tokens: list[Json], states: list[Json], old_edits: list[Json], page: Json) -> list[Json]:
    edits = []
    for number, (state, old) in enumerate(zip(states, old_edits, strict=True)):
        # A word that the owner typed stays theirs, also where the reading has come to agree.
        typed = [word for change in old.get("changes", []) for word in change.get("words", [])]
        owners = {(word["text"], *_turned_box(word["box"], page["source"]["rotation"])) for word in typed}
        tokens, changes = _difference(tokens, _tokens(state), owners, number)
        edits.append({"kind": old["kind"], "accepts": old.get("accepts", [])} | changes)
    return edits


def _difference(old: list[Json], new: list[Json], owners: set[Any], number: int) -> tuple[list[Json], Json]:
    """The tokens after an edit, and the rewordings and respacings that lead there."""

    def key(token: Json) -> tuple[str, bool]:
        return token["written"], "mark" in token

    def is_owners(token: Json) -> bool:
        return (token["word"]["text"], *token["word"]["box"]) in owners

    ids = (f"+{number}.{at}" for at in count())
    steps = Levenshtein.opcodes(list(map(key, old[:-1])), [None if is_owners(each) else key(each) for each in new[:-1]])
    kept = {block.a + at: block.b + at for block in steps.as_matching_blocks() for at in range(block.size)}
    result: list[Json] = []
    rewordings, position = [], 0
    for at, new_at in (*kept.items(), (len(old) - 1, len(new) - 1)):
        gone, following = old[position:at], dict(old[at])
        added = [each | {"id": next(ids)} for each in new[len(result) : new_at]]
        if gone or added:
            rewordings.append(_rewording(gone, added, result[-1:], following))
        result += [*added, following]
        position = at + 1
    respacings = []
    for token, wanted in zip(result, new, strict=True):
        if token["gap"] != wanted["gap"]:
            respacings.append({"at": _anchor(token), "old": token["gap"], "new": wanted["gap"]})
    result = [token | {"gap": wanted["gap"]} for token, wanted in zip(result, new, strict=True)]
    return result, {"rewordings": rewordings, "respacings": respacings}


def _rewording(gone: list[Json], added: list[Json], previous: list[Json], following: Json) -> Json:
    """Also gives the tokens the gaps that they have once format 3 has applied it."""
    if gone and added:
        added[0]["gap"] = gone[0]["gap"]
    elif gone:
        gaps = following["gap"], gone[0]["gap"]
        heavier = max(gaps, key=lambda gap: (bool(gap.strip()), gap.count("\n"), len(gap)))
        following["gap"] = gaps[1] + gaps[0] if all(map(str.strip, gaps)) else heavier
    if gone:
        return {"at": list(map(_anchor, gone)), "tokens": added}
    starts_a_line = (
        previous and following["id"] != "end" and previous[0]["line"] != added[0]["line"] == following["line"]
    )
    if previous and not starts_a_line:
        return {"at": [_anchor(previous[0])], "tokens": added, "side": "after", "is_repeat": True}
    if following["id"] == "end":
        added[0]["gap"] = following["gap"] = ""
        return {"at": [], "tokens": added, "side": "after"}
    added[0]["gap"], following["gap"] = following["gap"], " "
    return {"at": [_anchor(following)], "tokens": added, "side": "before", "is_repeat": True}


def _anchor(token: Json) -> Json:
    return {"id": token["id"], "word": _word(token["word"]["text"], token["word"]["box"])}
