"""`scanward read`: the pipeline once, with no daemon."""

import asyncio
import json
import logging
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from scanward.daemon.config import Config
from scanward.daemon.core import Core
from scanward.daemon.errors import UsageError
from scanward.daemon.files import put_in_place, replace_text, scratch_file
from scanward.daemon.filing.archive import SUFFIXES
from scanward.daemon.filing.markdown import markdown
from scanward.daemon.filing.names import safe
from scanward.daemon.records import Document, Files
from scanward.daemon.serial import document_json
from scanward.daemon.text import display_name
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
    is_whole, taken = True, set[str]()
    async with read_all(config, paths) as (engine, results):
        core = engine.core
        for path, stored in results:
            document = replace(stored, name=display_name(path.name), files=Files(display_name(path), ""))
            if out:
                document.files = _copied(core, stored, path, out, _free_stem(path, stored, out, taken))
                replace_text(out / document.files.json, _json(core, document), out)
            if as_json:
                sys.stdout.writelines(_json(core, document))
            elif stored.files.markdown:
                sys.stdout.writelines(markdown(document, core.store.pages.of(document.id)))
            for problem in _problems(core, document):
                complain(f"{document.name}: {problem}")
                is_whole = False
    return is_whole


def _json(core: Core, document: Document) -> Iterator[str]:
    return document_json(document, core.store.pages.records(document.id))


def _free_stem(path: Path, document: Document, out: Path, taken: set[str]) -> str:
    """One that overwrites nothing but an earlier run's result for the same scan."""
    base = safe(display_name(path.stem)) or "scan"
    stems = (f"{base} ({number})" if number > 1 else base for number in count(1))
    stem = next(stem for stem in stems if stem not in taken and _is_free(out / stem, document))
    taken.add(stem)
    return stem


def _is_free(stem: Path, document: Document) -> bool:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return bool(json.loads(Path(f"{stem}.json").read_bytes())["sha256"] == document.sha256)
    return not any(os.path.lexists(f"{stem}{suffix}") for suffix in SUFFIXES)


def _copied(core: Core, document: Document, path: Path, out: Path, stem: str) -> Files:
    files = document.files
    names = {source: stem + Path(source).suffix for source in (files.pdf, files.markdown) if source}
    for source, name in names.items():
        with scratch_file(out) as scratch:
            shutil.copyfile(core.archive.path(source), scratch)
            put_in_place(scratch, out / name)
    original = display_name(os.path.relpath(path, out))
    return Files(original, f"{stem}.json", names.get(files.pdf or ""), names.get(files.markdown or ""))


def _problems(core: Core, document: Document) -> Iterator[str]:
    if document.state == "failed":
        yield str(document.error)
    elif document.state != "done":
        yield f"is not finished, for want of {document.waiting_for}"
    else:
        for page in core.store.pages.of(document.id):
            if page.verdict == "failed":
                yield f"page {page.number} {page.error}"
            elif page.attempts and page.attempts[-1].outcome == "error" and page.reason == "model_rejected":
                yield f"page {page.number} has the quick reading only: {page.attempts[-1].detail}"
