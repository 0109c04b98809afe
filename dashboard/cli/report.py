"""The commands that report."""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from scanward.daemon.basics.text import counted, printable
from scanward.daemon.export.answers import Status
from scanward.daemon.export.public_json import Json
from scanward.daemon.export.tables import csv_file, csv_of, table_rows
from scanward.daemon.model.errors import UsageError
from scanward.daemon.service.listing import PAPERS, SORTS, STATES, VERDICTS
from scanward.dashboard import status_wording, styles, wording
from scanward.dashboard.cli import direct
from scanward.dashboard.cli.options import AsJson, ConfigFile, load
from scanward.dashboard.cli.output import complain, print_json, print_table, say
from scanward.dashboard.client import Client

commands = typer.Typer()

Verdict = Annotated[list[str] | None, typer.Option(help=f"One of: {', '.join(VERDICTS)}.")]
Label = Annotated[list[str] | None, typer.Option(help="A label, such as the name of an inbox's subfolder.")]
Since = Annotated[list[str] | None, typer.Option(metavar="DATE", help="From this day, month or year, as in 2026-03.")]
Until = Annotated[list[str] | None, typer.Option(metavar="DATE", help="Up to and including this day, month or year.")]
Sender = Annotated[list[str] | None, typer.Option(help="Part of the sender's name.")]
Addressee = Annotated[list[str] | None, typer.Option(help="Part of the name that it is addressed to.")]
Kind = Annotated[list[str] | None, typer.Option(help="Such as invoice, receipt or letter.")]
Arrived = Annotated[list[str] | None, typer.Option(metavar="DATE", help="Arrived since this day, or `today`.")]
Sort = Annotated[str | None, typer.Option(help=f"One of: {', '.join(SORTS)}.")]

_QUEUE_ROWS = 10


@commands.command()
def status(as_json: AsJson = False, config: ConfigFile = None) -> None:
    """Show the queue, the model server, and every file that waits or failed."""
    state = direct.ask(load(config), Client.status)
    if as_json:
        print_json(state)
        return
    say(status_wording.headline(state) if state["running"] else "The daemon is not running.", "bold")
    for name, text in _status_rows(state):
        say(Text.assemble((f"{name:13}", "dim"), printable(text)))


def _status_rows(state: Status) -> list[tuple[str, str]]:
    counts = ", ".join(f"{count} {name}" for name, count in state["documents"].items() if count)
    rows = [("Documents", counts or "none yet")]
    if state["to_review"]:
        rows.append(("To review", counted(state["to_review"], "document")))
    rows += [("Inbox", f"{inbox['path']} ({inbox['mode']}, {inbox['method']})") for inbox in state["inboxes"]]
    rows += [("Mailbox", mailbox["name"]) for mailbox in state["mailboxes"]]
    free = "" if state["free_disk"] is None else f" ({status_wording.size(state['free_disk'])} free)"
    rows.append(("Archive", state["archive"] + free))
    rows.append(("Backup", status_wording.last_run_line(state["last_backup"])))
    rows.append(("Verification", status_wording.last_run_line(state["last_verification"])))
    rows += [("Model", status_wording.server_line(server)) for server in state["servers"]]
    if state["servers"]:
        rows.append(("Today", status_wording.answers_line(state["answers_today"])))
    for page in state["reading"]:
        rows.append(("In hand", f"page {page['page']} of {page['name']}: {status_wording.attempt_of(page)}"))
    rows += [("Note", note) for note in state["notes"]]
    rows += [("Waiting for", reason) for reason in state["waiting_for"]]
    if state["files_settling"]:
        rows.append(("Arriving", counted(state["files_settling"], "file")))
    rows += [
        (file["state"].capitalize(), f"{file['path']} {file['reason']}")
        for file in state["files"]
        if file["state"] != "settling"
    ]
    for work in state["failed_work"]:
        whose = f"{work['document']} {work['name']}: " if work["document"] else ""
        rows.append(("Failed", whose + status_wording.work_line(work)))
    if state["work"]:
        kinds = ", ".join(f"{count} {status_wording.step_of(kind)}" for kind, count in state["work"].items())
        rows.append(("Work", kinds))
    queue = state["queue"][:_QUEUE_ROWS]
    rows += [
        ("In the queue", f"{row['id']} {row['name']}: {row['finished']} of {counted(row['pages'], 'page')}")
        for row in queue
    ]
    if more := status_wording.more_in_queue(state, len(queue)):
        rows.append(("", more))
    return rows


