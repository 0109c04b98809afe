"""`scanward read`: the pipeline once, with no daemon."""

import asyncio
import json
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import aclosing, suppress
from copy import deepcopy
from itertools import count, takewhile
from pathlib import Path
from typing import Annotated

import typer

from scanward.daemon.app import Daemon
from scanward.daemon.archive.names import safe
from scanward.daemon.archive.ownership import names_of
from scanward.daemon.basics.files import copy_into_place, replace_text, sha256_of
from scanward.daemon.basics.text import counted, display_name
from scanward.daemon.config.settings import Config
from scanward.daemon.export.markdown import markdown
from scanward.daemon.export.public_json import Json, document_data
from scanward.daemon.model.document import Document, Files
from scanward.daemon.model.errors import UsageError
from scanward.daemon.once import temporary_daemon
from scanward.daemon.service import showing
from scanward.dashboard.cli.batch import read_each
from scanward.dashboard.cli.options import AsJson, ConfigFile, load
from scanward.dashboard.cli.output import complain, remark
from scanward.dashboard.logs import log_to_standard_error

commands = typer.Typer()


@commands.command()
def read(
    files: Annotated[list[Path], typer.Argument(help="Scans. They are left as they are.", readable=False)],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write STEM.pdf, .md and .json here.")] = None,
    again: Annotated[bool, typer.Option("--again", help="Also read what has its results in --out.")] = False,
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
    if not asyncio.run(_read(settings, files, out, as_json, again)):
        raise typer.Exit(1)


async def _read(config: Config, paths: list[Path], out: Path | None, as_json: bool, again: bool) -> bool:
    """Print the files, and return whether all were read without a problem."""
    is_whole = True
    taken: set[str] = set()
    earlier = {path: [] if again or not out else _read_earlier(path, out) for path in paths}
    if skipped := sum(map(bool, earlier.values())):
        remark(f"{counted(skipped, 'file')} had been read before. --again reads them anew.")
    async with (
        temporary_daemon(config) as daemon,
        aclosing(read_each(daemon, [p for p in paths if not earlier[p]])) as results,
    ):
        for path in paths:
            for result in earlier[path]:
                sys.stdout.write(result.with_suffix(".json" if as_json else ".md").read_text(encoding="utf-8"))
            for stored in [] if earlier[path] else (await anext(results))[1]:
                stem = _free_stem(path, stored, out, taken) if out else ""
                is_whole &= _put_out(daemon, path, stored, out and out / stem, as_json)
            sys.stdout.flush()
    return is_whole


def _put_out(daemon: Daemon, path: Path, stored: Document, stem: Path | None, as_json: bool) -> bool:
    """Write and print one document. Returns whether it had no problem."""
    document = deepcopy(stored)
    document.arrival.name, document.filed.files = display_name(path.name), Files(display_name(path), "")
    if stem:
        out = stem.parent
        document.filed.files = _copied(daemon, stored, path, out, stem.name)
        replace_text(out / document.files.json, showing.with_pages(daemon.service, document_data(document)), out)
    if as_json:
        sys.stdout.writelines(showing.with_pages(daemon.service, document_data(document)))
    elif stored.files.markdown:
        sys.stdout.writelines(markdown(document, showing.pages(daemon.service, document.id)))
    for finding in document.findings_with("several_documents"):
        remark(f"{document.name}: {finding.text} To give each its own fields, set find_documents = true in [filing].")
    problems = list(_problems(daemon, document))
    for problem in problems:
        complain(f"{document.name}: {problem}")
    return not problems


def _stems(path: Path) -> Iterator[str]:
    base = safe(display_name(path.stem)) or "scan"
    return (f"{base} ({number})" if number > 1 else base for number in count(1))


def _read_earlier(path: Path, out: Path) -> list[Path]:
    """The JSON files that an earlier run wrote for a scan, if it had no problem and all its files are there."""
    try:
        sha256 = sha256_of(path) if path.is_file() else None
        stems = takewhile(lambda stem: any(map(os.path.lexists, names_of(str(out / stem)))), _stems(path))
        found = {file: json.loads(file.read_bytes()) for stem in stems if (file := out / f"{stem}.json").exists()}
        own = {file: data for file, data in found.items() if data["sha256"] == sha256}
        return list(own) if all(_is_whole(file, data) for file, data in own.items()) else []
    except (OSError, ValueError, KeyError, TypeError):
        return []


def _is_whole(file: Path, data: Json) -> bool:
    has_problem = any(page["verdict"] == "failed" or page["reason"] == "model_rejected" for page in data["pages"])
    has_files = file.with_suffix(".pdf").exists() and file.with_suffix(".md").exists()
    return data["state"] == "done" and has_files and not has_problem


def _free_stem(path: Path, document: Document, out: Path, taken: set[str]) -> str:
    """A name for the results that overwrites nothing but an earlier run's result for the same scan."""
    stem = next(stem for stem in _stems(path) if stem not in taken and _is_free(out / stem, document))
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
