"""One document, a page at a time."""

import textwrap
from contextlib import suppress
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import Screen
from textual.widgets import Footer, Markdown, Static

from scanward.daemon.basics.markup import PARSER
from scanward.daemon.basics.text import counted, printable
from scanward.daemon.export.document_answers import Document
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.errors import ScanwardError
from scanward.dashboard import styles, wording
from scanward.dashboard.client import Client
from scanward.dashboard.tui.actions import FILE_KEYS, edit_text, perform
from scanward.dashboard.tui.pane import attempt
from scanward.dashboard.tui.picture import Picture, decoded
from scanward.dashboard.tui.rules import RuleForm

_WIDE_ENOUGH_FOR_BOTH = 150
_SET_ASIDE_CHARACTERS = 200


def _marked(doubt: Json, _: str) -> str:
    """A doubt as inline code, which is drawn in the colour of a doubt. A bar would end a table's cell."""
    shown = f"{doubt['text']} ⇄ {doubt['other']}" if doubt["other"] else f"{doubt['text']} ?"
    return f"`{shown.replace('`', 'ˋ').replace('|', '¦')}`\u200b"


def _about(page: Json, count: int, document: Document) -> Text:
    verdict = styles.coloured(page["verdict"] or "unread")
    lines = [
        Text.assemble(
            (f"Page {page['number']} of {count}  ", "bold"),
            verdict,
            f"  {wording.for_screen(wording.verdict_of(page))}",
        )
    ]
    lines += [Text(line, "cyan") for line in wording.own_words_of(document)]
    lines += [Text(wording.attempt_line(each), "dim") for each in page["attempts"]]
    for mail in document["mails"] if page["number"] == 1 else ():
        lines += [Text(wording.mail_heading(mail), "bold"), Text(wording.mail_text(mail))]
    return Text("\n").join(lines)


def _sources(found: Json) -> Text:
    """A merged document's files, the pages that were taken out, its history, and the documents that are like it."""
    several = found["originals"] if len(found["originals"]) > 1 else []
    lines = [f"Original {each['name']}: {each['file']}" for each in several]
    lines += [f"Set aside: {textwrap.shorten(page['text'], _SET_ASIDE_CHARACTERS)}" for page in found["set_aside"]]
    lines += map(wording.step_of, found["history"])
    lines += [f"Similar: {each['id']} {each['date'] or ''} {wording.heading_of(each)}" for each in found["documents"]]
    return Text("\n".join(lines), "dim")


def _heading(document: Document, same_source: list[str], poorer: list[int]) -> Text:
    lines = [
        Text(wording.heading_of(document), "bold"),
        Text(wording.details_of(document), "dim"),
        Text(wording.for_screen(wording.shredding_of(document)), styles.colour_of(wording.standing_of(document))),
    ]
    if wording.is_locked(document):
        lines.append(Text("U asks for its password.", "cyan"))
    if grounds := wording.grounds_of(document):
        lines.append(Text(grounds, "dim"))
    if unsure := wording.unsure_of(document):
        lines.append(Text(f"{unsure} c confirms, d corrects.", "yellow"))
    lines += [Text(f"{each['text']} D dismisses this.", "yellow") for each in wording.questions_of(document)]
    if document["why_not_due"]:
        lines.append(Text(printable(document["why_not_due"])))
    lines += [Text(note, "yellow") for note in wording.notes_of(document)]
    lines += [Text(f"This seems to be a better scan of document {id}. B takes its place.", "cyan") for id in poorer]
    if same_source:
        others = counted(len(same_source), "other document")
        lines.append(Text(f"A gives its sender to {others} from its source: {', '.join(same_source)}", "cyan"))
    if step := document["undo"]:
        lines.append(Text(f"u undoes {step}.", "dim"))
    return Text("\n").join(lines)


