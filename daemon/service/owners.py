"""What follows when documents get another owner."""

from scanward.daemon.db.filters import Filter
from scanward.daemon.model.document import Document
from scanward.daemon.service.core import Service


async def follow_new_owners(asking: Service, ids: list[int]) -> None:
    """Bring other documents into line after some have got another owner.

    What was merged into them gets that owner too. Documents that point at them have their fields found again, so that
    none goes on telling of a document that is now private.
    """
    service = asking.asked_by(None, {})
    moved = [service.document(id) for id in ids]
    absorbed_by = service.store.documents.absorbed() if ids else {}
    for document in moved:
        for id in absorbed_by.get(document.id, []):
            async with service.editing(id, in_trash_too=True) as absorbed:
                absorbed.owner.details["owner"] = document.owner.user
            moved.append(absorbed)
    moved_ids = {document.id for document in moved}
    for id in sorted(moved_ids | _from_same_senders(service, moved)):
        if id in moved_ids or _tells_of(service.document(id), moved_ids):
            async with service.changing(id):
                service.store.queue.request(id, "fields")


def _from_same_senders(service: Service, documents: list[Document]) -> set[int]:
    senders = {each.fields.sender for each in documents if each.fields.sender}
    by_name = (service.store.documents.select(Filter.of(sender_is=sender)).ids() for sender in senders)
    keys = list({key for each in documents for key in each.source_keys})
    return set(service.store.names.with_keys(keys)).union(*by_name)


def _tells_of(document: Document, ids: set[int]) -> bool:
    """Whether a document has learnt a field from one of some others, or has a finding that names one."""
    return not ids.isdisjoint([*document.found.learnt.values(), *(each.other for each in document.findings)])
