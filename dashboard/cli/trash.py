"""The commands that delete and destroy."""

from pathlib import Path
from typing import Annotated

import typer

from scanward.daemon.basics.text import counted
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.errors import UsageError
from scanward.dashboard import wording
from scanward.dashboard.cli import direct
from scanward.dashboard.cli.change import Ids, report_on, send_to_daemon
from scanward.dashboard.cli.options import AsJson, ConfigFile, load
from scanward.dashboard.cli.output import print_json, print_table, say

commands = typer.Typer()


def _moved(config: Path | None, action: str, ids: list[int]) -> list[Json]:
    """Move documents into the trash or out of it, as one action. Returns them, each with what stays of it."""
    answer = send_to_daemon(config, f"documents/{action}", ids=ids)
    documents = []
    for id in ids:
        document = send_to_daemon(config, f"documents/{id}?pages=none", "GET")
        kept = [each for each in answer["kept"] if id in each["deleted"]]
        documents.append(document | {"kept": kept, "action": answer["action"]})
    return documents


@commands.command()
def delete(ids: Ids, as_json: AsJson = False, config: ConfigFile = None) -> None:
    """Move documents to the trash."""
    report_on(_moved(config, "delete", ids), "in the trash", as_json=as_json)


@commands.command()
def undelete(ids: Ids, as_json: AsJson = False, config: ConfigFile = None) -> None:
    """Take documents out of the trash."""
    report_on(_moved(config, "undelete", ids), "restored", as_json=as_json)


@commands.command()
def purge(ids: Ids, as_json: AsJson = False, config: ConfigFile = None) -> None:
    """Destroy documents that are in the trash, now. This cannot be undone."""
    answer = send_to_daemon(config, "documents/purge", ids=ids)
    if as_json:
        print_json(answer)
        return
    say(f"{counted(len(answer['purged']), 'document')} destroyed.")
    for line in wording.kept_of(answer["kept"]):
        say(line, "yellow")


@commands.command()
def unfiled(
    save: Annotated[int | None, typer.Option(min=0, metavar="ID", help="Write this one to --out.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="It must be new.")] = None,
    remove: Annotated[int | None, typer.Option(min=0, metavar="ID", help="Destroy this one.")] = None,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """List the files from mails, zips and PDFs that could not be filed, or save or remove one."""
    if (save is None) != (out is None):
        raise UsageError("--save and --out go together.")
    if save is not None and out is not None:
        content = direct.ask(load(config), lambda client: client.read(f"unfiled/{save}"))
        if out.exists():
            raise UsageError(f"{out} exists already. Name a new file.")
        out.write_bytes(content)
    path, method = ("unfiled", "GET") if remove is None else (f"unfiled/{remove}", "DELETE")
    found = send_to_daemon(config, path, method)
    if as_json:
        print_json(found)
    elif save is None and not found["unfiled"]:
        say("No file is unfiled.")
    elif save is None:
        rows = [(each["id"], each["name"], each["came_in"], each["reason"]) for each in found["unfiled"]]
        print_table(("Id", "File", "Came in", "Why"), rows)