class DocumentScreen(Screen[None]):
    """A document's details, and one page's text beside its scan."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "app.pop_screen", "Back"),
        Binding("left", "turn(-1)", "Previous", priority=True),
        Binding("right", "turn(1)", "Next", priority=True),
        Binding("a", "approve", "Approve"),
        Binding("e", "edit", "Edit"),
        Binding("d", "send('details')", "Details"),
        Binding("i", "toggle_scan", "Scan"),
        Binding("u", "send('undo')", "Undo"),
        Binding("c", "send('confirm')", "Confirm its fields", show=False),
        Binding("D", "send('dismiss')", "Dismiss its questions", show=False),
        Binding("K", "send('keep')", "Keep its paper, or let it go", show=False),
        Binding("B", "send('replace')", "Replace the poorer of two scans", show=False),
        Binding("L", "send('relook')", "Find its fields again", show=False),
        Binding("g", "send('arrange')", "Arrange pages", show=False),
        Binding("t", "rotate", "Turn the page right", show=False),
        Binding("P", "switch_photo", "Use the plain photo, or flatten it", show=False),
        Binding("A", "send('same-source')", "Apply its sender to its source", show=False),
        Binding("M", "make_rule", "Always for this sender", show=False),
        Binding("x", "send('delete')", "Delete", show=False),
        Binding("r", "send('retry')", "Retry", show=False),
        Binding("R", "send('reread')", "Reread", show=False),
        *FILE_KEYS,
    ]

    def __init__(self, client: Client, id: int, page: int) -> None:
        super().__init__()
        self._client = client
        self._document = id
        self._page = page
        self._count = page  # until the document is loaded
        self._shown: Json = {}
        self._is_seen = False
        self._seen: dict[int, int] = {}
        self._scan = Picture()
        self._frame = VerticalScroll(self._scan, id="scan")
        self._heading, self._about, self._sources = Static(id="heading"), Static(id="about"), Static(id="sources")
        self._text = Markdown(parser_factory=lambda: PARSER, open_links=False)

    def compose(self) -> ComposeResult:
        yield self._heading
        yield Horizontal(VerticalScroll(self._about, self._text, self._sources, id="text"), self._frame)
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self._frame.display = self.app.size.width >= _WIDE_ENOUGH_FOR_BOTH
        self._load()

    def hear(self, kind: str, data: Json) -> None:
        """Take an event from the daemon."""
        if kind == "connected" or (kind == "documents" and self._document in data["changed"]):
            self._load()

    @work(exclusive=True)
    async def _load(self) -> None:
        path = f"documents/{self._document}"
        document = await attempt(self.app, self._client.document(self._document))
        if not document:
            return
        same_source = await attempt(self.app, self._client.get(f"{path}/same-source"))
        offers = await attempt(self.app, self._client.get(f"{path}/replace"))
        self._heading.update(
            _heading(document, same_source["headings"] if same_source else [], offers["poorer"] if offers else [])
        )
        self._count, self._seen[self._document] = document["page_count"], document["version"]
        with suppress(ScanwardError):  # it may have no pages
            if document["state"] in ("done", "failed") and not self._is_seen:
                self._is_seen = bool(await self._client.send("documents/seen", ids=[self._document]))
            more = [await self._client.get(f"{path}/{part}") for part in ("originals", "history", "similar")]
            self._sources.update(_sources(more[0] | more[1] | more[2]))
            self._page = max(min(self._page, self._count), 1)
            page = self._shown = await self._client.get(self._page_path)
            self._about.update(_about(page, self._count, document))
            if (text := wording.with_doubts_marked(page, _marked)) != self._text.source:
                self._text.update(text)
            if self._frame.display:
                self._scan.image = decoded(await self._client.read(f"{self._page_path}/image"))

    @property
    def _page_path(self) -> str:
        return f"documents/{self._document}/pages/{self._page}"

    def action_toggle_scan(self) -> None:
        self._frame.display = not self._frame.display
        self.query_one("#text").display = not self._frame.display or self.size.width >= _WIDE_ENOUGH_FOR_BOTH
        self.focus_next()
        self._load()

    async def action_edit(self) -> None:
        if self._shown:
            path = f"documents/{self._document}/pages/{self._shown['number']}"
            await edit_text(self.app, self._client, path, self._shown)
            await self._load_version()

    async def action_make_rule(self) -> None:
        document = await attempt(self.app, self._client.get(f"documents/{self._document}", pages="none"))
        if document and (names := await attempt(self.app, self._client.get("names"))):
            query = wording.query_for(sender_is=document["sender"])
            self.app.push_screen(RuleForm(self._client, query, document["labels"], names))

    async def action_rotate(self) -> None:
        await self._change_page("rotate", "Turned.", degrees=90)

    async def action_switch_photo(self) -> None:
        is_plain = self._shown.get("source", {}).get("keep_plain", False)
        await self._change_page("photo", "It is read again.", plain=not is_plain)

    async def _change_page(self, action: str, done: str, **body: object) -> None:
        body["based_on_document"] = self._seen.get(self._document)
        await attempt(self.app, self._client.send(f"{self._page_path}/{action}", "POST", **body), done)
        await self._load_version()

    async def _load_version(self) -> None:
        """The next key may come before the event that tells of this change."""
        with suppress(ScanwardError):
            document = await self._client.get(f"documents/{self._document}", pages="none")
            self._seen[self._document] = document["version"]

    def action_turn(self, step: int) -> None:
        if 1 <= self._page + step <= self._count:
            self._page += step
            self.query_one("#text").scroll_home(animate=False)
            self._load()

    async def action_approve(self) -> None:
        await self._change_page("approve", "Approved.", based_on=self._shown.get("version"))

    async def action_send(self, action: str) -> None:
        await perform(self.app, self._client, action, [self._document], self._seen)
