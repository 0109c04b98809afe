"""The references that creditors ask to have quoted with a payment, and that have check digits."""

import re
from itertools import cycle

from stdnum import iso11649
from stdnum.be import ogm_vcs
from stdnum.ch import esr

_FINNISH_WEIGHTS = (7, 3, 1)


def structured_form(reference: str, iban: str | None) -> str | None:
    """Give a reference as a bank's structured field takes it, or None if it belongs in free text.

    Any number may have the right check digit by chance, so a national form counts only for an account of its country.
    """
    compact = re.sub(r"\s", "", reference).upper()
    country = (iban or "")[:2]
    if iso11649.is_valid(compact):
        return compact
    if country == "BE" or compact.startswith(("+++", "***")):
        digits = re.sub(r"[+*/]", "", compact)
        return digits if ogm_vcs.is_valid(digits) else None
    if country == "FI" and _is_finnish(compact):
        return compact
    if country in ("CH", "LI") and len(compact) == 27 and esr.is_valid(compact):
        return compact
    return None


def _is_finnish(digits: str) -> bool:
    if not re.fullmatch("[0-9]{4,20}", digits):
        return False
    weighted = sum(int(digit) * weight for digit, weight in zip(reversed(digits[:-1]), cycle(_FINNISH_WEIGHTS)))
    return -weighted % 10 == int(digits[-1])
