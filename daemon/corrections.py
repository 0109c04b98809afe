"""The owner's corrections. Each reaches the text, the words and the index together, and can be undone."""

import datetime
from copy import deepcopy
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from scanward.daemon.core import Core
from scanward.daemon.editing import reopen, require_alive
from scanward.daemon.errors import NotFound, UsageError
from scanward.daemon.geometry import centre, contains, corners, stretch_of, turn_page, union
from scanward.daemon.markup import plain_text
from scanward.daemon.reading.render import escape
from scanward.daemon.reading.settle import spread_words
from scanward.daemon.records import Correction, Document, Doubt, Edit, Line, Page, Word, now
from scanward.daemon.text import WORD, join_words, one_line, printable

_MAX_PAGE_CHARACTERS = 100_000
_MAX_FIELD_CHARACTERS = 200


async def settle(core: Core, id: int, number: int, start: int, shown: str | None, text: str) -> None:
    """`start` names the doubt. `shown` is its text as the owner saw it, in case the page has changed since."""
    async with core.changing(id) as document:
        before = core.store.pages.get(id, number)
        page = deepcopy(before)
        doubt = next((each for each in page.disputes + page.unverified if each.start == start), None)
        if doubt is None or shown not in (None, doubt.text):
            raise NotFound("that doubt has been settled already, or its page has changed.")
        _resolve(page, doubt, one_line(text))
        _save(core, document, before, page, is_of_whole_page=False)


async def set_text(core: Core, id: int, number: int, text: str | None) -> None:
    """None approves the page as it stands."""
    if text and len(text) > _MAX_PAGE_CHARACTERS:
        raise UsageError(f"a page may hold {_MAX_PAGE_CHARACTERS} characters at most.")
    async with core.changing(id) as document:
        before = core.store.pages.get(id, number)
        if before.verdict is None:
            raise UsageError("this page has not been read yet.")
        page = replace(deepcopy(before), disputes=[], unverified=[])
        if text is not None:
            page.text = printable(text).strip()
            _follow_text(page, plain_text(before.text), plain_text(page.text))
        _save(core, document, before, page, is_of_whole_page=True)


async def rotate(core: Core, id: int, number: int, degrees: int) -> None:
    if degrees % 90 or not degrees % 360:
        raise UsageError("a page turns by 90, 180 or 270 degrees.")
    async with core.changing(id) as document:
        _turn(core, document, number, degrees % 360)
        document.history.append(Edit(page=number, turn=degrees % 360))


async def set_fields(core: Core, id: int, given: dict[str, str | None]) -> None:
    values = {key: _checked(key, value) for key, value in given.items()}
    async with core.changing(id) as document:
        require_alive(document)
        if changed := {key: value for key, value in values.items() if value != getattr(document, key)}:
            document.history.append(
                Edit(fields={key: getattr(document, key) for key in changed}, owner_set=document.owner_set)
            )
            _apply_fields(core, document, changed, sorted({*document.owner_set, *changed}))


async def undo(core: Core, id: int) -> None:
    async with core.changing(id) as document:
        require_alive(document)
        if not document.history:
            raise UsageError("there is nothing to undo.")
        edit = document.history.pop()
        if edit.page is None:
            _apply_fields(core, document, edit.fields, edit.owner_set)
        elif edit.turn:
            _turn(core, document, edit.page, 360 - edit.turn)
        else:
            core.store.pages.save(document, _uncorrected(core.store.pages.get(id, edit.page)))


def _checked(key: str, value: str | None) -> str | None:
    value = one_line(value or "")[:_MAX_FIELD_CHARACTERS] or None
    if key == "date" and value:
        try:
            return datetime.date.fromisoformat(value).isoformat()
        except ValueError:
            raise UsageError("a date should look like 2026-03-12.") from None
    return value


def _apply_fields(core: Core, document: Document, values: dict[str, str | None], owner_set: list[str]) -> None:
    for key, value in values.items():
        setattr(document, key, value)
        document.evidence.pop(key, None)
    document.owner_set, document.name_is_final = owner_set, False
    core.store.pages.refresh_title(document)


def _turn(core: Core, document: Document, number: int, degrees: int) -> None:
    require_alive(document)
    page = core.store.pages.get(document.id, number)
    turn_page(page, degrees)
    page.source.rotation_set_by_owner = True
    core.store.pages.save(document, page)
    if not page.corrections:
        reopen(document)
        core.store.queue.set_stage(document.id, number, "quick")


