"""A household's letters and bills, as lines of text."""

from datetime import date, timedelta

from support import paper

WATER, POWER = "DE89370400440532013000", "DE02120300000000202051"
SIZE = (420, 420)


def day(days_from_now):
    return date.today() + timedelta(days_from_now)


def bill(number, total="184.62", dated=-5, sender="Northfield Water Ltd", iban=WATER, heading="Invoice", more=()):
    return [
        sender,
        f"{len(sender)} Mill Lane, Leeds LS{len(sender)} 4AB",
        f"www.{sender.split()[0].lower()}.example",
        heading,
        f"Invoice number: INV-{number}",
        f"Invoice date: {day(dated):%d %B %Y}",
        f"Total amount due: EUR {total}",
        f"Due date: {day(dated + 14):%d %B %Y}",
        f"IBAN: {iban}",
        *more,
    ]


def pdf(*pages):
    return paper.digital(*pages, size=SIZE)


def scanned(*pages):
    return paper.stack(*(paper.image(lines, size=SIZE) for lines in pages))


def receipt(shop, total, left=24):
    lines = [shop, "12 High Street, Leeds", "Tel 0113 496 0000", "RECEIPT", "14/03/2026 10:42", "Bread 1.00"]
    lines += [f"Milk {total - 1:.2f}", f"TOTAL GBP {total:.2f}", "CASH 20.00", f"CHANGE {20 - total:.2f}", "Thank you"]
    return [(left, 40 + 22 * row, line) for row, line in enumerate(lines)]
