"""Running several models over the same pages, for `scanward models compare`."""

import asyncio
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean

from scanward.daemon.basics.text import WORD, fold, has_digit
from scanward.daemon.config.dialects import NO_SERVER
from scanward.daemon.config.settings import Config, Filing, Ocr
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.errors import ScanwardError, UsageError
from scanward.daemon.model.view import PageView
from scanward.daemon.service import questions, showing
from scanward.daemon.service.core import Service
from scanward.daemon.text.view import view_of
from scanward.dashboard.cli.batch import read_all

# Each file to read, with its text if the owner has vouched for that.
Scans = dict[Path, str | None]

_POINTS_AN_INCH = 72


@contextmanager
def corrected_pages(config: Config, limit: int) -> Iterator[Scans]:
    """The latest scans that the owner has corrected or approved, each as an image of its own."""
    from scanward.daemon.sources import sheets

    scans = Scans()
    with tempfile.TemporaryDirectory(prefix="scanward-") as folder:
        with Service.for_questions(config) as service:
            for id, number in questions.vouched_for(service):
                page = showing.layers(service, id, number)
                if page.evidence.kind == "scan":
                    path = Path(folder, f"document {id}, page {number}.png")
                    image = sheets.upright(service.openable(id, page.source.original), page.source)
                    dpi = _POINTS_AN_INCH * image.width / page.evidence.width
                    image.save(path, compress_level=1, dpi=(dpi, dpi))
                    scans[path] = view_of(page).plain
                if len(scans) == limit:
                    break
        if not scans:
            raise UsageError("no scan has been corrected or approved yet. Review some pages first, or name files.")
        yield scans


def trial(name: str, config: Config, ocr: Ocr, scans: Scans) -> Json:
    """One row of the comparison."""
    ocr = ocr.model_copy(update={"when": "always", "fallback": None})
    describe = config.describe.model_copy(update={"server": NO_SERVER})
    config = config.model_copy(update={"ocr": ocr, "describe": describe, "filing": Filing()})
    read = asyncio.run(_read(config, list(scans)))
    pages = [page for _, page in read if page.attempts]
    attempts = [attempt for page in pages for attempt in page.attempts]
    row = {
        "model": name,
        "pages": len(pages),
        "seconds_a_page": round(sum(attempt.seconds for attempt in attempts) / len(pages), 1),
        "agreement": round(fmean(page.attempts[0].agreement for page in pages), 2),
        "retries": sum(attempt.outcome != "accepted" for page in pages for attempt in page.attempts[:-1]),
        "rejected_pages": sum(page.reason == "model_rejected" for page in pages),
        "doubts": sum(len(page.doubts) for page in pages),
    }
    known = [(truth, page) for path, page in read if (truth := scans[path]) is not None]
    return row | _scores(known) if known else row


async def _read(config: Config, files: list[Path]) -> list[tuple[Path, PageView]]:
    async with read_all(config, files) as (daemon, results):
        read = [(path, page) for path, document in results for page in _pages(daemon.service, document.id)]
        reasons = daemon.pipeline.waiting_for()
        if not any(page.attempts for _, page in read):
            reasons += [*daemon.host.notes, "no page needed the model."]
    if reasons:
        raise ScanwardError(reasons[0])
    return read


def _pages(service: Service, id: int) -> list[PageView]:
    """A file that could not be taken has the id 0."""
    return list(showing.pages(service, id)) if id else []


def _scores(known: list[tuple[str, PageView]]) -> Json:
    missed = sum((_words(truth) - _words(page.plain) for truth, page in known), Counter[str]())
    return {
        "word_f1": round(fmean(_f1(truth, page.plain) for truth, page in known), 1),
        "without_model": round(fmean(_f1(truth, page.quick_text) for truth, page in known), 1),
        "numbers_missed": sum(count for word, count in missed.items() if has_digit(word)),
    }


def _words(text: str) -> Counter[str]:
    return Counter(WORD.findall(fold(text)))


def _f1(truth: str, text: str) -> float:
    """Word F1, out of 100."""
    true, read = _words(truth), _words(text)
    in_both = (true & read).total()
    return 100 * 2 * in_both / (true.total() + read.total() or 1)
