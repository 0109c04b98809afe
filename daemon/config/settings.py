"""The configuration's keys, defaults and rules."""

import os
import re
from datetime import date, time
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

import platformdirs
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ByteSize,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationInfo,
    model_validator,
)

from scanward.daemon.config import dialects
from scanward.daemon.config.name_template import DEFAULT_TEMPLATE, check_template
from scanward.daemon.config.profiles import Profile, all_profiles, default_name
from scanward.daemon.model.setup import Checks, Keeping, SecondCopy, Setup
from scanward.daemon.model.work import Kind

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
DateOrder = Literal["DMY", "MDY", "YMD"]
_MICROSOFT = "https://login.microsoftonline.com/common/oauth2/v2.0"
# A smaller bare number was surely not meant as bytes.
_LEAST_BYTES = 10**6
# By default there is a worker for each core, if the machine has this much memory for each. One takes about a third.
_MEMORY_A_WORKER, _MOST_DEFAULT_WORKERS = 1800 * 1024**2, 16


def _resolved(path: Path, info: ValidationInfo) -> Path:
    if "\0" in str(path):
        raise ValueError("is not a path")
    try:
        os.fsencode(path)
    except UnicodeEncodeError:
        raise ValueError("has letters that this locale lacks. Set LANG to a UTF-8 locale") from None
    if str(path).startswith("$"):
        raise ValueError("variables are not expanded. Write the whole path, or ~ for your home folder")
    file = (info.context or {}).get("file")
    return Path(os.path.abspath((file.parent if file else Path()) / os.path.expanduser(path)))


def _not_blank(value: Any) -> Any:
    if isinstance(value, str) and not value.strip():
        raise ValueError("is empty. Remove the key to use its default")
    return value


def _program(value: str, info: ValidationInfo) -> str:
    return str(_resolved(Path(value), info)) if "/" in value else value


def _url(value: str) -> str:
    match = re.fullmatch(r"(https?://[^/@\s]+)(/\S*)?", value.strip().rstrip("/"))
    if not match:
        raise ValueError("should look like http://gpu-box:8080/v1, with any key in `api_key_file`")
    return match[1] + (match[2] or "/v1")


def hours_of(value: str) -> tuple[time, time]:
    """The start and end of "22:00-07:00"."""
    match = re.fullmatch(r"\s*(\d\d?):(\d\d)\s*[-–]\s*(\d\d?):(\d\d)\s*", value)
    if not match or max(int(match[1]), int(match[3])) > 24:
        raise ValueError("should look like 22:00-07:00")
    return time(int(match[1]) % 24, int(match[2])), time(int(match[3]) % 24, int(match[4]))


class Moment(NamedTuple):
    """A time of day, on every day or on one weekday, of which Monday is 0."""

    time: time
    weekday: int | None


def moment_of(value: str) -> Moment:
    """The meaning of "03:30" or "sun 03:30"."""
    match = re.fullmatch(rf"(?:({'|'.join(WEEKDAYS)})(?:[a-z]*days?)? +)?(\d\d?):(\d\d)", value.strip().lower())
    if not match or int(match[2]) > 23 or int(match[3]) > 59:
        raise ValueError('should look like "03:30" or "sun 03:30"')
    return Moment(time(int(match[2]), int(match[3])), WEEKDAYS.index(match[1]) if match[1] else None)


def _size(value: Any) -> Any:
    is_bytes = isinstance(value, int) and value >= _LEAST_BYTES
    if not (is_bytes or re.fullmatch(r"\s*\d+(\.\d+)? ?[MGT]i?B\s*", str(value), re.IGNORECASE)):
        raise ValueError('should look like "4GiB" or "500MB"')
    return value


def _default_workers() -> int:
    by_memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // _MEMORY_A_WORKER
    return min(len(os.sched_getaffinity(0)), max(by_memory, 1), _MOST_DEFAULT_WORKERS)


def _host_name(value: str) -> str:
    if "/" in value:
        raise ValueError("should be a name alone, such as scans.example.org")
    return value


def _checked_by(check: Any) -> AfterValidator:
    def validate(value: str) -> str:
        check(value)
        return value

    return AfterValidator(validate)


Location = Annotated[Path, BeforeValidator(_not_blank), AfterValidator(_resolved)]
Name = Annotated[str, AfterValidator(lambda value: value.strip().lower())]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Temperature = Annotated[float, Field(ge=0, le=2)]
Size = Annotated[ByteSize, BeforeValidator(_size)]
When = Annotated[str, _checked_by(moment_of)]


