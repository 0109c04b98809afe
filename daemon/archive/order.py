"""What a child process is told about the files that it is to write."""

from dataclasses import dataclass
from pathlib import Path

from scanward.daemon.model.document import Document
from scanward.daemon.model.page import Original


@dataclass(frozen=True)
class Order:
    """`originals` are by hash and `targets` by kind. A `ready_pdf` is used as it is."""

    database: Path
    document: Document
    originals: dict[str, Original]
    targets: dict[str, Path]
    with_text: bool = True
    ready_pdf: Path | None = None
    is_archival: bool = False
