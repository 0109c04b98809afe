"""What the owner adds to a document in their own words, and their answers to its questions."""

from scanward.daemon.basics.text import printable
from scanward.daemon.export.public_json import Json, describe_change
from scanward.daemon.model.changes import Change
from scanward.daemon.model.document import now
from scanward.daemon.model.errors import BadValue, NotFound, UsageError
from scanward.daemon.service.core import Service

_MAX_CHARACTERS, _MAX_COMMENTS = 10_000, 500


async def add_comment(service: Service, id: int, typed: str) -> None:
    """Add a comment, as the user's."""
    if not 0 < len(text := printable(typed).strip()) <= _MAX_CHARACTERS:
        raise BadValue("text", f"a comment has from 1 to {_MAX_CHARACTERS} characters.")
    async with service.editing(id) as document:
        if len(document.owner.comments) >= _MAX_COMMENTS:
            raise UsageError(f"a document may have {_MAX_COMMENTS} comments at most.")
        document.owner.add_comment(text, service.user, now())
        service.remember(document, Change("comment", comment=document.owner.comments[-1]))
        service.store.pages.refresh_title(document)


async def remove_comment(service: Service, id: int, comment: int) -> None:
    """Remove a comment. The document's history keeps it for an undo."""
    async with service.editing(id) as document:
        removed = next((each for each in document.owner.comments if each.id == comment), None)
        if removed is None:
            raise NotFound(f"document {id} has no comment {comment}.")
        document.owner.comments = [each for each in document.owner.comments if each != removed]
        service.remember(document, Change("comment removal", comment=removed))
        service.store.pages.refresh_title(document)


async def dismiss(service: Service, id: int, code: str | None) -> None:
    """Say that one of a document's questions, or each, is no cause for concern."""
    async with service.editing(id) as document:
        if not (asked := [each for each in document.questions if code in (None, each.code)]):
            raise UsageError(f"document {id} has no such question.")
        for finding in asked:
            finding.is_accepted = True
        service.remember(document, Change("answer", accepted=[finding.text for finding in asked]))


def history(service: Service, id: int) -> list[Json]:
    """Who changed what, oldest first."""
    steps = service.document(id).owner.history
    return [{"time": each.time, "by": each.by, "what": describe_change(each)} for each in steps]
