"""What `doctor` finds. Every finding that is not fine has its fix."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rapidfuzz import fuzz

from scanward.daemon.archive.folder import Archive
from scanward.daemon.basics.text import letters_only
from scanward.daemon.config.loading import api_token
from scanward.daemon.config.settings import Config
from scanward.daemon.db.store import Store
from scanward.daemon.fields.date_order import date_order
from scanward.daemon.intake.folders import mounts_of, needs_polling
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import ScanwardError
from scanward.daemon.model.view import PageView
from scanward.daemon.pipeline.pipeline import Pipeline

SAMPLE_LINES = (
    "Northfield Water Ltd",
    "14 Reservoir Road, Northfield",
    "",
    "Water bill",
    "Invoice date: 12 March 2026",
    "Account number 4471 0938 25",
    "",
    "Dear customer,",
    "We read your meter on the second of this month. You used 61 cubic metres",
    "of water over the winter, which is a little less than in the year before.",
    "The amount below will be collected from your bank account within two",
    "weeks, so there is nothing that you need to do.",
    "",
    "Water used 112.24",
    "Standing charge 72.38",
    "Total amount due 184.62",
    "",
    "Yours faithfully,",
    "The billing office",
)
_READ_RIGHT_PERCENT = 95
# An answer that agrees less with the quick reading was not made from the image.
_SAW_THE_PAGE = 0.3
# The sample has a third of the text of a full page.
_SLOW_PAGE_SECONDS = 60
_LITTLE_SPACE = 2 * 1024**3
_ALMOST_FULL = 100 * 1024**2


@dataclass(frozen=True)
class Check:
    """One line of `doctor`'s report."""

    level: Literal["ok", "warning", "problem"]
    text: str
    fix: str | None = None


def of_machine(config: Config) -> Iterator[Check]:
    """Check the config, the folders, the disks and the database."""
    yield Check("ok", f"The config {config.file} is valid." if config.file else "No config file; the defaults apply.")
    if date_order(config) is None:
        yield Check("warning", "A date like 03/09/2026 is left unknown.", "Set `date_order` under [describe].")
    for inbox in config.inbox:
        yield _folder("inbox", inbox.path, is_written=inbox.mode == "move")
        if needs_polling(mounts_of(inbox.path)):
            yield Check("ok", f"The inbox {inbox.path} is on a network or FUSE mount, so it is polled.")
    outputs = {"archive": config.archive, "state": config.state}
    extras = {"copy folder": config.filing.copy_to, "backup folder": config.upkeep.backup_to}
    for role, path in (outputs | extras).items():
        if path:
            yield _folder(role, path, is_written=True)
            yield from _space(role, path)
    if needs_polling(mounts_of(config.state)):
        yield Check(
            "problem", "The state is on a network mount, where SQLite is unsafe.", "Put `state` on a local disk."
        )
    if config.filing.command and not shutil.which(config.filing.command[0]):
        yield Check("problem", f"{config.filing.command[0]} cannot be run.", "Correct `command` under [filing].")
    yield from _languages(config.ocr.languages)
    for number, url in enumerate(config.notify.urls, 1):
        from apprise import Apprise  # too large to load with every command

        if not Apprise().add(url):
            yield Check("problem", f"Entry {number} of `urls` is no apprise URL.", "Write it like ntfy://host/topic.")
    try:
        api_token(config.web)
    except ScanwardError as error:
        yield Check("problem", "The API token cannot be used.", str(error))
    yield from _database(config)


def _nearest(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if os.path.exists(each))


def _folder(role: str, path: Path, *, is_written: bool) -> Check:
    nearest, user = _nearest(path), f"user {os.geteuid()}"
    if not nearest.is_dir():
        return Check("problem", f"The {role} {path} cannot be a folder: {nearest} is a file.", "Choose another path.")
    if not os.access(nearest, os.R_OK | os.X_OK | (os.W_OK if is_written or nearest != path else 0)):
        fix = f"Give {user} access to {nearest}, or run `sudo scanward doctor` if a system unit runs Scanward."
        return Check("problem", f"The {role} {path} cannot be {'written' if is_written else 'read'}.", fix)
    return Check("ok", f"The {role} {path} {'is usable' if nearest == path else 'will be created'}.")


