"""The commands for rules."""

from typing import Annotated

import typer

from scanward.daemon.basics.text import counted
from scanward.dashboard import wording
from scanward.dashboard.cli.change import send_to_daemon
from scanward.dashboard.cli.options import AsJson, ConfigFile
from scanward.dashboard.cli.output import print_json, print_table, say

subcommands = typer.Typer(help="Give labels, a kind or keep to whatever a search finds.", no_args_is_help=True)
commands = typer.Typer()
commands.add_typer(subcommands, name="rule")

Id = Annotated[int, typer.Argument(min=0)]


@subcommands.command(context_settings={"ignore_unknown_options": True})
def add(
    query: Annotated[str, typer.Argument(help="A search, as one argument.")],
    label: Annotated[list[str] | None, typer.Option(help="Give this label.")] = None,
    kind: Annotated[str | None, typer.Option(help="Give this kind.")] = None,
    sender: Annotated[str | None, typer.Option(help="Give this sender.")] = None,
    keep: Annotated[bool, typer.Option("--keep", help="Keep the paper.")] = False,
    filed_too: Annotated[bool, typer.Option("--filed-too", help="Also to what is filed already.")] = False,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Add a rule for what comes from now on."""
    gives = {"labels": label or [], "kind": kind, "sender": sender, "keep": keep}
    rule = send_to_daemon(config, "rules", "POST", query=query, filed_too=filed_too, **gives)
    if as_json:
        print_json(rule)
        return
    outcome = (
        f"{len(rule['changed'])} changed." if filed_too else f"`scanward rule apply {rule['id']}` changes those too."
    )
    say(f"Rule {rule['id']} matches {counted(rule['matches'], 'filed document')}. {outcome}")


@subcommands.command("list")
def list_rules(as_json: AsJson = False, config: ConfigFile = None) -> None:
    """List the rules, without those of the config."""
    found = send_to_daemon(config, "rules", "GET")
    if as_json:
        print_json(found)
    else:
        rows = [(each["id"], each["query"], wording.effect_of(each), each["matches"]) for each in found["rules"]]
        print_table(("Id", "Search", "Gives", "Matches"), rows)


@subcommands.command()
def apply(id: Id, config: ConfigFile = None) -> None:
    """Apply a rule to what is filed already."""
    say(f"{counted(len(send_to_daemon(config, f'rules/{id}/apply')['changed']), 'document')} changed.")


@subcommands.command()
def remove(id: Id, config: ConfigFile = None) -> None:
    """Remove a rule. What it has given stays."""
    answer = send_to_daemon(config, f"rules/{id}", "DELETE")
    say(f"Rule {id} is removed. `scanward undo --action {answer['action']}` brings it back.")
