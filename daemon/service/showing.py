"""Questions about one document: its JSON, its pages, its tables and its files."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from scanward.daemon.db.pages import Summary
from scanward.daemon.db.query import Query
from scanward.daemon.export.public_json import Json, document_data, page_data, whole_json
from scanward.daemon.export.tables import tables_of
from scanward.daemon.model.errors import Forbidden, NotFound
from scanward.daemon.model.page import Page
from scanward.daemon.model.view import PageView
from scanward.daemon.service.core import Service
from scanward.daemon.service.questions import as_they_stand
from scanward.daemon.text.damage import has_damage
from scanward.daemon.text.draft import Placed
from scanward.daemon.text.view import draft_of, view_of


async def document(service: Service, id: int) -> Json:
    """A document as it stands, without its pages."""
    (answer,) = await as_they_stand(service, map(service.document, [id]))
    return answer


def with_pages(service: Service, data: Json) -> Iterator[str]:
    """A document's JSON with its pages, in pieces."""
    set_aside = map(view_of, service.store.pages.set_aside(data["id"]))
    return whole_json(data, map(page_data, service.store.pages.views(data["id"])), map(page_data, set_aside))


def layers(service: Service, id: int, number: int) -> Page:
    """All that is stored of a page."""
    return service.store.pages.get(service.document(id).id, number)


def layers_set_aside(service: Service, id: int, number: int) -> Page:
    """Give all that is stored of one of the pages that were taken out of a document. They count from 1."""
    taken_out = service.store.pages.set_aside(service.document(id).id)
    if not 1 <= number <= len(taken_out):
        raise NotFound(f"document {id} has no such page.")
    return taken_out[number - 1]


def page(service: Service, id: int, number: int) -> Json:
    """A page as it is seen."""
    return page_data(view_of(layers(service, id, number)))


def pages(service: Service, id: int) -> Iterator[PageView]:
    """A document's pages, one at a time."""
    return service.store.pages.views(service.document(id).id)


def page_summaries(service: Service, id: int) -> list[Summary]:
    """What a list of a document's pages shows."""
    return service.store.pages.summaries(service.document(id).id)


def page_in_question(service: Service, id: int, field: str | None) -> int:
    """The first damaged page, or else the one that a field stands on."""
    damaged = (page.number for page in page_summaries(service, id) if has_damage(page.concerns.split()))
    place = service.document(id).fields.evidence.get(field or "")
    return next(damaged, place.page if place else 1)


def words(service: Service, id: int, number: int, searched: str) -> tuple[list[Placed], set[int]]:
    """A page's words with their spans in its text, and the indexes of those that a search touches."""
    placed = [each for each in draft_of(layers(service, id, number)).placed if each.token.written]
    return placed, set(Query.parse(searched).place_in([each.token.word.text for each in placed]))


def tables(service: Service, id: int) -> Json:
    """A document's tables."""
    return {"tables": [asdict(table) for table in tables_of(pages(service, id))]}


def other_parts(service: Service, id: int) -> list[Json]:
    """The other documents that have pages of the same files, or came in the same mail."""
    ids = {other for each in shared_files(service, [id]) for other in each["documents"]}
    return [document_data(service.document(other)) for other in sorted(ids)]


def shared_files(service: Service, ids: list[int]) -> list[Json]:
    """List the originals that would outlast some `deleted` documents, each with the other `documents` that need it."""
    store = service.store
    holding: dict[tuple[str, str], list[int]] = {}
    for id in ids:
        for original in store.files.originals(service.document(id).id).items():
            holding.setdefault(original, []).append(id)
    shared = []
    for (sha256, name), own in holding.items():
        if others := sorted(set(store.documents.alive_with_hash(sha256)).difference(ids)):
            shared.append({"file": name, "documents": others, "deleted": own})
    return shared


def originals(service: Service, id: int) -> list[Json]:
    """The files that a document came in, each with the `name` that it had. Those that hold no page come last."""
    store, arrival = service.store, service.document(id).arrival
    files, kept = store.files.originals(id), {each.original: each.name for each in arrival.kept_files}
    mails = {mail.original for mail in arrival.mails} - kept.keys()
    found = []
    for sha256 in dict.fromkeys([arrival.sha256, *store.pages.hashes(id), *files]):
        name = kept.get(files[sha256]) or arrival.names_by_hash.get(sha256)
        if name is None and not (kept and arrival.file_names):
            # An earlier release noted no names. Beside a kept file, a nameless one was made by Scanward.
            name = _name_from_others(service, sha256) or (None if kept else arrival.name)
        if name and files[sha256] not in mails and _may_hand_out(service, id, sha256):
            found.append({"file": files[sha256], "name": name})
    return found


def _name_from_others(service: Service, sha256: str) -> str | None:
    names = (each.arrival.names_by_hash.get(sha256) for each in service.store.documents.with_hash(sha256))
    return next(filter(None, names), None)


def _may_hand_out(service: Service, id: int, sha256: str) -> bool:
    """Whether the user may have one of a document's originals.

    A stack or a zip may also hold another user's document, even one that has been purged. That another user was sent
    the very same file at another time gives nothing away.
    """
    everything = service.asked_by(None, {}).store
    arrival = service.document(id).arrival
    for other in everything.documents.with_hash(sha256):
        is_hidden = not service.store.documents.exists(other.id)
        is_a_separate_copy = other.arrival.received != arrival.received and other.arrival.sha256 == sha256
        if is_hidden and not is_a_separate_copy:
            return False
    if service.user:
        for purged in everything.intake_log.tombstones(sha256):
            was_another_users = purged.owner not in (None, service.user)
            if was_another_users and purged.came_for == arrival.came_for:
                return False
    return True


def set_aside(service: Service, id: int) -> list[Json]:
    """The pages that were taken out of a document."""
    return [page_data(view_of(page)) for page in service.store.pages.set_aside(service.document(id).id)]


def file(service: Service, id: int, kind: str) -> Path | None:
    """A document's pdf, markdown, json or original, if that is at its place."""
    document = service.document(id)
    if kind == "original" and not _may_hand_out(service, id, document.arrival.sha256):
        raise Forbidden("its original also holds another user's document. Take its PDF.")
    name = getattr(document.files, kind)
    return service.archive.path(name) if name and service.archive.path(name).exists() else None


def is_filed(service: Service, id: int) -> bool:
    """Whether no change waits to reach a document's files."""
    return service.store.queue.is_filed(id)
