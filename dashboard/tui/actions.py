"""What can be done to documents, from a list or from a document's own screen."""

import asyncio
import os
import shlex
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported
from textual.binding import Binding

from scanward.daemon.basics.text import counted
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.errors import ScanwardError, UsageError
from scanward.dashboard import styles
from scanward.dashboard.client import Client
from scanward.dashboard.tui.dialogs import Changed, Question, Sheet, show_secret
from scanward.dashboard.tui.forms import ArrangeForm, DetailsForm

FILE_KEYS = [
    Binding("X", "send('undelete')", "Restore", show=False),
    Binding("U", "send('unlock')", "Enter its password", show=False),
    Binding("dollar_sign", "send('paid')", "Mark as paid", show=False),
    Binding("C", "send('code')", "Show its payment code", show=False),
    Binding("plus", "send('comment')", "Add a comment", show=False),
    Binding("H", "send('share')", "Make a link to share it", show=False),
    Binding("G", "send('amounts')", "Plot its sender's amounts", show=False),
    Binding("o", "send('open')", "Open the PDF", show=False),
    Binding("y", "send('copy')", "Copy the PDF's path", show=False),
]
# An error stays long enough to note the name of the file that holds the owner's text.
_DONE_SECONDS, _UNSAVED_SECONDS = 3, 30
_CHARACTERS_A_SECOND = 15
_VERBS = {"delete": "Deleted", "undelete": "Restored", "seen": "Marked as seen:"}
_DONE = {
    "retry": "It is in the queue again.",
    "reread": "It is in the queue again.",
    "cancel": "Cancelled. What was read is kept.",
    "front": "It is read next.",
    "confirm": "Confirmed.",
    "accept": "The scan will do.",
    "dismiss": "Dismissed.",
    "relook": "Its fields are found again.",
}


async def perform(app: App[Any], client: Client, action: str, ids: list[int], seen: dict[int, int]) -> list[int]:
    """Do something to some documents, and tell the owner what came of it. Returns the ids of the API's actions.

    `seen` has the versions that the screen shows, by id, and is kept up with what this changes.
    """
    try:
        done = await _perform(app, client, action, ids, seen) if ids else None
    except ScanwardError as error:
        app.notify(str(error), severity="error", markup=False)
        return []
    if isinstance(done, Changed):
        app.post_message(done)
        return done.actions
    if done:
        app.notify(done, timeout=max(_DONE_SECONDS, len(done) / _CHARACTERS_A_SECOND), markup=False)
    return []


async def take_back(app: App[Any], client: Client, actions: list[int]) -> None:
    """Undo some of the API's actions, the last first, and say what they were."""
    try:
        answers = [await client.send(f"actions/{id}/undo") for id in reversed(actions)]
    except ScanwardError as error:
        app.notify(str(error), severity="error", markup=False)
        return
    undone = dict.fromkeys(answer["undone"] for answer in answers if answer["undone"])
    app.notify(f"Undid {', '.join(undone)}." if undone else "That had been undone already.", markup=False)


