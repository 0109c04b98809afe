"""The commands for what is due."""

from typing import Annotated

import typer

from scanward.daemon.basics.text import counted
from scanward.dashboard import styles, wording
from scanward.dashboard.cli.direct import send
from scanward.dashboard.cli.options import AsJson, ConfigFile
from scanward.dashboard.cli.output import print_json, print_table, remark, say

commands = typer.Typer()


@commands.command()
def due(
    link: Annotated[bool, typer.Option("--calendar-link", help="Print a link for a calendar instead.")] = False,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """List the unpaid bills, and your own dates that remind, from the earliest."""
    found = send(config, "calendar-links") if link else send(config, "due", "GET")
    if as_json:
        print_json(found)
    elif link:
        print(found["path"])
        remark("Put the web view's address before it.")
    elif found["entries"]:
        print_table(styles.DUE_HEADINGS, map(styles.due_row, found["entries"]))
        say(wording.due_in_all(found), "bold")
    else:
        say("Nothing is due.")


@commands.command()
def paid(
    ids: Annotated[list[int], typer.Argument(min=0, help="Documents.")],
    is_paid: Annotated[bool, typer.Option(" /--not", help="They are still to be paid.", show_default=False)] = True,
    config: ConfigFile = None,
) -> None:
    """Mark bills as paid, with their reminders and duplicates."""
    say(f"{counted(len(send(config, 'documents', 'PATCH', ids=ids, paid=is_paid)['changed']), 'document')} changed.")


@commands.command()
def pay(id: Annotated[int, typer.Argument(min=0)], config: ConfigFile = None) -> None:
    """Show a bill's payment code, to scan with a banking app."""
    say(styles.payment_code(send(config, f"documents/{id}/payment-code", "GET")["text"]))


@commands.command()
def amounts(sender: str, as_json: AsJson = False, config: ConfigFile = None) -> None:
    """Plot a sender's totals over time."""
    found = send(config, "amounts", "GET", sender=sender)
    if as_json:
        print_json(found)
    else:
        say(styles.amounts(found))
