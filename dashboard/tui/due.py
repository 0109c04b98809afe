"""What is due: unpaid bills, and the owner's own dates."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from scanward.dashboard import styles, wording
from scanward.dashboard.client import Client
from scanward.dashboard.tui.pane import DocumentTable, Pane


class DueTable(DocumentTable):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("dollar_sign", "send('paid')", "Paid"),
        Binding("C", "send('code')", "Payment code"),
        Binding("u", "app.take_back", "Undo"),
    ]


class DuePane(Pane):
    """A document that is due for several reasons stands at the earliest."""

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._table, self._sum = DueTable(client, styles.DUE_HEADINGS, "Document"), Static(classes="filters")

    def compose(self) -> ComposeResult:
        yield from (self._sum, self._table)

    async def load(self) -> None:
        found, rows = await self.client.get("due"), dict[int, list[Text]]()
        for entry in found["entries"]:
            rows.setdefault(entry["document"], styles.due_row(entry))
        self._table.show(rows)
        self._table.versions = {each["document"]: each["version"] for each in found["entries"]}
        self._sum.update(Text(wording.due_in_all(found)))
