"""What goes into describing a document, and how the result is applied."""

import dataclasses
import locale
from contextlib import suppress

from scanward.daemon.config import Config, DateOrder
from scanward.daemon.records import Document, Fields, Page
from scanward.daemon.store import Store

_FIRST_PAGES = 3


def telling_pages(store: Store, document: Document) -> list[Page]:
    """The first pages and the last: a sender, a date and a total are found there or nowhere."""
    numbers = [
        page.number for page in store.pages.summaries(document.id) if page.verdict not in (None, "blank", "failed")
    ]
    return [store.pages.get(document.id, number) for number in sorted({*numbers[:_FIRST_PAGES], *numbers[-1:]})]


def date_order(config: Config) -> DateOrder | None:
    return config.describe.date_order or locale_date_order()


def locale_date_order() -> DateOrder | None:
    previous = locale.setlocale(locale.LC_TIME)
    with suppress(locale.Error):
        name = locale.setlocale(locale.LC_TIME, "")
        pattern = locale.nl_langinfo(locale.D_FMT).lower()
        locale.setlocale(locale.LC_TIME, previous)
        if name.partition(".")[0] not in ("C", "POSIX"):
            return "MDY" if pattern.startswith("%m") else "YMD" if pattern.startswith(("%y", "%f")) else "DMY"
    return None


def apply_fields(document: Document, fields: Fields) -> None:
    """What the owner set is never overwritten."""
    for field in dataclasses.fields(Fields):
        if field.name not in document.owner_set:
            setattr(document, field.name, getattr(fields, field.name))
    document.evidence = {key: value for key, value in fields.evidence.items() if key not in document.owner_set}
