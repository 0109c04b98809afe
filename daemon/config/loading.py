"""Finding and loading the config file. All its problems are reported at once, by key."""

import difflib
import ipaddress
import os
import tomllib
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path
from typing import Any, get_args

import platformdirs
from pydantic import BaseModel, ValidationError

from scanward.daemon.basics.text import one_line
from scanward.daemon.config.dialects import DEFAULT, DIALECTS, NO_SERVER
from scanward.daemon.config.profiles import Profile, all_profiles
from scanward.daemon.config.settings import Config, Server, Web
from scanward.daemon.model.errors import ConfigError

SYSTEM_FILE = Path("/etc/scanward/config.toml")
_SHORTEST_TOKEN = 16

Key = tuple[str | int, ...]


def user_file() -> Path:
    """Where a user's own config lies."""
    return platformdirs.user_config_path("scanward") / "config.toml"


def find(given: Path | None) -> Path | None:
    """The config file to use, or None for the defaults."""
    if named := given or os.environ.get("SCANWARD_CONFIG"):
        return Path(named).expanduser().absolute()
    return next((path for path in (user_file(), SYSTEM_FILE) if os.path.exists(path)), None)


def load(path: Path | None, *, serves: bool = True) -> Config:
    """Read and check a config file. Unless the program `serves` the web view, its address needs no guard yet."""
    if path is None:
        return parse({}, None)
    try:
        data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ConfigError(f"cannot read the config {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise ConfigError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(
            f'{path} is not valid TOML: {error}. It needs plain spaces and straight quotes, as in mode = "move".'
        ) from error
    if not serves and isinstance(data.get("web"), dict):
        data["web"] = {key: value for key, value in data["web"].items() if key not in ("host", "allowed_hosts")}
    return parse(data, path)


def parse(data: dict[str, Any], file: Path | None) -> Config:
    """Check a config's data, and raise `ConfigError` with all its problems."""
    problems: list[str] = []
    config = None
    # A bad key is set aside, so that the rules between keys are checked in the same run.
    while config is None:
        try:
            config = Config.model_validate(data, context={"file": file})
        except ValidationError as error:
            problems = problems or list(_explained(error, Config, ()))
            _drop(data, error.errors()[0]["loc"])
    if problems := [*problems, *_conflicts(config)]:
        raise ConfigError(
            "\n  ".join([f"{file or 'the default configuration'} cannot be used:", *map(one_line, problems)])
        )
    return config


def api_token(settings: Web) -> bytes | None:
    """The token that `token_file` holds, if one is set."""
    if settings.token_file is None:
        return None
    try:
        token = settings.token_file.read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeDecodeError) as error:
        raise ConfigError(f"web.token_file: cannot be read as UTF-8 text: {error}") from error
    if len(token) < _SHORTEST_TOKEN:
        raise ConfigError(f"web.token_file: should hold {_SHORTEST_TOKEN} or more random characters.")
    return token.encode()


def is_loopback(host: str) -> bool:
    """Whether an address or name means this machine alone."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that helps with a mistyped word."""
    known = sorted(known)
    close = difflib.get_close_matches(word.lower(), known, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Choose from: {', '.join(known)}."


def _drop(data: Any, key: Key) -> None:
    """Remove a key, or the table that lacks it."""
    first, *rest = key
    inner = data[first]
    if rest and (isinstance(inner, list) or (isinstance(inner, dict) and rest[0] in inner)):
        _drop(inner, tuple(rest))
    else:
        del data[first]


def _explained(error: ValidationError, root: type[BaseModel], prefix: Key) -> Iterator[str]:
    for problem in error.errors():
        key = problem["loc"]
        message = problem["msg"].removeprefix("Value error, ").replace("Input should", "should").rstrip(".") + "."
        if problem["type"] == "extra_forbidden":
            message = f"is not a known key. {suggestion(str(key[-1]), _section(root, key[:-1]).model_fields)}"
        elif problem["type"] == "missing":
            message = "is missing."
        elif key in (("inbox",), ("mailbox",), ("rule",)):
            message = f"needs double brackets: [[{key[0]}]]."
        elif problem["type"] == "model_type":
            message = "should be a section of its own, with keys under it."
        name = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in (*prefix, *key))
        yield f"{name[1:]}: {message}"


