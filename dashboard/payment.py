"""A payment code as a picture."""

import segno

from scanward.daemon.model.payment_codes import charset_of


def payment_symbol(text: str) -> segno.QRCode:
    """An EPC code has the error level M, and its text names its encoding."""
    return segno.make_qr(text, error="m", boost_error=False, encoding=charset_of(text))
