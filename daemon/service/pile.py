"""The pile: which sheets to pull from a batch before the rest is shredded, and closing the batch."""

from collections import defaultdict

from scanward.daemon.basics.text import counted
from scanward.daemon.db.filters import Filter
from scanward.daemon.export.public_json import Json
from scanward.daemon.model.document import now
from scanward.daemon.model.settings import ClosedBatch
from scanward.daemon.model.shredding import NO_SECOND_COPY
from scanward.daemon.service import looks
from scanward.daemon.service.core import Service
from scanward.daemon.service.fed_sheets import MOST_DOCUMENTS, Batch, batch_of
from scanward.daemon.service.listing import Listing
from scanward.daemon.service.questions import as_they_stand, require_archive


def open_batch(service: Service) -> Filter:
    """Give the filter for what was scanned since the user last closed a batch."""
    return Filter((("after", _last_closing(service)),), flags=("fed",))


def _last_closing(service: Service) -> str:
    closings = service.store.settings.closed_batches.all().values()
    return max((each.until for each in closings if each.user == service.user), default="")


def waiting_counts(service: Service) -> Json:
    """Count the documents whose paper waits: for a look, for a second copy, or because it was judged again."""
    select = service.store.documents.select
    return {
        "to_look_at": select(open_batch(service).narrowed([("paper", "look")])).count(),
        "waiting": select(Filter.of(paper="wait", state="done")).count(),
        "judged_again": select(Filter(flags=("rejudged",))).count(),
    }


async def pile(service: Service, listing: Listing) -> Json:
    """Say which sheets to pull from the open batch, or from the paper that passes a listing's filters."""
    await require_archive(service)
    is_the_batch = not listing.filter.conditions
    batch = await batch_of(service, open_batch(service) if is_the_batch else listing.filter)
    positions, without_scan = _positions(batch), _without_scan(batch)
    in_the_pile = [batch.documents[id] for id in positions]
    pulled = await as_they_stand(service, (each for each in in_the_pile if each.status.shred_blockers))
    pulled_sheets = {each["position"] for each in without_scan}
    for document in pulled:
        sheets = positions[document["id"]]
        document |= {"position": sheets[0], "sheets": sheets}
        pulled_sheets.update(sheets)
    rejudged = service.store.documents.select(Filter(flags=("rejudged",)), sort="fed").documents(MOST_DOCUMENTS)
    return {
        "documents": pulled,
        "without_scan": without_scan,
        "looks": looks.of_documents(service, in_the_pile + [each for each in rejudged if each.id not in positions]),
        "judged_again": await as_they_stand(service, rejudged),
        "count": len(in_the_pile),
        "to_shred": len(in_the_pile) - len(pulled),
        "sheets": len(batch.sheets),
        "sheets_to_shred": len(batch.sheets) - len(pulled_sheets),
        "until": batch.latest if is_the_batch else None,
        "note": _note(service, batch),
    }


def _positions(batch: Batch) -> dict[int, list[int]]:
    """Give the numbers of each document's sheets, counted from 1."""
    positions: dict[int, list[int]] = defaultdict(list)
    for position, sides in enumerate(batch.sheets, 1):
        ids = [side.document for side in sides if side.document]
        for id in dict.fromkeys(ids):
            positions[id].append(position)
    return positions


def _without_scan(batch: Batch) -> list[Json]:
    found = []
    for position, sides in enumerate(batch.sheets, 1):
        if losses := [side.loss for side in sides if side.loss]:
            found.append({"position": position, "reason": losses[0]})
    return found


def _note(service: Service, batch: Batch) -> str | None:
    if batch.left_out:
        earlier = counted(batch.left_out, "earlier document")
        return f"This leaves out {earlier}, and counts from the sheet after them. Close a batch once it is sorted."
    has_a_backup = bool(batch.documents) and all(each.progress.is_backed_up for each in batch.documents.values())
    return NO_SECOND_COPY if service.setup.keeping.second_copy == "none" and not has_a_backup else None


def close_batch(service: Service, until: str | None, judged_again: list[int]) -> None:
    """End the open batch. The arguments are those of the pile that the user saw, so what came since stays open."""
    closings = service.store.settings.closed_batches
    end = now() if until is None else min(until, now())
    with service.changing_settings(can_be_undone=True):
        earlier = next((id for id, each in closings.all().items() if each.user == service.user), None)
        closings.put(ClosedBatch(max(end, _last_closing(service)), service.user), earlier)
        with service.noting() as action:
            action.judged_again += service.store.documents.forget_rejudged(judged_again)
