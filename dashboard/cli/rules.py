"""The commands for rules."""

from typing import Annotated

import typer

from scanward.daemon.basics.text import counted
from scanward.daemon.export.public_json import Json
from scanward.dashboard import wording
from scanward.dashboard.cli.change import send_to_daemon
from scanward.dashboard.cli.options import AsJson, ConfigFile
from scanward.dashboard.cli.output import print_json, print_table, say

subcommands = typer.Typer(
    help="Give labels, a kind, a sender, a title or keep to whatever a search finds.", no_args_is_help=True
)
commands = typer.Typer()
commands.add_typer(subcommands, name="rule")

Id = Annotated[int, typer.Argument(min=0)]


Labels = Annotated[list[str] | None, typer.Option(help="Give this label.")]
Kind = Annotated[str | None, typer.Option(help="Give this kind.")]
Sender = Annotated[str | None, typer.Option(help="Give this sender.")]
Title = Annotated[
    str | None, typer.Option(help='Give this title, with the placeholders of a file\'s name: "Rent {month}".')
]
FiledToo = Annotated[bool, typer.Option("--filed-too", help="Also to what is filed already.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show what it would change in what is filed.")]


@subcommands.command(context_settings={"ignore_unknown_options": True})
def add(
    query: Annotated[str, typer.Argument(help="A search, as one argument.")],
    label: Labels = None,
    kind: Kind = None,
    sender: Sender = None,
    title: Title = None,
    keep: Annotated[bool, typer.Option("--keep", help="Keep the paper.")] = False,
    filed_too: FiledToo = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Add a rule for what comes from now on."""
    gives = {"labels": label or [], "kind": kind, "sender": sender, "title": title, "keep": keep}
    answer = send_to_daemon(config, "rules", "POST", query=query, filed_too=filed_too, dry_run=dry_run, **gives)
    _print_outcome(answer, filed_too=filed_too, as_json=as_json)


@subcommands.command()
def edit(
    id: Id,
    query: Annotated[str | None, typer.Option(help="Another search.")] = None,
    label: Labels = None,
    kind: Kind = None,
    sender: Sender = None,
    title: Title = None,
    keep: Annotated[bool | None, typer.Option(help="Keep the paper.")] = None,
    filed_too: FiledToo = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Change a rule. What you leave out stays as it is, and "" clears a value."""
    given = {"query": query, "labels": label, "kind": kind, "sender": sender, "title": title, "keep": keep}
    changes = {key: value for key, value in given.items() if value is not None}
    answer = send_to_daemon(config, f"rules/{id}", "PATCH", filed_too=filed_too, dry_run=dry_run, **changes)
    _print_outcome(answer, filed_too=filed_too, as_json=as_json)


def _print_preview(preview: Json) -> None:
    for change in preview["changes"]:
        say(f"{change['document']}  {change['heading']}: {wording.gets_of(change)}")
    say(wording.preview_of(preview))


def _print_outcome(rule: Json, *, filed_too: bool, as_json: bool) -> None:
    if as_json:
        print_json(rule)
        return
    if "changes" in rule:
        _print_preview(rule)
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
def apply(id: Id, dry_run: DryRun = False, config: ConfigFile = None) -> None:
    """Apply a rule to what is filed already."""
    answer = send_to_daemon(config, f"rules/{id}/apply", dry_run=dry_run)
    if dry_run:
        _print_preview(answer)
    else:
        say(f"{counted(len(answer['changed']), 'document')} changed.")


@subcommands.command()
def remove(id: Id, config: ConfigFile = None) -> None:
    """Remove a rule. What it has given stays."""
    answer = send_to_daemon(config, f"rules/{id}", "DELETE")
    say(f"Rule {id} is removed. `scanward undo --action {answer['action']}` brings it back.")
