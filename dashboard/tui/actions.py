"""What can be done to documents, from a list or from a document's own screen."""

import asyncio
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported
from textual.binding import Binding

from scanward.daemon.basics.text import counted
from scanward.daemon.records.errors import ScanwardError, UsageError
from scanward.dashboard.client import Client
from scanward.dashboard.reports import Json
from scanward.dashboard.tui.forms import ArrangeForm, DetailsForm

FILE_KEYS = [
    Binding("X", "send('undelete')", "Restore", show=False),
    Binding("o", "send('open')", "Open the PDF", show=False),
    Binding("y", "send('copy')", "Copy the PDF's path", show=False),
]
_DONE = {
    "retry": "It is in the queue again.",
    "reread": "It is in the queue again.",
    "cancel": "Cancelled. What was read is kept.",
    "front": "It is read next.",
    "undelete": "Restored.",
}


async def perform(app: App[Any], client: Client, action: str, ids: list[int]) -> None:
    """Do something to some documents, and tell the owner what came of it."""
    try:
        if ids and (done := await _perform(app, client, action, ids)):
            app.notify(done, timeout=3, markup=False)
    except ScanwardError as error:
        app.notify(str(error), severity="error", markup=False)


async def _perform(app: App[Any], client: Client, action: str, ids: list[int]) -> str | None:
    path = f"documents/{ids[0]}"
    match action:
        case "details":
            documents = [await client.get(f"documents/{id}", pages="none") for id in ids]
            app.push_screen(DetailsForm(client, documents, await client.get("names")))
        case "arrange":
            if not (document := await client.get(path))["pages"]:
                raise UsageError("it has no pages yet.")
            app.push_screen(ArrangeForm(client, document, (await client.get(f"{path}/split"))["before"]))
        case "merge":
            return f"Merged into document {(await client.send('documents/merge', ids=ids))['id']}."
        case "delete":
            for id in ids:
                await client.send(f"documents/{id}", "DELETE")
            return f"{counted(len(ids), 'document')} moved to the trash."
        case "undo":
            return "Undid " + ", ".join([(await client.send(f"documents/{id}/undo"))["undone"] for id in ids]) + "."
        case "same-source":
            return f"Applied to {counted(len((await client.send(f'{path}/same-source'))['ids']), 'other document')}."
        case "open" | "copy":
            return await _hand_over(app, client, path, opens=action == "open")
        case _:
            for id in ids:
                await client.send(f"documents/{id}/{action}")
            return _DONE[action]
    return None


async def _hand_over(app: App[Any], client: Client, path: str, *, opens: bool) -> str:
    """Over SSH there is no viewer, so there the path is copied instead."""
    files = (await client.get(path, pages="none"))["files"]
    file = str(Path((await client.get("status"))["archive"], files["pdf"] or files["original"]))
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
        app.notify(f"{error} Your text is in {name}.", severity="error", timeout=30, markup=False)
    else:
        os.unlink(name)


def _run_editor(app: App[Any], name: str) -> int:
    command = [*shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "editor"), name]
    try:
        with app.suspend():
            return subprocess.call(command)
    except SuspendNotSupported:
        return subprocess.call(command)
