"""The doubts, worst first, each with a crop of the scan."""

import time
from typing import ClassVar

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Center
from textual.widgets import Input, OptionList, Static

from scanward.daemon.export.public_json import Json
from scanward.daemon.model.geometry import rounded
from scanward.dashboard import wording
from scanward.dashboard.client import Client
from scanward.dashboard.tui.actions import take_back
from scanward.dashboard.tui.pane import Opened, Pane, attempt
from scanward.dashboard.tui.picture import Picture, decoded

# A key that comes this soon after the next doubt appears was meant for the last one.
_SECONDS_TO_SEE = 0.3
_DOUBTS_AT_ONCE = 100
# As a share of the page's width, so that a crop does not cut a doubt's first or last letter.
_CROP_MARGIN = 0.01


def _identity(doubt: Json) -> tuple[object, ...]:
    return doubt["document"], doubt["page"], doubt["box"]


def _line(doubt: Json) -> Text:
    place = f"  {doubt['title']}, page {doubt['page']}"
    return Text.assemble(doubt["text"] or wording.UNREAD_INK, (" / ", "dim"), doubt["other"], (place, "dim"))


class WordsPane(Pane):
    """The tab in which doubts are settled."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "settle('text')", "Take a"),
        Binding("b", "settle('other')", "Take b"),
        Binding("e", "edit", "Type it"),
        Binding("s", "skip", "Skip"),
        Binding("u", "undo", "Undo"),
        Binding("escape", "stop_editing", "Back", show=False),
    ]

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._list = OptionList(markup=False, classes="first")
        self._crop, self._readings = Picture(id="crop"), Static(id="readings")
        self._frame = Center(self._crop, id="frame")
        self._settled_at = 0.0
        self._typed = Input(placeholder="What the scan says", compact=True)
        self._typed.display = self._typed.cursor_blink = False
        self._doubts: list[Json] = []
        self._actions: list[int] = []
        self._edited: Json | None = None

    def compose(self) -> ComposeResult:
        yield self._frame
        yield self._readings
        yield self._typed
        yield self._list

    @property
    def _current(self) -> Json | None:
        return None if self._list.highlighted is None else self._doubts[self._list.highlighted]

    async def load(self) -> None:
        doubts = (await self.client.get("review", limit=_DOUBTS_AT_ONCE))["doubts"]
        if doubts != self._doubts or not doubts:
            position = self._position_among(doubts)
            self._doubts = doubts
            self._list.set_options(_line(each) for each in doubts)
            self._list.highlighted = min(position, len(doubts) - 1) if doubts else None
            self._show_current()

    def _position_among(self, doubts: list[Json]) -> int:
        """Where the cursor goes in a new list. A doubt must not move from under the key that is about to settle it."""
        if current := self._current:
            for at, each in enumerate(doubts):
                if _identity(each) == _identity(current):
                    return at
        return self._list.highlighted or 0

    @on(OptionList.OptionHighlighted)
    def _show_current(self) -> None:
        self._crop.image = None
        self._frame.display = self._current is not None
        if doubt := self._current:
            first, second = (Text(doubt[key] or "(nothing is there)", "bold") for key in ("text", "other"))
            self._readings.update(
                Text.assemble((" a ", "reverse"), " ", first, "    ", (" b ", "reverse"), " ", second)
            )
            self._show_crop(doubt)
        else:
            self._readings.update("Nothing is in doubt.")

    @work(group="crop", exclusive=True)
    async def _show_crop(self, doubt: Json) -> None:
        left, top, right, bottom = doubt["box"]
        box = ",".join(map(str, rounded((left - _CROP_MARGIN, top, right + _CROP_MARGIN, bottom))))
        path = f"documents/{doubt['document']}/pages/{doubt['page']}/image"
        if jpeg := await attempt(self.app, self.client.read(path, box=box)):
            self._crop.image = decoded(jpeg)

    @on(OptionList.OptionSelected)
    def _open(self) -> None:
        if doubt := self._current:
            self.post_message(Opened(doubt["document"], doubt["page"]))

    async def action_settle(self, key: str) -> None:
        if (doubt := self._current) and time.monotonic() - self._settled_at > _SECONDS_TO_SEE:
            await self._settle(doubt, doubt[key])

    def action_skip(self) -> None:
        self._list.action_cursor_down()

    def action_edit(self) -> None:
        if doubt := self._current:
            self._edited = doubt
            self._typed.value, self._typed.display = doubt["text"], True
            self._typed.focus()

    def action_stop_editing(self) -> None:
        self._list.focus()
        self._typed.display = False

    @on(Input.Submitted)
    async def _settle_as_typed(self, event: Input.Submitted) -> None:
        self.action_stop_editing()
        if self._edited and event.value.strip():
            await self._settle(self._edited, event.value)

    async def _settle(self, doubt: Json, text: str) -> None:
        path = f"documents/{doubt['document']}/pages/{doubt['page']}/settle"
        settling = self.client.send(path, start=doubt["start"], shown=doubt["text"], text=text)
        if answer := await attempt(self.app, settling):
            self._actions.append(answer["action"])
        await attempt(self.app, self.load())
        self._settled_at = time.monotonic()

    async def action_undo(self) -> None:
        if self._actions:
            await take_back(self.app, self.client, [self._actions.pop()])
