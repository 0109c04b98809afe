"""What other programs and the owner know documents by, and no document's file holds: names' ids, and what is new.

A copy lies in the archive, so that a database that is rebuilt from nothing has the same.
"""

import json
from contextlib import suppress
from typing import Any

from scanward.daemon.archive.folder import Archive
from scanward.daemon.basics.files import replace_text
from scanward.daemon.db.filters import Filter
from scanward.daemon.db.store import Store


def of(store: Store) -> dict[str, Any]:
    """Give it as a database has it. Documents from `next_id` on came later, and are new."""
    new = store.documents.select(Filter(flags=("new",))).ids()
    return {"names": store.names.rows(), "new": sorted(new), "next_id": store.documents.next_id()}


def save(archive: Archive, kept: dict[str, Any]) -> None:
    """Put it into the archive, if that is there and takes it. The names may be private."""
    with suppress(OSError):
        if archive.is_present():
            replace_text(archive.bookkeeping, [json.dumps(kept)], archive.scratch, is_private=True)


def saved_in(archive: Archive) -> dict[str, Any] | None:
    """Give what the archive has of it."""
    try:
        kept: dict[str, Any] = json.loads(archive.bookkeeping.read_bytes())
    except (OSError, ValueError):
        return None
    return kept


def restore_what_is_new(store: Store, kept: dict[str, Any]) -> None:
    """Mark as new what was, once the documents are there."""
    later = range(kept["next_id"], store.documents.next_id())
    store.documents.set_new([*kept["new"], *later], is_new=True)
