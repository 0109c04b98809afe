"""The documents that need the owner, one at a time: the scan at the place in question, and the fields."""

import time
from typing import ClassVar

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Center
from textual.widgets import Input, OptionList, Static

from scanward.daemon.export.document_answers import Document, field_of
from scanward.daemon.model.geometry import surroundings
from scanward.dashboard import wording
from scanward.dashboard.client import Client
from scanward.dashboard.tui.actions import perform, take_back
from scanward.dashboard.tui.pane import Opened, Pane, attempt
from scanward.dashboard.tui.picture import Picture, decoded

# A key that comes this soon after the next question appears was meant for the last one.
_SECONDS_TO_SEE = 0.3
_DOCUMENTS_AT_ONCE = 100
# The digits switch tabs, so the values have letters.
_OPTION_KEYS = "abfgh"
_ANSWERS = {
    "duplicate": "x deletes this one, ",
    "better_scan": "B lets it, ",
    "seems_paid": "$ marks it as paid, ",
    "several_documents": "S splits it, ",
}


def _question(document: Document) -> Text:
    lines = [Text(wording.details_of(document), "dim")]
    if document["paper"] == "rescan":
        advice = "U asks for it." if wording.is_locked(document) else "A accepts the scan, B takes a better one."
        lines.append(Text(wording.for_screen(" ".join([*document["shred_blockers"], advice])), "red"))
    for each in wording.questions_of(document):
        lines.append(Text(f"{each['text']} {_ANSWERS.get(each['code'], '')}D dismisses this.", "yellow"))
    if document["to_check"]:
        field = document["to_check"][0]
        options = zip(_OPTION_KEYS, wording.options_of(document, field), strict=False)
        keys: list[str | tuple[str, str]] = []
        for key, value in (*options, ("n", "none")):
            keys += [(f" {key} ", "reverse"), f" {value}   "]
        lines.append(Text.assemble((f"{wording.name_of_field(field).capitalize()}?  ", "bold"), *keys))
    return Text("\n").join(lines)


class ReviewPane(Pane):
    """The tab in which unsure fields and poor scans are dealt with."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "send('confirm')", "Confirm all"),
        *(Binding(key, f"take({at})", f"Take {key}", show=at == 0) for at, key in enumerate(_OPTION_KEYS)),
        Binding("n", "clear", "It has none", show=False),
        Binding("e", "edit", "Type it"),
        Binding("d", "send('details')", "Details"),
        Binding("A", "send('accept')", "The scan will do", show=False),
        Binding("B", "send('replace')", "Take a better scan", show=False),
        Binding("D", "send('dismiss')", "Dismiss its questions", show=False),
        Binding("S", "send('arrange')", "Arrange pages", show=False),
        Binding("x", "send('delete')", "Delete", show=False),
        Binding("dollar_sign", "send('paid')", "Mark as paid", show=False),
        Binding("r", "send('retry')", "Retry", show=False),
        Binding("U", "send('unlock')", "Enter its password", show=False),
        Binding("s", "skip", "Skip"),
        Binding("u", "undo", "Undo"),
        Binding("escape", "stop_editing", "Back", show=False),
    ]

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._list = OptionList(markup=False, classes="first")
        self._scan, self._question = Picture(classes="crop"), Static(classes="readings")
        self._frame = Center(self._scan, classes="frame")
        self._typed = Input(compact=True)
        self._typed.display = self._typed.cursor_blink = False
        self._documents: list[Document] = []
        # The ids of the actions of each answer that was given here.
        self._answers: list[list[int]] = []
        self._changed_at = 0.0
        self._edited: Document | None = None

    def compose(self) -> ComposeResult:
        yield from (self._frame, self._question, self._typed, self._list)

    @property
    def _current(self) -> Document | None:
        return None if self._list.highlighted is None else self._documents[self._list.highlighted]

    async def load(self) -> None:
        found = (await self.client.get("documents", review=1, sort="fed", limit=_DOCUMENTS_AT_ONCE))["documents"]
        if found != self._documents or not found:
            ids, current = [each["id"] for each in found], self._current
            position = ids.index(current["id"]) if current and current["id"] in ids else self._list.highlighted or 0
            self._documents = found
            self._list.set_options(
                Text.assemble(wording.heading_of(each), (f"  {wording.trouble_of(each)}", "dim")) for each in found
            )
            self._list.highlighted = min(position, len(found) - 1) if found else None
            self._show_current()

    @on(OptionList.OptionHighlighted)
    def _show_current(self) -> None:
        document = self._current
        self._scan.image, self._frame.display = None, bool(document and document["page_count"])
        self._question.update(_question(document) if document else "Nothing needs you.")
        if document and document["files"]["markdown"]:
            self._show_scan(document)

    @work(group="scan", exclusive=True)
    async def _show_scan(self, document: Document) -> None:
        place = document["evidence"].get(next(iter(document["to_check"]), ""))
        crop = {"box": ",".join(map(str, surroundings(place["box"])))} if place else {}
        path = f"documents/{document['id']}/pages/{place['page'] if place else 1}/image"
        if jpeg := await attempt(self.app, self.client.read(path, **crop)):
            self._scan.image = decoded(jpeg)

    @on(OptionList.OptionSelected)
    def _open(self) -> None:
        if document := self._current:
            self.post_message(Opened(document["id"]))

    def _seen(self) -> Document | None:
        return self._current if time.monotonic() - self._changed_at > _SECONDS_TO_SEE else None

    async def action_send(self, action: str) -> None:
        if document := self._seen():
            seen = {document["id"]: document["version"]}
            await self._go_on(await perform(self.app, self.client, action, [document["id"]], seen))

    async def action_take(self, at: int) -> None:
        if (document := self._seen()) and document["to_check"]:
            options = wording.options_of(document, document["to_check"][0])
            if at < len(options):
                await self._set(document, options[at])

    async def action_clear(self) -> None:
        if (document := self._seen()) and document["to_check"]:
            await self._set(document, None)

    def action_edit(self) -> None:
        if (document := self._current) and document["to_check"]:
            self._edited = document
            self._typed.value, self._typed.display = field_of(document, document["to_check"][0]) or "", True
            self._typed.focus()

    def action_stop_editing(self) -> None:
        self._list.focus()
        self._typed.display = False

    @on(Input.Submitted)
    async def _set_as_typed(self, event: Input.Submitted) -> None:
        if self._edited and await self._set(self._edited, event.value):
            self.action_stop_editing()

    async def _set(self, document: Document, value: str | None) -> bool:
        body = {document["to_check"][0]: value, "based_on": document["version"]}
        answer = await attempt(self.app, self.client.send(f"documents/{document['id']}", "PATCH", **body))
        if answer:
            await self._go_on([answer["action"]] if answer["action"] else [])
        return bool(answer)

    async def _go_on(self, actions: list[int]) -> None:
        if actions:
            self._answers.append(actions)
        await attempt(self.app, self.load())
        self._changed_at = time.monotonic()

    def action_skip(self) -> None:
        self._list.action_cursor_down()

    async def action_undo(self) -> None:
        if self._answers:
            await take_back(self.app, self.client, self._answers.pop())