class Section(BaseModel):
    """A table of the config file. config.example.toml explains every key."""

    model_config = ConfigDict(extra="forbid", frozen=True, validate_default=True)


class Inbox(Section):
    path: Location = Path("~/Scans/inbox")
    mode: Literal["move", "keep"] = "move"
    settle_seconds: float = Field(default=5, ge=0, allow_inf_nan=False)
    duplex: bool = False
    duplex_seconds: Seconds = 600
    join_seconds: float = Field(default=0, ge=0, allow_inf_nan=False)
    owner: Name | None = None


class Mailbox(Section):
    host: Annotated[str, BeforeValidator(_not_blank)]
    user: str
    password_file: Location | None = None
    oauth_client_id: str | None = None
    oauth_url: Annotated[str, Field(pattern=r"^(https://|http://127\.0\.0\.1[:/])")] = _MICROSOFT
    oauth_scope: str = "https://outlook.office.com/IMAP.AccessAsUser.All offline_access"
    port: int = Field(default=993, ge=1, le=65535)
    starttls: bool = False
    ca_file: Location | None = None
    folder: str = "INBOX"
    labels: list[str] = []
    poll_seconds: Seconds = 300
    since: date | None = None
    senders: list[str] = []
    subjects: list[str] = []
    needs_attachment: bool = True
    owner: Name | None = None

    @property
    def name(self) -> str:
        return f"{self.user} at {self.host}, {self.folder}"

    @model_validator(mode="after")
    def _has_one_way_in(self) -> Self:
        if bool(self.password_file) == bool(self.oauth_client_id):
            raise ValueError("needs either `password_file` or `oauth_client_id`")
        return self


class Web(Section):
    host: Annotated[str, BeforeValidator(_not_blank)] = "127.0.0.1"
    port: int = Field(default=8642, ge=0, le=65535)
    password_hash: Annotated[str, Field(pattern=r"^\$argon2")] | None = None
    token_file: Location | None = None
    allowed_hosts: list[Annotated[Name, AfterValidator(_host_name)]] = []
    max_upload: Size = ByteSize(512 * 1024**2)


class Server(Section):
    """How to reach or start one model's server."""

    server: Name = dialects.DEFAULT
    model: Name = default_name(sees=True)
    quantization: str | None = None
    url: Annotated[str, AfterValidator(_url)] | None = None
    served_name: str | None = None
    api_key_file: Location | None = None
    api_key_env: str | None = None
    program: Annotated[str, AfterValidator(_program)] | None = None
    args: list[str] = []
    trust_remote_code: bool = False
    weights: Location | None = None
    projector: Location | None = None
    concurrency: int | None = Field(default=None, ge=1, le=256)
    idle_seconds: Seconds = 300
    load_seconds: Seconds = 900
    first_token_seconds: Seconds = 900
    stall_seconds: Seconds = 120


class LadderSettings(Section):
    temperature: Temperature | None = None
    warmer: list[Temperature] = [0.5]
    strips: int = Field(default=2, ge=0, le=8)
    max_requests: int = Field(default=8, ge=1, le=64)


class Ocr(Server):
    when: Literal["auto", "always", "doubtful"] = "auto"
    hours: Annotated[str, _checked_by(hours_of)] | None = None
    languages: list[Annotated[str, Field(pattern=r"^[A-Za-z_/]+$")]] = []
    ladder: LadderSettings = LadderSettings()
    fallback: Server | None = None

    def fallback_server(self) -> Server | None:
        """What [ocr.fallback] leaves out is as in [ocr], except what names the first model's files."""
        if self.fallback is None:
            return None
        own = {key: getattr(self.fallback, key) for key in self.fallback.model_fields_set}
        shared = set(Server.model_fields) - {"weights", "projector", "served_name", "quantization", "trust_remote_code"}
        is_other_server = own.get("server", self.server) != self.server
        if is_other_server or "weights" in own:
            shared -= {"url", "api_key_file", "api_key_env"}
        if is_other_server:
            shared -= {"program", "args"}
        if "weights" in own and own.get("model", self.model) == self.model:
            shared.add("projector")
        return self.fallback.model_copy(update={key: getattr(self, key) for key in shared} | own)


class Describe(Server):
    server: Name = dialects.NO_SERVER
    model: Name = default_name(sees=False)
    date_order: DateOrder | None = None


