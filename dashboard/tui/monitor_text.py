"""What the monitor's boxes say, given the daemon's status."""

from pathlib import Path

from rich.text import Text

from scanward.daemon.basics.text import counted, one_line
from scanward.daemon.export.answers import LastRun, QueuedDocument, Status, WorkRow
from scanward.daemon.model.work import AFTERWARDS
from scanward.dashboard import status_wording, styles, wording

_BAR_CELLS = 10
_LABEL_CELLS = 9
_LITTLE_DISK_BYTES = 10**9
_COLOURS_OF_SERVERS = {"ready": "green", "unreachable": "red", "loading": "cyan", "downloading": "cyan"}


def model_box(status: Status) -> Text:
    """Describe each model server, and today's answers."""
    if not status["servers"]:
        return Text("No model, so the quick reader works alone. `scanward models pull` brings one.", "dim")
    lines = []
    for server in status["servers"]:
        lines.append(Text(f"{server['model']} on {server['server']}", "bold"))
        lines.append(Text(status_wording.server_state(server), _COLOURS_OF_SERVERS.get(server["state"], "")))
    lines.append(Text(f"Today {status_wording.answers_line(status['answers_today'])}"))
    return Text("\n").join(lines)


def server_box(status: Status) -> Text:
    """Describe the disk, the last backup and verification, and where post comes in."""
    free = status["free_disk"]
    disk = Text("not known") if free is None else Text(f"{status_wording.size(free)} free")
    disk.stylize("red" if free is not None and free < _LITTLE_DISK_BYTES else "")
    rows = [("Disk", disk), ("Backup", _run(status["last_backup"])), ("Verified", _run(status["last_verification"]))]
    for inbox in status["inboxes"]:
        rows.append(("Inbox", Text(f"{Path(inbox['path']).name}, {inbox['method']}")))
    for mailbox in status["mailboxes"]:
        rows.append(("Mailbox", Text(mailbox["name"], "red" if mailbox["problem"] else "")))
    return Text("\n").join(Text.assemble((label.ljust(_LABEL_CELLS), "dim"), value) for label, value in rows)


def _run(run: LastRun | None) -> Text:
    if run is None:
        colour = "yellow"
    elif run["problem"]:
        colour = "red"
    else:
        colour = "green"
    return Text(status_wording.last_run_line(run), colour)


def in_hand(status: Status) -> list[Text]:
    """List each page that is being read, and then all other work in hand."""
    lines = []
    for page in status["reading"]:
        doing = Text(status_wording.attempt_of(page), "yellow" if page["retry"] else "cyan")
        lines.append(Text.assemble(f"{page['name']}, page {page['page']} · ", doing))
    being_read = {(page["document"], page["page"]) for page in status["reading"]}
    for work in status["running_work"]:
        if (work["document"], work["page"]) not in being_read:
            lines.append(
                Text.assemble(f"{work['name']} · " if work["name"] else "", (status_wording.work_line(work), "cyan"))
            )
    return lines


def attention(status: Status) -> Text:
    """List what holds work up or has gone wrong. A document that has failed says why on its own screen."""
    lines = [Text(f"Waiting for {reason}", "yellow") for reason in status["waiting_for"]]
    for name, run in (("backup", status["last_backup"]), ("verification", status["last_verification"])):
        if run and run["problem"]:
            lines.append(Text(f"The last {name} failed: {run['problem']}", "red"))
    for work in status["failed_work"]:
        if work["kind"] not in AFTERWARDS:
            continue
        whose = f"{work['name']}: " if work["name"] else ""
        lines.append(Text(whose + status_wording.work_line(work), "red"))
    for file in status["files"]:
        if file["state"] != "settling":
            lines.append(Text(f"{file['path']} {file['reason']}", styles.colour_of(file["state"])))
    if status["files_settling"]:
        lines.append(Text(f"{counted(status['files_settling'], 'file')} arriving", "cyan"))
    lines += [Text(note, "dim") for note in status["notes"]]
    return Text("\n").join(Text(wording.for_screen(line.plain), line.style) for line in lines)


def queue_rows(status: Status, work: list[WorkRow]) -> dict[int, list[Text]]:
    """Give one row to each document that has failed work, is being read, or has other work waiting."""
    rows: dict[int, list[Text]] = {}
    for row in status["failed_work"]:
        _add_work(rows, row)
    now = {row["document"]: status_wording.work_line(row) for row in status["running_work"]}
    for document in status["queue"]:
        progress = _progress(document)
        progress.append(f" {now.get(document['id'], '')}".rstrip())
        rows.setdefault(document["id"], [Text(str(document["id"])), Text(document["name"]), progress])
    for row in work:
        _add_work(rows, row)
    return rows


def _add_work(rows: dict[int, list[Text]], work: WorkRow) -> None:
    if work["document"]:
        state = Text(one_line(wording.for_screen(status_wording.work_line(work))), styles.colour_of(work["state"]))
        rows.setdefault(work["document"], [Text(str(work["document"])), Text(work["name"] or ""), state])


def _progress(document: QueuedDocument) -> Text:
    """Draw the finished pages, then those that are searchable, then the rest."""
    pages = document["pages"] or 1
    finished = _BAR_CELLS * document["finished"] // pages
    searchable = _BAR_CELLS * document["searchable"] // pages
    return Text.assemble(
        ("━" * finished, "green"),
        ("━" * (searchable - finished), "cyan"),
        ("─" * (_BAR_CELLS - searchable), "dim"),
        f" {document['finished']}/{document['pages'] or '?'}",
    )


def how_to_fill(status: Status) -> str:
    """Say how to get something into an empty queue."""
    inboxes = " or ".join(inbox["path"] for inbox in status["inboxes"])
    return f"Nothing waits. Drop scans into {inboxes}" if inboxes else "Nothing waits. `scanward add FILE` adds a scan."