def _space(role: str, path: Path) -> Iterator[Check]:
    if (free := shutil.disk_usage(_nearest(path)).free) < _LITTLE_SPACE:
        text = f"The {role}'s disk has only {free // 1024**2} MiB free."
        yield Check("problem" if free < _ALMOST_FULL else "warning", text, "Make room; work waits when it is full.")


def _database(config: Config) -> Iterator[Check]:
    try:
        with Store(config.database) as store:
            if not store.documents.is_empty() and not Archive(config.archive).is_present():
                yield Check("problem", "The archive is missing.", "Mount it, or run `scanward restore`.")
            if store.connection.damage():
                yield Check("problem", "The database is damaged.", "Stop the daemon and run `scanward reindex`.")
    except ScanwardError as error:
        yield Check("problem", "The database cannot be used.", str(error))


def of_sample(pipeline: Pipeline, document: Document, page: PageView | None, started: float) -> Iterator[Check]:
    """Check how the sample page was read."""
    if page is None or _percent_right(page) < _READ_RIGHT_PERCENT:
        reason = document.status.error or document.status.waiting_for or "it was misread"
        fix = "Reinstall Scanward."
        yield Check("problem", f"The quick reader failed on the sample page: {reason}", fix)
        return
    seconds = next(each.end for each in pipeline.activity.finished if each.kind == "quick") - started
    yield Check("ok", f"The quick reader takes {seconds:.1f} seconds a page, its start included.")
    for note in pipeline.host.notes:
        text, _, fix = note.rpartition(". ")
        yield Check("warning", f"{text}.", fix)
    for reason in pipeline.waiting_for():
        yield Check("problem", f"Work waits for {reason}", "Check that the server runs, and its keys in the config.")
    for server in pipeline.host.by_role.values():
        if server.plan:
            yield Check("ok", f"{server.name} uses {server.plan}.")
    if page.attempts:
        yield _model_finding(page)


def _percent_right(page: PageView) -> float:
    return fuzz.ratio(letters_only(page.quick_text), letters_only("".join(SAMPLE_LINES)))


def of_pace(config: Config, page: PageView | None) -> Iterator[Check]:
    """Advise sparing a model that is slow on this machine."""
    seconds = sum(attempt.seconds for attempt in page.attempts) if page else 0
    if seconds > _SLOW_PAGE_SECONDS and config.ocr.when == "always":
        fix = 'Set `when = "doubtful"` under [ocr], so that it reads only what the quick reader is unsure of.'
        yield Check("warning", "A full page will take the model minutes here.", fix)


def _model_finding(page: PageView) -> Check:
    name, last = page.attempts[0].model, page.attempts[-1]
    fix = "Use a vision model with its `projector`, and the `model` profile that suits it."
    if last.outcome == "error":
        return Check("problem", f"{name} cannot see images, or refused the page: {last.detail}", fix)
    if max(attempt.agreement for attempt in page.attempts) < _SAW_THE_PAGE:
        return Check("problem", f"{name} cannot see images: nothing that it wrote is on the sample page.", fix)
    if page.reason == "model_rejected":
        fix = "Try another model; `scanward models compare` shows which suits your scans."
        return Check("warning", f"No answer of {name} passed the checks: the last {last.detail}.", fix)
    return Check("ok", f"{name} takes {sum(attempt.seconds for attempt in page.attempts):.1f} seconds a page.")


def _languages(wanted: list[str]) -> Iterator[Check]:
    installed = []
    if wanted and shutil.which("tesseract"):
        installed = subprocess.run(
            ["tesseract", "--list-langs"], capture_output=True, text=True, check=False
        ).stdout.split()
    missing = [language for language in wanted if language not in installed]
    for language in missing:
        package = f"tesseract-ocr-{language.lower().replace('_', '-').replace('/', '-')}"
        yield Check("problem", f"Tesseract cannot read `{language}` here.", f"Install it: apt install {package}")
