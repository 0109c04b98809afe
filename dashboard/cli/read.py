"""`scanward read`: the pipeline once, with no daemon."""

import asyncio
import json
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from scanward.daemon.app import Daemon
from scanward.daemon.archive.names import safe
from scanward.daemon.archive.ownership import names_of
from scanward.daemon.basics.files import copy_into_place, replace_text
from scanward.daemon.basics.text import display_name
from scanward.daemon.config.settings import Config
from scanward.daemon.export.markdown import markdown
from scanward.daemon.export.public_json import document_data
from scanward.daemon.model.document import Document, Files
from scanward.daemon.model.errors import UsageError
from scanward.daemon.service import showing
from scanward.dashboard.cli.batch import read_all
from scanward.dashboard.cli.options import AsJson, ConfigFile, load
from scanward.dashboard.cli.output import complain
from scanward.dashboard.logs import log_to_standard_error

commands = typer.Typer()


@commands.command()
def read(
    files: Annotated[list[Path], typer.Argument(help="Scans. They are left as they are.", readable=False)],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write STEM.pdf, .md and .json here.")] = None,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Read files once, without the daemon or the archive, and print Markdown."""
    settings = load(config)
    if out:
        if out.exists() and not out.is_dir():
            raise UsageError(f"--out should be a folder, and {display_name(out)} is a file.")
        out.mkdir(parents=True, exist_ok=True)
    log_to_standard_error(logging.WARNING, only="scanward.daemon.inference")
    if not asyncio.run(_read(settings, files, out, as_json)):
        raise typer.Exit(1)


async def _read(config: Config, paths: list[Path], out: Path | None, as_json: bool) -> bool:
    """Print the files, and return whether all were read without a problem."""
    is_whole = True
    taken: set[str] = set()
    async with read_all(config, paths) as (daemon, results):
        for path, stored in results:
            document = deepcopy(stored)
            document.arrival.name = display_name(path.name)
            document.filed.files = Files(display_name(path), "")
            if out:
                stem = _free_stem(path, stored, out, taken)
                document.filed.files = _copied(daemon, stored, path, out, stem)
                replace_text(
                    out / document.files.json, showing.with_pages(daemon.service, document_data(document)), out
                )
            if as_json:
                sys.stdout.writelines(showing.with_pages(daemon.service, document_data(document)))
            elif stored.files.markdown:
                sys.stdout.writelines(markdown(document, showing.pages(daemon.service, document.id)))
            for problem in _problems(daemon, document):
                complain(f"{document.name}: {problem}")
                is_whole = False
    return is_whole


def _free_stem(path: Path, document: Document, out: Path, taken: set[str]) -> str:
    """A name for the results that overwrites nothing but an earlier run's result for the same scan."""
    base = safe(display_name(path.stem)) or "scan"
    stems = (f"{base} ({number})" if number > 1 else base for number in count(1))
    stem = next(stem for stem in stems if stem not in taken and _is_free(out / stem, document))
    taken.add(stem)
    return stem


def _is_free(stem: Path, document: Document) -> bool:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return bool(json.loads(Path(f"{stem}.json").read_bytes())["sha256"] == document.arrival.sha256)
    return not any(map(os.path.lexists, names_of(str(stem))))


def _copied(daemon: Daemon, document: Document, path: Path, out: Path, stem: str) -> Files:
    files = document.files
    names = {source: stem + Path(source).suffix for source in (files.pdf, files.markdown) if source}
    for source, name in names.items():
        copy_into_place(daemon.service.archive.path(source), out / name)
    original = display_name(os.path.relpath(path, out))
    return Files(original, f"{stem}.json", names.get(files.pdf or ""), names.get(files.markdown or ""))


def _problems(daemon: Daemon, document: Document) -> Iterator[str]:
    if document.status.state == "failed":
        yield str(document.status.error)
    elif document.status.state != "done":
        yield f"is not finished, for want of {document.status.waiting_for}"
    else:
        for page in showing.pages(daemon.service, document.id):
            if page.verdict == "failed":
                yield f"page {page.number} {page.error}"
            elif page.attempts and page.attempts[-1].outcome == "error" and page.reason == "model_rejected":
                yield f"page {page.number} has the quick reading only: {page.attempts[-1].detail}"
