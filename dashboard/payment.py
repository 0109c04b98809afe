"""A payment code as a picture."""

import segno


def payment_symbol(text: str) -> segno.QRCode:
    """An EPC code has the error level M, and its text says that it is UTF-8."""
    return segno.make_qr(text, error="m", boost_error=False, encoding="utf-8")
