"""Moving documents' files to the names that `[filing] name` gives them today."""

from collections.abc import Iterable
from typing import NamedTuple

from scanward.daemon.archive import names
from scanward.daemon.model.document import Document
from scanward.daemon.service.core import Service


class Move(NamedTuple):
    """Where a document's files are and where they would go, each without a suffix."""

    document: int
    old: str
    new: str


def planned_moves(service: Service, documents: Iterable[Document]) -> list[Move]:
    """List the moves that refiling some documents would make. Files that the owner has moved stay."""
    moves: list[Move] = []
    taken: set[str] = set()
    for document in documents:
        if document.owner.deleted or document.filed.naming == "by_hand" or not document.files.markdown:
            continue
        options = names.variants(names.stem_for(document, service.config.filing.name), document.id)
        if document.files.stem.casefold() in {stem.casefold() for stem in options}:
            continue
        free = (stem for stem in options if stem.casefold() not in taken and not service.store.files.holder_of(stem))
        new = next(free, options[0])
        taken.add(new.casefold())
        moves.append(Move(document.id, document.files.stem, new))
    return moves
