"""The users, their tokens and links, and the owner's own fields."""

from typing import ClassVar
from urllib.parse import quote

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, OptionList

from scanward.daemon.basics.text import capitalized
from scanward.daemon.model.errors import BadValue, ScanwardError
from scanward.dashboard import wording
from scanward.dashboard.client import Client
from scanward.dashboard.tui.dialogs import Changed, Form, Question, show_secret
from scanward.dashboard.tui.pane import Pane, attempt


class _NewOne(Form):
    """Sends its boxes as they are named."""

    def __init__(self, client: Client, path: str, values: dict[str, str], hint: str) -> None:
        super().__init__(
            {key: Input(value, compact=True, password=key == "password") for key, value in values.items()}, hint
        )
        self._client, self._path = client, path

    async def save(self) -> None:
        await self._client.send(self._path, "POST", **self.typed)


class SettingsPane(Pane):
    """One list of all of them."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "add_user", "New user"),
        Binding("t", "add_token", "Token"),
        Binding("c", "add_calendar", "Calendar link"),
        Binding("f", "add_field", "Field"),
        Binding("x", "remove", "Remove"),
    ]

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._list = OptionList(markup=False, classes="first")
        self._paths: list[str] = []

    def compose(self) -> ComposeResult:
        yield self._list

    async def load(self) -> None:
        users, secrets, searches, fields = [
            (await self.client.get(key))[key] for key in ("users", "secrets", "searches", "fields")
        ]
        lines = {f"users/{quote(each['name'])}": f"The user {each['name']}" for each in users}
        lines |= {f"secrets/{each['id']}": wording.secret_of(each) for each in secrets}
        lines |= {f"searches/{each['id']}": f"The saved search {each['name']}: {each['query']}" for each in searches}
        self._paths, position = list(lines), self._list.highlighted or 0
        self._list.set_options([*lines.values(), *(f"The field {each['name']}: {each['type']}" for each in fields)])
        self._list.highlighted = min(position, len(lines) - 1) if lines else None

    def _ask(self, path: str, hint: str, **values: str) -> None:
        self.app.push_screen(_NewOne(self.client, path, values, hint), lambda _: self.reload())

    def action_add_user(self) -> None:
        self._ask(
            "users", "With the first user, the web view asks everyone to sign in.", name="", password="", admin="no"
        )

    def action_add_field(self) -> None:
        self._ask("fields", "The type is text, date or amount.", name="", type="text", reminds="no")

    def action_add_token(self) -> None:
        async def make(user: str) -> str:
            self.app.call_later(show_secret, self.app, await self.client.send("tokens", user=user))
            return "The token is made."

        self.app.push_screen(Question("user", "Whose token is it?", make), lambda _: self.reload())

    async def action_add_calendar(self) -> None:
        if made := await attempt(self.app, self.client.send("calendar-links")):
            show_secret(self.app, made)
            self.reload()

    async def action_remove(self) -> None:
        if self._list.highlighted is None or self._list.highlighted >= len(self._paths):
            return
        path = self._paths[self._list.highlighted]

        async def remove_with_settings(answer: str) -> str:
            if answer.strip().lower() != "yes":
                return "Nothing was removed."
            await self.client.send(path, "DELETE", with_settings=True)
            return "Removed."

        try:
            self.app.post_message(Changed.of("Removed.", await self.client.send(path, "DELETE")))
        except BadValue as question:
            hint = f"{capitalized(str(question))} Type yes to go on."
            self.app.push_screen(Question("answer", hint, remove_with_settings), lambda _: self.reload())
        except ScanwardError as error:
            self.app.notify(str(error), severity="error", markup=False)
        self.reload()
