"""The commands for accounts, tokens and links. They work with the daemon running or not."""

import sys
from typing import Annotated
from urllib.parse import quote

import typer

from scanward.daemon.basics.text import capitalized
from scanward.daemon.model.errors import BadValue, UsageError
from scanward.dashboard import wording
from scanward.dashboard.cli.direct import send
from scanward.dashboard.cli.options import AsJson, ConfigFile
from scanward.dashboard.cli.output import print_json, print_table, remark, say

commands = typer.Typer()
users = typer.Typer(no_args_is_help=True, help="Manage the household's accounts.")
commands.add_typer(users, name="user")

FromStdin = Annotated[bool, typer.Option("--password-stdin", help="Read the password from standard input.")]


def _password(*, from_stdin: bool) -> str:
    if from_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))


@users.command()
def add(
    name: str,
    from_stdin: FromStdin = False,
    admin: Annotated[bool, typer.Option("--admin", help="Let them manage accounts and the queue.")] = False,
    config: ConfigFile = None,
) -> None:
    """Add a user. From the first on, everyone must sign in to the web view and its API."""
    answer = send(config, "users", name=name, password=_password(from_stdin=from_stdin), admin=admin)
    say(f"The users are now: {', '.join(each['name'] for each in answer['users'])}.")
    say(f"Administrators: {', '.join(each['name'] for each in answer['users'] if each['admin'])}.")


@users.command("list")
def list_users(as_json: AsJson = False, config: ConfigFile = None) -> None:
    """List the users."""
    found = send(config, "users", "GET")["users"]
    if as_json:
        print_json({"users": found})
    else:
        rows = [(each["name"], each["admin"] and "yes", "yes" if each["can_sign_in"] else "no") for each in found]
        print_table(("Name", "Administrator", "Can sign in"), rows)


@users.command()
def remove(
    name: str,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask about their rules, searches and links.")] = False,
    config: ConfigFile = None,
) -> None:
    """Remove a user who owns no documents, with their tokens, rules, saved searches and links."""
    path = f"users/{quote(name, '')}"
    try:
        send(config, path, "DELETE", with_settings=yes)
    except BadValue as question:
        if not sys.stdin.isatty():
            raise UsageError(f"{question} Add --yes to go on.") from None
        typer.confirm(f"{capitalized(str(question))} Go on?", abort=True)
        send(config, path, "DELETE", with_settings=True)
    say(f"{name} is removed.")


@users.command()
def password(name: str, from_stdin: FromStdin = False, config: ConfigFile = None) -> None:
    """Give a user a new password, and sign them out of the web view and of their apps."""
    send(config, f"users/{quote(name, '')}/password", "PUT", password=_password(from_stdin=from_stdin))
    say("The password is changed.")


@users.command()
def token(
    name: str,
    purpose: Annotated[str, typer.Option("--for", help="What it is for.")] = "",
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Print a new API token for a user. It is not shown again."""
    made = send(config, "tokens", user=name, name=purpose)
    if as_json:
        print_json(made | {"token": made["secret"]})
    else:
        print(made["secret"])


@commands.command()
def share(
    id: Annotated[int, typer.Argument(min=0)],
    days: Annotated[int, typer.Option(help="How long the link lasts.")] = 7,
    config: ConfigFile = None,
) -> None:
    """Print a link that gives a document's PDF to someone with no account."""
    print(send(config, f"documents/{id}/shares", days=days)["path"])
    remark("Put the web view's address before it.")


@commands.command()
def secrets(
    revoke: Annotated[int | None, typer.Option(min=0, metavar="ID", help="End this one.")] = None,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """List the tokens and links, or revoke one."""
    found = send(config, "secrets", "GET") if revoke is None else send(config, f"secrets/{revoke}", "DELETE")
    if as_json:
        print_json(found)
    else:
        print_table(("Id", "What"), [(each["id"], wording.secret_of(each)) for each in found["secrets"]])
