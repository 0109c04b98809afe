"""What follows when a document gets another owner."""

from scanward.daemon.db.filters import Filter
from scanward.daemon.model.document import Document
from scanward.daemon.service.core import Service


async def follow_new_owner(asking: Service, id: int) -> None:
    """What was merged into a document becomes that owner's too, and no other document goes on telling of it."""
    service = asking.asked_by(None, {})
    user = service.document(id).owner.user
    for absorbed in service.store.documents.absorbed_by(id):
        async with service.editing(absorbed, in_trash_too=True) as document:
            document.owner.details["owner"] = user
        await follow_new_owner(service, absorbed)
    for other in _may_tell_of(service, service.document(id)):
        if other == id or _tells_of(service.document(other), id):
            await _find_anew(service, other)


def _may_tell_of(service: Service, document: Document) -> set[int]:
    documents, sender = service.store.documents, document.fields.sender
    same_name = documents.select(Filter.of(sender_is=sender)).ids() if sender else []
    return {document.id, *service.store.names.with_keys(document.source_keys), *same_name}


def _tells_of(document: Document, id: int) -> bool:
    return id in [*document.found.learnt.values(), *(each.other for each in document.findings)]


async def _find_anew(service: Service, id: int) -> None:
    async with service.changing(id):
        service.store.queue.request_fields(id)
