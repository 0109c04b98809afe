"""What the dialogs share, and those that ask for one thing."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from rich.text import Text
from textual import on
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Grid, VerticalScroll
from textual.message import Message
from textual.screen import ModalScreen
from textual.widgets import Input, Label, Static

from scanward.daemon.basics.text import capitalized, counted
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.changes import CUSTOM
from scanward.daemon.model.errors import BadValue, ScanwardError
from scanward.dashboard import wording


@dataclass
class Changed(Message):
    """Something was changed, as `text` says. Undoing it takes back these `actions`."""

    text: str
    actions: list[int]

    @classmethod
    def of(cls, text: str, *answers: Json) -> "Changed":
        """Make the message for the API's answers to some changes."""
        return cls(text, [answer["action"] for answer in answers if answer["action"]])

    @classmethod
    def of_many(cls, verb: str, answer: Json) -> "Changed":
        """Make the message for a change of many documents, with their count."""
        done = f"{verb} {counted(len(answer['changed']), 'document')}."
        return cls.of(" ".join([done, *wording.kept_of(answer.get("kept", []))]), answer)


class Form(ModalScreen[None]):
    """Boxes that Enter saves. A refused value keeps the form, and typing is thrown away only when asked twice."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel", "Cancel")]

    def __init__(self, boxes: dict[str, Input], hint: str) -> None:
        super().__init__()
        self.boxes, self.message = boxes, Static(hint, markup=False)
        self.before = self._warned_of = self.typed

    @property
    def typed(self) -> dict[str, str]:
        return {key: box.value for key, box in self.boxes.items()}

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog", can_focus=False):
            with Grid():
                for key, box in self.boxes.items():
                    yield Label(capitalized(wording.name_of_field(key.removeprefix(CUSTOM))), markup=False)
                    yield box
            yield self.message

    async def save(self) -> None:
        """Send what was typed."""

    @on(Input.Submitted)
    async def _submit(self, event: Input.Submitted) -> None:
        event.stop()
        if not self.is_current:  # a second Enter
            return
        try:
            await self.save()
        except ScanwardError as error:
            self.message.update(Text(wording.for_screen(capitalized(str(error))), "red"))
            if isinstance(error, BadValue) and error.field in self.boxes:
                self.boxes[error.field].focus()
        else:
            self.dismiss()

    def action_cancel(self) -> None:
        if self.typed in (self.before, self._warned_of):
            self.dismiss()
        else:
            self._warned_of = self.typed
            self.message.update(Text("Throw away what you typed? Esc again does, and Enter saves.", "yellow"))


class Question(Form):
    """Asks for one text. `act` takes it, and returns what to tell the owner."""

    def __init__(self, name: str, hint: str, act: Callable[[str], Awaitable[str]], value: str = "") -> None:
        super().__init__({name: Input(value, compact=True, password=name == "password")}, hint)
        self._act = act

    async def save(self) -> None:
        self.notify(await self._act(*self.typed.values()), markup=False)


class Sheet(ModalScreen[None]):
    """Something to read."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,enter,q", "dismiss", "Close")]

    def __init__(self, text: Text) -> None:
        super().__init__()
        self._text = text

    def compose(self) -> ComposeResult:
        yield VerticalScroll(Static(self._text), classes="dialog")


def show_secret(app: App[Any], made: Json) -> None:
    """Show a token or a link that has just been made, and copy it."""
    secret, advice = made.get("path") or made["secret"], " Put the web view's address before it." * ("path" in made)
    app.copy_to_clipboard(secret)
    app.push_screen(Sheet(Text(f"{secret}\n\nIt is copied, and is not shown again.{advice}")))