def _section(model: type[BaseModel], key: Key) -> type[BaseModel]:
    for part in key:
        if isinstance(part, str):
            kind = model.model_fields[part].annotation
            model = next(
                each for each in (*get_args(kind), kind) if isinstance(each, type) and issubclass(each, BaseModel)
            )
    return model


def _conflicts(config: Config) -> Iterator[str]:
    profiles = all_profiles(config.profiles)
    for name in config.profiles:
        try:
            Profile(**profiles[name])
        except ValidationError as error:
            yield from _explained(error, Profile, ("profiles", name))
    for key, server in (
        ("ocr", config.ocr),
        ("ocr.fallback", config.ocr.fallback_server()),
        ("describe", config.describe),
    ):
        if server:
            yield from _server_conflicts(key, server, profiles)
    if "server" not in config.describe.model_fields_set and (config.describe.url or config.describe.weights):
        yield f'describe.server: is needed to use a text model, as in server = "{DEFAULT}".'
    yield from _nested_folders(config)
    web = config.web
    if _has_accounts(config):
        return
    if not is_loopback(web.host) and not (web.password_hash or web.token_file):
        yield "web.host: any address but loopback needs a user, `token_file` or `password_hash` (`scanward password`)."
    if web.allowed_hosts and not web.password_hash:
        yield "web.allowed_hosts: a proxy's name also needs `password_hash` (see `scanward password`) or a user."


def _has_accounts(config: Config) -> bool:
    return os.path.exists(config.accounts_marker)


def _server_conflicts(key: str, server: Server, profiles: dict[str, dict[str, Any]]) -> Iterator[str]:
    dialect, profile = DIALECTS.get(server.server), profiles.get(server.model)
    if dialect is None and server.server != NO_SERVER:
        yield f"{key}.server: `{server.server}` is not known. {suggestion(server.server, [*DIALECTS, NO_SERVER])}"
    if profile is None:
        yield f"{key}.model: `{server.model}` is not a profile. {suggestion(server.model, profiles)}"
    elif key != "describe" and not profile.get("sees", True):
        yield f"{key}.model: {server.model} cannot see images. It belongs under [describe]."
    if dialect is None or profile is None or server.url or dialect.default_url:
        return
    sources = profile.get("sources", {})
    if dialect.program is None:
        yield f"{key}.url: is needed, since Scanward does not start this kind of server."
    elif not server.weights and isinstance(sources, dict) and dialect.source not in sources:
        yield f"{key}.weights: is needed, since {server.model} has no download for {server.server}. Or set `url`."
    elif server.weights and dialect.projector_flag and key != "describe" and not server.projector:
        yield f"{key}.projector: is needed beside `weights`; it is the model's mmproj file."


def _nested_folders(config: Config) -> Iterator[str]:
    inboxes = [Path(os.path.realpath(inbox.path)) for inbox in config.inbox]
    written = {
        "archive": config.archive,
        "state": config.state,
        "filing.copy_to": config.filing.copy_to,
        "upkeep.backup_to": config.upkeep.backup_to,
    }
    for key, folder in written.items():
        if folder and any(Path(os.path.realpath(folder)).is_relative_to(inbox) for inbox in inboxes):
            yield f"{key}: lies inside an inbox, so Scanward would read its own output. Choose another folder."
    for key in ("filing.copy_to", "upkeep.backup_to"):
        if (folder := written[key]) and Path(os.path.realpath(folder)).is_relative_to(os.path.realpath(config.archive)):
            yield f"{key}: lies inside the archive. Choose another folder."
    if any(inbox.is_relative_to(os.path.realpath(config.archive)) for inbox in inboxes):
        yield "inbox: lies inside the archive. Choose another folder."
    for a, b in combinations(inboxes, 2):
        if a.is_relative_to(b) or b.is_relative_to(a):
            yield f"inbox: {a} and {b} overlap. An inbox includes its subfolders."