class LlamaCpp(Section):
    version: Annotated[str, Field(pattern=r"^\w[\w.-]*$")] = "b11856"
    build: Literal["auto", "cpu", "vulkan", "cuda"] = "auto"
    releases: Annotated[str, Field(pattern=r"^https?://")] = "https://api.github.com/repos/ggml-org/llama.cpp/releases"


class Pdf(Section):
    passwords: list[str] = []
    archival: bool = False
    libreoffice: bool = True


class Filing(Section):
    name: Annotated[str, _checked_by(check_template)] = DEFAULT_TEMPLATE
    split: bool = False
    find_documents: bool = True
    separator_codes: list[str] = ["PATCH T"]
    omit_blank_pages: bool = False
    copy_to: Location | None = None
    command: list[str] = []

    @property
    def deliveries(self) -> list[Kind]:
        """The kinds of work that follow each filing."""
        wanted: dict[Kind, object] = {"copy": self.copy_to, "command": self.command}
        return [kind for kind in wanted if wanted[kind]]


class Owner(Section):
    names: list[str] = []
    addresses: list[str] = []


class Rule(Section):
    label: Annotated[str, BeforeValidator(_not_blank)]
    words: list[Annotated[str, BeforeValidator(_not_blank)]] = Field(min_length=1)


class Shredding(Section):
    keep_kinds: list[str] = []
    keep_labels: list[str] = []
    own_backup: bool = False


class Upkeep(Section):
    backup_to: Location | None = None
    backup_at: When = "03:30"
    backup_keep: int = Field(default=14, ge=1)
    verify_at: When = "sun 04:30"
    empty_trash_at: When = "04:00"
    trash_days: int = Field(default=30, ge=0, le=36500)


class Notify(Section):
    urls: list[str] = []
    quiet_seconds: Seconds = 60
    stall_seconds: Seconds = 1800
    due_days: int = Field(default=3, ge=0, le=365)
    due_at: When = "08:00"


class Config(Section):
    """The whole config file."""

    archive: Location = Path("~/Scans/archive")
    state: Location = Field(default_factory=lambda: platformdirs.user_state_path("scanward"))
    models: Location = Field(default_factory=lambda: platformdirs.user_cache_path("scanward") / "models")
    memory_budget: Size | None = None
    workers: int = Field(default_factory=_default_workers, ge=1, le=64)
    inbox: list[Inbox] = Field(default_factory=lambda: [Inbox()])
    mailbox: list[Mailbox] = []
    web: Web = Web()
    ocr: Ocr = Ocr()
    describe: Describe = Describe()
    llama_cpp: LlamaCpp = LlamaCpp()
    pdf: Pdf = Pdf()
    filing: Filing = Filing()
    owner: Owner = Owner()
    rule: list[Rule] = []
    shredding: Shredding = Shredding()
    upkeep: Upkeep = Upkeep()
    notify: Notify = Notify()
    profiles: dict[Name, dict[str, Any]] = {}

    _file: Path | None = PrivateAttr(None)

    def model_post_init(self, context: Any) -> None:
        self._file = (context or {}).get("file")

    @property
    def file(self) -> Path | None:
        return self._file

    @property
    def database(self) -> Path:
        return self.state / "scanward.db"

    @property
    def accounts_marker(self) -> Path:
        """This file is there once a user has been added, so that the config can be checked without the database."""
        return self.state / "has-accounts"

    @property
    def setup(self) -> Setup:
        """What `plan` may count on, if every configured server's program is there."""
        has_model = self.ocr.server != dialects.NO_SERVER
        return Setup(
            has_model=has_model,
            has_fallback=has_model and self.ocr.fallback is not None,
            has_text_model=self.describe.server != dialects.NO_SERVER,
            splits=self.filing.split,
            omits_blanks=self.filing.omit_blank_pages,
            keeping=Keeping(
                tuple(kind.lower() for kind in self.shredding.keep_kinds),
                tuple(label.casefold() for label in self.shredding.keep_labels),
                self._second_copy,
            ),
        )

    @property
    def _second_copy(self) -> SecondCopy:
        if self.shredding.own_backup:
            return "own"
        return "backup" if self.upkeep.backup_to else "none"

    @property
    def checks(self) -> Checks:
        return Checks(tuple(self.filing.separator_codes) if self.filing.split else (), tuple(self.ocr.languages))

    def profile(self, name: str) -> Profile:
        """A model's profile, with this config's changes to it."""
        return Profile(**all_profiles(self.profiles)[name])