def _save(core: Core, document: Document, before: Page, page: Page, *, is_of_whole_page: bool) -> None:
    require_alive(document)
    changed = {at: line for at, line in enumerate(before.lines) if line != page.lines[at]}
    kept = before.text, before.verdict, before.reason, before.disputes, before.unverified, len(before.lines), changed
    page.corrections.append(Correction(now(), *kept, is_of_whole_page))
    page.verdict = "disputed" if page.disputes else "unverified" if page.unverified else "corrected"
    page.reason = None
    document.history.append(Edit(page=page.number))
    core.store.pages.save(document, page)


def _uncorrected(page: Page) -> Page:
    last = page.corrections.pop()
    lines = [last.lines.get(at, line) for at, line in enumerate(page.lines[: last.line_count])]
    page = replace(page, text=last.text, verdict=last.verdict, reason=last.reason, lines=lines)
    return replace(page, disputes=last.disputes, unverified=last.unverified)


def _resolve(page: Page, doubt: Doubt, text: str) -> None:
    page.disputes = [each for each in page.disputes if each is not doubt]
    page.unverified = [each for each in page.unverified if each is not doubt]
    if text == doubt.text:
        return
    written = escape(text)
    page.text = page.text[: doubt.start] + written + page.text[doubt.end :]
    shift = len(written) - (doubt.end - doubt.start)
    for later in (each for each in page.disputes + page.unverified if each.start >= doubt.end):
        later.start, later.end = later.start + shift, later.end + shift
    line = page.lines[doubt.line]
    first, last = stretch_of(line.quad, doubt.box)
    others = [word for word in line.words if not contains(doubt.box, centre(word.box))]
    words = others + spread_words(line, text, first, last, 1.0)
    line.words, line.digital = sorted(words, key=lambda word: stretch_of(line.quad, word.box)), False


def _follow_text(page: Page, old: str, new: str) -> None:
    """Carry an edit of the text over to the placed words, which the PDF's text layer is made from."""
    before, after = WORD.findall(old), WORD.findall(new)
    if not any(line.words for line in page.lines):
        page.lines += _laid_out(after)
        return
    placed = [(line, word) for line in page.lines for word in line.words]
    places = _places(before, [word.text for _, word in placed])
    for step in Levenshtein.opcodes(before, after):
        if step.tag == "equal":
            continue
        hit = [placed[at] for index in range(step.src_start, step.src_end) for at in places.get(index, [])]
        words = after[step.dest_start : step.dest_end]
        if len(hit) == len(words):
            for (line, word), text in zip(hit, words, strict=True):
                word.text, word.confidence, line.digital = text, 1.0, False
            continue
        for line, word in hit:
            word.text, line.digital = "", False
        nearest = min(places, key=lambda index: abs(index + 0.75 - step.src_start), default=None)
        line, word = hit[0] if hit else placed[0 if nearest is None else places[nearest][-1]]
        word.text = join_words([word.text, *words] if step.src_start else [*words, word.text])
        word.box, line.digital = union([word.box, *(each.box for at, each in hit if at is line)]), False
    for line in page.lines:
        line.words = [part for word in line.words for part in _parted(line, word)]


def _places(text: list[str], placed: list[str]) -> dict[int, list[int]]:
    """For each word of the text, the placed words that it stands for: two, if it is hyphenated."""
    places: dict[int, list[int]] = {}
    for block in Levenshtein.opcodes(text, placed).as_matching_blocks():
        places |= {block.a + offset: [block.b + offset] for offset in range(block.size)}
    free = dict.fromkeys(sorted(set(range(len(placed))) - {at for found in places.values() for at in found}))
    spellings: dict[str, list[list[int]]] = {}
    for at in free:
        spellings.setdefault(placed[at], []).append([at])
        if at + 1 in free:
            for joined in {placed[at] + placed[at + 1], placed[at][:-1] + placed[at + 1]}:
                spellings.setdefault(joined, []).append([at, at + 1])
    for index, word in enumerate(text):
        if index not in places and spellings.get(word):
            places[index] = spellings[word].pop(0)
    return places


def _parted(line: Line, word: Word) -> list[Word]:
    if WORD.fullmatch(word.text):
        return [word]
    return spread_words(line, word.text, *stretch_of(line.quad, word.box), 1.0)


def _laid_out(words: list[str]) -> list[Line]:
    """Rows down the page, for text typed onto a page on which no line was found."""
    rows = [join_words(words[at : at + 12]) for at in range(0, len(words), 12)]
    pitch = min(0.025, 0.9 / max(len(rows), 1))
    lines = [Line(corners((0.05, 0.05 + at * pitch, 0.95, 0.05 + (at + 0.7) * pitch)), []) for at in range(len(rows))]
    return [replace(line, words=spread_words(line, row, 0, 1, 1.0)) for line, row in zip(lines, rows, strict=True)]
