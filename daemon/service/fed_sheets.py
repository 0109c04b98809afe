"""The sheets that some documents were fed as, in the order of feeding, whatever has become of their pages since."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from scanward.daemon.db.filters import Filter
from scanward.daemon.db.store import Store
from scanward.daemon.model.document import Document
from scanward.daemon.model.page import PageKey
from scanward.daemon.model.settings import DestroyedScan
from scanward.daemon.model.sheets import sheets_in
from scanward.daemon.service.core import Service

MOST_DOCUMENTS = 1000
_MAY_BE_SCANS = (".pdf", ".jpg", ".png", ".tif", ".heic", ".avif", ".webp", ".bmp", ".gif")
_DELETED = "Its scan was deleted."
_REMOVED = "Its page was removed from document {}."
_ANOTHER_USERS = "Its scan belongs to another user."


@dataclass(frozen=True)
class Side:
    """A scanned side: the `document` that has it, or the `loss` that says why none has.

    One that `was_fed_again` lies further down, where its better scan is.
    """

    document: int | None = None
    loss: str | None = None
    is_blank: bool = False
    was_fed_again: bool = False


Sheet = list[Side]


@dataclass
class Batch:
    """Some sheets, the documents that have their pages, and when the `latest` came. Some may be `left_out`."""

    sheets: list[Sheet]
    documents: dict[int, Document]
    latest: str
    left_out: int


async def batch_of(service: Service, wanted: Filter) -> Batch:
    """Give the sheets of the documents that pass a filter. Those in the trash still have theirs."""
    return await _BatchBuilder(service, wanted).batch()


def note_destruction(store: Store, document: Document) -> None:
    """Keep the places of a document's sheets as it is purged, since they may still lie in a pile."""
    if not document.arrival.is_fed or document.owner.absorbed_by:
        return
    by_file: dict[str, dict[int, Side]] = defaultdict(dict)
    backs = dict(document.arrival.backs)
    for key, side in _sides_of(store, document):
        if not side.was_fed_again:
            sha256, index = backs.get(key, key)  # a back counts as the sheet of its front
            by_file[sha256].setdefault(index, side)
    for sha256, sides in by_file.items():
        blank = [index for index, side in sides.items() if side.is_blank]
        arrival = document.arrival
        store.settings.destroyed_scans.put(
            DestroyedScan(sha256, list(sides), blank, arrival.received, arrival.came_for)
        )


def _sides_of(store: Store, document: Document) -> list[tuple[PageKey, Side]]:
    """List the sides of paper that a document holds, also those that it has set aside."""
    held = Side(loss=_DELETED) if document.owner.deleted else Side(document.id)
    pages = store.pages.sources(document.id)
    if not pages:
        return [((document.arrival.came_as, 0), held)] if _may_be_paper(document) else []
    sides = []
    if document.status.paper != "none":
        for page in pages:
            if page.medium != "digital":
                sides.append((page.key, replace(held, is_blank=page.verdict == "blank")))
    fed_again = {key for step in document.owner.history for key in step.fed_again}
    for aside in store.pages.set_aside(document.id):
        evidence = aside.evidence
        is_spare = evidence.kind == "blank" or evidence.is_separator
        loss = None
        if not is_spare:
            loss = held.loss or _REMOVED.format(document.id)
        if evidence.medium != "digital":
            side = Side(loss=loss, is_blank=evidence.kind == "blank", was_fed_again=aside.key in fed_again)
            sides.append((aside.key, side))
    return sides


def _may_be_paper(document: Document) -> bool:
    """Tell whether a file that has not been opened may be a scan. One that is locked is a download."""
    return PurePosixPath(document.files.original).suffix in _MAY_BE_SCANS and not document.is_locked


