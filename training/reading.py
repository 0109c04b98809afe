"""Reading files with the quick reader, once: each file's pages are kept in a cache folder under its hash."""

import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from scanward.daemon.basics.files import sha256_of
from scanward.daemon.export.records import page_record, parse_page
from scanward.daemon.model.page import Original, Page, Source
from scanward.daemon.ocr.steps import read_page
from scanward.daemon.sources.sheets import survey


def pages_of(files: list[Path], cache: Path) -> list[list[Page]]:
    """Each file's pages."""
    cache.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as workers:
        kept = list(workers.map(partial(_read, cache), files))
    return [list(map(parse_page, path.read_text(encoding="utf-8").split("\n"))) for path in kept]


def _read(cache: Path, file: Path) -> Path:
    kept, original = cache / f"{sha256_of(file)}.jsonl", Original(file)
    if not kept.exists():
        pages = [read_page(original, Source("", index)) for index in range(survey(original)[0])]
        for number, page in enumerate(pages, 1):
            page.number = number
        kept.write_text("\n".join(map(page_record, pages)), encoding="utf-8")
    return kept