@commands.command("list")
def list_documents(
    state: Annotated[list[str] | None, typer.Option(help=f"One of: {', '.join(STATES)}.")] = None,
    verdict: Verdict = None,
    label: Label = None,
    since: Since = None,
    until: Until = None,
    sender: Sender = None,
    kind: Kind = None,
    sort: Sort = None,
    arrived: Arrived = None,
    keep: Annotated[bool, typer.Option("--keep", help="Only those whose paper must be kept.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Only those with a field to check.")] = False,
    new: Annotated[bool, typer.Option("--new", help="Only those that you have not looked at.")] = False,
    unpaid: Annotated[bool, typer.Option("--unpaid", help="Only the bills that are still to be paid.")] = False,
    query: Annotated[str | None, typer.Option(help="Only those that this search finds.")] = None,
    addressee: Addressee = None,
    paper: Annotated[list[str] | None, typer.Option(help=f"One of: {', '.join(PAPERS)}.")] = None,
    trash: Annotated[bool, typer.Option("--trash", help="List the trash instead.")] = False,
    limit: Annotated[int, typer.Option(min=0, help="At most this many; 0 for all.")] = 0,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the fields for a spreadsheet.")] = False,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """List documents, newest first."""
    filters: Json = {"state": state, "verdict": verdict, "label": label, "since": since, "until": until}
    filters |= {"sender": sender, "kind": kind, "arrived": arrived, "keep": int(keep), "trash": int(trash)}
    filters |= {"check": int(check), "addressee": addressee, "paper": paper, "new": int(new), "q": query}
    filters["unpaid"] = int(unpaid)
    found = direct.documents(load(config), limit, sort=sort, **filters)
    if as_json:
        print_json({"documents": list(found)})
    elif as_csv:
        sys.stdout.writelines(csv_of(map(dict, found)))
    elif listed := list(found):
        print_table(styles.DOCUMENT_HEADINGS, map(styles.document_row, listed))
        if keep:
            for document in listed:
                say(f"{document['id']}: {wording.shredding_of(document)}", "yellow")
    else:
        say("No document matches." if any(filters.values()) else "No documents yet.")


@commands.command()
def tables(
    id: Annotated[int, typer.Argument(min=0)],
    number: Annotated[int | None, typer.Argument(min=1, help="Only this table.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Write a .csv file for each table.")] = None,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Print a document's tables as CSV, with an empty line between two."""
    found = direct.get(load(config), f"documents/{id}/tables")
    numbers = [number] if number else [table["number"] for table in found["tables"]]
    chosen = {each: table_rows(found, each) for each in numbers}
    if as_json:
        print_json({"tables": [found["tables"][each - 1] for each in chosen]})
    elif not chosen:
        complain(f"document {id} has no tables.")
    elif out:
        out.mkdir(parents=True, exist_ok=True)
        for each, rows in chosen.items():
            path = out / f"document {id} table {each}.csv"
            path.write_bytes(csv_file(rows).encode())
            say(str(path))
    else:
        parted: list[list[str]] = []
        for rows in chosen.values():
            parted += [*rows, []]
        sys.stdout.write(csv_file(parted[:-1]))


@commands.command()
def show(id: Annotated[int, typer.Argument(min=0)], as_json: AsJson = False, config: ConfigFile = None) -> None:
    """Show a document's text, its verdicts and the model's attempts."""
    document = direct.ask(load(config), lambda client: client.document(id, with_pages=True))
    if as_json:
        print_json(document)
        return
    say(wording.heading_of(document), "bold")
    say(wording.details_of(document))
    say(document["files"]["pdf"] or document["files"]["original"], "dim")
    say(wording.shredding_of(document), styles.colour_of(wording.standing_of(document)))
    if grounds := wording.grounds_of(document):
        say(grounds, "dim")
    if unsure := wording.unsure_of(document):
        say(unsure, "yellow")
    if document["why_not_due"]:
        say(document["why_not_due"])
    for note in [*(each["text"] for each in wording.questions_of(document)), *wording.notes_of(document)]:
        say(note, "yellow")
    for line in wording.own_words_of(document):
        say(line)
    for mail in document["mails"]:
        say(f"\n{wording.mail_heading(mail)}", "bold")
        say(wording.mail_text(mail))
    for page in document["pages"]:
        _print_page(page)


def _print_page(page: Json) -> None:
    say(f"\nPage {page['number']}: {page['verdict'] or 'unread'}. {wording.verdict_of(page)}", "bold")
    for attempt in page["attempts"]:
        say(wording.attempt_line(attempt), "dim")
    say(f"\n{page['text']}")
    for doubt in page["disputes"]:
        say(f"Disputed: {doubt['text']} may be {doubt['other'] or 'nothing'}", "yellow")
    for doubt in page["unverified"]:
        say(f"Unverified: {doubt['text'] or wording.UNREAD_INK}", "yellow")


@commands.command(context_settings={"ignore_unknown_options": True})
def search(
    words: Annotated[list[str] | None, typer.Argument(help="Parts of words or numbers, or '\"a phrase\"'.")] = None,
    verdict: Verdict = None,
    label: Label = None,
    since: Since = None,
    until: Until = None,
    sender: Sender = None,
    kind: Kind = None,
    sort: Sort = None,
    limit: Annotated[int, typer.Option(min=1, help="At most this many hits.")] = 20,
    offset: Annotated[int, typer.Option(min=0, help="Skip this many hits.")] = 0,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Find pages, best first."""
    for word in words or []:
        if re.fullmatch(r"--[a-z-]+(=.*)?", word):
            raise UsageError(f"there is no option {word}. `scanward search --help` lists them.")
    filters = {"verdict": verdict, "label": label, "since": since, "until": until}
    filters |= {"sender": sender, "kind": kind}
    if not words and not any(filters.values()):
        raise UsageError("give some words or a filter.")
    query = " ".join(words or [])
    found = direct.get(load(config), "search", q=query, limit=limit, offset=offset, sort=sort, **filters)
    if as_json:
        print_json(found)
        return
    for hit in found["hits"]:
        say(Text.assemble((f"{hit['document']}  {hit['title']}", "bold"), (f"  {wording.place_of(hit)}", "dim")))
        say(Text.assemble("    ", styles.snippet(hit)))
    shown = offset + len(found["hits"])
    if shown < found["count"]:
        say(f"{shown} of {found['count']} hits. --offset {shown} shows the next.", "dim")
    if not found["hits"]:
        say(found["hint"] or "Nothing found.")
