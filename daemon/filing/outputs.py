"""Writing a document's three files, a page at a time."""

import shutil
from dataclasses import replace
from pathlib import Path

from scanward.daemon.files import sha256_of, write_text
from scanward.daemon.filing.markdown import markdown
from scanward.daemon.filing.searchable import write_pdf
from scanward.daemon.pages.source import is_pdf
from scanward.daemon.records import Document, Original
from scanward.daemon.serial import document_json
from scanward.daemon.store import Store


def write_outputs(
    database: Path, original: Original, document: Document, targets: dict[str, Path], plain: bool, ready: Path | None
) -> Document:
    """Returns the document with its checksums and revision.

    `plain` leaves the text layer out of the PDF, and `ready` is a PDF to use as it is.
    """
    with Store(database) as store, store.transaction("DEFERRED"):
        if ".md" in targets:
            write_text(targets[".md"], markdown(document, store.pages.of(document.id)))
        if ".pdf" in targets and (ready or (plain and is_pdf(original))):
            shutil.copyfile(ready or original.path, targets[".pdf"])
        elif ".pdf" in targets:
            pages = store.pages.of(document.id)
            write_pdf(
                targets[".pdf"], original, document, (replace(page, lines=[]) for page in pages) if plain else pages
            )
        checksums = {suffix[1:]: sha256_of(path) for suffix, path in targets.items() if suffix != ".json"}
        document = replace(
            document, checksums=checksums, revision=document.revision + (checksums != document.checksums)
        )
        write_text(targets[".json"], document_json(document, store.pages.records(document.id)))
    return document
