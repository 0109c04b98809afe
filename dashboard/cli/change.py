"""The commands that add, change and arrange documents. They need the daemon."""

import asyncio
import sys
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from scanward.daemon.basics.text import counted
from scanward.daemon.export.document_answers import Document
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.errors import ScanwardError, UsageError
from scanward.daemon.model.fields import PAYMENT_MEANS
from scanward.dashboard import exporting, wording
from scanward.dashboard.cli import direct
from scanward.dashboard.cli.options import AsJson, ConfigFile, load
from scanward.dashboard.cli.output import complain, print_json, remark, say
from scanward.dashboard.client import Client, DaemonDown

commands = typer.Typer()

Id = Annotated[int, typer.Argument(min=0)]
Ids = Annotated[list[int], typer.Argument(min=0, help="Documents.")]
Field = Annotated[str | None, typer.Option(help='"" clears it.', show_default=False)]
Day = Annotated[str | None, typer.Option(metavar="DATE", help='As in 2026-03-12; "" clears it.')]


def send_to_daemon(config: Path | None, path: str, method: str = "POST", **body: Any) -> Json:
    """Send one request. A change needs the running daemon, and a GET does not."""
    if method == "GET":
        return direct.get(load(config), path)
    return asyncio.run(Client(load(config).state).send(path, method, **body))


def _print_as_json(documents: list[Json]) -> None:
    """A single document's fields also stand at the top level."""
    only = documents[0] if len(documents) == 1 else {}
    print_json({"documents": documents} | only)


def report_on(documents: list[Json], what: str, *, as_json: bool) -> None:
    """Say what has happened to some documents."""
    if as_json:
        _print_as_json(documents)
        return
    for document in documents:
        say(f"{document['id']}  {wording.heading_of(cast(Document, document))}: {what}")
        for line in wording.kept_of(document.get("kept", [])):
            say(line, "yellow")


@commands.command()
def add(
    files: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False, help="They stay where they are.")],
    label: Annotated[list[str] | None, typer.Option(help="Give them this label.")] = None,
    join: Annotated[bool, typer.Option("--join", help="Make one document of them.")] = False,
    owner: Annotated[str | None, typer.Option(help="The user whose they are.")] = None,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Add files to the archive."""
    client = Client(load(config).state)
    groups = [files] if join else [[path] for path in files]
    documents, has_failed = [], False
    for group in groups:
        try:
            documents += asyncio.run(client.upload(group, label or [], join=join, owner=owner))["documents"]
        except DaemonDown:
            raise
        except ScanwardError as error:
            complain(str(error))
            has_failed = True
    if as_json:
        _print_as_json(documents)
    else:
        for document in documents:
            say(wording.upload_of(document))
    if has_failed:
        raise typer.Exit(1)


@commands.command()
def edit(
    ids: Ids,
    title: Field = None,
    sender: Field = None,
    date: Day = None,
    kind: Field = None,
    total: Field = None,
    currency: Field = None,
    reference: Field = None,
    due_date: Day = None,
    iban: Field = None,
    addressee: Field = None,
    amount_due: Field = None,
    payment_means: Annotated[str | None, typer.Option(help=f"One of: {', '.join(PAYMENT_MEANS)}.")] = None,
    payment_reference: Field = None,
    payee: Field = None,
    period_start: Day = None,
    period_end: Day = None,
    owner: Annotated[str | None, typer.Option(help='The user whose it is; "" for the household.')] = None,
    custom: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="Set a field of your own.")] = None,
    keep: Annotated[bool | None, typer.Option("--keep/--no-keep", help="Keep its paper, or let it go.")] = None,
    label: Annotated[list[str] | None, typer.Option(help="Add this label.")] = None,
    remove_label: Annotated[list[str] | None, typer.Option(help="Take this label off.")] = None,
    earlier_too: Annotated[bool, typer.Option("--earlier-too", help="Give others of its source its sender.")] = False,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Set documents' details. The next one from that source learns its sender, and where its fields stand."""
    if any("=" not in each for each in custom or []):
        raise UsageError('--custom should be as in "Warranty ends=2028-03-01".')
    fields: Json = {
        "title": title,
        "sender": sender,
        "date": date,
        "kind": kind,
        "total": total,
        "currency": currency,
        "reference": reference,
        "due_date": due_date,
        "iban": iban,
        "addressee": addressee,
        "keep": keep,
        "amount_due": amount_due,
        "payment_means": payment_means,
        "payment_reference": payment_reference,
        "payee": payee,
        "period_start": period_start,
        "period_end": period_end,
        "owner": owner,
        "custom": dict(each.split("=", 1) for each in custom) if custom else None,
    }
    given = {key: value for key, value in fields.items() if value is not None}
    if not (given or label or remove_label or earlier_too):
        raise UsageError("say what to change, such as --title or --label.")
    body = {"ids": ids, "add_labels": label or [], "remove_labels": remove_label or []} | given
    answer = send_to_daemon(config, "documents", "PATCH", **body)
    report_on([each | {"action": answer["action"]} for each in answer["documents"]], "saved", as_json=as_json)
    if answer["action"] and not as_json:
        remark(f"`scanward undo --action {answer['action']}` takes that back.")
    for id in ids:
        _offer_to_source(config, id, applies=earlier_too, is_quiet=as_json)


