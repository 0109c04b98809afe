"""Downloads that the owner asks for: llama.cpp's release build, and a model's weights."""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import psutil
import typer

from scanward.daemon.config.settings import Config
from scanward.daemon.inference import jobs, programs, remote
from scanward.daemon.inference.weights import Weights
from scanward.daemon.workers.pool import Pool
from scanward.dashboard.cli.output import progress_bar, remark

# The system, the quick reader and the models' caches need about this much.
_GIGABYTES_FOR_THE_REST = 3

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Fetch llama-server without asking, if there is none.")]


def offer_program(config: Config, *, is_wanted: bool) -> None:
    """If a llama-server is needed and there is none, fetch one, provided that the owner agrees."""
    servers = filter(None, (config.ocr, config.ocr.fallback_server(), config.describe))
    if not any(programs.can_be_fetched(each) and not programs.program_of(config, each) for each in servers):
        return
    if not (is_wanted or sys.stdin.isatty()):
        remark("There is no llama-server to run a model. To fetch one, run: scanward models pull --yes")
        return
    from scanward.daemon.inference.release import builds_for_this_machine

    builds, program = builds_for_this_machine(config.llama_cpp), programs.fetched_program(config)
    remark("There is no llama-server here.")
    for build in builds:
        remark(f"llama.cpp's own {build.files[0].name} is a download of {build.size / 1e6:.0f} MB.")
        try:
            if is_wanted or typer.confirm("Fetch it?", default=True, err=True):
                asyncio.run(_install(build, program))
                remark(f"It is checked, runs here, and lies at {program}")
                return
        except remote.DoesNotRun as error:
            if build is builds[-1]:
                raise
            remark(str(error))


def has_room_for_text_model() -> bool:
    """Whether this machine's memory holds the default text model beside the default vision model."""
    defaults = Config()
    gigabytes = sum(defaults.profile(each.model).gigabytes or 0 for each in (defaults.ocr, defaults.describe))
    return bool(psutil.virtual_memory().total / 1e9 >= gigabytes + _GIGABYTES_FOR_THE_REST)


def wants_text_model() -> bool:
    """Offer the default text model, if memory allows it."""
    defaults = Config()
    profile = defaults.profile(defaults.describe.model)
    offer = f"A text model can help to name documents. Use {profile.name}, a download of {profile.gigabytes} GB?"
    return has_room_for_text_model() and typer.confirm(offer, default=False, err=True)


async def _install(build: remote.Build, program: Path) -> None:
    archives, pool = build.archives_beside(program.parent), Pool(1, idle_seconds=60)
    try:
        with _bar(build.files[0].name) as progress, remote.reporting(archives, build.size, progress):
            await pool.run(jobs.install, build, program, seconds=None)
    finally:
        await pool.close()


def fetch_weights(weights: Weights, name: str, *, only_if_it_fits: bool) -> list[Path]:
    """A model's files, downloaded under a progress bar."""
    with _bar(name) as progress:
        return asyncio.run(weights.fetch(progress, only_if_it_fits=only_if_it_fits))


@contextmanager
def _bar(name: str) -> Iterator[remote.Progress]:
    with progress_bar() as bar:
        task = bar.add_task(name, total=None)

        def show(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total, description=f"{name}, {total / 1e6:.0f} MB")

        yield show
