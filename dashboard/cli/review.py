"""The commands for what needs the owner."""

from typing import Annotated

import typer

from scanward.daemon.basics.text import counted
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.errors import UsageError
from scanward.dashboard import wording
from scanward.dashboard.cli import direct
from scanward.dashboard.cli.options import AsJson, ConfigFile, load
from scanward.dashboard.cli.output import print_json, print_table, say

commands = typer.Typer()


@commands.command()
def review(
    words: Annotated[bool, typer.Option("--words", help="List the doubted words instead, worst first.")] = False,
    limit: Annotated[int, typer.Option(min=1, help="At most this many.")] = 20,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """List the documents that need you. `scanward tui` and the web view show each beside its scan."""
    doubts = direct.get(load(config), "review", limit=limit)
    documents = list(direct.documents(load(config), limit, review=1, sort="fed"))
    if as_json:
        print_json(doubts | {"documents": documents})
    elif words:
        _print_doubts(doubts)
    elif documents:
        print_table(
            ("Id", "Document", "Why"),
            [(each["id"], wording.heading_of(each), wording.trouble_of(each)) for each in documents],
        )
    else:
        say("Nothing needs you.")


def _print_doubts(found: Json) -> None:
    rows = [
        (each["document"], each["page"], each["text"] or wording.UNREAD_INK, each["other"], each["title"])
        for each in found["doubts"]
    ]
    if rows:
        print_table(("Id", "Page", "Read as", "Or", "Document"), rows)
        say(f"{counted(found['count'], 'doubt')} in all.")
    else:
        say("Nothing is in doubt.")


@commands.command()
def pile(
    arrived: Annotated[str | None, typer.Option(metavar="DATE", help="Of all that came since this day.")] = None,
    close: Annotated[bool, typer.Option("--close", help="End the batch, so that the next scan starts one.")] = False,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Say which sheets to pull from the batch before shredding it, in the order of feeding."""
    if close and arrived:
        raise UsageError("--close ends the open batch, so it takes no --arrived.")
    found = direct.get(load(config), "pile", arrived=arrived)
    if close:
        seen = [each["id"] for each in found["judged_again"]]
        direct.send(config, "pile/close", until=found["until"], judged_again=seen)
    if as_json:
        print_json(found)
        return
    _print_pile(found)
    if close:
        say("The batch is closed.")


def _print_pile(found: Json) -> None:
    rows = []
    for each in wording.pulled_from(found):
        document = each["document"]
        named = (document["id"], wording.heading_of(document)) if document else ("", "")
        rows.append((each["sheets"], *named, each["reason"]))
    if rows:
        print_table(("Sheets", "Id", "Document", "Why"), rows)
    say(wording.pile_of(found), "bold")
    if found["looks"]:
        say("The web view's pile shows the places to look at. `scanward accept ID` says that a scan can be read.")
    if found["note"] and found["sheets"]:
        say(found["note"], "yellow")
    if found["judged_again"]:
        say(wording.JUDGED_AGAIN, "yellow")
        earlier = [(each["id"], wording.heading_of(each), each["shred_blockers"][0]) for each in found["judged_again"]]
        print_table(("Id", "Document", "Why"), earlier)
