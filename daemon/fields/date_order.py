"""Which of 03/09/2026's numbers is the day."""

import locale
from contextlib import suppress

from scanward.daemon.config.settings import Config, DateOrder


def date_order(config: Config) -> DateOrder | None:
    """The config's order, or else the locale's."""
    return config.describe.date_order or locale_date_order()


def locale_date_order() -> DateOrder | None:
    """The order in which the locale writes dates. None in the C locale, which is nobody's choice."""
    previous = locale.setlocale(locale.LC_TIME)
    with suppress(locale.Error):
        name = locale.setlocale(locale.LC_TIME, "")
        pattern = locale.nl_langinfo(locale.D_FMT).lower()
        locale.setlocale(locale.LC_TIME, previous)
        if name.partition(".")[0] not in ("C", "POSIX"):
            return _order_of(pattern)
    return None


def _order_of(pattern: str) -> DateOrder:
    if pattern.startswith("%m"):
        return "MDY"
    if pattern.startswith(("%y", "%f")):
        return "YMD"
    return "DMY"
