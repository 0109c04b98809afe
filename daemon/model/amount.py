"""A sum of money. This module alone parses, compares and prints one."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from scanward.daemon.model.errors import UsageError

_RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
# An amount in running text, without its sign. `Amount.printed` gives the value of a match.
PRINTED = re.compile(
    rf"""
    (?<![\d/]) (?<!\d[.,:])
    (?P<whole>
        \d{{1,2}} (?:,\d\d)+ ,\d{{3}}                                        # 1,23,456, as in India
        | \d{{1,3}} (?P<group>[.,'’`\ \u202f]) \d{{3}} (?:(?P=group)\d{{3}}){{0,3}}
        | \d{{1,9}}
    )
    (?:
        \ ?[.,]\ ? (?P<cents>\d\d|[-–—]{{1,2}})                              # 12.99 or 12,-
        | [.,]? (?P<raised>[{_RAISED_DIGITS}]{{2}})                          # 12⁹⁹
        | [.,] (?P<tenths>\d)
        | [€:] (?P<late>\d\d(?![:\d]))                                       # 12€99
    )?
    (?![\d/] | [.,:]\d | \ ?%)
    """,
    re.VERBOSE,
)
# As records, the API, payment codes and electronic invoices have it.
_DECIMAL = re.compile(r"[-+]?(?:[0-9]{1,15}(?:\.[0-9]{0,15})?|\.[0-9]{1,15})")
_TYPED = re.compile(
    r"""
    [-+]? \D{0,4}? [-+]?
    (?P<whole> [0-9]{1,3} (?:[,.'\ ][0-9]{3})+ (?=[.,]) | [0-9]{1,15} )
    (?: [.,] (?P<cents>[0-9][0-9]?) )?
    \ ? [^\d.,]{0,4}
    """,
    re.VERBOSE,
)
_RAISED_CENTS = re.compile(rf"[.,]?([{_RAISED_DIGITS}]{{2}})")
_LOWERED = str.maketrans(_RAISED_DIGITS, "0123456789")
_CENT = Decimal("0.01")


@dataclass(frozen=True)
class Amount:
    """A decimal `value`, and its `currency` if that is known. 120 and 120.00 are equal."""

    value: Decimal
    currency: str | None = None

    @classmethod
    def of(cls, decimal: str | None, currency: str | None = None) -> "Amount | None":
        """Parse a plain decimal such as "-1234.5". Anything else gives None."""
        if decimal is None or not _DECIMAL.fullmatch(decimal):
            return None
        return cls(Decimal(decimal), currency)

    @classmethod
    def of_cents(cls, cents: int, currency: str | None = None) -> "Amount":
        """Make an amount of a count of hundredths, as the database holds it."""
        return cls(Decimal(cents).scaleb(-2), currency)

    @classmethod
    def printed(cls, match: re.Match[str]) -> "Amount":
        """Give the value of a match of `PRINTED`."""
        whole = re.sub(r"\D", "", match["whole"])
        fraction = match["cents"] or match["raised"] or match["tenths"] or match["late"]
        if fraction is None:
            return cls(Decimal(whole))
        digits = fraction.translate(_LOWERED) if fraction.isdigit() else ""
        return cls(Decimal(f"{whole}.{digits:0<2}"))

    @classmethod
    def in_word(cls, word: str) -> "Amount | None":
        """Parse a word that is one number with at most a sign or a unit beside it, such as "-€1.234,50"."""
        match = PRINTED.search(word)
        if match is None:
            return None
        before, after = word[: match.start()], word[match.end() :]
        if not re.fullmatch(r"\D{0,3}", before) or not re.fullmatch(r"\D{0,3}", after):
            return None
        amount = cls.printed(match)
        return -amount if "-" in before else amount

    @classmethod
    def typed(cls, text: str) -> "Amount":
        """Parse an amount as a person types it. A currency's sign or code is passed over."""
        plain = _RAISED_CENTS.sub(r".\1", text).translate(_LOWERED).replace("−", "-")
        match = _TYPED.fullmatch(plain)
        if match is None:
            raise UsageError("an amount should look like 1234.50.")
        whole = re.sub(r"\D", "", match["whole"])
        amount = cls(Decimal(f"{whole}.{match['cents'] or 0}"))
        return -amount if "-" in plain else amount

    @property
    def cents(self) -> int:
        """The value in hundredths."""
        return int(self.value.quantize(_CENT, ROUND_HALF_UP).scaleb(2))

    @property
    def decimal(self) -> str:
        """The value with two decimals, such as "1234.50"."""
        return str(Decimal(self.cents).scaleb(-2))

    def is_same_as(self, other: "Amount | None") -> bool:
        """Compare to the cent. A currency that is not known fits any other."""
        if other is None or self.cents != other.cents:
            return False
        return self.currency is None or other.currency is None or self.currency == other.currency

    def __neg__(self) -> "Amount":
        return Amount(-self.value, self.currency)

    def __abs__(self) -> "Amount":
        return Amount(abs(self.value), self.currency)

    def __sub__(self, other: "Amount") -> "Amount":
        return Amount(self.value - other.value, self.currency)

    def __str__(self) -> str:
        return f"{self.decimal} {self.currency}" if self.currency else self.decimal


def cents_of(decimal: str | None) -> int | None:
    """Give a plain decimal in hundredths, or None if it is none."""
    amount = Amount.of(decimal)
    return amount.cents if amount else None


def sums_by_currency(amounts: Iterable[Amount]) -> dict[str, str]:
    """Add amounts up for each currency, as the API gives them. "" stands for no currency."""
    cents: dict[str, int] = {}
    for amount in amounts:
        currency = amount.currency or ""
        cents[currency] = cents.get(currency, 0) + amount.cents
    return {currency: Amount.of_cents(cents[currency]).decimal for currency in sorted(cents)}
