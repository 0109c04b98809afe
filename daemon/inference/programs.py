"""Finding a server's program, and the graphics cards that it sees."""

import os
import shutil
import subprocess
from pathlib import Path

from scanward.daemon.config import loading
from scanward.daemon.config.dialects import DEFAULT, DIALECTS, NO_SERVER
from scanward.daemon.config.settings import Config, Server
from scanward.daemon.inference import memory

_SECONDS_TO_LIST_DEVICES = 20


def is_managed(settings: Server) -> bool:
    """Whether Scanward starts this server itself."""
    return settings.server != NO_SERVER and not settings.url and not DIALECTS[settings.server].default_url


def fetched_program(config: Config) -> Path:
    """Where llama.cpp's release build lies once it has been fetched."""
    return config.models / "llama.cpp" / config.llama_cpp.version / str(DIALECTS[DEFAULT].program)


def can_be_fetched(settings: Server) -> bool:
    """Whether a fetched llama-server would serve these settings."""
    return is_managed(settings) and settings.server == DEFAULT and not settings.program


def program_of(config: Config, settings: Server) -> str | None:
    """The config's program, else the one on PATH, else the one that was fetched."""
    found = shutil.which(settings.program or str(DIALECTS[settings.server].program))
    fetched = fetched_program(config)
    if found or not can_be_fetched(settings) or not os.access(fetched, os.X_OK):
        return found
    # Root must not run what the service's account can replace.
    return None if os.geteuid() == 0 and fetched.stat().st_uid != 0 else str(fetched)


def missing_programs(config: Config) -> list[str]:
    """For each managed server without a program: what follows from that, and how to get one."""
    roles = [
        (config.ocr, "pages get the quick reading only"),
        (config.ocr.fallback_server(), "there is no fallback"),
        (config.describe, "documents are named by rules"),
    ]
    notes = []
    for settings, consequence in roles:
        if settings and is_managed(settings) and not program_of(config, settings):
            name = settings.program or DIALECTS[settings.server].program
            notes.append(f"{name} was not found, so {consequence}. {_how_to_get(config, settings)}")
    return notes


def _how_to_get(config: Config, settings: Server) -> str:
    if not can_be_fetched(settings):
        return "Install it, or set `program` to its path."
    sudo = "sudo " if config.file == loading.SYSTEM_FILE else ""
    return f"To get it and the model, run: {sudo}scanward models pull"


def environment_of(settings: Server) -> dict[str, str]:
    """The daemon's environment, without what would set the server's options behind its back."""
    dialect = DIALECTS[settings.server]
    hidden = ("NOTIFY_SOCKET", *dialect.own_variables)
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
    return {**dialect.environment, **inherited}


def cards_seen_by(program: str, settings: Server) -> list[memory.Gpu]:
    """The graphics cards that a server lists when this process starts it."""
    flag = DIALECTS[settings.server].device_flag
    if not flag:
        return []
    try:
        result = subprocess.run(
            [program, flag],
            capture_output=True,
            errors="replace",
            timeout=_SECONDS_TO_LIST_DEVICES,
            env=environment_of(settings),
        )
    except (OSError, subprocess.TimeoutExpired):
        return []
    return memory.cards_in(result.stdout)


def cards_for_reading(config: Config) -> list[memory.Gpu]:
    """The graphics cards that the OCR model could use from this process."""
    program = is_managed(config.ocr) and program_of(config, config.ocr)
    return cards_seen_by(program, config.ocr) if program else []
