"""Writing a document's three files, a page at a time. This runs in a child process."""

import shutil

from scanward.daemon.archive.order import Order
from scanward.daemon.basics.files import sha256_of, write_text
from scanward.daemon.db.store import Store
from scanward.daemon.export.markdown import markdown
from scanward.daemon.export.searchable import can_be_archival, write_pdf
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import Unavailable
from scanward.daemon.model.findings import Finding

_NOT_ARCHIVAL = "Its PDF is not PDF/A: its pages could not be made to conform, so they are filed as they are."


def write_outputs(order: Order) -> tuple[Document, dict[str, str]]:
    """Returns the document with its checksums and revision, and the hash of each file by kind."""
    document, targets = order.document, order.targets
    with Store(order.database) as store, store.transaction("DEFERRED"):
        if not store.documents.exists(document.id) or store.pages.count(document.id) != document.progress.page_count:
            raise Unavailable("the database, which was deleted or replaced while it was in use")
        if "md" in targets:
            write_text(targets["md"], markdown(document, store.pages.views(document.id)))
        if "pdf" in targets and order.ready_pdf:
            shutil.copyfile(order.ready_pdf, targets["pdf"])
        elif "pdf" in targets:
            originals = {sha256: order.originals[sha256] for sha256 in store.pages.hashes(document.id)}
            is_archival = order.is_archival and can_be_archival(originals, store.pages.views(document.id))
            falls_short = order.is_archival and not is_archival
            document.set_findings("not_archival", [Finding("not_archival", _NOT_ARCHIVAL)] if falls_short else [])
            pages = store.pages.views(document.id)
            write_pdf(targets["pdf"], originals, document, pages, order.with_text, is_archival)
        checksums = {kind: sha256_of(path) for kind, path in targets.items() if kind != "json"}
        if checksums != document.filed.checksums:
            document.filed.checksums = checksums
            document.filed.revision += 1
        write_text(targets["json"], store.archive_json(document))
    return document, checksums | {"json": sha256_of(targets["json"])}
