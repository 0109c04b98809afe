"""A payment code as a picture."""

from typing import TYPE_CHECKING

from scanward.daemon.model.payment_codes import charset_of

if TYPE_CHECKING:
    from segno import QRCode


def payment_symbol(text: str) -> "QRCode":
    """An EPC code has the error level M, and its text names its encoding."""
    import segno  # a daemon that shows no code need not hold it

    return segno.make_qr(text, error="m", boost_error=False, encoding=charset_of(text))