async def _perform(
    app: App[Any], client: Client, action: str, ids: list[int], seen: dict[int, int]
) -> Changed | str | None:
    path, based_on = f"documents/{ids[0]}", {id: seen[id] for id in ids if id in seen}

    async def change_each(suffix: str, method: str = "POST") -> list[Json]:
        answers = []
        for id in ids:
            answers.append(await client.send(f"documents/{id}{suffix}", method, based_on=seen.get(id)))
            seen[id] = answers[-1]["version"]
        return answers

    match action:
        case "details":
            only = await client.get(path, pages="none") if len(ids) == 1 else None
            shown = {only["id"]: only["version"]} if only else based_on
            known = await client.get("names") | await client.get("fields") | await client.get("users")
            app.push_screen(DetailsForm(client, ids, shown, only, known))
        case "paid":
            return Changed.of_many("Marked as paid:", await client.send("documents", "PATCH", ids=ids, paid=True))
        case "code":
            app.push_screen(Sheet(styles.payment_code((await client.get(f"{path}/payment-code"))["text"])))
        case "amounts":
            sender = (await client.get(path, pages="none"))["sender"]
            app.push_screen(Sheet(styles.amounts(await client.get("amounts", sender=sender))))
        case "comment":
            app.push_screen(Question("comment", "Enter adds it.", partial(_comment, client, path)))
        case "share":
            show_secret(app, await client.send(f"{path}/shares"))
        case "unlock":
            app.push_screen(Question("password", "It is kept for later PDFs too.", partial(_unlock, client, path)))
        case "arrange":
            document = await client.document(ids[0], with_pages=True)
            if not document["pages"]:
                raise UsageError("it has no pages yet.")
            proposal = await client.get(f"{path}/split")
            app.push_screen(ArrangeForm(client, document, proposal["before"]))
        case "merge":
            merged = await client.send("documents/merge", ids=ids, based_on=based_on)
            seen[merged["id"]] = merged["version"]
            return Changed.of(f"Merged into document {merged['id']}.", merged)
        case "delete" | "undelete" | "seen":
            answer = await client.send(f"documents/{action}", ids=ids, based_on=based_on)
            seen |= {int(id): version for id, version in answer["versions"].items()}
            return Changed.of_many(_VERBS[action], answer)
        case "undo":
            return f"Undid {', '.join(answer['undone'] for answer in await change_each('/undo'))}."
        case "same-source":
            applied = await client.send(f"{path}/same-source", based_on=seen.get(ids[0]))
            return Changed.of(f"Applied to {counted(len(applied['ids']), 'other document')}.", applied)
        case "replace":
            return await _replace(client, ids[0])
        case "keep":
            keep = (await client.get(path, pages="none"))["paper"] != "keep"
            answer = await client.send("documents", "PATCH", ids=ids, keep=keep)
            return Changed.of_many("The paper is kept for" if keep else "The paper may go for", answer)
        case "open" | "copy":
            return await _hand_over(app, client, path, opens=action == "open")
        case _:
            return Changed.of(_DONE[action], *await change_each(f"/{action}"))
    return None


async def _unlock(client: Client, path: str, password: str) -> str:
    await client.send(f"{path}/unlock", password=password)
    return "It is unlocked, and in the queue again."


async def _comment(client: Client, path: str, text: str) -> str:
    await client.send(f"{path}/comments", text=text)
    return "The comment is added."


async def _replace(client: Client, id: int) -> Changed:
    """Works from the poor scan or from the better one."""
    offers = await client.get(f"documents/{id}/replace")
    if len(offers["better"]) + len(offers["poorer"]) != 1:
        raise UsageError(f"no single other scan seems to be of this paper. `scanward replace {id} BETTER` names one.")
    poor, better = (id, offers["better"][0]) if offers["better"] else (offers["poorer"][0], id)
    answer = await client.send(f"documents/{poor}/replace", better=better)
    return Changed.of(f"Document {poor} has the pages of document {better}.", answer)


async def _hand_over(app: App[Any], client: Client, path: str, *, opens: bool) -> str:
    """Open a document's PDF, or copy its path. Over SSH there is no viewer, so there it is always copied."""
    files = (await client.get(path, pages="none"))["files"]
    archive = (await client.get("status"))["archive"]
    file = str(Path(archive, files["pdf"] or files["original"]))
    has_desktop = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if opens and has_desktop and shutil.which("xdg-open"):
        await asyncio.create_subprocess_exec("xdg-open", file, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return f"Opening {file}"
    app.copy_to_clipboard(file)
    return f"Copied {file}"


async def edit_text(app: App[Any], client: Client, path: str, page: Json) -> None:
    """Correct a page in the owner's editor. If it cannot be saved, what they typed stays in a file."""
    descriptor, name = tempfile.mkstemp(prefix="scanward-", suffix=".md")
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(page["text"] + "\n")
    try:
        if _run_editor(app, name) == 0:
            text = await asyncio.to_thread(Path(name).read_text, encoding="utf-8-sig")
            await client.send(f"{path}/text", "PUT", text=text, based_on=page["version"])
    except (ScanwardError, OSError, ValueError) as error:
        app.notify(f"{error} Your text is in {name}.", severity="error", timeout=_UNSAVED_SECONDS, markup=False)
    else:
        os.unlink(name)


def _run_editor(app: App[Any], name: str) -> int:
    command = [*shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "editor"), name]
    try:
        with app.suspend():
            return subprocess.call(command)
    except SuspendNotSupported:
        return subprocess.call(command)