class _BatchBuilder:
    """Gathers sides by the file that each came in, and puts the files in the order of their arrival.

    A pile that is asked for by the time of arrival alone must count every sheet, or its positions would be wrong. So it
    also has the sheets whose scans are destroyed, or were given to another user.
    """

    def __init__(self, service: Service, wanted: Filter) -> None:
        self._service = service
        self._wanted = wanted
        self._goes_by_arrival = all(name in ("after", "arrived") for name, _ in wanted.conditions)
        self._store = service.asked_by(None, {}).store if self._goes_by_arrival else service.store
        self._holders: dict[int, Document] = {}
        self._fronts: dict[str, dict[int, Side]] = defaultdict(dict)
        # The sides that were scanned in a second pass, by their fronts.
        self._backs: dict[PageKey, Side] = {}
        # When each file came, with an id to tell those of one moment apart.
        self._arrivals: dict[str, tuple[str, int]] = {}

    async def batch(self) -> Batch:
        documents = self._store.documents
        own = self._service.store.documents.select(self._wanted, sort="fed").ids()
        left_out = max(len(own) - MOST_DOCUMENTS, 0)
        since = documents.get(own[left_out]).arrival.received if left_out else ""
        if self._goes_by_arrival:
            self._add_destroyed(since)
        members = self._members(since)
        for document in members:
            self._note_arrival(document.arrival.came_as, document.arrival.received, document.id)
        for document in members:
            holder = self._holder_of(document)
            if holder and holder.id not in self._holders:
                self._add(holder)
            await asyncio.sleep(0)
        latest = max((received for received, _ in self._arrivals.values()), default="")
        return Batch(self._sheets(), self._holders, latest, left_out)

    def _members(self, since: str) -> list[Document]:
        """List the documents. The trash comes first, so that a page that is also alive counts as alive."""
        documents, wanted = self._store.documents, self._wanted.narrowed([("arrived", since)])
        in_the_trash = documents.select(replace(wanted, trash=True, flags=("fed",))).ids()
        members = map(documents.get, in_the_trash + documents.select(wanted, sort="fed").ids())
        return [each for each in members if self._is_seen(each) or self._was_fed_here(each)]

    def _is_seen(self, document: Document) -> bool:
        return self._service.store.documents.exists(document.id)

    def _was_fed_here(self, document: Document) -> bool:
        return document.arrival.came_for in (None, self._service.user)

    def _note_arrival(self, sha256: str, received: str, id: int) -> None:
        """Note when a file came. Of several documents from one file, the earliest counts."""
        arrival = (received, id)
        if sha256 not in self._arrivals or arrival < self._arrivals[sha256]:
            self._arrivals[sha256] = arrival

    def _holder_of(self, document: Document) -> Document | None:
        """Follow a document to the one that has its pages now. None if that is gone."""
        documents = self._store.documents
        while heir := document.owner.absorbed_by:
            if not documents.exists(heir):
                return None
            document = documents.get(heir)
        return document if documents.exists(document.id) else None

    def _add_destroyed(self, since: str) -> None:
        """Add the sheets of the scans that were purged, each as a loss."""
        start = max(time for _, time in self._wanted.conditions)
        for scan in self._service.store.settings.destroyed_scans.all().values():
            if scan.received > start and scan.received >= since:
                self._note_arrival(scan.sha256, scan.received, 0)
                for index in scan.indexes:
                    self._fronts[scan.sha256][index] = Side(loss=_DELETED, is_blank=index in scan.blank)

    def _add(self, holder: Document) -> None:
        """Add a document's sides. Where two documents have the same side, the one outside the trash counts."""
        self._holders[holder.id] = holder
        front_of = dict(holder.arrival.backs)
        is_seen = self._is_seen(holder)
        for key, side in _sides_of(self._store, holder):
            if not is_seen:
                side = replace(side, document=None, loss=_ANOTHER_USERS)
            sha256, index = key
            if key in front_of:
                self._backs[front_of[key]] = side
                continue
            known = self._fronts[sha256].get(index)
            is_held_by_another = known is not None and known.document is not None
            if side.document or not is_held_by_another:
                self._fronts[sha256][index] = side
                self._place_cut_out(sha256, holder)

    def _place_cut_out(self, sha256: str, holder: Document) -> None:
        """Place a receipt that was cut out of a scan of several, and so came in no file, where that scan lies."""
        if sha256 in self._arrivals or holder.arrival.came_as not in self._arrivals:
            return
        if all(each.arrival.came_as != sha256 for each in self._store.documents.with_hash(sha256)):
            self._arrivals[sha256] = holder.arrival.received, holder.id

    def _sheets(self) -> list[Sheet]:
        """Pair the sides up into sheets, file by file. A sheet that was fed again is left out here."""
        sheets = []
        for sha256 in sorted(self._arrivals, key=self._arrivals.__getitem__):
            known = self._fronts[sha256]
            has_second_pass = any((sha256, index) in self._backs for index in known)
            blank = [] if has_second_pass else [index for index, side in known.items() if side.is_blank]
            page_count = max(known) + 1 if known else 0
            for indexes in sheets_in(page_count, blank):
                sides = [known[index] for index in indexes if index in known]
                sides += [self._backs[sha256, index] for index in indexes if (sha256, index) in self._backs]
                # A sheet with no side at all is a digital page among scans, or one that a filter leaves out.
                if not all(side.was_fed_again for side in sides):
                    sheets.append(sides)
        return sheets
