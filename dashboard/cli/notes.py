"""The commands for what the owner adds in their own words, and for a document's relatives and history."""

from typing import Annotated, cast
from urllib.parse import quote

import typer

from scanward.daemon.basics.text import counted
from scanward.daemon.export.document_answers import Document
from scanward.daemon.model.errors import UsageError
from scanward.daemon.model.settings import FieldType
from scanward.dashboard import styles, wording
from scanward.dashboard.cli.direct import send
from scanward.dashboard.cli.options import AsJson, ConfigFile
from scanward.dashboard.cli.output import print_json, print_table, remark, say

commands = typer.Typer()

Id = Annotated[int, typer.Argument(min=0)]
Removed = Annotated[int | None, typer.Option(min=0, metavar="ID", help="Remove this one.")]


@commands.command()
def comment(
    id: Id, text: Annotated[str, typer.Argument()] = "", remove: Removed = None, config: ConfigFile = None
) -> None:
    """Add a comment to a document, or remove one, and list them."""
    path = f"documents/{id}"
    if remove is not None:
        send(config, f"{path}/comments/{remove}", "DELETE")
    found = (send(config, f"{path}/comments", text=text) if text else send(config, path, "GET", pages="none"))[
        "comments"
    ]
    rows = [(each["id"], wording.signature_of(each["author"], each["created"]), each["text"]) for each in found]
    print_table(("Id", "Written", "Comment"), rows)


@commands.command()
def dismiss(id: Id, config: ConfigFile = None) -> None:
    """Say that what Scanward asks about a document, such as its new account, is all right."""
    document = cast(Document, send(config, f"documents/{id}/dismiss"))
    say(f"{wording.heading_of(document)}: dismissed")


@commands.command()
def history(id: Id, as_json: AsJson = False, config: ConfigFile = None) -> None:
    """Say who changed what in a document."""
    found = send(config, f"documents/{id}/history", "GET")
    if as_json:
        print_json(found)
    else:
        say("\n".join(map(wording.step_of, found["history"])) or "No one has changed it.")


@commands.command()
def similar(id: Id, as_json: AsJson = False, config: ConfigFile = None) -> None:
    """List the documents that are most like one."""
    found = send(config, f"documents/{id}/similar", "GET")
    if as_json:
        print_json(found)
    else:
        print_table(styles.DOCUMENT_HEADINGS, map(styles.document_row, found["documents"]))


@commands.command(context_settings={"ignore_unknown_options": True})
def searches(
    name: Annotated[str, typer.Argument()] = "",
    query: Annotated[str, typer.Argument(help="A search, as one argument.")] = "",
    remove: Removed = None,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Save a search under a name, or remove one, and list them."""
    if remove is not None:
        send(config, f"searches/{remove}", "DELETE")
    found = send(config, "searches", name=name, query=query) if name else send(config, "searches", "GET")
    if as_json:
        print_json(found)
    else:
        print_table(("Id", "Name", "Search"), [(each["id"], each["name"], each["query"]) for each in found["searches"]])


@commands.command()
def fields(
    name: Annotated[str, typer.Argument()] = "",
    type: Annotated[FieldType, typer.Option(help="What its values are.")] = "text",
    reminds: Annotated[bool, typer.Option("--reminds", help="Its date reminds as a due date does.")] = False,
    rename: Annotated[str | None, typer.Option(metavar="NEW", help="Give it another name everywhere.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take it off every document.")] = False,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Give a field of your own a type, rename it or remove it, and list those that have a type."""
    if (reminds or rename or remove) and not name:
        raise UsageError("name the field.")
    if rename or remove:
        path = f"fields/{quote(name, safe='')}"
        changed = (send(config, path, "DELETE") if remove else send(config, path, "PATCH", name=rename))["changed"]
        remark(f"{counted(len(changed), 'document')} changed.")
        name = ""
    found = send(config, "fields", name=name, type=type, reminds=reminds) if name else send(config, "fields", "GET")
    if as_json:
        print_json(found)
    else:
        rows = [(each["name"], each["type"], each["reminds"] and "yes") for each in found["fields"]]
        print_table(("Name", "Type", "Reminds"), rows)
