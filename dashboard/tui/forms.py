"""The dialogs: details, the arrangement of pages, and the list of keys."""

from itertools import zip_longest
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.suggester import Suggester
from textual.widgets import Footer, Input, OptionList, Static

from scanward.daemon.export.document_answers import Document
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.changes import CUSTOM
from scanward.daemon.model.errors import ScanwardError
from scanward.daemon.model.fields import PAYMENT_DETAILS, PERIOD_DETAILS
from scanward.dashboard import wording
from scanward.dashboard.client import Client
from scanward.dashboard.tui.dialogs import Changed, Form
from scanward.dashboard.typed_lists import as_typed, names_in, quoted

_OF_ONE = (
    "title",
    "sender",
    "date",
    "kind",
    "total",
    "currency",
    "reference",
    "due_date",
    "iban",
    "addressee",
    *PAYMENT_DETAILS,
    *PERIOD_DETAILS,
    "labels",
)
_OF_SEVERAL = ("sender", "kind", "date", "currency", "add_labels", "remove_labels")
_SNIPPET = 200


class Completion(Suggester):
    """Completes a name, or the last of several with commas between them."""

    def __init__(self, names: list[Json], *, is_list: bool = False) -> None:
        super().__init__(case_sensitive=True)
        self._names = [quoted(each["name"]) if is_list else each["name"] for each in names]
        self._is_list = is_list

    async def get_suggestion(self, value: str) -> str | None:
        last = value.rpartition(",")[2].lstrip() if self._is_list else value
        found = next((name for name in self._names if last and name.casefold().startswith(last.casefold())), None)
        return value.removesuffix(last) + found if found else None


class DetailsForm(Form):
    """Edits the details of one document or of several. With several, an empty box changes nothing."""

    def __init__(self, client: Client, ids: list[int], seen: dict[int, int], only: Json | None, names: Json) -> None:
        values = only | {"labels": as_typed(only["labels"])} if only else {}
        keys = [*(_OF_ONE if only else _OF_SEVERAL), *["owner"] * bool(names["users"])]
        boxes = {key: box_for(key, values.get(key), names) for key in keys}
        custom = {each["name"]: "" for each in names["fields"]} | (only["custom"] if only else {})
        boxes |= {CUSTOM + name: Input(value, compact=True) for name, value in custom.items()}
        super().__init__(boxes, "Enter saves, Tab moves on, → completes, Esc cancels.")
        self._client, self._ids, self._seen = client, ids, seen

    async def save(self) -> None:
        typed = {key: value for key, value in self.typed.items() if value != self.before[key]}
        custom = {key.removeprefix(CUSTOM): typed.pop(key) for key in list(typed) if key.startswith(CUSTOM)}
        changed: Json = {key: names_in(value) if key.endswith("labels") else value for key, value in typed.items()}
        changed["custom"] = custom
        answer = await self._client.send("documents", "PATCH", ids=self._ids, based_on=self._seen, **changed)
        self.app.post_message(Changed.of_many("Changed", answer))


def box_for(key: str, value: str | None, names: Json) -> Input:
    """A box that completes senders, kinds and labels."""
    is_list = key.endswith("labels")
    completion = Completion(names.get("labels" if is_list else f"{key}s", []), is_list=is_list)
    return Input(value or "", compact=True, suggester=completion, id=key)


class ArrangeForm(ModalScreen[None]):
    """Reorders, removes and splits pages. Nothing is sent until it is saved."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("comma", "move(-1)", "Earlier"),
        Binding("full_stop", "move(1)", "Later"),
        Binding("x", "mark('removed')", "Remove"),
        Binding("s", "mark('starts')", "Split here"),
        Binding("a", "accept", "Accept splits"),
        Binding("w", "save", "Save"),
        Binding("escape", "dismiss", "Cancel"),
    ]

    def __init__(self, client: Client, document: Document, proposed: list[int]) -> None:
        super().__init__()
        self._client, self._path, self._proposed = client, f"documents/{document['id']}", proposed
        self._texts = {page["number"]: " ".join(page["text"][:_SNIPPET].split()) for page in document["pages"]}
        self._order, self._version = list(self._texts), document["version"]
        self._marks: dict[str, set[int]] = {"removed": set(), "starts": set()}
        self._list = OptionList(markup=False)
        self._message = Static(wording.proposal_of(proposed, "The key a splits it there."), markup=False)

    def compose(self) -> ComposeResult:
        yield self._message
        yield self._list
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self._show(0)

    def _show(self, highlighted: int) -> None:
        self._list.set_options(self._line(number) for number in self._order)
        self._list.highlighted = highlighted

    def _line(self, number: int) -> Text:
        cut = "✂ " if number in self._marks["starts"] else "  "
        text = self._texts[number] or "(no text)"
        style = "strike dim" if number in self._marks["removed"] else ""
        return Text.assemble((cut, "bold cyan"), (f"{number:3}  {text}", style))

    def action_move(self, step: int) -> None:
        at = self._list.highlighted or 0
        if 0 <= at + step < len(self._order):
            self._order.insert(at + step, self._order.pop(at))
            self._show(at + step)

    def action_mark(self, mark: str) -> None:
        at = self._list.highlighted or 0
        self._marks[mark] ^= {self._order[at]}
        if mark == "removed":
            self._message.update(wording.REMOVED_PAGES_STAY)
        self._show(at)

    async def action_accept(self) -> None:
        self._marks["starts"] |= set(self._proposed)
        await self.action_save()

    async def action_save(self) -> None:
        if not self.is_current:  # a second key
            return
        kept = [number for number in self._order if number not in self._marks["removed"]]
        before = [place for place, number in enumerate(kept[1:], 2) if number in self._marks["starts"]]
        try:
            ordered = await self._client.send(f"{self._path}/order", "PUT", pages=kept, based_on=self._version)
        except ScanwardError as error:
            self._message.update(Text(wording.for_screen(str(error)), "red"))
            return
        # The pages have new numbers now, so this form must not be saved again.
        try:
            if before:
                await self._client.send(f"{self._path}/split", before=before, based_on=ordered["version"])
        except ScanwardError as error:
            self.notify(str(error), severity="error", markup=False)
        self.dismiss()


class KeysScreen(ModalScreen[None]):
    """The keys that worked where the owner just was."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,question_mark,q", "dismiss", "Close")]

    def __init__(self, keys: dict[str, str]) -> None:
        super().__init__()
        self._keys = keys

    def compose(self) -> ComposeResult:
        table = Table.grid(padding=(0, 1))
        cells = [(Text(key, "bold"), Text(description)) for key, description in self._keys.items()]
        half = (len(cells) + 1) // 2
        for left, right in zip_longest(cells[:half], cells[half:], fillvalue=()):
            table.add_row(*left, *right)
        yield VerticalScroll(Static(table), Static(Text(f"\n{wording.SAFE_MEANS}", "dim")), classes="dialog")