def _offer_to_source(config: Path | None, id: int, *, applies: bool, is_quiet: bool) -> None:
    """Name the other documents from a document's source. If it `applies`, they then get its sender."""
    others = send_to_daemon(config, f"documents/{id}/same-source", "GET")
    if not others["ids"]:
        return
    count = counted(len(others["ids"]), "other document")
    if not is_quiet:
        for other, heading in zip(others["ids"], others["headings"], strict=True):
            say(f"{other}  {heading}", "dim")
        if not applies:
            say(f"{count} from that source: `scanward edit {id} --earlier-too` gives them the same.")
        elif sys.stdin.isatty():
            typer.confirm(f"Give these {count} the same sender?", abort=True)
    if applies:
        applied = send_to_daemon(config, f"documents/{id}/same-source")
        if not is_quiet:
            say(f"{count} from that source: changed too. `scanward undo --action {applied['action']}` takes that back.")


@commands.command()
def confirm(
    ids: Ids,
    field: Annotated[list[str] | None, typer.Option(help="Only this field, such as total.")] = None,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Say that documents' fields are right. This teaches as a correction does."""
    report_on(
        [send_to_daemon(config, f"documents/{id}/confirm", fields=field) for id in ids], "confirmed", as_json=as_json
    )


@commands.command()
def relook(
    ids: Annotated[list[int] | None, typer.Argument(min=0, help="Documents.")] = None,
    every: Annotated[bool, typer.Option("--all", help="All that are filed.")] = False,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Find documents' fields anew, and rename their files to match. What you set or confirmed stays."""
    if bool(ids) == every:
        raise UsageError("name some documents, or say --all.")
    ids = (
        send_to_daemon(config, "relook")["ids"]
        if every
        else [send_to_daemon(config, f"documents/{id}/relook")["id"] for id in ids or []]
    )
    if as_json:
        print_json({"ids": ids})
    else:
        say(f"Looking again at {counted(len(ids), 'document')}. `scanward list --check` shows what is unsure.")


@commands.command()
def unlock(id: Id, as_json: AsJson = False, config: ConfigFile = None) -> None:
    """Ask for a locked PDF's password, and read it. The password is kept for later ones."""
    password = typer.prompt("Password", hide_input=True, err=True)
    report_on([send_to_daemon(config, f"documents/{id}/unlock", password=password)], "unlocked", as_json=as_json)


@commands.command()
def seen(ids: Ids, config: ConfigFile = None) -> None:
    """Take documents off the list of new ones."""
    say(f"{counted(len(send_to_daemon(config, 'documents/seen', ids=ids)['changed']), 'document')} seen.")


@commands.command(context_settings={"ignore_unknown_options": True})
def export(
    query: Annotated[list[str], typer.Argument(help="A search.")],
    out: Annotated[Path, typer.Option(metavar="FOLDER_OR_ZIP", help="It must be new, or an empty folder.")],
    config: ConfigFile = None,
) -> None:
    """Write the PDFs that a search finds, with index.csv."""
    count = direct.ask(load(config), lambda client: exporting.export(client, out, q=" ".join(query)))
    say(f"{counted(count, 'document')} written to {out}.")


@commands.command()
def rename(
    what: Annotated[str, typer.Argument(metavar="sender|label")],
    old: str,
    new: str,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Rename a sender or a label everywhere. A name that is in use merges the two."""
    if what not in ("sender", "label"):
        raise UsageError("say `sender` or `label` first.")
    answer = send_to_daemon(config, f"{what}s/rename", old=old, new=new)
    if as_json:
        print_json(answer)
    else:
        say(f"Renamed in {counted(len(answer['ids']), 'document')}.")


@commands.command()
def undo(
    ids: Annotated[list[int] | None, typer.Argument(min=0, help="Documents.")] = None,
    action: Annotated[int | None, typer.Option(min=0, help="Take back all of the action with this id instead.")] = None,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Take back the last change to each document, and say what that was."""
    if bool(ids) == (action is not None):
        raise UsageError("name some documents, or an --action.")
    if action is not None:
        answer = send_to_daemon(config, f"actions/{action}/undo")
        if as_json:
            print_json(answer)
        else:
            say(f"Undid {answer['undone']}." if answer["undone"] else "That had been undone already.")
        return
    ids = ids or []
    last_steps = [send_to_daemon(config, f"documents/{id}?pages=none", "GET") for id in ids]
    send_to_daemon(config, "documents/undo", ids=ids, based_on={each["id"]: each["version"] for each in last_steps})
    documents = [
        send_to_daemon(config, f"documents/{each['id']}?pages=none", "GET") | {"undone": each["undo"]}
        for each in last_steps
    ]
    if as_json:
        _print_as_json(documents)
    else:
        for document in documents:
            say(f"{document['id']}  {wording.heading_of(cast(Document, document))}: undid {document['undone']}")


@commands.command()
def merge(
    ids: Ids,
    duplex: Annotated[bool, typer.Option("--duplex", help="The second holds the backs, last first.")] = False,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Put documents together in the first."""
    report_on([send_to_daemon(config, "documents/merge", ids=ids, duplex=duplex)], "merged", as_json=as_json)


@commands.command()
def accept(ids: Ids, as_json: AsJson = False, config: ConfigFile = None) -> None:
    """Say that scans will do, though Scanward asks for a rescan or a look."""
    report_on([send_to_daemon(config, f"documents/{id}/accept") for id in ids], "accepted", as_json=as_json)


@commands.command()
def replace(id: Id, better: Id, as_json: AsJson = False, config: ConfigFile = None) -> None:
    """Give a document the pages of a better scan of its paper. Its details stay."""
    report_on([send_to_daemon(config, f"documents/{id}/replace", better=better)], "replaced", as_json=as_json)


@commands.command()
def split(
    id: Id,
    pages: Annotated[list[int] | None, typer.Argument(min=1, help="Each starts a new document.")] = None,
    before: Annotated[list[int] | None, typer.Option(min=1, help="The same, as an option.")] = None,
    proposed: Annotated[bool, typer.Option("--proposed", help="Accept the proposed splits.")] = False,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Split a document. Without pages, show where it seems that a new one starts."""
    starts = (pages or []) + (before or [])
    proposal = {} if starts else send_to_daemon(config, f"documents/{id}/split", "GET")
    if starts or (proposed and proposal["before"]):
        parts = send_to_daemon(config, f"documents/{id}/split", before=starts or proposal["before"])["documents"]
        report_on(parts, "a part", as_json=as_json)
    elif as_json:
        print_json(proposal)
    else:
        say(wording.proposal_of(proposal["before"], "--proposed accepts."))


@commands.command()
def order(
    id: Id,
    pages: Annotated[list[int], typer.Argument(min=1, help="Those left out are removed, until you undo.")],
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Put a document's pages in this order."""
    report_on([send_to_daemon(config, f"documents/{id}/order", "PUT", pages=pages)], "arranged", as_json=as_json)
    if not as_json:
        say(wording.REMOVED_PAGES_STAY, "dim")


@commands.command()
def photo(
    id: Id,
    page: Annotated[int, typer.Option(min=1, help="The page.")] = 1,
    plain: Annotated[bool, typer.Option("--plain/--flat", help="As it was taken, or flattened.")] = True,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Go back to a photo as it was taken, or have it flattened again. The page is read anew."""
    answer = send_to_daemon(config, f"documents/{id}/pages/{page}/photo", plain=plain)
    if as_json:
        print_json(answer)
    else:
        say(f"Page {page} is read again, {'plain' if plain else 'flat'}.")
