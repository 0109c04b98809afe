"""Reading files with the quick reader, once: each file's pages are kept in a cache folder under its hash.

Each version of the reader has a folder of its own in the cache, so that no model learns from an earlier one's words.
"""

import functools
import hashlib
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from scanward.daemon.basics.files import sha256_of
from scanward.daemon.export.records import page_record, parse_page
from scanward.daemon.model.page import Original, Page, Source
from scanward.daemon.ocr import steps
from scanward.daemon.ocr.steps import read_page
from scanward.daemon.sources.sheets import survey

_NOT_OF_THE_READER = {"__pycache__", "model", "quality", "structured"}


def pages_of(files: list[Path], cache: Path) -> list[list[Page]]:
    """Each file's pages."""
    cache = cache / f"reader-{_version_of_the_reader()}"
    cache.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as workers:
        kept = list(workers.map(functools.partial(_read, cache), files))
    return [list(map(parse_page, path.read_text(encoding="utf-8").split("\n"))) for path in kept]


@functools.cache
def _version_of_the_reader() -> str:
    """Sum up the code and the weights that a page's words depend on. The judge of damage comes after those."""
    digest, daemon = hashlib.sha256(), Path(steps.__file__).parents[1]
    for folder in ("ocr", "sources"):
        for path in sorted((daemon / folder).rglob("*")):
            if path.is_file() and not _NOT_OF_THE_READER & set(path.relative_to(daemon).parts):
                digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


def _read(cache: Path, file: Path) -> Path:
    kept, original = cache / f"{sha256_of(file)}.jsonl", Original(file)
    if not kept.exists():
        pages = [read_page(original, Source("", index)) for index in range(survey(original)[0])]
        for number, page in enumerate(pages, 1):
            page.number = number
        kept.write_text("\n".join(map(page_record, pages)), encoding="utf-8")
    return kept
