"""Keeping a bug in a step that only adds to a document from failing the document."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from scanward.daemon.model.errors import is_bug

log = logging.getLogger(__name__)


@contextmanager
def despite_bugs(step: str, id: int) -> Iterator[None]:
    """Log a bug and go on, so that the document's text is filed all the same."""
    try:
        yield
    except Exception as error:
        if not is_bug(error):
            raise
        log.exception("%s met an internal error, and document %d goes on without that", step, id)
